//! The moves of one block that open a chain through the cut. They change both halves, and lead to another block.

use std::ops::Range;

use bytemuck::cast_slice_mut;
use wide::i8x16;

use super::half::{Half, StateId};
use super::ports::{PortPairing, Ports, crossing_chain, each_port};
use super::product_table::ProductTable;
use super::step::{NO_MOVE, Replies};
use super::transpose::LANES;

pub struct Crossings<'a> {
    table: &'a ProductTable,
    row_half: &'a Half,
    ports: Ports,
    /// For each pairing that a row has, the chains that it forms with the columns.
    spans: Vec<(PortPairing, Vec<Span>)>,
    /// For each set of ports that is a chain somewhere.
    removals: Vec<Removal>,
}

/// Columns in which a chain runs through the same ports.
struct Span {
    chain: Ports,
    is_loop: bool,
    columns: Range<usize>,
}

/// For each column, where it leads once a chain is gone, and its boxes in that chain. A noose whose stem leads back
/// through the cut is never the best move, and gets `NO_MOVE` boxes.
#[derive(Default)]
struct Removal {
    columns: Vec<u32>,
    boxes: Vec<i8>,
}

impl<'a> Crossings<'a> {
    pub fn new(
        table: &'a ProductTable,
        [row_half, column_half]: &'a [Half; 2],
        ports: Ports,
    ) -> Crossings<'a> {
        let block = table.block(ports);

        let mut runs: Vec<(PortPairing, Range<usize>)> = Vec::new();
        for (column, &id) in block.columns.iter().enumerate() {
            let pairing = column_half.pairing(id);
            match runs.last_mut() {
                Some((last, run)) if *last == pairing => run.end += 1,
                _ => runs.push((pairing, column..column + 1)),
            }
        }

        let mut spans: Vec<(PortPairing, Vec<Span>)> = Vec::new();
        for &id in &block.rows {
            let pairing = row_half.pairing(id);
            if spans.iter().all(|(known, _)| *known != pairing) {
                spans.push((pairing, spans_of(pairing, &runs, ports)));
            }
        }

        let mut removals: Vec<Removal> = (0..=ports).map(|_| Removal::default()).collect();
        for span in spans.iter().flat_map(|(_, spans)| spans) {
            let removal = &mut removals[usize::from(span.chain)];
            if removal.columns.is_empty() {
                *removal = Removal::of(span.chain, &block.columns, column_half, table);
            }
        }
        Crossings { table, row_half, ports, spans, removals }
    }

    /// Lowers each of the receiver's margins in a row to the least that a crossing move leaves.
    pub fn apply(&self, id: StateId, row: &mut [i8x16], scratch: &mut [i8x16]) {
        let pairing = self.row_half.pairing(id);
        let Some((_, spans)) = self.spans.iter().find(|(known, _)| *known == pairing) else { return };

        for Span { chain, is_loop, columns } in spans {
            let Some((to, row_boxes)) = self.row_half.without(id, *chain) else { continue };
            let source = self.table.block(self.ports ^ chain).row(self.table.place(0, to));
            let removal = &self.removals[usize::from(*chain)];
            if source.is_empty() {
                // That block has no column, so no column here leads to it.
                continue;
            }

            // The span begins and ends within vectors. In their other lanes, the sums saturate at `NO_MOVE`.
            let vectors = columns.start / LANES..columns.end.div_ceil(LANES);
            scratch[vectors.start] = i8x16::splat(NO_MOVE);
            scratch[vectors.end - 1] = i8x16::splat(NO_MOVE);
            gather(source, &removal.columns[columns.clone()], &mut cast_slice_mut(scratch)[columns.clone()]);

            let column_boxes = &removal.boxes.as_chunks().0[vectors.clone()];
            for ((least, &rest), &boxes) in
                row[vectors.clone()].iter_mut().zip(&scratch[vectors]).zip(column_boxes)
            {
                let boxes = i8x16::splat(row_boxes).saturating_add(i8x16::from_array(boxes));
                *least = Replies::to_each(boxes, *is_loop).margin(rest).min(*least);
            }
        }
    }
}

/// The chains that a row with this pairing forms with runs of columns, each chain once.
fn spans_of(pairing: PortPairing, runs: &[(PortPairing, Range<usize>)], ports: Ports) -> Vec<Span> {
    let mut spans: Vec<Span> = Vec::new();

    for port in each_port(ports) {
        for (column_pairing, run) in runs {
            let (chain, is_loop) = crossing_chain([pairing, *column_pairing], port);
            if each_port(chain).next() != Some(port) {
                continue;
            }

            match spans.last_mut() {
                Some(last) if (last.chain, last.is_loop, last.columns.end) == (chain, is_loop, run.start) => {
                    last.columns.end = run.end;
                }
                _ => spans.push(Span { chain, is_loop, columns: run.clone() }),
            }
        }
    }
    spans
}

impl Removal {
    fn of(chain: Ports, ids: &[StateId], half: &Half, table: &ProductTable) -> Removal {
        let length = ids.len().next_multiple_of(LANES);
        let mut removal = Removal { columns: vec![0; length], boxes: vec![NO_MOVE; length] };

        for (column, &id) in ids.iter().enumerate() {
            if let Some((to, boxes)) = half.without(id, chain) {
                removal.columns[column] = table.place(1, to);
                removal.boxes[column] = boxes;
            }
        }
        removal
    }
}

#[inline]
fn gather(source: &[i8], indices: &[u32], gathered: &mut [i8]) {
    // Eight at a time, since the compiler does not unroll this by itself.
    let (index_groups, last_indices) = indices.as_chunks::<8>();
    let (groups, last) = gathered.as_chunks_mut::<8>();

    for (group, indices) in groups.iter_mut().zip(index_groups) {
        for (margin, &index) in group.iter_mut().zip(indices) {
            *margin = source[index as usize];
        }
    }
    for (margin, &index) in last.iter_mut().zip(last_indices) {
        *margin = source[index as usize];
    }
}
