//! What the page can ask. Each route hands a request to the engine, and sends the answer as JSON.
//!
//! All are for POST, with which a browser always names the page that sends it.

use std::sync::Arc;

use axum::body::Bytes;
use axum::extract::{DefaultBodyLimit, Query, State};
use axum::response::{IntoResponse, Response};
use axum::routing::post;
use axum::{Json, Router};
use dotzero_engine::host::{Host, Silent};
use dotzero_engine::page::{
    DotRequest, ExplainRequest, ExploreRequest, FactsRequest, GameReviewRequest, HintRequest, LESSONS,
    LEVELS, Lesson, Level, LiveRequest, PageEngine, PageRequest, PracticeSet, PuzzleName, ReplayRequest,
    Sketch, SummariesRequest, TreeRequest, TurnRequest, VerdictRequest, ViewRequest,
};
use serde::Serialize;
use ts_rs::TS;

use super::game_file::{GameFile, ReadRequest};
use super::refusal::Refusal;
use super::replay_file;
use super::searches::{RowSender, Searches};
use crate::host::{new_stop, this_machine};
use crate::report::{Overview, overview};

const LARGEST_REQUEST: usize = 2 << 20;
/// For a request that names all the games that are loaded.
const LARGEST_LIST: usize = 16 << 20;

/// What all requests share.
pub struct Site {
    pub engine: PageEngine,
    /// Those that the server was started with.
    pub files: Vec<GameFile>,
    pub searches: Searches,
}

type Shared = State<Arc<Site>>;
type Reply<T> = Result<Json<T>, Refusal>;

pub fn router(site: Arc<Site>) -> Router {
    Router::new()
        .route("/api/setup", post(setup))
        .route("/api/view", post(at_once::<ViewRequest>))
        .route("/api/edit", post(at_once::<Sketch>))
        .route("/api/puzzle", post(at_once::<PuzzleName>))
        .route("/api/turn", post(search::<TurnRequest>))
        .route("/api/hint", post(search::<HintRequest>))
        .route("/api/explain", post(search::<ExplainRequest>))
        .route("/api/verdict", post(search::<VerdictRequest>))
        .route("/api/tree", post(search::<TreeRequest>))
        .route("/api/dot", post(search::<DotRequest>))
        .route("/api/facts", post(search::<FactsRequest>))
        .route("/api/summaries", post(at_once::<SummariesRequest>).layer(DefaultBodyLimit::max(LARGEST_LIST)))
        .route("/api/explore", post(search::<ExploreRequest>).layer(DefaultBodyLimit::max(LARGEST_LIST)))
        .route("/api/replay", post(replay))
        .route("/api/analyse", post(live_analysis))
        .route("/api/review", post(review))
        .route("/api/read", post(read))
        .route("/api/runs", post(runs))
        .layer(DefaultBodyLimit::max(LARGEST_REQUEST))
        .with_state(site)
}

/// What the page needs to know when it opens.
#[derive(Serialize, TS)]
pub struct Setup<'a> {
    levels: &'a [Level],
    lessons: &'a [Lesson],
    files: &'a [GameFile],
    puzzle_sets: &'a [PracticeSet],
    runs: Vec<String>,
    largest_request: usize,
    threads: usize,
    /// Those under way.
    searches: usize,
}

async fn setup(State(site): Shared) -> Response {
    let setup = Setup {
        levels: &LEVELS,
        lessons: &LESSONS,
        files: &site.files,
        puzzle_sets: &site.engine.practice_sets,
        runs: site.engine.runs.iter().map(|run| run.display().to_string()).collect(),
        largest_request: LARGEST_REQUEST,
        threads: site.searches.threads,
        searches: site.searches.under_way(),
    };
    Json(setup).into_response()
}

/// For a request that takes no time, and so need not wait for the searches.
async fn at_once<R: PageRequest>(State(site): Shared, Json(request): Json<R>) -> Reply<R::Answer> {
    Ok(Json(request.run(&site.engine, this_machine(1, &Silent, &new_stop()))?))
}

async fn search<R: PageRequest>(State(site): Shared, Json(request): Json<R>) -> Reply<R::Answer> {
    let shared = site.clone();
    site.searches.answer(move |host| request.run(&shared.engine, host)).await
}

async fn live_analysis(State(site): Shared, Json(request): Json<LiveRequest>) -> Result<Response, Refusal> {
    let shared = site.clone();
    let work = move |rows: &RowSender, host: Host| {
        request.run(&shared.engine, |snapshot| rows.send(&snapshot), host)
    };
    site.searches.stream(work).await
}

async fn review(State(site): Shared, Json(request): Json<GameReviewRequest>) -> Result<Response, Refusal> {
    let shared = site.clone();
    site.searches.stream(move |progress, host| request.run(&shared.engine, Host { progress, ..host })).await
}

async fn replay(State(site): Shared, Json(request): Json<ReplayRequest>) -> Reply<String> {
    let shared = site.clone();
    site.searches.answer(move |host| replay_file(&request.run(&shared.engine, host)?)).await
}

async fn read(State(site): Shared, Query(request): Query<ReadRequest>, bytes: Bytes) -> Reply<GameFile> {
    site.searches.answer(move |_| request.read(bytes.into())).await
}

async fn runs(State(site): Shared) -> Reply<Overview> {
    let runs = site.engine.runs.clone();
    site.searches.answer(move |host| overview(&runs, host.stop)).await
}
