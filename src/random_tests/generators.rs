//! Positions, specs and settings as users might type them, composed from the biased generator.

use dotzero_core::game::{Board, Game};
use dotzero_core::rng::Rng;
use dotzero_engine::player::{Heuristic, sloppy_line};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};

use crate::stats::testing::biased;
use crate::training::Settings;

const BIAS: f64 = 0.25;

/// A game at any stage, played well or at random, on a board of up to `side` boxes a side.
pub fn game(side: i64) -> impl Strategy<Value = Game> {
    let side = || biased(1..=side, &[1, side], BIAS);
    (side(), side(), biased(0..=100, &[0, 99, 100], BIAS), any::<bool>(), any::<u64>()).prop_map(
        |(width, height, percent, well, seed)| {
            let mut game = Game::new(Board::new(width as usize, height as usize).unwrap());
            let mut rng = Rng::seeded(seed);
            for _ in 0..game.board().line_count() * percent as usize / 100 {
                game.extend(if well {
                    sloppy_line(game.position(), &mut rng)
                } else {
                    Heuristic::Random.line(game.position(), &mut rng)
                });
            }
            game
        },
    )
}

fn whole() -> impl Strategy<Value = String> {
    biased(1..=12, &[0, 1, -1, i64::MIN, i64::MAX, 1 << 32], BIAS).prop_map(|number| number.to_string())
}

fn fraction() -> impl Strategy<Value = String> {
    let odd =
        select(vec!["nan", "inf", "-0", "1e-30", "1e-3", "1000", "1e400", "", "0,5"]).prop_map(String::from);
    prop_oneof![6 => biased(0..=100, &[0, 100, 101, -1], BIAS).prop_map(|percent| (percent as f64 / 100.0).to_string()), 1 => odd]
}

fn flag() -> impl Strategy<Value = String> {
    select(vec!["true", "false", "False", "2"]).prop_map(String::from)
}

pub fn spec() -> impl Strategy<Value = String> {
    let pair = |keys: &'static [&str], value: BoxedStrategy<String>| {
        (select(keys), value).prop_map(|(key, value)| format!("{key}={value}"))
    };
    let pair = prop_oneof![
        2 => pair(&["sims", "solve", "threads"], whole().boxed()),
        4 => pair(&["cpuct", "noise", "alpha", "temperature", "foresight", "lapses"], fraction().boxed()),
        1 => pair(&["time"], (whole(), select(vec!["ns", "us", "ms", "h", ""])).prop_map(|(n, unit)| n + unit).boxed()),
        1 => pair(&["reduce", "name"], flag().boxed()),
    ];
    let name = prop_oneof![
        Just("mcts"),
        select(vec!["net", "solver", "rollout", "random", "easy", "medium", "hard", "ugi"])
    ];
    (name, vec(pair, 0..4)).prop_map(|(name, pairs)| format!("{name}:{}", pairs.join(",")))
}

/// Arguments for `--set`: the boards, and a few of any of the other settings.
pub fn assignments() -> impl Strategy<Value = Vec<String>> {
    let any_setting =
        select(Settings::default().flat().into_iter().collect::<Vec<_>>()).prop_flat_map(|(key, default)| {
            let value = match default {
                toml::Value::Integer(_) => whole().boxed(),
                toml::Value::Float(_) => fraction().boxed(),
                _ => flag().boxed(),
            };
            value.prop_map(move |value| format!("{key}={value}"))
        });
    let side = || biased(1..=3, &[1, 1, 1, 4, 0, 21], BIAS);
    let boards = vec((side(), side()).prop_map(|(width, height)| format!("{width}x{height}")), 1..3);
    (boards, vec(any_setting, 0..4))
        .prop_map(|(boards, others)| [vec![format!("boards={}", boards.join(","))], others].concat())
}

/// `text` with a few stretches cut out or replaced.
pub fn damaged(text: String) -> impl Strategy<Value = String> {
    let pieces = [
        "",
        "\n",
        " ",
        "\t",
        "-",
        "+",
        "|",
        ",",
        ":",
        "=",
        "\"",
        "{",
        "]",
        "(",
        "A",
        "é",
        "–",
        "\0",
        ".",
        "0",
        "99999999999999999999",
    ];
    let piece = prop_oneof![4 => select(pieces.to_vec()).prop_map(String::from), 1 => whole()];
    vec((any::<Index>(), biased(0..=2, &[30, 1000], 0.1), piece), 1..4).prop_map(move |edits| {
        let mut characters: Vec<char> = text.chars().collect();
        for (at, length, piece) in edits {
            let start = at.index(characters.len() + 1);
            characters.splice(start..characters.len().min(start + length as usize), piece.chars());
        }
        characters.into_iter().collect()
    })
}
