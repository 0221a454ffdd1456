//! The values of a request in JSON: as a person types them, or as numbers. So a board is `"4x3"` or `[4, 3]`.

use std::ops::RangeInclusive;
use std::time::Duration;

use anyhow::Result;
use bytesize::ByteSize;
use dotzero_core::game::StartingBoard;
use dotzero_core::message::{BadRequest, Message};
use dotzero_core::words::{self, joined};
use serde::de::{DeserializeOwned, Error};
use serde::{Deserialize, Deserializer};
use serde_json::Value;

pub const COUNTS: RangeInclusive<usize> = 1..=1_000_000_000;

/// Reads a request. The error names the field that is wrong.
pub fn request<R: DeserializeOwned>(fields: Value) -> Result<R, BadRequest> {
    serde_path_to_error::deserialize(fields).map_err(|error| BadRequest(error.to_string().into()))
}

pub(crate) fn check_count(field: &'static str, count: usize) -> Result<(), BadRequest> {
    if COUNTS.contains(&count) {
        return Ok(());
    }
    Err(BadRequest(Message::about(field).then(format!(" must be from 1 to {}, not {count}", COUNTS.end()))))
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "it must be text or numbers")]
enum Typed {
    Text(String),
    Number(f64),
    Numbers(Vec<f64>),
}

/// Reads a value as it would be typed. `write` turns numbers into that.
pub(crate) fn parse<'de, D: Deserializer<'de>, T>(
    source: D,
    write: impl Fn(&[f64]) -> String,
    parse: impl Fn(&str) -> Result<T>,
) -> Result<T, D::Error> {
    let text = match Typed::deserialize(source)? {
        Typed::Text(text) => text,
        Typed::Number(number) => write(&[number]),
        Typed::Numbers(numbers) => write(&numbers),
    };
    parse(&text).map_err(|error| D::Error::custom(format!("{error:#}")))
}

pub fn board<'de, D: Deserializer<'de>>(source: D) -> Result<StartingBoard, D::Error> {
    parse(source, |sides| joined(sides, "x"), str::parse)
}

/// A number is in seconds. It is rounded, since a computed one has more digits than a duration takes.
pub(crate) fn duration<'de, D: Deserializer<'de>>(source: D) -> Result<Duration, D::Error> {
    let write =
        |numbers: &[f64]| joined(numbers.iter().map(|seconds| (seconds * 1e6).ceil() / 1e6), ",") + "s";
    parse(source, write, words::duration)
}

pub fn some_duration<'de, D: Deserializer<'de>>(source: D) -> Result<Option<Duration>, D::Error> {
    duration(source).map(Some)
}

/// A number is in bytes.
pub fn memory<'de, D: Deserializer<'de>>(source: D) -> Result<ByteSize, D::Error> {
    parse(source, |numbers| joined(numbers.iter().map(|bytes| bytes.ceil()), ",") + "B", words::memory)
}
