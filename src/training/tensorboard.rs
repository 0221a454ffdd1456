//! A run's metrics as an event file for TensorBoard: protocol buffers in TFRecord frames.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result};
use prost::Message;

use super::Metrics;
use crate::base::files;

const PREFIX: &str = "events.out.tfevents.";
const SUFFIX: &str = ".dotzero";
/// `SessionLog.START`
const START: i32 = 1;

// The parts of TensorBoard's `event.proto` and `summary.proto` that scalars need.

#[derive(Message)]
struct Event {
    #[prost(double, tag = "1")]
    wall_time: f64,
    #[prost(int64, tag = "2")]
    step: i64,
    #[prost(string, optional, tag = "3")]
    file_version: Option<String>,
    #[prost(message, optional, tag = "5")]
    summary: Option<Summary>,
    #[prost(message, optional, tag = "7")]
    session_log: Option<SessionLog>,
}

#[derive(Message)]
struct SessionLog {
    #[prost(int32, tag = "1")]
    status: i32,
}

#[derive(Message)]
struct Summary {
    #[prost(message, repeated, tag = "1")]
    values: Vec<Scalar>,
}

#[derive(Message)]
struct Scalar {
    #[prost(string, tag = "1")]
    tag: String,
    #[prost(float, optional, tag = "2")]
    value: Option<f32>,
}

/// A TensorBoard that is running reads on at a file's end, and then in the file with the next name. It gets stuck on
/// a file that is deleted or replaced. So each trainer begins a new file, and only appends to it.
pub struct EventFile {
    folder: PathBuf,
    path: PathBuf,
    /// The first generation that earlier trainers did not write.
    first_missing: i64,
}

impl EventFile {
    pub fn in_folder(folder: &Path) -> EventFile {
        let path_of = |number: u64| folder.join(format!("{PREFIX}{number}{SUFFIX}"));
        let newest = fs::read_dir(folder).into_iter().flatten().flatten().filter_map(|entry| {
            entry.file_name().to_str()?.strip_prefix(PREFIX)?.strip_suffix(SUFFIX)?.parse::<u64>().ok()
        });
        let newest = newest.max();

        let first_missing = match newest.and_then(|number| last_event(&fs::read(path_of(number)).ok()?)) {
            Some(Event { summary: Some(_), step, .. }) => step.saturating_add(1),
            Some(Event { step, .. }) => step,
            None => 1,
        };

        // Its name must come last, even if the clock has not moved on.
        let number = (now() as u64).max(newest.map_or(0, |number| number.saturating_add(1)));
        EventFile { folder: folder.into(), path: path_of(number), first_missing }
    }

    /// Writes those of the generations so far that the earlier files lack.
    pub fn begin(&self, history: &[Metrics]) -> Result<()> {
        let step = self.first_missing.clamp(1, history.len() as i64 + 1);

        // As if the run had never paused, so that relative times are its own.
        let began = now() - history.last().map_or(0.0, |row| row.seconds);
        let version =
            Event { wall_time: began, file_version: Some("brain.Event:2".into()), ..Event::default() };

        // If the run has gone back to a checkpoint, this makes TensorBoard forget what came after.
        let start = Event {
            wall_time: began,
            step,
            session_log: Some(SessionLog { status: START }),
            ..Event::default()
        };

        let mut bytes = [framed(&version), framed(&start)].concat();
        for row in &history[step as usize - 1..] {
            bytes.extend(framed(&event(row, began + row.seconds)));
        }
        files::write(&self.path, bytes)
    }

    pub fn append(&self, row: &Metrics) -> Result<()> {
        let file = fs::create_dir_all(&self.folder)
            .and_then(|()| File::options().create(true).append(true).open(&self.path));
        let written = file.and_then(|mut file| file.write_all(&framed(&event(row, now()))));
        written.with_context(|| format!("cannot write {}", self.path.display()))
    }
}

fn now() -> f64 {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs_f64()
}

fn event(row: &Metrics, wall_time: f64) -> Event {
    let scalars = [
        ("strength/rating", row.rating),
        ("strength/accuracy", row.accuracy),
        ("strength/share_against_hard", row.share_against_hard),
        ("strength/share_against_earlier", row.share_against_earlier),
        ("loss/policy", row.policy_loss),
        ("loss/margin", row.margin_loss),
        ("loss/value", row.value_loss),
        ("totals/games", Some(row.games as f64)),
        ("totals/rows", Some(row.rows as f64)),
        ("totals/sims", Some(row.sims as f64)),
        ("totals/processor_seconds", row.processor_seconds),
        ("busy/card", row.card_busy),
        ("busy/cores", row.cores_busy),
        ("seconds/selfplay", Some(row.selfplay_seconds)),
        ("seconds/fit", Some(row.fit_seconds)),
        ("seconds/evaluate", Some(row.evaluate_seconds)),
    ];

    let measured =
        |(tag, value): (&str, Option<f64>)| Some(Scalar { tag: tag.into(), value: Some(value? as f32) });
    let summary = Summary { values: scalars.into_iter().filter_map(measured).collect() };
    Event { wall_time, step: row.generation.into(), summary: Some(summary), ..Event::default() }
}

/// Its length and its bytes, each followed by a checksum.
fn framed(event: &Event) -> Vec<u8> {
    let checksum =
        |bytes: &[u8]| crc32c::crc32c(bytes).rotate_right(15).wrapping_add(0xa282_ead8).to_le_bytes();

    let bytes = event.encode_to_vec();
    let length = (bytes.len() as u64).to_le_bytes();
    [&length[..], &checksum(&length), &bytes, &checksum(&bytes)].concat()
}

/// The last one that is whole.
fn last_event(mut bytes: &[u8]) -> Option<Event> {
    const BEFORE_EVENT: usize = size_of::<u64>() + size_of::<u32>();
    let mut last = None;

    while let Some(&length) = bytes.first_chunk()
        && let Some(body) =
            bytes.get(BEFORE_EVENT..).and_then(|rest| rest.get(..u64::from_le_bytes(length) as usize))
        && let Ok(event) = Event::decode(body)
        && let Some(rest) = bytes.strip_prefix(&framed(&event)[..])
    {
        bytes = rest;
        last = Some(event);
    }
    last
}
