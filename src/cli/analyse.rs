//! `dotzero analyse`: a position's lines as the search ranks them, and its tree.

use std::path::{Path, PathBuf};

use anyhow::Result;
use dotzero_core::game::{Game, Line, Notation};
use dotzero_core::notation::Names;
use dotzero_core::notation::picture::Picture;
use dotzero_core::search::dot::Limits;
use dotzero_core::words::{counted, joined, significant};
use dotzero_engine::analysis::analyse::{AnalyseRequest, Analysis, ExplainedAnalysis, RankedLine};
use dotzero_engine::host::Progress;
use dotzero_engine::player::{PlayerSpec, inputs_of};

use super::on_interrupt;
use super::options::{PlayerOptions, count, parsed};
use super::output::{colour, for_shell, put, remark, say, say_json, say_table};
use super::position_options::{POSITION, PositionOptions};
use super::progress::ProgressDisplay;
use crate::base::files::NewFile;
use crate::host::out_file::{self, FileKind};

const KEPT_LINES_SHOWN: usize = 5;

/// Ranks a position's lines, and draws the search tree
#[derive(clap::Args)]
#[command(after_help = "Examples:
  dotzero analyse berlekamp-3 --model runs/long --dot tree.dot
  dotzero analyse '5x5:e3-f3 e4-f4' --model runs/long --player mcts:time=2s")]
pub struct Args {
    #[arg(help = POSITION)]
    position: String,
    #[command(flatten)]
    choice: PositionOptions,
    /// mcts, net or rollout
    #[arg(long, value_name = "SPEC", default_value_t = AnalyseRequest::default().player, value_parser = parsed::<PlayerSpec>)]
    player: PlayerSpec,
    /// Writes the tree in Graphviz dot; with -, that alone goes to standard output
    #[arg(long, value_name = "FILE")]
    dot: Option<PathBuf>,
    /// The most lines deep that the tree is drawn
    #[arg(long, value_name = "N", value_parser = count)]
    depth: Option<usize>,
    /// Draws only nodes with this many visits, and folds their siblings into one [default: as many as fit a page]
    #[arg(long, value_name = "N")]
    min_visits: Option<u32>,
    /// Draws a small board in each node
    #[arg(long)]
    boards: bool,
    /// Prints JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    playing: PlayerOptions,
}

impl Args {
    pub fn wants_libtorch(&self) -> bool {
        self.playing.wants_libtorch([&self.player])
    }

    pub fn run(self) -> Result<()> {
        if self.dot.is_none() && (self.depth.is_some() || self.min_visits.is_some() || self.boards) {
            remark("--depth, --min-visits and --boards have no effect without --dot.");
        }

        let request = AnalyseRequest {
            player: self.player.clone(),
            model: self.playing.model(),
            seed: self.playing.seed(),
        };
        let row = self.choice.read(&self.position)?;
        let stop = on_interrupt();
        let progress = ProgressDisplay::idle();
        let dot_file = self.create_dot_file(&progress)?;

        let explained = request.run(&row.game, self.playing.machine.host(&progress, &stop)?)?;
        let analysis = &explained.analysis;
        progress.finish();

        if stop.is_due() {
            remark(format!("Interrupted after {}.", counted(analysis.sims, "simulation")));
        }
        if let Some(path) = &self.dot {
            let limits =
                Limits { depth: self.depth, min_visits: self.min_visits, boards: self.boards, paths: None };
            let dump = analysis.tree.to_dot(row.name.as_deref(), limits)?;
            let counts = format!("{} drawn, {} left out", counted(dump.shown, "node"), dump.left_out);

            let Some(file) = dot_file else {
                put(&dump.text)?;
                remark(counts);
                return Ok(stop.check()?);
            };
            file.finish(dump.text.as_bytes())?;
            remark(format!(
                "Wrote {}: {counts}. See it with: dot -Tpdf {} -o tree.pdf",
                path.display(),
                for_shell(path)
            ));
        }

        self.print(&explained, &row.game)?;
        Ok(stop.check()?)
    }

    fn print(&self, explained: &ExplainedAnalysis, game: &Game) -> Result<()> {
        if self.json {
            return say_json(explained);
        }

        print_analysis(&explained.analysis, game)?;
        if let Some(kept) = &explained.kept {
            say(format!("\nThe kept analysis knows more, after {}:", counted(kept.sims, "simulation")))?;
            print_lines(&kept.lines[..kept.lines.len().min(KEPT_LINES_SHOWN)], game.names())?;
        }

        let statements = explained.explanation.statements.iter().map(|statement| &statement.text);
        say(format!("\n{}", joined(statements, "\n")))
    }

    /// `None` if the tree is not wanted, or goes to standard output.
    fn create_dot_file(&self, progress: &dyn Progress) -> Result<Option<NewFile>> {
        let Some(path) = self.dot.as_deref().filter(|&path| path != Path::new("-")) else { return Ok(None) };

        let mut inputs = inputs_of(std::slice::from_ref(&self.player), self.playing.model().as_ref());
        inputs.push(PathBuf::from(&self.position));
        out_file::prepare(path, &inputs, FileKind("Graphviz dot", &["dot"]), progress)?;

        NewFile::create(path).map(Some)
    }
}

fn print_analysis(analysis: &Analysis, game: &Game) -> Result<()> {
    let names = game.names();
    let numbers = |line: Line| names.short(line);
    let picture =
        Picture { labels: Some(&numbers), coordinates: true, paint: Some(colour), ..Picture::default() };
    put(picture.draw(game) + "\n")?;

    print_lines(&analysis.lines, names)?;
    if !analysis.unsearched.is_empty() {
        say(format!(
            "Never better than one of these, so not searched: {}",
            names.list(&analysis.unsearched)
        ))?;
    }

    say(format!(
        "\nBest: {}. Value for {}: {:+.3}, after {} in {:.2} s.",
        names.describe(analysis.best),
        game.position().mover(),
        // Adding zero turns the -0 of a draw into 0.
        analysis.value + 0.0,
        counted(analysis.sims, "simulation"),
        analysis.seconds
    ))?;
    if !analysis.main_line.is_empty() {
        say(format!("Main line: {}", names.list(&analysis.main_line)))?;
    }
    Ok(())
}

fn print_lines(lines: &[RankedLine], names: Names) -> Result<()> {
    let headings = [">line", "dots", ">value", ">visits", ">prior", ">u", "proven", "same as"];
    say_table(&headings, lines.iter().map(|ranked| cells(ranked, names)))
}

fn cells(ranked: &RankedLine, names: Names) -> Vec<String> {
    vec![
        names.short(ranked.line),
        Names { notation: Notation::Dots, ..names }.name(ranked.line),
        if ranked.was_tried { format!("{:+.3}", ranked.value + 0.0) } else { "-".into() },
        ranked.visits.to_string(),
        significant(ranked.prior),
        significant(ranked.exploration),
        ranked.proven.map_or("", |outcome| outcome.name()).into(),
        names.list(&ranked.same_as),
    ]
}
