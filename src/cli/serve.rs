//! `dotzero serve`: the board in a browser.

use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::path::PathBuf;

use anyhow::Result;

use super::options::Threads;
use super::output::{remark, say};
use super::progress::ProgressDisplay;
use crate::network::needs_libtorch;
use crate::server::{ServeOptions, Server};

/// Opens a board in the browser, to play, analyse, review, practise and watch runs
#[derive(clap::Args)]
#[command(after_help = "Examples:
  dotzero serve
  dotzero serve game.dbl my-puzzles.jsonl
  dotzero serve runs/narrow runs/wide")]
pub struct Args {
    /// Positions, games, puzzles and run folders for the page. It can read no others
    #[arg(value_name = "POSITION|RUN")]
    sources: Vec<String>,
    /// The browser keeps your progress for each port apart. 0 takes any that is free
    #[arg(long, value_name = "N", default_value = "7575")]
    port: u16,
    /// The address to listen on. With another than the default, anyone who can reach it can use the page
    #[arg(long, value_name = "IP", default_value_t = Ipv4Addr::LOCALHOST.into())]
    listen: IpAddr,
    /// A host name by which the page may be reached, besides localhost. May be given several times
    #[arg(long, value_name = "NAME")]
    allow_host: Vec<String>,
    /// Only prints the address
    #[arg(long)]
    no_open: bool,
    /// The model file or run folder that plays and analyses [default: the built-in model]
    #[arg(long, value_name = "PATH")]
    model: Option<PathBuf>,
    #[command(flatten)]
    threads: Threads,
}

impl Args {
    pub fn wants_libtorch(&self) -> bool {
        self.model
            .iter()
            .cloned()
            .chain(self.sources.iter().map(PathBuf::from).filter(|path| path.is_dir()))
            .any(|path| needs_libtorch(&path))
    }

    pub fn run(self) -> Result<()> {
        let options = ServeOptions {
            sources: self.sources,
            address: SocketAddr::new(self.listen, self.port),
            host_names: self.allow_host,
            model: self.model,
            threads: self.threads.count(),
        };
        let server = Server::bind(options, &ProgressDisplay::idle())?;

        let url = server.url()?;
        say(&url)?;
        if !self.listen.is_loopback() {
            remark("The page has no password: anyone who can reach this address can use it.");
        }
        remark("dotzero is serving its page at this address. Ctrl-C stops it.");

        if !self.no_open && open::that_detached(&url).is_err() {
            remark("No browser could be started, so open the address yourself.");
        }
        server.run()
    }
}
