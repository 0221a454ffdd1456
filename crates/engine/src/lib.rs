//! What dotzero's front ends have in common: the players, analysis, explanations, review, puzzles, matches and self-play.
//!
//! Each use case has a request, which owns its defaults and its checks, and an answer. A front end translates its flags,
//! keywords or JSON into the request, calls `run` with its [`host::Host`], and shows the answer:
//!
//! | request | answer |
//! | --- | --- |
//! | [`analysis::analyse::AnalyseRequest`] | [`analysis::analyse::ExplainedAnalysis`] |
//! | [`analysis::solve::SolveRequest`] | [`analysis::solve::Solution`], for each position |
//! | [`analysis::nimstring::NimstringRequest`] | [`analysis::nimstring::NimstringAnalysis`] |
//! | [`analysis::review::ReviewRequest`] | [`analysis::review::ReviewPart`]s |
//! | [`analysis::book::BookRequest`] | the size of its [`player::Book`] |
//! | [`puzzles::PuzzlesRequest`] | [`puzzles::PuzzleScores`] |
//! | [`matches::ArenaRequest`] | [`matches::Standings`] |
//! | [`self_play::SelfPlayRequest`] | [`self_play::SelfPlaySummary`] |
//! | [`self_play::ReanalyseRequest`] | [`self_play::ReanalyseSummary`] |
//! | each [`page::PageRequest`] | its `Answer` |
//!
//! This crate opens no file and reads no clock of its own, and on one thread it starts no other. So it runs in WebAssembly.
//!
//! It is a part of `dotzero`, and promises nothing from one release to the next.

// The layers. Each uses only those above it.
mod in_order;
pub mod rows;
pub mod summary;

pub mod host;

pub mod reading;

pub mod player;

mod output;
pub mod typed;

pub mod matches;
pub mod puzzles;

pub mod analysis;
pub mod self_play;

pub mod page;

#[cfg(test)]
mod request_tests;
#[cfg(not(target_family = "wasm"))]
#[doc(hidden)]
pub mod testing;
