//! The page's engine in WebAssembly. `page/worker.js` is its other half, and `scripts/site` builds both.
//!
//! The worker calls `start` once, and `ask` for each request. What comes back are rows of JSON, as from the server.
#![cfg(target_arch = "wasm32")]

mod records;
mod worker;

use std::sync::{Arc, OnceLock};

use anyhow::Result;
use bytesize::ByteSize;
use dotzero_engine::host::{Host, KeptAnalysis, Silent, Storage, merge_proofs, merge_searches};
use dotzero_engine::page::{LONGEST_WORK, PageEngine, ReadRequest, last_row};
use dotzero_engine::player::Book;
use dotzero_engine::reading::{JsonRows, PositionSource};
use dotzero_network::{Backend, Network};

use self::records::BrowserRecords;
use self::worker::{receive, send};

const BOOK: &[u8] = include_bytes!("../../../models/book.jsonl");

struct Session {
    engine: PageEngine,
    stores: [Arc<BrowserRecords>; 2],
}

static SESSION: OnceLock<Session> = OnceLock::new();

struct NoFiles;

impl Storage for NoFiles {}

/// Receives the model.
#[unsafe(no_mangle)]
extern "C" fn start(memory_in_mib: u32) {
    // A panic ends in a trap, as a lack of memory does. This row tells them apart.
    std::panic::set_hook(Box::new(|panic| send(serde_json::json!({"panic": panic.to_string()}).to_string())));

    let session = Session::new(&receive(), ByteSize::mib(memory_in_mib.into()));
    _ = SESSION.set(session.expect("the site's files are damaged"));
}

/// Receives the records that are new to it, the route, the request, and the content of a file.
#[unsafe(no_mangle)]
extern "C" fn ask(seed: u32) {
    if let Some(session) = SESSION.get() {
        send(last_row(session.answer(seed.into())));
    }
}

impl Session {
    fn new(model: &[u8], memory: ByteSize) -> Result<Session> {
        let stores =
            [BrowserRecords::new("proofs", merge_proofs), BrowserRecords::new("searches", merge_searches)]
                .map(Arc::new);
        let book = PositionSource::Rows(JsonRows::new(Box::new(BOOK), "the built-in book".into()));

        let mut engine = PageEngine::new(Network::from_int8(model)?, memory)?;
        engine.kept_analysis = Some(KeptAnalysis::new(stores[0].clone(), stores[1].clone()));
        engine.book = Some(Book::read(book.into_rows())?);
        Ok(Session { engine, stores })
    }

    fn answer(&self, drawn_seed: u64) -> Result<String> {
        for store in &self.stores {
            store.take_in(&receive());
        }
        let route = String::from_utf8(receive())?;
        let request = receive();

        if route == "read" {
            let request: ReadRequest = serde_json::from_slice(&request)?;
            return Ok(serde_json::to_string(&request.read(receive())?)?);
        }

        let host = Host {
            threads: 1,
            backend: Backend::CPU,
            stop: &worker::new_stop().within(LONGEST_WORK),
            progress: &Silent,
            storage: &NoFiles,
            start_engine: None,
            drawn_seed,
        };
        self.engine.answer(&route, &request, &send, host)
    }
}
