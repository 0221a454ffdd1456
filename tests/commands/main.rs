//! The program as users run it. One test binary, since each takes a while to link.

mod alphazero;
mod arena;
mod berlekamp;
mod cluster;
mod commands;
mod engine;
mod fixtures;
mod inputs;
mod model;
mod outputs;
mod outside;
mod play;
mod python;
mod repairs;
mod report;
mod review;
mod sandbox;
mod scripts;
mod settings;
mod training;
