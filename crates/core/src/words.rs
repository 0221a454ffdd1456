//! Values as users type them, and wording for messages.

use std::fmt::Display;
use std::ops::RangeInclusive;
use std::str::FromStr;
use std::time::Duration;

use anyhow::{Result, anyhow, bail, ensure};
use bytesize::ByteSize;

/// The closest of `known`, if any is close enough to have been meant.
pub fn nearest<'a>(typed: &str, known: &[&'a str]) -> Option<&'a str> {
    const LEAST_SIMILARITY: f64 = 0.75;

    let typed: String = typed.to_lowercase().chars().take(60).collect();
    let mut best = None;
    let mut best_similarity = LEAST_SIMILARITY;

    for &word in known {
        let similarity = strsim::jaro_winkler(&typed, word);
        if similarity > best_similarity {
            best = Some(word);
            best_similarity = similarity;
        }
    }
    best
}

/// The error for a word that is none of `known`.
pub fn unknown(what: &str, typed: &str, known: &[&str]) -> anyhow::Error {
    let hint = match nearest(typed, known) {
        Some(word) => format!("did you mean `{word}`?"),
        None => format!("choose from {}", known.join(", ")),
    };
    anyhow!("unknown {what} {}; {hint}", quoted(typed))
}

/// A user's text inside a message: short, and without control characters.
pub fn quoted(text: &str) -> String {
    let short: String = text.chars().take(40).collect();
    let ellipsis = if short.len() < text.len() { "…" } else { "" };
    format!("`{}{ellipsis}`", printable(&short))
}

/// Replaces the characters that a terminal would obey rather than show.
pub fn printable(text: &str) -> String {
    text.replace(char::is_control, "\u{fffd}")
}

/// A count with its noun: `1 row`, `2 rows`, `3 boxes`.
pub fn counted(count: impl Display, noun: &str) -> String {
    match count.to_string().as_str() {
        "1" => format!("1 {noun}"),
        count if noun.ends_with('x') => format!("{count} {noun}es"),
        count => format!("{count} {noun}s"),
    }
}

/// A share from 0 to 1 as `12.5 %`.
pub fn percent(share: f64) -> String {
    format!("{:.1} %", 100.0 * share)
}

/// The items as text, with `separator` between them.
pub fn joined(items: impl IntoIterator<Item = impl Display>, separator: &str) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(separator)
}

/// The items without their repeats.
pub fn distinct<T: PartialEq>(items: &[T]) -> impl Iterator<Item = &T> {
    items.iter().enumerate().filter(|&(index, item)| !items[..index].contains(item)).map(|(_, item)| item)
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
    let Ok(value) = text.trim().parse() else {
        bail!("{name} must be a number from {} to {}, not {}", range.start(), range.end(), quoted(text));
    };
    within(name, value, range)
}

/// Reads a duration such as `500ms` or `2h`.
pub fn duration(text: &str) -> Result<Duration> {
    const LONGEST: Duration = Duration::from_secs(10 * 366 * 86_400);

    // To humantime a capital M is a month.
    let Ok(time) = humantime::parse_duration(&text.trim().to_lowercase()) else {
        bail!("{} is no duration; write 500ms, 90s, 10m or 2h", quoted(text));
    };
    ensure!(!time.is_zero() && time <= LONGEST, "a duration must be above zero and at most ten years");
    Ok(time)
}

/// Reads the size of the solver's tables, such as `500MB`.
pub fn memory(text: &str) -> Result<ByteSize> {
    let allowed = ByteSize::kb(1)..=ByteSize::tb(16);

    match text.trim().parse() {
        Ok(size) if allowed.contains(&size) => Ok(size),
        _ => bail!("{} is no size from 1KB to 16TB; write it like 500MB or 4GB", quoted(text)),
    }
}

/// `value` to three significant digits, with no exponent.
pub fn significant(value: f64) -> String {
    if value == 0.0 || !value.is_finite() {
        // Adding zero turns -0 into 0.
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
