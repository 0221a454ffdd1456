//! `serve`: a page in the browser, and the HTTP routes by which its requests reach the engine.

mod guard;
mod page;
#[cfg(test)]
mod page_types;
mod refusal;
mod replay_file;
mod routes;
mod searches;

use std::io::ErrorKind;
use std::net::{Ipv4Addr, SocketAddr, TcpListener};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use dotzero_core::notation::Hints;
use dotzero_engine::host::{Progress, Storage};
use dotzero_engine::page::{GameFile, PageEngine, as_label};
use dotzero_engine::player::Book;
use dotzero_network::{Backend, Network};
use dotzero_solver::cost::PLAYERS_MEMORY;

use self::guard::Guard;
pub use self::page::page_files;
pub use self::replay_file::replay_file;
use self::routes::Site;
use self::searches::Searches;
use crate::dataset::open_positions;
use crate::host::Disk;
use crate::network::{built_in_model, load_model};
use crate::training::RunFolder;

pub struct ServeOptions {
    /// Positions, files and run folders.
    pub sources: Vec<String>,
    pub address: SocketAddr,
    /// By which it may be reached, besides `localhost`.
    pub host_names: Vec<String>,
    pub model: Option<PathBuf>,
    pub threads: usize,
}

pub struct Server {
    listener: TcpListener,
    guard: Guard,
    site: Site,
}

impl Server {
    pub fn bind(options: ServeOptions, progress: &dyn Progress) -> Result<Server> {
        let ServeOptions { sources, address, host_names, model, threads } = options;
        // Another model is served to see what it can do by itself.
        let book = model.is_none().then(|| Book::read(Disk.built_in_book()?)).transpose()?;
        let network = match model {
            Some(path) => Network::new(load_model(&path)?, Backend::CPU)?,
            None => Network::unchecked(built_in_model()?, Backend::CPU)?,
        };

        let mut engine = PageEngine::new(network, PLAYERS_MEMORY)?;
        engine.kept_tables = Disk.kept_tables();
        engine.kept_analysis = Disk.kept_analysis().inspect(|kept| kept.try_out(progress));
        engine.book = book;
        for source in sources {
            add_source(&mut engine, &source, progress)?;
        }
        let site = Site { engine, searches: Searches::new(threads) };

        let listener = match TcpListener::bind(address) {
            Err(error) if error.kind() == ErrorKind::AddrInUse => bail!(
                "port {} is in use, perhaps by another `dotzero serve`; stop that, or choose another with --port",
                address.port()
            ),
            bound => bound.with_context(|| format!("cannot listen on {address}"))?,
        };
        Ok(Server { listener, guard: Guard::new(address.ip(), host_names), site })
    }

    /// For a browser on this machine.
    pub fn url(&self) -> Result<String> {
        let mut address = self.listener.local_addr()?;
        if address.ip().is_unspecified() {
            address.set_ip(Ipv4Addr::LOCALHOST.into());
        }
        Ok(format!("http://{address}/"))
    }

    /// Serves until the process ends. One thread answers the requests, and hands all long work to others.
    pub fn run(self) -> Result<()> {
        let router = self.guard.protect(routes::router(Arc::new(self.site)).merge(page::router()?));
        self.listener.set_nonblocking(true)?;

        tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(async {
            let listener = tokio::net::TcpListener::from_std(self.listener)?;
            Ok(axum::serve(listener, router).await?)
        })
    }
}

/// Requests name runs and files by number, so no path ever comes from a page.
fn add_source(engine: &mut PageEngine, source: &str, progress: &dyn Progress) -> Result<()> {
    let path = Path::new(source);
    if path.is_dir() {
        let is_run = RunFolder::stored_settings(path)?.is_some();
        ensure!(is_run, "{source} is not a run; name a folder that `dotzero train` made, or a file");
        engine.runs.push(path.into());
        return Ok(());
    }

    let file = GameFile::read(source, open_positions(source, Hints::default())?, Hints::default())?;
    if let Some(remark) = &file.remark {
        progress.remark(remark.spelled(as_label));
    }
    engine.add_file(file);
    Ok(())
}
