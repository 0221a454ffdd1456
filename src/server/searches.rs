//! Runs long work away from the thread that answers requests: only so much at once, and only while its page waits.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use axum::Json;
use axum::body::Body;
use axum::http::StatusCode;
use axum::http::header::CONTENT_TYPE;
use axum::response::{IntoResponse, Response};
use dotzero_engine::host::{Event, Host, Progress, Silent, Stop};
use serde::Serialize;
use serde_json::json;
use tokio::sync::{Semaphore, mpsc};
use tokio::task::JoinHandle;
use tokio_stream::StreamExt;
use tokio_stream::wrappers::UnboundedReceiverStream;
use ts_rs::TS;

use super::refusal::Refusal;
use crate::base::system::new_stop;
use crate::host::this_machine;

pub const MOST_AT_ONCE: usize = 4;
const LONGEST_WAIT: Duration = Duration::from_secs(5);
const LONGEST_WORK: Duration = Duration::from_mins(10);

pub struct Searches {
    permits: Arc<Semaphore>,
    pub threads: usize,
}

/// When a browser leaves, all that belongs to its request is dropped, and this with it.
struct StopOnDrop(Stop);

impl Drop for StopOnDrop {
    fn drop(&mut self) {
        self.0.request();
    }
}

/// Sends rows of JSON to the page while the work goes on.
pub struct RowSender(mpsc::UnboundedSender<String>);

impl RowSender {
    pub fn send(&self, row: &impl Serialize) {
        _ = self.0.send(format!("{}\n", json!(row)));
    }
}

/// A phase begins that has so many steps, or else so many more steps are done.
#[derive(Serialize, TS)]
pub struct ProgressRow<'a> {
    phase: Option<&'a str>,
    steps: usize,
}

impl Progress for RowSender {
    fn show(&self, event: Event) {
        match event {
            Event::Phase { name, steps, .. } => self.send(&ProgressRow { phase: Some(name), steps }),
            Event::Steps(steps) => self.send(&ProgressRow { phase: None, steps }),
            _ => {}
        }
    }
}

impl Searches {
    pub fn new(threads: usize) -> Searches {
        Searches { permits: Arc::new(Semaphore::new(MOST_AT_ONCE)), threads }
    }

    pub fn under_way(&self) -> usize {
        MOST_AT_ONCE - self.permits.available_permits()
    }

    /// Answers with what `work` returns.
    pub async fn answer<T: Send + 'static>(
        &self,
        work: impl FnOnce(Host) -> Result<T> + Send + 'static,
    ) -> Result<Json<T>, Refusal> {
        let (_stop, task) = self.begin(work).await?;
        let done =
            task.await.map_err(|error| Refusal::new(StatusCode::INTERNAL_SERVER_ERROR, error.to_string()))?;
        Ok(Json(done?))
    }

    /// Answers in JSON Lines. The last row has the work's `result`, or else its `error`.
    pub async fn stream<T: Serialize>(
        &self,
        work: impl FnOnce(&RowSender, Host) -> Result<T> + Send + 'static,
    ) -> Result<Response, Refusal> {
        let (sender, receiver) = mpsc::unbounded_channel();
        let rows = RowSender(sender);

        let work_and_report = move |host: Host| match work(&rows, host) {
            Ok(result) => rows.send(&json!({"result": result})),
            Err(error) => rows.send(&json!({"error": Refusal::from(error).cause})),
        };
        let (stop, _) = self.begin(work_and_report).await?;

        let body = UnboundedReceiverStream::new(receiver).map(move |row| {
            let _lives_as_long_as_the_response = &stop;
            Ok::<_, Infallible>(row)
        });
        Ok(([(CONTENT_TYPE, "application/jsonl")], Body::from_stream(body)).into_response())
    }

    async fn begin<T: Send + 'static>(
        &self,
        work: impl FnOnce(Host) -> T + Send + 'static,
    ) -> Result<(StopOnDrop, JoinHandle<T>), Refusal> {
        let Ok(Ok(permit)) = tokio::time::timeout(LONGEST_WAIT, self.permits.clone().acquire_owned()).await
        else {
            let cause =
                format!("the engine is busy with {MOST_AT_ONCE} searches; close another tab, and try again");
            return Err(Refusal::new(StatusCode::TOO_MANY_REQUESTS, cause));
        };

        let stop = new_stop().within(LONGEST_WORK);
        let on_drop = StopOnDrop(stop.clone());
        let threads = self.threads;

        let task = tokio::task::spawn_blocking(move || {
            let done = work(this_machine(threads, &Silent, &stop));
            drop(permit);
            done
        });
        Ok((on_drop, task))
    }
}
