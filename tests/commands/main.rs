//! The program as users run it. One test binary, since each takes a while to link.

mod alphazero;
mod analysis;
mod arena;
mod bench;
mod berlekamp;
mod cluster;
mod engine;
mod fixtures;
mod inputs;
mod library;
mod model;
mod outputs;
mod play;
mod precision;
mod python;
mod repairs;
mod report;
mod review;
mod sandbox;
mod scripts;
mod selfplay;
mod settings;
mod solving;
mod stats;
mod training;
mod usage;
