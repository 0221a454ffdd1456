//! The Nimstring values of a position, of its regions, and of what each line leaves.

use anyhow::{Result, anyhow};
use bytesize::ByteSize;
use dotzero_core::game::{Line, Position};
use dotzero_solver::nimstring::{NimValue, Nimstring, OutOfReach, regions};
use serde::Serialize;

use crate::base::progress::Progress;
use crate::base::stop::Stop;

#[derive(Serialize)]
pub struct NimstringAnalysis {
    pub value: NimValue,
    pub regions: Vec<Region>,
    /// By line number: the value of the position after it, or `None` for a drawn line.
    pub after: Vec<Option<NimValue>>,
    /// Those that get or keep control.
    pub winning_lines: Vec<Line>,
}

#[derive(Serialize)]
pub struct Region {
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
        OutOfReach::OutOfMemory => anyhow!("a region has too many shapes for the memory; raise --memory"),
        OutOfReach::Stopped => anyhow!("the time ran out before every region was worked out; raise --time"),
    }
}
