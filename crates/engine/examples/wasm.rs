//! The engine in WebAssembly, with the least that a host can give it: a clock, one thread and a model.
//!
//! `tests/wasm/engine.test.mjs` is its other half. A clock or a thread of the engine's own would fail only when it runs.
#![cfg(target_arch = "wasm32")]

use std::time::Duration;

use anyhow::{Result, bail};
use dotzero_core::notation::moves;
use dotzero_engine::analysis::analyse::AnalyseRequest;
use dotzero_engine::analysis::review::{ReviewPart, ReviewRequest};
use dotzero_engine::analysis::solve::SolveRequest;
use dotzero_engine::host::{Clock, Host, Silent, Stop, Storage};
use dotzero_engine::matches::ArenaRequest;
use dotzero_engine::page::{PageEngine, PageRequest, TurnRequest};
use dotzero_engine::rows::{InputRow, Row};
use dotzero_engine::typed::request;
use dotzero_network::{Backend, Model, Network};
use serde::Deserialize;
use serde_json::{Value, json};

#[link(wasm_import_module = "host")]
unsafe extern "C" {
    safe fn milliseconds() -> f64;
    /// Copies the question and then the model to these addresses.
    fn read(question: *mut u8, model: *mut u8);
    fn write(answer: *const u8, length: usize);
}

struct OneModel(Vec<u8>);

impl Storage for OneModel {
    fn built_in_model(&self) -> Result<Model> {
        Model::from_bytes(&self.0)
    }
}

#[derive(Deserialize)]
struct Question {
    use_case: String,
    request: Value,
    moves: String,
}

#[unsafe(no_mangle)]
extern "C" fn ask(question_length: usize, model_length: usize) {
    let mut question = vec![0; question_length];
    let mut model = vec![0; model_length];
    // SAFETY: the host copies as many bytes as it said.
    unsafe { read(question.as_mut_ptr(), model.as_mut_ptr()) };

    let answer =
        answer(&question, &OneModel(model)).unwrap_or_else(|error| json!({"error": format!("{error:#}")}));
    let text = answer.to_string();
    // SAFETY: the host only reads it, before it returns.
    unsafe { write(text.as_ptr(), text.len()) };
}

fn answer(question: &[u8], storage: &OneModel) -> Result<Value> {
    let Question { use_case, request: fields, moves } = serde_json::from_slice(question)?;
    let game = moves::parse(&moves)?;
    let rows = [Ok(InputRow::new(Row::new(game.clone())))].into_iter();

    let stop = &Stop::new(Clock(|| Duration::from_secs_f64(milliseconds() / 1000.0)));
    let host = Host {
        threads: 1,
        backend: Backend::CPU,
        stop,
        progress: &Silent,
        storage,
        start_engine: None,
        drawn_seed: 1,
    };

    Ok(match use_case.as_str() {
        "analyse" => json!(request::<AnalyseRequest>(fields)?.run(&game, host)?),
        "arena" => json!(request::<ArenaRequest>(fields)?.run(host)?.matches),
        "review" => {
            let mut found = Vec::new();
            let keep = |part: ReviewPart| {
                found.extend(part.rows());
                Ok(())
            };
            request::<ReviewRequest>(fields)?.run(rows, keep, host)?;
            json!(found)
        }
        "solve" => {
            let mut solutions = Vec::new();
            let keep = |solution| {
                solutions.push(solution);
                Ok(())
            };
            request::<SolveRequest>(fields)?.run(rows, None, keep, host)?;
            json!(solutions)
        }
        "turn" => {
            let engine = PageEngine::new(Network::new(storage.built_in_model()?, host.backend)?)?;
            json!(request::<TurnRequest>(fields)?.run(&engine, host)?)
        }
        other => bail!("there is no use case {other}"),
    })
}
