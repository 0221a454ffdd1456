//! The page's requests by name, in JSON. A server and a browser's worker both hand them here.

use std::time::Duration;

use anyhow::{Error, Result, bail};
use dotzero_core::message::Message;
use dotzero_core::stop::Stopped;
use serde::Serialize;
use ts_rs::TS;

use super::explorer::ExploreRequest;
use super::game_address::Sketch;
use super::game_file::{GameFile, as_label};
use super::lessons::{LESSONS, Lesson};
use super::levels::{LEVELS, Level};
use super::many_games::{FactsRequest, SummariesRequest};
use super::opponent::TurnRequest;
use super::replay::ReplayRequest;
use super::requests::{
    ExplainRequest, GameReviewRequest, HintRequest, LiveRequest, MarginsRequest, PuzzleName, VerdictRequest,
    ViewRequest,
};
use super::tree_view::{DotRequest, TreeRequest};
use super::{PageEngine, PageRequest, PracticeSet};
use crate::host::{Event, Host, Progress};

/// Of a file that the page sends to be read, in bytes.
pub const LARGEST_FILE: usize = 2 << 20;
/// For one request.
pub const LONGEST_WORK: Duration = Duration::from_mins(10);

/// Takes a row of JSON that tells the page how its request is going.
pub type Report<'a> = &'a (dyn Fn(String) + Sync);

impl PageEngine {
    /// Only `analyse` and `review` report before they answer.
    pub fn answer(&self, route: &str, request: &[u8], report: Report, host: Host) -> Result<String> {
        match route {
            "setup" => Ok(serde_json::to_string(&self.setup(host.threads)?)?),
            "view" => self.run::<ViewRequest>(request, host),
            "edit" => self.run::<Sketch>(request, host),
            "puzzle" => self.run::<PuzzleName>(request, host),
            "turn" => self.run::<TurnRequest>(request, host),
            "hint" => self.run::<HintRequest>(request, host),
            "explain" => self.run::<ExplainRequest>(request, host),
            "verdict" => self.run::<VerdictRequest>(request, host),
            "tree" => self.run::<TreeRequest>(request, host),
            "dot" => self.run::<DotRequest>(request, host),
            "facts" => self.run::<FactsRequest>(request, host),
            "summaries" => self.run::<SummariesRequest>(request, host),
            "explore" => self.run::<ExploreRequest>(request, host),
            "margins" => self.run::<MarginsRequest>(request, host),
            "replay" => self.run::<ReplayRequest>(request, host),
            "review" => self.run::<GameReviewRequest>(request, Host { progress: &Rows(report), ..host }),
            "analyse" => {
                let request: LiveRequest = serde_json::from_slice(request)?;
                let last = request.run(self, |snapshot| Rows(report).send(&snapshot), host)?;
                Ok(serde_json::to_string(&last)?)
            }
            _ => bail!("there is no such route"),
        }
    }

    fn run<R: PageRequest>(&self, request: &[u8], host: Host) -> Result<String> {
        let request: R = serde_json::from_slice(request)?;
        Ok(serde_json::to_string(&request.run(self, host)?)?)
    }

    fn setup(&self, threads: usize) -> Result<Setup<'_>> {
        Ok(Setup {
            levels: &LEVELS,
            lessons: &LESSONS,
            files: &self.files,
            puzzle_sets: self.practice_sets()?.collect(),
            runs: self.runs.iter().map(|run| run.display().to_string()).collect(),
            largest_file: LARGEST_FILE,
            threads,
        })
    }
}

/// What the page needs to know when it opens.
#[derive(Serialize, TS)]
pub struct Setup<'a> {
    levels: &'a [Level],
    lessons: &'a [Lesson],
    files: &'a [GameFile],
    puzzle_sets: Vec<&'a PracticeSet>,
    runs: Vec<String>,
    largest_file: usize,
    threads: usize,
}

/// A phase begins that has so many steps, or else so many more steps are done.
#[derive(Serialize, TS)]
pub struct ProgressRow<'a> {
    phase: Option<&'a str>,
    steps: usize,
}

struct Rows<'a>(Report<'a>);

impl Rows<'_> {
    fn send(&self, row: &impl Serialize) {
        _ = serde_json::to_string(row).map(self.0);
    }
}

impl Progress for Rows<'_> {
    fn show(&self, event: Event) {
        match event {
            Event::Phase { name, steps, .. } => self.send(&ProgressRow { phase: Some(name), steps }),
            Event::Steps(steps) => self.send(&ProgressRow { phase: None, steps }),
            _ => {}
        }
    }
}

/// What follows the reports: the `result`, or else the `error`.
pub fn last_row(answer: Result<String>) -> String {
    match answer {
        Ok(result) => format!(r#"{{"result":{result}}}"#),
        Err(error) => serde_json::json!({"error": cause_of(&error)}).to_string(),
    }
}

/// In the page's words.
pub fn cause_of(error: &Error) -> String {
    if error.is::<Stopped>() {
        return "that took longer than a request may".into();
    }
    Message::of_error(error).spelled(as_label)
}
