//! What the page can ask. Each route hands a request to the engine, and sends the answer as JSON.
//!
//! All are for POST, with which a browser always names the page that sends it.

use std::sync::Arc;

use axum::body::Bytes;
use axum::extract::{DefaultBodyLimit, Path, Query, State};
use axum::http::header::CONTENT_TYPE;
use axum::response::{IntoResponse, Response};
use axum::routing::post;
use axum::{Json, Router};
use dotzero_engine::host::{Host, Silent};
use dotzero_engine::page::{GameFile, LARGEST_FILE, PageEngine, ReadRequest, Report};

use super::refusal::Refusal;
use super::searches::Searches;
use crate::host::{new_stop, this_machine};
use crate::report::{Overview, overview};

/// For any request but a file. Some name all the games that are loaded.
const LARGEST_REQUEST: usize = 16 << 20;

/// What all requests share.
pub struct Site {
    pub engine: PageEngine,
    pub searches: Searches,
}

type Shared = State<Arc<Site>>;
type Reply<T> = Result<Json<T>, Refusal>;

pub fn router(site: Arc<Site>) -> Router {
    Router::new()
        .route("/api/read", post(read).layer(DefaultBodyLimit::max(LARGEST_FILE)))
        .route("/api/runs", post(runs))
        .route("/api/searches", post(searches))
        .route("/api/{route}", post(ask_engine).layer(DefaultBodyLimit::max(LARGEST_REQUEST)))
        .with_state(site)
}

async fn ask_engine(
    State(site): Shared,
    Path(route): Path<String>,
    request: Bytes,
) -> Result<Response, Refusal> {
    let work = {
        let (site, route) = (site.clone(), route.clone());
        move |report: Report, host: Host| site.engine.answer(&route, &request, report, host)
    };

    let answer = match route.as_str() {
        "analyse" | "review" => return site.searches.stream(work).await,
        // These take no time, and so need not wait for the searches.
        "setup" | "view" | "edit" | "puzzle" | "summaries" => {
            work(&drop, this_machine(site.searches.threads, &Silent, &new_stop()))?
        }
        _ => site.searches.answer(move |host| work(&drop, host)).await?,
    };
    Ok(([(CONTENT_TYPE, "application/json")], answer).into_response())
}

async fn read(State(site): Shared, Query(request): Query<ReadRequest>, bytes: Bytes) -> Reply<GameFile> {
    site.searches.answer(move |_| request.read(bytes.into())).await.map(Json)
}

async fn runs(State(site): Shared) -> Reply<Overview> {
    let runs = site.engine.runs.clone();
    site.searches.answer(move |host| overview(&runs, host.stop)).await.map(Json)
}

/// How many searches are under way.
async fn searches(State(site): Shared) -> Json<usize> {
    Json(site.searches.under_way())
}
