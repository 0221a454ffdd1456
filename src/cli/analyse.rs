use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Context, Result, anyhow};
use dotzero_core::game::{Candidates, Game, Line};
use dotzero_core::notation::moves::{describe, name};
use dotzero_core::notation::picture::Picture;
use dotzero_core::rng::Rng;
use dotzero_core::search::dot::{self, Limits};
use dotzero_core::search::{LineStats, Tree};
use dotzero_core::words::{counted, joined, significant};
use serde_json::json;

use super::options::{POSITION, PlayerOptions, PositionOptions, count, parsed};
use super::out_file::{self, Format};
use super::output::{for_shell, put, remark, say, say_json, say_table};
use super::progress::ProgressDisplay;
use super::{Usage, on_interrupt};
use crate::base::files::NewFile;
use crate::base::progress::Progress;
use crate::player::{Agent, Budget, GameMemory, PlayerSpec};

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
    #[arg(long, value_name = "SPEC", default_value = "mcts:solve=0", value_parser = parsed::<PlayerSpec>)]
    player: PlayerSpec,
    /// Writes the tree in Graphviz dot; with -, that alone goes to standard output
    #[arg(long, value_name = "FILE")]
    dot: Option<PathBuf>,
    /// The most lines deep that the tree is drawn
    #[arg(long, value_name = "N", value_parser = count)]
    depth: Option<usize>,
    /// Below the root, draws only nodes with this many visits [default: as many as fit a page]
    #[arg(long, value_name = "N")]
    min_visits: Option<u32>,
    /// Prints JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    playing: PlayerOptions,
}

impl Args {
    pub fn run(self) -> Result<()> {
        if !self.player.searches() {
            let label = &self.player.label;
            return Err(Usage(anyhow!(
                "`{label}` has no search to show; use mcts, net or rollout, or `dotzero solve`"
            ))
            .into());
        }
        if self.dot.is_none() && (self.depth.is_some() || self.min_visits.is_some()) {
            remark("--depth and --min-visits have no effect without --dot.");
        }
        if self.player.temperature.is_some() {
            remark("`temperature` has no effect here, since no line is drawn.");
        }
        let row = self.choice.read(&self.position)?;
        let (game, stop) = (&row.game, on_interrupt());
        let (player, job) = self.playing.load_one(&self.player, &stop)?;
        let to_output = self.dot.as_deref() == Some(Path::new("-"));
        let inputs = [self.playing.inputs([&self.player]), vec![self.position.clone().into()]].concat();
        let create = |path| {
            out_file::prepare(path, &inputs, Format("Graphviz dot", &["dot"]))?;
            NewFile::create(path)
        };
        let file = self.dot.as_deref().filter(|_| !to_output).map(create).transpose()?;

        let (mut rng, mut memory) = (Rng::seeded(job.seed), GameMemory::default());
        let mut agent = Agent::new(&player, job.threads, &mut rng)?;
        let budget = Budget { analyse: true, ..Budget::of(&player.spec) };
        let progress = ProgressDisplay::new("searching", budget.sims.unwrap_or(0) as usize, "simulations");
        let (began, mut shown) = (Instant::now(), 0);
        let watch = |tree: &Tree| {
            progress.advance((tree.sims() - std::mem::replace(&mut shown, tree.sims())) as usize)
        };
        agent.decide(&mut memory, game, budget, &mut rng, &stop, watch)?;
        progress.finish();
        stop.check()?;
        let (tree, seconds) =
            (memory.tree(game.position()).context("there is no tree")?, began.elapsed().as_secs_f64());

        if let Some(path) = &self.dot {
            let title = row.name.clone().unwrap_or(game.board().to_string());
            let (sims, cpuct) = (counted(tree.sims(), "simulation"), tree.options().cpuct);
            let caption = format!("{title}, searched by {}: {sims}, cpuct {cpuct}.", player.spec.label);
            let dump =
                dot::dump(tree, game, Limits { depth: self.depth, min_visits: self.min_visits }, &caption);
            let counts = format!("{} drawn, {} left out", counted(dump.shown, "node"), dump.left_out);
            let Some(file) = file else { return put(&dump.text).inspect(|()| remark(counts)) };
            file.finish(dump.text.as_bytes())?;
            remark(format!(
                "Wrote {}: {counts}. See it with: dot -Tpdf {} -o tree.pdf",
                path.display(),
                for_shell(path)
            ));
        }
        if self.json { print_json(tree, seconds) } else { print_table(tree, game, seconds) }
    }
}

/// The root's branches, each with the other lines that equal it.
fn ranked(tree: &Tree) -> Vec<(LineStats, Vec<Line>)> {
    let candidates = Candidates::of(tree.position(), tree.options().reduce);
    let with_equals = |branch: LineStats| {
        let equals = candidates.equals(branch.line).into_iter().filter(|&line| line != branch.line).collect();
        (branch, equals)
    };
    tree.branches().into_iter().map(with_equals).collect()
}

fn print_json(tree: &Tree, seconds: f64) -> Result<()> {
    let ranked = ranked(tree);
    let lines = ranked.iter().map(|(branch, same_as)| {
        json!({
            "line": branch.line, "same_as": same_as, "value": branch.value.unwrap_or(tree.value()),
            "visits": branch.visits, "prior": branch.prior, "u": branch.exploration, "proven": branch.proven(),
        })
    });
    say_json(&json!({
        "best": ranked[0].0.line, "value": tree.value(), "sims": tree.sims(), "seconds": seconds,
        "main_line": tree.main_line(), "lines": lines.collect::<Vec<_>>(),
    }))
}

fn print_table(tree: &Tree, game: &Game, seconds: f64) -> Result<()> {
    let (board, ranked) = (game.board(), ranked(tree));
    let numbers = |line: Line| line.to_string();
    put(Picture {
        labels: Some(&numbers),
        coordinates: true,
        paint: Some(super::output::colour),
        ..Picture::default()
    }
    .draw(game)
        + "\n")?;
    let rows = ranked.iter().map(|(branch, same_as)| {
        vec![
            branch.line.to_string(),
            name(board, branch.line),
            branch.value.map_or("-".into(), |value| format!("{value:+.3}")),
            branch.visits.to_string(),
            significant(branch.prior.into()),
            significant(branch.exploration.into()),
            branch.proven().map_or("", |outcome| outcome.name()).into(),
            joined(same_as, " "),
        ]
    });
    say_table(&[">line", "dots", ">value", ">visits", ">prior", ">u", "proven", "same as"], rows)?;
    let is_listed =
        |line: &Line| ranked.iter().any(|(branch, same_as)| branch.line == *line || same_as.contains(line));
    let others = joined(tree.position().free_lines().filter(|line| !is_listed(line)), " ");
    if !others.is_empty() {
        say(format!("Never better than one of these, so not searched: {others}"))?;
    }
    let (best, mover) = (describe(board, ranked[0].0.line), tree.position().mover());
    say(format!(
        "\nBest: {best}. Value for {mover}: {:+.3}, after {} in {seconds:.2} s.",
        tree.value(),
        counted(tree.sims(), "simulation")
    ))?;
    let main_line = tree.main_line();
    if main_line.is_empty() { Ok(()) } else { say(format!("Main line: {}", joined(main_line, " "))) }
}
