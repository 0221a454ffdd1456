//! A row as it stands in JSON, before any of it is checked.

use std::fmt;

use dotzero_core::search::SearchCost;
use serde::de::{self, Deserializer, Unexpected, Visitor};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::ShardOrigin;

#[derive(Debug, Deserialize, Serialize)]
pub struct Fields {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub game: Option<Whole>,
    pub width: Whole,
    pub height: Whole,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub moves: Option<Vec<TypedLine>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub drawn: Option<Vec<TypedLine>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub last_moves: Option<Vec<TypedLine>>,
    pub score: Option<[Whole; 2]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mover: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub answers: Option<Vec<TypedLine>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub margin: Option<Whole>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub exact: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bounds: Option<[Whole; 2]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub margins: Option<Vec<Option<Whole>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub policy: Option<Vec<(TypedLine, f32)>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub search_value: Option<f32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shard_work: Option<SearchCost>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shard_job: Option<ShardOrigin>,
}

/// A whole number, which pandas and spreadsheets write as `3.0`.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Whole(pub i64);

/// A line by its number or by its dots.
#[derive(Debug, Serialize)]
#[serde(untagged)]
pub enum TypedLine {
    Number(i64),
    Dots(String),
}

struct LineVisitor;

impl Visitor<'_> for LineVisitor {
    type Value = TypedLine;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a whole number")
    }

    fn visit_i64<E>(self, number: i64) -> Result<TypedLine, E> {
        Ok(TypedLine::Number(number))
    }

    fn visit_u64<E: de::Error>(self, number: u64) -> Result<TypedLine, E> {
        number
            .try_into()
            .map(TypedLine::Number)
            .map_err(|_| E::invalid_value(Unexpected::Unsigned(number), &self))
    }

    fn visit_f64<E: de::Error>(self, number: f64) -> Result<TypedLine, E> {
        let is_whole = number.fract() == 0.0 && number.abs() < 1e15;
        is_whole
            .then_some(TypedLine::Number(number as i64))
            .ok_or_else(|| E::invalid_value(Unexpected::Float(number), &self))
    }

    fn visit_str<E>(self, dots: &str) -> Result<TypedLine, E> {
        Ok(TypedLine::Dots(dots.into()))
    }
}

impl<'de> Deserialize<'de> for TypedLine {
    fn deserialize<D: Deserializer<'de>>(source: D) -> Result<TypedLine, D::Error> {
        source.deserialize_any(LineVisitor)
    }
}

impl<'de> Deserialize<'de> for Whole {
    fn deserialize<D: Deserializer<'de>>(source: D) -> Result<Whole, D::Error> {
        match TypedLine::deserialize(source)? {
            TypedLine::Number(number) => Ok(Whole(number)),
            TypedLine::Dots(text) => text
                .trim()
                .parse()
                .map(Whole)
                .map_err(|_| de::Error::invalid_type(Unexpected::Other("text"), &LineVisitor)),
        }
    }
}
