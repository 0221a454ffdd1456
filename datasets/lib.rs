//! The files of this folder, compiled in. They are for measuring, never for training.
//!
//! It is a part of `dotzero`, and promises nothing from one release to the next.

pub struct Suite {
    pub name: &'static str,
    pub about: &'static str,
    pub content: &'static [u8],
}

macro_rules! suite {
    ($name:literal, $extension:literal, $about:literal) => {
        Suite { name: $name, about: $about, content: include_bytes!(concat!($name, $extension)) }
    };
}

pub static SUITES: [Suite; 11] = [
    suite!("berlekamp", ".jsonl", "the problems of Elwyn Berlekamp's \"The Dots and Boxes Game\", chapter 3"),
    suite!("3x3", ".jsonl.zst", "3x3 with 8 to 22 free lines"),
    suite!("4x4", ".jsonl.zst", "4x4 with 20 to 32 free lines"),
    suite!("5x5-late", ".jsonl.zst", "5x5 with 28 to 32 free lines"),
    suite!("5x5-middle", ".jsonl.zst", "5x5 with 33 to 37 free lines"),
    suite!("5x5-early", ".jsonl.zst", "5x5 with 38 to 42 free lines"),
    suite!(
        "5x5-decisive",
        ".jsonl.zst",
        "5x5 with about 40 free lines, where a model's own games are decided"
    ),
    suite!("5x5-opening", ".jsonl.zst", "5x5 with 44 to 48 free lines"),
    suite!("7x7", ".jsonl.zst", "7x7 endgames with 36 to 66 free lines"),
    suite!("sizes", ".jsonl.zst", "13 boards from 1x1 to 6x4, with up to 30 free lines"),
    suite!("large", ".jsonl.zst", "5 boards from 6x6 to 20x20, with 13 free lines"),
];

impl Suite {
    pub fn named(name: &str) -> Option<&'static Suite> {
        SUITES.iter().find(|suite| suite.name.eq_ignore_ascii_case(name))
    }
}
