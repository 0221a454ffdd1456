//! Reads settings as people type them, and says what was probably meant.

use anyhow::{Context, Error, Result, anyhow, ensure};
use dotzero_core::notation::plain;
use dotzero_core::words::{nearest, quoted, unknown};
use toml::{Table, Value};

use super::Settings;

/// Below this, a float holds every whole number exactly.
const EXACT_IN_A_FLOAT: f64 = 1e15;

/// Reads TOML, which may have been pasted from a document with curly quotes or code fences.
pub fn table(content: &str) -> Result<Table> {
    let content = plain(content).replace(['“', '”'], "\"").replace("```", "#");

    content.parse().map_err(|error: toml::de::Error| {
        let before = error.span().and_then(|span| content.get(..span.start)).unwrap_or_default();
        let row = before.matches('\n').count() + 1;
        anyhow!("row {row}: this is not valid TOML: {}", error.message())
    })
}

/// Splits `KEY=VALUE`. A value that is neither TOML nor a number is text.
pub fn assignment(typed: &str) -> Result<(&str, Value)> {
    let (key, text) = typed
        .split_once('=')
        .with_context(|| format!("{} must be KEY=VALUE, as in fit.rate=0.002", quoted(typed)))?;
    let text = text.trim().to_lowercase();

    let value = if let Ok(value) = text.parse::<Value>() {
        value
    } else if let Ok(number) = text.parse::<f64>() {
        Value::Float(number)
    } else {
        Value::String(text)
    };
    Ok((key.trim(), value))
}

/// `value` in the type of the setting `key`, which is that of its default.
pub fn value_for(key: &str, value: Value) -> Result<Value> {
    let defaults = Settings::default().flat();
    let default = defaults.get(key).ok_or_else(|| unknown_setting(key, &defaults))?;

    let value = match (default, value) {
        (Value::Float(_), Value::Integer(whole)) => Value::Float(whole as f64),
        (Value::Integer(_), Value::Float(number))
            if number.fract() == 0.0 && number.abs() < EXACT_IN_A_FLOAT =>
        {
            Value::Integer(number as i64)
        }
        (Value::Array(_), Value::String(list)) => list.split(',').collect::<Vec<_>>().into(),
        (_, value) => value,
    };

    let kind = match default {
        Value::Integer(_) => "a whole number",
        Value::Float(_) => "a number",
        Value::Boolean(_) => "true or false",
        _ => "text",
    };
    ensure!(
        value.same_type(default),
        "{key} must be {kind}, such as {default}, not {}",
        quoted(&value.to_string())
    );
    Ok(value)
}

fn unknown_setting(typed: &str, defaults: &Table) -> Error {
    let keys: Vec<&str> = defaults.keys().map(String::as_str).collect();

    // The section is often left out, or wrong. So it only decides between settings of the same name.
    let names: Vec<&str> = keys.iter().map(|key| without_section(key)).collect();
    let name = nearest(without_section(typed), &names);
    let section = typed.split_once('.').map_or("", |(section, _)| section);
    let of_that_name = || keys.iter().filter(|key| Some(without_section(key)) == name);
    let meant = of_that_name().find(|key| key.starts_with(section)).or(of_that_name().next());

    match meant {
        Some(meant) => anyhow!("unknown setting {}; did you mean `{meant}`?", quoted(typed)),
        None => unknown("setting", typed, &keys),
    }
}

fn without_section(key: &str) -> &str {
    key.rsplit('.').next().unwrap_or(key)
}
