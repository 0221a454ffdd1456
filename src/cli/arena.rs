//! `dotzero arena`: matches between players, with confidence intervals and Elo.

use std::path::PathBuf;

use anyhow::Result;
use dotzero_core::game::StartingBoard;
use dotzero_core::words::{joined, percent, significant};
use dotzero_engine::matches::{
    ArenaRequest, Hypotheses, Hypothesis, MatchRow, Sprt, Standings, WinsDrawsLosses,
};
use dotzero_engine::player::PlayerSpec;

use super::on_interrupt;
use super::options::{PlayerOptions, count, parsed};
use super::output::{interval, remark, say, say_json, say_table};
use super::progress::ProgressDisplay;
use super::table::{TableCell, TableFormat};

const RESULT_HEADINGS: [&str; 10] =
    ["a", "b", "board", ">games", ">wins", ">draws", ">losses", ">a's share", ">95 % interval", ">Elo"];
const DETAIL_HEADINGS: [&str; 8] =
    ["a", "b", ">a first (w-d-l)", ">a second", ">mean margin", ">ms a move", ">repeats", ">forfeits"];

/// Plays matches, with confidence intervals and Elo
#[derive(clap::Args)]
#[command(after_help = "Examples:
  dotzero arena net:model=runs/long hard --games 1000
  dotzero arena net:model=runs/new net:model=runs/old --sprt 0,10
  dotzero arena easy medium hard solver --out games.jsonl
  dotzero arena mcts:time=100ms 'ugi:time=100ms,cmd=./other-engine' --model runs/long")]
pub struct Args {
    /// Two players, or more for a round robin
    #[arg(value_name = "SPEC", num_args = 2.., required = true, value_parser = parsed::<PlayerSpec>)]
    players: Vec<PlayerSpec>,
    /// For each pair. Each opening is played from both sides [default: 100, or at most 100000 with --sprt]
    #[arg(long, value_name = "N", value_parser = count)]
    games: Option<usize>,
    /// Plays until it can tell whether the first player is stronger by ELO0 or by ELO1. ALPHA and BETA default to 0.05
    #[arg(long, value_name = "ELO0,ELO1[,ALPHA,BETA]", allow_hyphen_values = true, value_parser = parsed::<Hypotheses>)]
    sprt: Option<Hypotheses>,
    /// WxH in boxes, alone or with -swedish or -icelandic
    #[arg(long, default_value_t = ArenaRequest::default().board, value_parser = parsed::<StartingBoard>)]
    board: StartingBoard,
    /// The random safe lines that each game begins with
    #[arg(long, value_name = "LINES", default_value_t = ArenaRequest::default().opening)]
    opening: usize,
    /// Keeps every game as a position row. After a kill, the same command carries on
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Prints the results for a spreadsheet, a forum or a paper
    #[arg(long, value_name = "FORMAT", ignore_case = true, conflicts_with_all = ["json"])]
    table: Option<TableFormat>,
    /// Prints JSON Lines
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    playing: PlayerOptions,
}

impl Args {
    pub fn wants_libtorch(&self) -> bool {
        self.playing.wants_libtorch(&self.players)
    }

    pub fn run(self) -> Result<()> {
        let request = ArenaRequest {
            players: self.players,
            games: self.games,
            sprt: self.sprt,
            board: self.board,
            opening: self.opening,
            out: self.out,
            model: self.playing.model(),
            seed: self.playing.seed(),
        };

        let stop = on_interrupt();
        let standings = request.run(self.playing.machine.host(&ProgressDisplay::idle(), &stop)?)?;

        // After an interruption, the games that were finished still count.
        if !standings.matches.is_empty() {
            if self.json {
                standings.matches.iter().try_for_each(say_json)?;
            } else if let Some(format) = self.table {
                export_results(&standings, format)?;
            } else {
                print_tables(&standings)?;
            }
        }
        Ok(stop.check()?)
    }
}

fn print_tables(Standings { matches, ratings, .. }: &Standings) -> Result<()> {
    say_table(&RESULT_HEADINGS, matches.iter().map(result_cells))?;
    say("")?;
    say_table(&DETAIL_HEADINGS, matches.iter().map(detail_cells))?;

    for sprt in matches.iter().filter_map(|row| row.sprt.as_ref()) {
        say(format!("\n{}", describe_test(sprt)))?;
    }

    if !ratings.is_empty() {
        let rows = ratings.iter().map(|rating| vec![rating.player.clone(), format!("{:+.0}", rating.elo)]);
        say("")?;
        say_table(&["player", ">Elo"], rows)?;
    }
    Ok(())
}

fn export_results(standings: &Standings, format: TableFormat) -> Result<()> {
    let cells = |row: &MatchRow| {
        let mut cells = vec![TableCell::text(&row.a), TableCell::text(&row.b), TableCell::text(row.board)];
        cells.push(TableCell::count(row.games));
        cells.extend([row.wins, row.draws, row.losses].map(|games| TableCell::count(games as usize)));
        cells.extend([row.share, row.interval[0], row.interval[1]].map(TableCell::percent));
        cells.push(TableCell::Number(row.elo, 0));
        cells
    };

    for sprt in standings.matches.iter().filter_map(|row| row.sprt.as_ref()) {
        remark(describe_test(sprt));
    }
    let headings =
        ["a", "b", "board", "games", "wins", "draws", "losses", "share %", "low %", "high %", "Elo"];
    format.print(&headings, &Vec::from_iter(standings.matches.iter().map(cells)))
}

fn describe_test(Sprt { hypotheses, pairs, llr, bounds: [low, high], accepted, .. }: &Sprt) -> String {
    let Hypotheses { elo0, elo1, .. } = hypotheses;
    let verdict = match accepted {
        Some(Hypothesis::H0) => format!("H0 is accepted: a's lead is below {elo1} Elo"),
        Some(Hypothesis::H1) => format!("H1 is accepted: a's lead is above {elo0} Elo"),
        None => "Neither is accepted yet".into(),
    };
    format!(
        "SPRT of {elo0} against {elo1} Elo: LLR {llr:.2} ({low:.2}, {high:.2}), pairs {pairs:?}. {verdict}."
    )
}

fn result_cells(row: &MatchRow) -> Vec<String> {
    vec![
        row.a.clone(),
        row.b.clone(),
        row.board.to_string(),
        row.games.to_string(),
        row.wins.to_string(),
        row.draws.to_string(),
        row.losses.to_string(),
        percent(row.share),
        interval(row.interval),
        row.elo.map_or("-".into(), |elo| format!("{elo:+.0}")),
    ]
}

fn detail_cells(row: &MatchRow) -> Vec<String> {
    let record =
        |WinsDrawsLosses { wins, draws, losses }: &WinsDrawsLosses| format!("{wins}-{draws}-{losses}");
    let milliseconds = row.seconds_a_move.map(|seconds| significant(1000.0 * seconds));

    vec![
        row.a.clone(),
        row.b.clone(),
        record(&row.as_first),
        record(&row.as_second),
        row.mean_margin.map_or("-".into(), |mean| format!("{mean:+.2}")),
        joined(milliseconds, " / "),
        row.repeats.to_string(),
        joined(row.forfeits, " / "),
    ]
}
