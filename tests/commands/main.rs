//! The program as users run it. One test binary, since each takes a while to link.

mod arena;
mod berlekamp;
mod cluster;
mod commands;
mod engine;
mod fixtures;
mod inputs;
mod model;
#[path = "../../src/base/testing.rs"]
mod outside;
mod python;
mod report;
mod review;
mod sandbox;
mod scripts;
mod training;
