//! `dotzero puzzles`: how players do on positions with known answers.

mod breakdown;
mod generations;

use std::path::Path;

use anyhow::{Result, ensure};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use dotzero_core::game::{Game, Line};
use dotzero_core::notation::picture::Picture;
use dotzero_core::words::{counted, joined, percent, printable};
use dotzero_engine::host::{Host, Silent};
use dotzero_engine::player::{ModelSource, PlayerSpec};
use dotzero_engine::puzzles::{
    Breakdown, NamedPuzzle, PlayerResults, PuzzleRow, PuzzleScores, PuzzleSet, PuzzleSource, PuzzlesRequest,
};
use dotzero_engine::reading::SUITES;
use dotzero_engine::typed;

use super::options::{PlayerOptions, count, parsed};
use super::output::{interval, remark, say, say_json, say_table};
use super::position_options::NotationOption;
use super::progress::ProgressDisplay;
use super::table::{TableCell, TableFormat};
use crate::host::{new_stop, this_machine};

/// With more puzzles than this, the table shows only the totals.
const MOST_PUZZLES_SHOWN: usize = 40;
const MOST_ANSWERS_SHOWN: usize = 4;
const SCORE_HEADINGS: [&str; 6] = ["solved", "total", "share %", "low %", "high %", "boxes lost"];

/// Scores players on positions with known answers
#[derive(clap::Args)]
#[command(after_help = "Examples:
  dotzero puzzles --model runs/long
  dotzero puzzles 5x5-late --model runs/long --generations
  dotzero puzzles 5x5-late my-puzzles.jsonl --player hard --player mcts:sims=400,solve=0,model=runs/long")]
pub struct Args {
    /// Built-in suites, or files of position rows [default: berlekamp]
    #[arg(value_name = "SUITE|FILE")]
    sources: Vec<String>,
    /// May be given several times [default: net, and mcts:solve=0]
    #[arg(long, value_name = "SPEC", value_parser = parsed::<PlayerSpec>)]
    player: Vec<PlayerSpec>,
    /// Scores every generation of the run in --model. The default player is then `net` alone
    #[arg(long, requires = "model", conflicts_with_all = ["list", "show", "require"])]
    generations: bool,
    /// With --generations: only every Nth, and the last
    #[arg(long, value_name = "N", requires = "generations", value_parser = count)]
    every: Option<usize>,
    /// Only the puzzle with this name. May be given several times
    #[arg(long, value_name = "NAME")]
    only: Vec<String>,
    /// Also scores the puzzles by their free lines, by how close the game is, or by the kind of answer
    #[arg(long, value_name = "WHAT[,WHAT…]", value_delimiter = ',', conflicts_with_all = ["generations", "list"], value_parser = PossibleValuesParser::new(["lines", "closeness", "answer"]).try_map(|by| typed::request::<Breakdown>(by.into())))]
    by: Vec<Breakdown>,
    /// Also gives the difference between every two players on the same puzzles, with its interval
    #[arg(long, conflicts_with_all = ["generations", "list", "table"])]
    paired: bool,
    /// Lists the puzzles and the built-in suites, and plays nothing
    #[arg(long)]
    list: bool,
    /// Draws each puzzle with the expected and the chosen lines
    #[arg(long)]
    show: bool,
    /// Fails if a player solves fewer than this many
    #[arg(long, value_name = "N")]
    require: Option<usize>,
    /// Prints the totals for a spreadsheet, a forum or a paper
    #[arg(long, value_name = "FORMAT", ignore_case = true, conflicts_with_all = ["json", "list", "show"])]
    table: Option<TableFormat>,
    /// Prints JSON Lines
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    naming: NotationOption,
    #[command(flatten)]
    playing: PlayerOptions,
}

impl Args {
    pub fn wants_libtorch(&self) -> bool {
        self.playing.wants_libtorch(&self.request().players())
    }

    fn request(&self) -> PuzzlesRequest {
        PuzzlesRequest {
            sources: self.sources.iter().cloned().map(PuzzleSource::Named).collect(),
            players: Some(self.player.clone()).filter(|players| !players.is_empty()),
            only: self.only.clone(),
            by: self.by.clone(),
            paired: self.paired,
            model: self.playing.model(),
            seed: self.playing.seed(),
        }
    }

    pub fn run(self) -> Result<()> {
        self.remark_on_unused_options();
        let request = self.request();
        let stop = new_stop();
        let progress = ProgressDisplay::interruptible_once_started(&stop);

        if self.list {
            let mut set = request.read(this_machine(1, &progress, &stop))?;
            self.name_lines(&mut set)?;
            progress.finish();
            return print_list(&set, self.json);
        }

        let host = self.playing.machine.host(&progress, &stop)?;
        if self.generations {
            return self.print_generations(&request, &progress, host);
        }

        let mut scores = request.run(host)?;
        self.name_lines(&mut scores.set)?;
        progress.finish();

        // After a failure or an interruption, the players that were finished still count.
        if !scores.players.is_empty() {
            self.print(&scores)?;
        }
        scores.failure.map_or(Ok(()), Err)?;
        ensure_solved(&scores.players, self.require.unwrap_or(0))
    }

    fn name_lines(&self, set: &mut PuzzleSet) -> Result<()> {
        set.puzzles.iter_mut().try_for_each(|named| self.naming.apply(&mut named.puzzle.row.game))
    }

    fn print(&self, scores: &PuzzleScores) -> Result<()> {
        if self.show && !self.json {
            draw_attempts(&scores.set, &scores.players)?;
        }
        match self.table {
            Some(format) if !self.by.is_empty() => breakdown::export(&scores.classes, format),
            Some(format) => export_totals(&scores.players, format),
            None => print_results(scores, self.json),
        }
    }

    fn remark_on_unused_options(&self) {
        if self.show && (self.json || self.list) {
            remark("--show has no effect with --json or --list.");
        }
        if self.require.is_some() && self.list {
            remark("--require has no effect with --list.");
        }
    }
}

/// The table that ends a training run. Its players' names say if the run did not `reduce` its lines to candidates.
pub fn berlekamp_table(model: &Path, reduce: bool, seed: u64, json: bool, host: Host) -> Result<()> {
    let mut request = PuzzlesRequest {
        model: Some(ModelSource::Path(model.into())),
        seed: Some(seed),
        ..Default::default()
    };
    if !reduce {
        request.players = Some(vec!["net:reduce=false".parse()?, "mcts:solve=0,reduce=false".parse()?]);
    }

    let mut scores = request.run(Host { progress: &Silent, ..host })?;
    scores.failure.take().map_or(Ok(()), Err)?;
    print_results(&scores, json)
}

fn ensure_solved(results: &[PlayerResults], required: usize) -> Result<()> {
    for PlayerResults { summary, .. } in results {
        ensure!(
            summary.solved >= required,
            "{} solved {} of {}, and {required} are required",
            summary.player,
            summary.solved,
            summary.total
        );
    }
    Ok(())
}

fn print_list(set: &PuzzleSet, json: bool) -> Result<()> {
    if json {
        for named in &set.puzzles {
            say_json(&named.row())?;
        }
        return Ok(());
    }

    let cells = |NamedPuzzle { name, puzzle, .. }: &NamedPuzzle| {
        let position = puzzle.position();
        vec![
            name.clone(),
            position.board().to_string(),
            position.free_count().to_string(),
            answers_cell(puzzle),
        ]
    };
    say_table(&["puzzle", "board", ">free", "answers"], set.puzzles.iter().map(cells))?;
    say("")?;

    let suites = SUITES.iter().map(|suite| vec![suite.name.into(), suite.about.into()]);
    say_table(&["built-in suite", ""], suites)
}

/// Draws each puzzle several times, side by side: as it is, with its answers, and with each player's line.
fn draw_attempts(set: &PuzzleSet, results: &[PlayerResults]) -> Result<()> {
    for (index, NamedPuzzle { name, puzzle, .. }) in set.puzzles.iter().enumerate() {
        let game = &puzzle.row.game;
        let mut panels = vec![
            panel(format!("{} to move", game.position().mover()), game, &[]),
            panel("expected".into(), game, &puzzle.answers),
        ];
        for result in results {
            let attempt = &result.attempts[index];
            let mark = if attempt.correct { "right" } else { "wrong" };
            panels.push(panel(format!("{}: {mark}", attempt.player), game, &[attempt.line]));
        }

        let cells = |row: usize| panels.iter().map(|panel| format!("{}  ", panel[row])).collect::<Vec<_>>();
        say(printable(name))?;
        say_table(&cells(0), (1..panels[0].len()).map(cells))?;
        say("")?;
    }
    Ok(())
}

/// A title, and below it the rows of a picture.
fn panel(title: String, game: &Game, marked: &[Line]) -> Vec<String> {
    let mut rows = vec![title];
    rows.extend(Picture { marked, coordinates: true, ..Picture::default() }.rows(game));
    rows
}

fn print_results(scores: &PuzzleScores, json: bool) -> Result<()> {
    let PuzzleScores { set, players: results, .. } = scores;
    if json {
        return scores.rows().try_for_each(|row| say_json(&row));
    }

    if set.puzzles.len() <= MOST_PUZZLES_SHOWN {
        print_attempts(set, results)?;
        say("")?;
    }
    print_totals(results)?;
    breakdown::print(scores)?;

    if set.skipped > 0 {
        let rows = counted(set.skipped, "row");
        say(format!("Skipped: {rows} with no answers, and no lines that differ in result."))?;
    }
    Ok(())
}

fn print_attempts(set: &PuzzleSet, results: &[PlayerResults]) -> Result<()> {
    let mut headings = vec!["puzzle", "answers"];
    headings.extend(results.iter().map(|result| result.summary.player.as_str()));

    let mut rows = Vec::new();
    for (index, NamedPuzzle { name, puzzle, .. }) in set.puzzles.iter().enumerate() {
        let mut cells = vec![name.clone(), answers_cell(puzzle)];
        for result in results {
            let attempt = &result.attempts[index];
            let mark = if attempt.correct { "ok   " } else { "WRONG" };
            cells.push(format!("{mark} {}", puzzle.row.game.names().describe(attempt.line)));
        }
        rows.push(cells);
    }
    say_table(&headings, rows)
}

fn print_totals(results: &[PlayerResults]) -> Result<()> {
    let mut rows = Vec::new();
    for result in results {
        for score in result.by_suite() {
            rows.push(vec![
                result.summary.player.clone(),
                score.suite.into(),
                format!("{} of {}", score.solved, score.total),
                percent(score.share()),
                interval(score.interval()),
                score.boxes_lost.to_string(),
            ]);
        }
    }
    say_table(&["player", "suite", ">solved", ">share", ">95 % interval", ">boxes lost"], rows)
}

fn export_totals(results: &[PlayerResults], format: TableFormat) -> Result<()> {
    let mut rows = Vec::new();
    for result in results {
        for score in result.by_suite() {
            let mut cells = vec![TableCell::text(&result.summary.player), TableCell::text(score.suite)];
            cells.extend(score_cells(score.solved, score.total, score.interval(), score.boxes_lost));
            rows.push(cells);
        }
    }
    format.print(&[&["player", "suite"], &SCORE_HEADINGS[..]].concat(), &rows)
}

fn score_cells(solved: usize, total: usize, [low, high]: [f64; 2], boxes_lost: u32) -> [TableCell; 6] {
    let share = solved as f64 / total as f64;
    [
        TableCell::count(solved),
        TableCell::count(total),
        TableCell::percent(share),
        TableCell::percent(low),
        TableCell::percent(high),
        TableCell::count(boxes_lost as usize),
    ]
}

fn answers_cell(puzzle: &PuzzleRow) -> String {
    let names = puzzle.row.game.names();
    let shown = puzzle.answers.iter().take(MOST_ANSWERS_SHOWN).map(|&line| names.describe(line));
    let ellipsis = if puzzle.answers.len() > MOST_ANSWERS_SHOWN { ", …" } else { "" };

    joined(shown, ", ") + ellipsis
}
