//! Values as users type them, and wording for messages.

use std::fmt::Display;
use std::ops::RangeInclusive;
use std::str::FromStr;
use std::time::Duration;

use anyhow::{Result, anyhow, ensure};

/// The closest of `known`, if any is close enough to have been meant.
pub fn nearest<'a>(typed: &str, known: &[&'a str]) -> Option<&'a str> {
    let typed: String = typed.to_lowercase().chars().take(60).collect();
    let scored = known.iter().map(|&word| (strsim::jaro_winkler(&typed, word), word));
    scored.rev().max_by(|a, b| a.0.total_cmp(&b.0)).filter(|best| best.0 > 0.75).map(|best| best.1)
}

/// The error for a word that is none of `known`.
pub fn unknown(what: &str, typed: &str, known: &[&str]) -> anyhow::Error {
    let way_out = match nearest(typed, known) {
        Some(word) => format!("did you mean `{word}`?"),
        None => format!("choose from {}", known.join(", ")),
    };
    anyhow!("unknown {what} {}; {way_out}", quoted(typed))
}

/// A user's text inside a message: short, and without control characters.
pub fn quoted(text: &str) -> String {
    let short: String = text.chars().take(40).collect();
    format!("`{}{}`", printable(&short), if short.len() < text.len() { "…" } else { "" })
}

/// Replaces the characters that a terminal would obey rather than show.
pub fn printable(text: &str) -> String {
    text.replace(char::is_control, "\u{fffd}")
}

/// A count with its noun: `1 row`, `2 rows`, `3 boxes`.
pub fn counted(count: impl Display, noun: &str) -> String {
    match count.to_string().as_str() {
        "1" => format!("1 {noun}"),
        count => format!("{count} {noun}{}", if noun.ends_with('x') { "es" } else { "s" }),
    }
}

pub fn percent(share: f64) -> String {
    format!("{:.1} %", 100.0 * share)
}

pub fn joined(items: impl IntoIterator<Item = impl Display>, separator: &str) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(separator)
}

/// The items without their repeats.
pub fn distinct<T: PartialEq>(items: &[T]) -> impl Iterator<Item = &T> {
    items.iter().enumerate().filter(|&(at, item)| !items[..at].contains(item)).map(|(_, item)| item)
}

/// Passes `value` on if it lies in `range`, which NaN never does.
pub fn within<T: PartialOrd + Display>(name: &str, value: T, range: RangeInclusive<T>) -> Result<T> {
    ensure!(range.contains(&value), "{name} must be from {} to {}, not {value}", range.start(), range.end());
    Ok(value)
}

/// Reads a number that must lie in `range`.
pub fn number<T>(name: &str, text: &str, range: RangeInclusive<T>) -> Result<T>
where
    T: FromStr + PartialOrd + Display,
{
    let (low, high) = (range.start(), range.end());
    let unreadable = |_| anyhow!("{name} must be a number from {low} to {high}, not {}", quoted(text));
    within(name, text.trim().parse().map_err(unreadable)?, range)
}

/// Reads a duration such as `500ms` or `2h`.
pub fn duration(text: &str) -> Result<Duration> {
    const LONGEST: Duration = Duration::from_secs(10 * 366 * 86_400);
    // To humantime a capital M is a month.
    let time = humantime::parse_duration(&text.trim().to_lowercase());
    let time = time.map_err(|_| anyhow!("{} is no duration; write 500ms, 90s, 10m or 2h", quoted(text)))?;
    ensure!(!time.is_zero() && time <= LONGEST, "a duration must be above zero and at most ten years");
    Ok(time)
}

/// `value` to three significant digits, with no exponent.
pub fn significant(value: f64) -> String {
    if value == 0.0 || !value.is_finite() {
        return (value + 0.0).to_string();
    }
    // Round first, or 0.9996 would get the decimals of a number below 1.
    let rounded: f64 = format!("{value:.2e}").parse().unwrap_or(value);
    let decimals = (2.0 - rounded.abs().log10().floor()).max(0.0) as usize;
    format!("{rounded:.decimals$}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn three_significant_digits() {
        let shown = [0.9312, 0.012, 0.0006471, -0.99996, 0.0, 12.345].map(significant);
        assert_eq!(shown, ["0.931", "0.0120", "0.000647", "-1.00", "0", "12.3"]);
    }

    #[test]
    fn durations_need_a_unit() {
        assert_eq!(duration("10M").unwrap(), Duration::from_secs(600));
        assert_eq!(duration("1.5s").unwrap(), Duration::from_millis(1500));
        for text in ["10", "0s", "-1s", "", "999999years"] {
            assert!(duration(text).is_err(), "{text}");
        }
    }
}
