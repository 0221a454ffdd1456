//! Runs long work away from the thread that answers requests: only so much at once, and only while its page waits.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use axum::body::Body;
use axum::http::StatusCode;
use axum::http::header::CONTENT_TYPE;
use axum::response::{IntoResponse, Response};
use dotzero_engine::host::{Host, Silent, Stop};
use dotzero_engine::page::{LONGEST_WORK, Report, last_row};
use tokio::sync::{Semaphore, mpsc};
use tokio::task::JoinHandle;
use tokio_stream::StreamExt;
use tokio_stream::wrappers::UnboundedReceiverStream;

use super::refusal::Refusal;
use crate::base::system::new_stop;
use crate::host::this_machine;

pub const MOST_AT_ONCE: usize = 4;
const LONGEST_WAIT: Duration = Duration::from_secs(5);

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
    ) -> Result<T, Refusal> {
        let (_stop, task) = self.begin(work).await?;
        let done =
            task.await.map_err(|error| Refusal::new(StatusCode::INTERNAL_SERVER_ERROR, error.to_string()))?;
        Ok(done?)
    }

    /// Answers in JSON Lines: what `work` reports, and then what it returns.
    pub async fn stream(
        &self,
        work: impl FnOnce(Report, Host) -> Result<String> + Send + 'static,
    ) -> Result<Response, Refusal> {
        let (sender, receiver) = mpsc::unbounded_channel();
        let send = move |row: String| _ = sender.send(row + "\n");
        let (stop, _) = self.begin(move |host| send(last_row(work(&send, host)))).await?;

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
