//! Searches one position, and ranks its lines.

use anyhow::{Context, Result, ensure};
use dotzero_core::game::{Candidates, Game, Line, Outcome};
use dotzero_core::message::BadRequest;
use dotzero_core::rng::Rng;
use dotzero_core::search::Tree;
use dotzero_core::search::dot::{self, Dump, Limits};
use dotzero_core::words::counted;
use dotzero_solver::cost::is_hard;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::explain::{Explanation, explain};
use super::snapshot::Snapshot;
use crate::host::{Host, JobOptions, Progress, Stop};
use crate::player::{Agent, Budget, GameMemory, ModelSource, Player, PlayerSpec, load_players, start_job};

/// The use case `analyse`.
#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct AnalyseRequest {
    /// One that searches.
    pub player: PlayerSpec,
    /// For a player that names none.
    pub model: Option<ModelSource>,
    pub seed: Option<u64>,
}

impl Default for AnalyseRequest {
    fn default() -> AnalyseRequest {
        AnalyseRequest { player: PlayerSpec::search_alone(), model: None, seed: None }
    }
}

impl AnalyseRequest {
    /// Searches the game's last position, and explains it. If it is stopped, this is what was found until then.
    pub fn run(&self, game: &Game, host: Host) -> Result<ExplainedAnalysis> {
        let spec = &self.player;
        ensure!(
            spec.searches(),
            BadRequest(
                format!("`{spec}` has no search to show; use mcts, net or rollout, or solve the position")
                    .into()
            )
        );
        if spec.search.temperature.is_some() {
            host.progress.remark("`temperature` has no effect here, since no line is drawn.");
        }

        let player = load_players(&[spec.for_a_person()], self.model.as_ref(), host)?.remove(0);
        let kept = host.storage.kept_analysis();
        let player = player.studying(kept.clone());
        let job = start_job(std::slice::from_ref(&player), self.seed, host);
        let analysis = analyse(game, &player, host.progress, job)?;

        // This takes a moment at most, so it is done even after a stop.
        let explanation = explain(game, &mut player.solver(job.threads), &Stop::new(job.stop.clock))?;
        kept.inspect(|kept| kept.tell_of_failure(host.progress));

        Ok(ExplainedAnalysis { kept: analysis.better_kept(&player)?, analysis, explanation })
    }
}

/// What a search found. Values are the mover's, from -1 to 1.
#[derive(Serialize)]
pub struct Analysis {
    pub best: Line,
    pub value: f64,
    pub sims: u32,
    pub seconds: f64,
    /// The principal variation.
    pub main_line: Vec<Line>,
    /// The candidates, best first.
    pub lines: Vec<RankedLine>,
    /// The free lines that are never better than a candidate.
    #[serde(skip)]
    pub unsearched: Vec<Line>,
    #[serde(skip)]
    pub tree: SearchTree,
}

/// The JSON of `analyse`.
#[derive(Serialize)]
pub struct ExplainedAnalysis {
    #[serde(flatten)]
    pub analysis: Analysis,
    pub explanation: Explanation,
    /// The best that was ever found, if that is more than this search has.
    pub kept: Option<Snapshot>,
}

impl Analysis {
    /// What `player` knows from a longer search, or from proofs of positions that are too hard to just solve again.
    pub fn better_kept(&self, player: &Player) -> Result<Option<Snapshot>> {
        if self.lines.iter().all(|ranked| ranked.exact) {
            return Ok(None);
        }

        let own = self.tree.tree()?;
        let longer = player.kept_root(own.position()).filter(|(search, _)| search.tree.sims() > self.sims);
        let kept = Snapshot::of(longer.as_ref().map_or(own, |(_, root)| root), &player.solver(1));

        let own_proofs = self.lines.iter().filter(|ranked| ranked.proven.is_some()).count();
        let has_more_proofs = is_hard(own.position()) && kept.outcomes().count() > own_proofs;
        Ok((longer.is_some() || has_more_proofs).then_some(kept))
    }
}

/// A candidate at the root.
#[derive(Clone, Serialize, TS)]
pub struct RankedLine {
    pub line: Line,
    /// The other lines that equal it.
    pub same_as: Vec<Line>,
    /// The root's value, if the line was never tried.
    pub value: f64,
    #[serde(skip)]
    pub was_tried: bool,
    pub visits: u32,
    pub prior: f64,
    /// The exploration term of PUCT.
    #[serde(rename = "u")]
    pub exploration: f64,
    pub proven: Option<Outcome>,
    /// Of winning, where a draw counts as half. `None` if the line was never tried, as is the next.
    pub chance: Option<f64>,
    /// The mover's expected lead at the end. Where only the outcome is proven, it is the closest that can be.
    pub final_lead: Option<f64>,
    /// Whether that lead is proven.
    pub exact: bool,
}

/// The tree of a finished search, kept so that it can be drawn.
pub struct SearchTree {
    game: Game,
    player: String,
    memory: GameMemory,
}

impl SearchTree {
    pub fn tree(&self) -> Result<&Tree> {
        self.memory.tree(self.game.position()).context("there is no tree")
    }

    /// The tree in Graphviz dot. The caption names the board if the position has no `name`.
    pub fn to_dot(&self, name: Option<&str>, limits: Limits) -> Result<Dump> {
        let tree = self.tree()?;

        let title = name.map_or_else(|| self.game.board().to_string(), str::to_owned);
        let sims = counted(tree.sims(), "simulation");
        let cpuct = tree.options().params.cpuct;
        let caption = format!("{title}, searched by {}: {sims}, cpuct {cpuct}.", self.player);

        Ok(dot::dump(tree, &self.game, limits, &caption))
    }
}

/// Searches the game's last position. The player must be one that searches. If the job is stopped, this
/// is what was found until then.
pub fn analyse(game: &Game, player: &Player, progress: &dyn Progress, job: JobOptions) -> Result<Analysis> {
    let mut rng = Rng::seeded(job.seed);
    let mut agent = Agent::new(player, job.threads, job.stop.clock, &mut rng)?;
    let mut memory = GameMemory::default();
    let budget = Budget { analyse: true, ..Budget::of(&player.spec) };

    progress.begin("searching", budget.sims.unwrap_or(0) as usize, "simulations");
    let began = job.stop.clock.stopwatch();
    let mut keep = player.keeping_now_and_then(began);

    let mut reported = 0;
    let report = |tree: &Tree| {
        progress.advance((tree.sims() - reported) as usize);
        reported = tree.sims();
        keep(tree);
    };

    agent.decide(&mut memory, game, budget, &mut rng, job.stop, report)?;
    let time = began.elapsed();

    let searched = SearchTree { game: game.clone(), player: player.spec.label.clone(), memory };
    let tree = searched.tree()?;
    let lines = ranked_lines(tree);
    player.keep_search(tree, time);

    Ok(Analysis {
        best: lines[0].line,
        value: tree.value().into(),
        sims: tree.sims(),
        seconds: time.as_secs_f64(),
        main_line: tree.main_line(),
        unsearched: unsearched_lines(tree, &lines),
        lines,
        tree: searched,
    })
}

pub(super) fn ranked_lines(tree: &Tree) -> Vec<RankedLine> {
    let candidates = Candidates::of(tree.position(), tree.options().reduce);
    let mut lines = Vec::new();

    for branch in tree.branches() {
        let forecast = tree.forecast(&branch);
        lines.push(RankedLine {
            line: branch.line,
            same_as: candidates.equals(branch.line).into_iter().filter(|&line| line != branch.line).collect(),
            value: branch.value.unwrap_or(tree.value()).into(),
            was_tried: branch.value.is_some(),
            visits: branch.visits,
            prior: branch.prior.into(),
            exploration: branch.exploration.into(),
            proven: branch.proven(),
            chance: forecast.map(|forecast| forecast.chance.into()),
            final_lead: forecast.map(|forecast| forecast.final_lead.into()),
            exact: branch.ending.exact().is_some(),
        });
    }
    lines
}

fn unsearched_lines(tree: &Tree, ranked: &[RankedLine]) -> Vec<Line> {
    let is_ranked =
        |line: &Line| ranked.iter().any(|entry| entry.line == *line || entry.same_as.contains(line));
    tree.position().free_lines().filter(|line| !is_ranked(line)).collect()
}
