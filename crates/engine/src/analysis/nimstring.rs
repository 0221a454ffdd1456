//! The Nimstring values of a position, of its regions, and of what each line leaves.

use std::time::Duration;

use anyhow::{Result, anyhow};
use bytesize::ByteSize;
use dotzero_core::game::{Line, Position};
use dotzero_core::message::Message;
use dotzero_solver::nimstring::{NimValue, Nimstring, OutOfReach, regions};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::host::{Host, Progress, Stop};
use crate::typed;

/// The use case `nimstring`.
#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct NimstringRequest {
    /// When to give up.
    #[serde(deserialize_with = "typed::duration")]
    pub time: Duration,
    /// The most for the values of shapes.
    #[serde(deserialize_with = "typed::memory")]
    pub memory: ByteSize,
}

impl Default for NimstringRequest {
    fn default() -> NimstringRequest {
        NimstringRequest { time: Duration::from_mins(5), memory: ByteSize::gb(2) }
    }
}

impl NimstringRequest {
    pub fn run(&self, position: &Position, host: Host) -> Result<NimstringAnalysis> {
        analyse_nimstring(position, self.memory, host.progress, &host.stop.within(self.time))
    }
}

#[derive(Serialize, TS)]
pub struct NimstringAnalysis {
    #[ts(type = "number | \"loony\"")]
    pub value: NimValue,
    pub regions: Vec<Region>,
    /// By line number: the value of the position after it, or `None` for a drawn line.
    #[ts(type = "(number | \"loony\" | null)[]")]
    pub after: Vec<Option<NimValue>>,
    /// Those that get or keep control.
    pub winning_lines: Vec<Line>,
}

#[derive(Serialize, TS)]
pub struct Region {
    #[ts(type = "number | \"loony\"")]
    pub value: NimValue,
    pub boxes: usize,
    pub lines: Vec<Line>,
}

pub fn analyse_nimstring(
    position: &Position,
    memory: ByteSize,
    progress: &dyn Progress,
    stop: &Stop,
) -> Result<NimstringAnalysis> {
    progress.begin("working out Nimstring", 0, "");
    let mut nimstring = Nimstring::new(memory);
    let mut value_of = |position: &Position| nimstring.value(position, stop).map_err(explain);

    let mut analysis = NimstringAnalysis {
        value: value_of(position)?,
        regions: Vec::new(),
        after: vec![None; position.board().line_count()],
        winning_lines: Vec::new(),
    };

    for region in regions(position) {
        let lines = region.free_lines().collect();
        analysis.regions.push(Region { value: value_of(&region)?, boxes: region.open_boxes(), lines });
    }

    for line in position.free_lines() {
        let value = value_of(&position.after(line))?;
        analysis.after[line.index()] = Some(value);

        let moves_again = position.gain(line) > 0;
        if value.mover_wins() == moves_again {
            analysis.winning_lines.push(line);
        }
    }
    Ok(analysis)
}

fn explain(cause: OutOfReach) -> anyhow::Error {
    match cause {
        OutOfReach::TooLarge(excess) => anyhow!("in one region, {excess}"),
        OutOfReach::OutOfMemory => {
            Message::from("a region has too many shapes for the memory; raise ").field("memory").into()
        }
        OutOfReach::Stopped => {
            Message::from("the time ran out before every region was worked out; raise ").field("time").into()
        }
    }
}
