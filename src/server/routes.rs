//! What the page can ask. Each route reads its request, calls a use case, and answers in JSON.
//!
//! All are for POST, with which a browser always names the page that sends it.

use std::sync::Arc;
use std::time::Duration;

use anyhow::ensure;
use axum::body::Bytes;
use axum::extract::{DefaultBodyLimit, Query, State};
use axum::response::Response;
use axum::routing::post;
use axum::{Json, Router};
use bytesize::ByteSize;
use dotzero_core::game::Line;
use dotzero_core::words::within;
use dotzero_solver::Goal;
use serde::Deserialize;
use serde_json::{Value, json};

use super::Site;
use super::board_view::BoardView;
use super::engine::{Opponent, play_turn};
use super::game_address::{GameAddress, Sketch};
use super::levels::LEVELS;
use super::puzzle_sets::{PuzzleSet, PuzzleView};
use super::refusal::Refusal;
use super::searches::RowSender;
use super::sources::GameFile;
use super::tree_view::TreeView;
use crate::analysis::analyse::analyse;
use crate::analysis::explain::{Explanation, explain};
use crate::analysis::live::analyse_live;
use crate::analysis::review::review;
use crate::analysis::verdict::{Verdict, judge};
use crate::base::progress::{Progress, Silent};
use crate::base::threads::JobOptions;
use crate::dataset::Row;
use crate::report::{Overview, overview};

const LARGEST_REQUEST: usize = 2 << 20;
const TREE_MEMORY: ByteSize = ByteSize::mib(256);
const LONGEST_ANALYSIS: Duration = Duration::from_mins(1);
/// On 20x20, so many take about `TREE_MEMORY`.
const MOST_SIMS: u32 = 20_000;

type Shared = State<Arc<Site>>;
type Answer<T> = Result<Json<T>, Refusal>;

pub fn router(site: Arc<Site>) -> Router {
    Router::new()
        .route("/api/setup", post(setup))
        .route("/api/view", post(view))
        .route("/api/edit", post(edit))
        .route("/api/read", post(read))
        .route("/api/turn", post(turn))
        .route("/api/hint", post(hint))
        .route("/api/analyse", post(live_analysis))
        .route("/api/explain", post(explanation))
        .route("/api/review", post(game_review))
        .route("/api/puzzle", post(puzzle))
        .route("/api/verdict", post(verdict))
        .route("/api/tree", post(tree))
        .route("/api/runs", post(runs))
        .layer(DefaultBodyLimit::max(LARGEST_REQUEST))
        .with_state(site)
}

async fn setup(State(site): Shared) -> Json<Value> {
    Json(json!({
        "levels": LEVELS,
        "files": site.sources.files,
        "puzzle_sets": site.sources.puzzle_sets,
        "runs": Vec::from_iter(site.sources.runs.iter().map(|run| run.to_string_lossy())),
        "largest_request": LARGEST_REQUEST,
        "searches": site.searches.under_way(),
    }))
}

async fn view(Json(game): Json<GameAddress>) -> Answer<BoardView> {
    Ok(Json(BoardView::of(&game.game()?)))
}

async fn edit(Json(sketch): Json<Sketch>) -> Answer<GameAddress> {
    Ok(Json(GameAddress::of(&sketch.game()?)?))
}

#[derive(Deserialize)]
struct FileName {
    name: String,
}

async fn read(
    State(site): Shared,
    Query(FileName { name }): Query<FileName>,
    bytes: Bytes,
) -> Answer<GameFile> {
    site.searches.answer(move |_| GameFile::from_bytes(&name, bytes.into())).await
}

#[derive(Deserialize)]
struct TurnRequest {
    game: GameAddress,
    opponent: Opponent,
}

async fn turn(
    State(site): Shared,
    Json(TurnRequest { game, opponent }): Json<TurnRequest>,
) -> Answer<Vec<Line>> {
    let game = game.game()?;
    let shared = site.clone();

    // Loading a generation's model takes too long for the thread that answers requests.
    let work =
        move |job: JobOptions| play_turn(game, &shared.engine.opponent(opponent, &shared.sources)?, job);
    site.searches.answer(work).await
}

async fn hint(State(site): Shared, Json(game): Json<GameAddress>) -> Answer<Line> {
    let game = game.game()?;
    let player = site.engine.judge(game.board())?;
    site.searches.answer(move |job| Ok(analyse(&game, &player, &Silent, job)?.best)).await
}

async fn live_analysis(State(site): Shared, Json(game): Json<GameAddress>) -> Result<Response, Refusal> {
    let game = game.game()?;
    let player = site.engine.player("mcts")?;

    let work = move |rows: &RowSender, job: JobOptions| {
        let job = JobOptions { stop: &job.stop.within(LONGEST_ANALYSIS), ..job };
        analyse_live(&game, &player, TREE_MEMORY, |snapshot| rows.send(&snapshot), job)
    };
    site.searches.stream(work).await
}

async fn explanation(State(site): Shared, Json(game): Json<GameAddress>) -> Answer<Explanation> {
    let game = game.game()?;
    let mut solver = site.engine.player("solver")?.solver(1);
    site.searches.answer(move |job| explain(game.position(), &mut solver, job.stop)).await
}

impl Progress for RowSender {
    fn begin(&self, phase: &str, steps: usize, _: &str) {
        self.send(&json!({"phase": phase, "steps": steps}));
    }

    fn advance(&self, steps: usize) {
        self.send(&json!({"steps": steps}));
    }
}

async fn game_review(State(site): Shared, Json(game): Json<GameAddress>) -> Result<Response, Refusal> {
    let game = game.game()?;
    let player = site.engine.judge(game.board())?;

    let work = move |rows: &RowSender, job: JobOptions| {
        ensure!(!game.moves().is_empty(), "there are no moves to review");
        let review = review(&game, &player, rows, job)?;
        job.stop.check()?;
        Ok(json!({"moves": review.moves, "summary": review.summary()}))
    };
    site.searches.stream(work).await
}

#[derive(Deserialize)]
struct PuzzleRequest {
    set: String,
    number: usize,
}

async fn puzzle(
    State(site): Shared,
    Json(PuzzleRequest { set, number }): Json<PuzzleRequest>,
) -> Answer<PuzzleView> {
    Ok(Json(PuzzleView::of(PuzzleSet::find(&site.sources.puzzle_sets, &set, number)?)?))
}

#[derive(Deserialize)]
struct VerdictRequest {
    game: GameAddress,
    line: usize,
    /// The line must get the best margin, and not just the best outcome.
    every_box: bool,
    /// Its stored answers then decide.
    puzzle: Option<PuzzleRequest>,
}

async fn verdict(State(site): Shared, Json(request): Json<VerdictRequest>) -> Answer<Verdict> {
    let row = match request.puzzle {
        Some(PuzzleRequest { set, number }) => {
            PuzzleSet::find(&site.sources.puzzle_sets, &set, number)?.row.clone()
        }
        None => Row::new(request.game.game()?),
    };
    let line = row.game.board().line(request.line)?;
    let goal = if request.every_box { Goal::Margin } else { Goal::Outcome };

    let player = site.engine.judge(row.game.board())?;
    site.searches.answer(move |job| judge(&row, line, goal, &player, job)).await
}

#[derive(Deserialize)]
struct TreeRequest {
    game: GameAddress,
    sims: u32,
}

async fn tree(State(site): Shared, Json(TreeRequest { game, sims }): Json<TreeRequest>) -> Answer<TreeView> {
    let game = game.game()?;
    let sims = within("the simulations", sims, 1..=MOST_SIMS)?;

    // With the solver, an easy position would have no tree to speak of.
    let player = site.engine.player(&format!("mcts:sims={sims},solve=0"))?;
    site.searches.answer(move |job| TreeView::of(&game, &analyse(&game, &player, &Silent, job)?)).await
}

async fn runs(State(site): Shared) -> Answer<Overview> {
    let runs = site.sources.runs.clone();
    site.searches.answer(move |job| overview(&runs, job.stop)).await
}
