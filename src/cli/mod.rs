//! The command line, with one file a command: parse, call, print. No other layer prints.

mod analyse;
mod arena;
mod bench;
mod book;
mod completions;
mod doctor;
mod engine;
mod export;
mod fit;
mod hand_over;
mod nimstring;
mod options;
mod output;
mod play;
mod position_options;
mod progress;
mod puzzles;
mod reanalyse;
mod report;
mod review;
mod sample;
mod selfplay;
mod serve;
mod shard;
mod show;
mod signals;
mod site_files;
mod solve;
mod stats;
mod table;
mod train;
mod train_display;

use std::ffi::OsString;
use std::process::ExitCode;

use anyhow::{Result, anyhow};
use clap::error::ErrorKind;
use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};
use dotzero_core::message::{BadRequest, Message};
use dotzero_core::stop::Stopped;
use dotzero_core::words::joined;
use dotzero_network::loaded_libtorch;

use self::output::{PipeClosed, remark};
use self::signals::on_interrupt;

const DONE: u8 = 0;
const FAILED: u8 = 1;
const WRONG_USAGE: u8 = 2;
const INTERRUPTED: u8 = 130;

/// An AlphaZero trainer, exact solver and player for Dots and Boxes.
#[derive(Parser)]
#[command(
    name = "dotzero",
    after_help = "Start with:\n  dotzero serve\n  dotzero train\n  dotzero help COMMAND"
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Train(train::Args),
    Selfplay(selfplay::Args),
    Reanalyse(reanalyse::Args),
    Fit(fit::Args),
    Puzzles(puzzles::Args),
    #[command(visible_alias = "analyze")]
    Analyse(analyse::Args),
    Solve(solve::Args),
    Nimstring(nimstring::Args),
    Review(review::Args),
    Book(book::Args),
    Show(show::Args),
    Arena(arena::Args),
    Play(play::Args),
    Serve(serve::Args),
    Engine(engine::Args),
    Sample(sample::Args),
    Stats(stats::Args),
    Export(export::Args),
    Report(report::Args),
    Shard(shard::Args),
    Bench(bench::Args),
    Doctor(doctor::Args),
    Completions(completions::Args),
    #[command(hide = true)]
    SiteFiles(site_files::Args),
}

impl Command {
    /// Whether it may run a network on a GPU, or one that only libtorch runs. This must consume no input.
    fn wants_libtorch(&self) -> bool {
        match self {
            Command::Doctor(_) => true,
            Command::Reanalyse(args) => args.wants_libtorch(),
            Command::Fit(args) => args.wants_libtorch(),
            Command::Train(args) => args.wants_libtorch(),
            Command::Selfplay(args) => args.wants_libtorch(),
            Command::Puzzles(args) => args.wants_libtorch(),
            Command::Analyse(args) => args.wants_libtorch(),
            Command::Review(args) => args.wants_libtorch(),
            Command::Book(args) => args.wants_libtorch(),
            Command::Arena(args) => args.wants_libtorch(),
            Command::Play(args) => args.wants_libtorch(),
            Command::Engine(args) => args.wants_libtorch(),
            Command::Shard(args) => args.wants_libtorch(),
            Command::Bench(args) => args.wants_libtorch(),
            Command::Serve(args) => args.wants_libtorch(),
            Command::Report(args) => args.wants_libtorch(),
            _ => false,
        }
    }

    fn run(self, load_libtorch: impl FnOnce() -> Result<()>) -> Result<()> {
        if self.wants_libtorch() {
            load_libtorch()?;
        }

        match self {
            Command::Train(args) => args.run(),
            Command::Selfplay(args) => args.run(),
            Command::Reanalyse(args) => args.run(),
            Command::Fit(args) => args.run(),
            Command::Puzzles(args) => args.run(),
            Command::Analyse(args) => args.run(),
            Command::Solve(args) => args.run(),
            Command::Nimstring(args) => args.run(),
            Command::Review(args) => args.run(),
            Command::Book(args) => args.run(),
            Command::Show(args) => args.run(),
            Command::Arena(args) => args.run(),
            Command::Play(args) => args.run(),
            Command::Serve(args) => args.run(),
            Command::Engine(args) => args.run(),
            Command::Sample(args) => args.run(),
            Command::Stats(args) => args.run(),
            Command::Export(args) => args.run(),
            Command::Report(args) => args.run(),
            Command::Shard(args) => args.run(),
            Command::Bench(args) => args.run(),
            Command::Doctor(args) => args.run(),
            Command::Completions(args) => args.run(),
            Command::SiteFiles(args) => args.run(),
        }
    }
}

/// Marks an error as the user's mistake on the command line, which has an exit status of its own.
fn usage(error: anyhow::Error) -> BadRequest {
    BadRequest(Message::of_error(&error))
}

fn command() -> clap::Command {
    let libtorch = match (loaded_libtorch(), option_env!("DOTZERO_LIBTORCH_VERSION")) {
        (Some(loaded), _) => format!("libtorch {}", loaded.version()),
        (None, Some(built_with)) => format!("libtorch {built_with}"),
        (None, None) => "without libtorch".into(),
    };
    Cli::command().version(format!("{} ({libtorch})", env!("CARGO_PKG_VERSION")))
}

/// Runs the command that the process was given.
pub fn main() -> ExitCode {
    run(std::env::args_os(), hand_over::load_libtorch).into()
}

/// Runs a command, and returns its exit status. If it may need libtorch, `load_libtorch` is called first.
pub fn run(arguments: impl IntoIterator<Item = OsString>, load_libtorch: impl FnOnce() -> Result<()>) -> u8 {
    let parsed =
        command().try_get_matches_from(arguments).and_then(|matches| Cli::from_arg_matches(&matches));

    let result = match parsed {
        Ok(cli) => cli.command.run(load_libtorch),
        Err(error) if is_help_or_version(&error) => {
            _ = error.print();
            return error.exit_code() as u8;
        }
        Err(error) => Err(usage(in_one_line(&error)).into()),
    };

    match result {
        Ok(()) => DONE,
        Err(error) if error.is::<Stopped>() => INTERRUPTED,
        Err(error) if error.is::<PipeClosed>() => DONE,
        Err(error) => {
            remark(Message::from("error: ").then(Message::of_error(&error)));
            if error.is::<BadRequest>() { WRONG_USAGE } else { FAILED }
        }
    }
}

/// clap hands these back as errors too.
fn is_help_or_version(error: &clap::Error) -> bool {
    !error.use_stderr() || error.kind() == ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand
}

/// clap's message and tips, without the usage that follows them.
fn in_one_line(error: &clap::Error) -> anyhow::Error {
    let mut paragraphs = Vec::new();
    for paragraph in error.render().to_string().split("\n\n") {
        if paragraph.starts_with("Usage:") || paragraph.starts_with("For more") {
            break;
        }
        paragraphs.push(joined(paragraph.split_whitespace(), " "));
    }

    // Our own value parsers say what to write instead.
    let has_tip = paragraphs.len() != 1 || error.kind() == ErrorKind::ValueValidation;
    let tip = if has_tip { "" } else { "; see --help" };

    anyhow!("{}{tip}", paragraphs.join("; ").trim_start_matches("error: "))
}
