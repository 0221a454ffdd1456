//! A row as it stands in JSON, before any of it is checked.

use std::fmt;

use dotzero_core::search::SearchCost;
use serde::de::{self, Deserializer, Unexpected, Visitor};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::ShardOrigin;

/// In the order in which they are written.
#[derive(Debug, Deserialize, Serialize)]
pub struct Fields {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub game: Option<WholeNumber>,
    pub width: WholeNumber,
    pub height: WholeNumber,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub moves: Option<Vec<LineAsWritten>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub drawn: Option<Vec<LineAsWritten>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub last_moves: Option<Vec<LineAsWritten>>,
    pub score: Option<[WholeNumber; 2]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mover: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub answers: Option<Vec<LineAsWritten>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub margin: Option<WholeNumber>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub exact: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bounds: Option<[WholeNumber; 2]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub margins: Option<Vec<Option<WholeNumber>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub policy: Option<Vec<(LineAsWritten, f32)>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub search_value: Option<f32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shard_work: Option<SearchCost>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shard_job: Option<ShardOrigin>,
}

/// A whole number, which pandas and spreadsheets write as `3.0`.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct WholeNumber(pub i64);

/// A line by its number or by its dots.
#[derive(Debug, Serialize)]
#[serde(untagged)]
pub enum LineAsWritten {
    Number(i64),
    Dots(String),
}

/// Takes a whole number in any form, or text.
struct NumberOrText;

impl Visitor<'_> for NumberOrText {
    type Value = LineAsWritten;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a whole number")
    }

    fn visit_i64<E>(self, number: i64) -> Result<LineAsWritten, E> {
        Ok(LineAsWritten::Number(number))
    }

    fn visit_u64<E: de::Error>(self, number: u64) -> Result<LineAsWritten, E> {
        match i64::try_from(number) {
            Ok(number) => Ok(LineAsWritten::Number(number)),
            Err(_) => Err(E::invalid_value(Unexpected::Unsigned(number), &self)),
        }
    }

    fn visit_f64<E: de::Error>(self, number: f64) -> Result<LineAsWritten, E> {
        if number.fract() == 0.0 && number.abs() < 1e15 {
            Ok(LineAsWritten::Number(number as i64))
        } else {
            Err(E::invalid_value(Unexpected::Float(number), &self))
        }
    }

    fn visit_str<E>(self, dots: &str) -> Result<LineAsWritten, E> {
        Ok(LineAsWritten::Dots(dots.into()))
    }
}

impl<'de> Deserialize<'de> for LineAsWritten {
    fn deserialize<D: Deserializer<'de>>(source: D) -> Result<LineAsWritten, D::Error> {
        source.deserialize_any(NumberOrText)
    }
}

impl<'de> Deserialize<'de> for WholeNumber {
    fn deserialize<D: Deserializer<'de>>(source: D) -> Result<WholeNumber, D::Error> {
        match source.deserialize_any(NumberOrText)? {
            LineAsWritten::Number(number) => Ok(WholeNumber(number)),
            LineAsWritten::Dots(text) => match text.trim().parse() {
                Ok(number) => Ok(WholeNumber(number)),
                Err(_) => Err(de::Error::invalid_type(Unexpected::Other("text"), &NumberOrText)),
            },
        }
    }
}
