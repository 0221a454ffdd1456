//! The program as users run it. One test binary, since each takes a while to link.

mod arena;
mod berlekamp;
mod commands;
mod engine;
mod inputs;
#[path = "../../src/base/testing.rs"]
mod outside;
mod python;
mod sandbox;
mod scripts;
mod training;
