//! `dotzero nimstring`: who gets control, and the nimbers that show it.

use std::time::Duration;

use anyhow::Result;
use bytesize::ByteSize;
use dotzero_core::game::{Game, Line};
use dotzero_core::notation::picture::Picture;
use dotzero_core::words::{counted, duration, joined, memory};
use dotzero_engine::analysis::nimstring::{NimstringAnalysis, NimstringRequest};
use dotzero_solver::nimstring::NimValue;

use super::options::{typed_duration, typed_memory};
use super::output::{colour, put, say, say_json};
use super::position_options::{POSITION, PositionOptions};
use super::progress::ProgressDisplay;
use crate::base::system::new_stop;
use crate::host::this_machine;

/// Finds the Nimstring values of a position and of its regions
#[derive(clap::Args)]
#[command(after_help = "Examples:
  dotzero nimstring berlekamp-12
  dotzero nimstring 3x3-icelandic --json")]
pub struct Args {
    #[arg(value_name = "POSITION", help = POSITION)]
    position: String,
    #[command(flatten)]
    choice: PositionOptions,
    /// When to give up
    #[arg(long, value_name = "T", default_value = typed_duration(NimstringRequest::default().time), value_parser = duration)]
    time: Duration,
    /// The most for the values of shapes, such as 500MB or 4GB
    #[arg(long, value_name = "SIZE", default_value = typed_memory(NimstringRequest::default().memory), value_parser = memory)]
    memory: ByteSize,
    /// Prints one JSON object
    #[arg(long)]
    json: bool,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let row = self.choice.read(&self.position)?;
        let request = NimstringRequest { time: self.time, memory: self.memory };
        let analysis = request.run(row.position(), this_machine(1, &ProgressDisplay::idle(), &new_stop()))?;

        if self.json { say_json(&analysis) } else { print(&row.game, &analysis) }
    }
}

fn print(game: &Game, analysis: &NimstringAnalysis) -> Result<()> {
    let label = |line: Line| match analysis.after[line.index()] {
        Some(NimValue::Loony) => "L".into(),
        value => joined(value, ""),
    };
    put(Picture { coordinates: true, paint: Some(colour), labels: Some(&label), ..Picture::default() }
        .draw(game))?;
    say("Each line shows the value that it leaves. L is loony.")?;

    for region in &analysis.regions {
        let first = joined(region.lines.first().map(|&line| game.names().describe(line)), "");
        let boxes = counted(region.boxes, "box");
        say(format!("{:>5}  the region of {boxes} at {first}", region.value.to_string()))?;
    }

    let mover = game.position().mover();
    let winner = if analysis.value.mover_wins() { mover } else { mover.other() };
    say(format!("The position is {}, so {winner} wins at Nimstring, and can have control.", analysis.value))?;

    if !analysis.winning_lines.is_empty() {
        let lines = analysis.winning_lines.iter().map(|&line| game.names().describe(line));
        say(format!("Winning: {}", joined(lines, ", ")))?;
    }
    Ok(())
}
