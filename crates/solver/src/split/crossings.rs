//! The moves of one block that open a chain through the cut. They change both halves, and lead to another block.

use std::ops::Range;

use super::half::{Half, StateId};
use super::ports::{PortPairing, Ports, crossing_chain, each_port};
use super::product_table::ProductTable;
use super::simd::{LANES, Simd, Vector};
use super::step::{NO_MOVE, Remainder, room, try_crossing};
use super::transpose::{TILE_ROWS, rows_to_columns};
use crate::memory::prefetch;

/// A tile reads from more rows at once than the processor can follow, so they are prefetched.
const VECTORS_AHEAD: usize = 2;

pub struct Crossings<'a> {
    table: &'a ProductTable,
    row_half: &'a Half,
    ports: Ports,
    chains: Vec<Chain>,
    /// For each pairing that a row has, the indices of the chains that it forms with the columns.
    chains_of_rows: Vec<(PortPairing, Vec<usize>)>,
    /// For each set of ports that is a chain somewhere, what is left of each column without it.
    remainders: Vec<Vec<Remainder>>,
}

struct Chain {
    ports: Ports,
    /// The columns in which it runs through just these ports.
    spans: Vec<Span>,
    /// For each vector of a row of the block that it leads to, whether one of those columns leads there.
    is_needed: Vec<bool>,
}

#[derive(PartialEq)]
struct Span {
    is_loop: bool,
    columns: Range<usize>,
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

        let mut chains: Vec<Chain> = Vec::new();
        let mut chains_of_rows: Vec<(PortPairing, Vec<usize>)> = Vec::new();
        for &id in &block.rows {
            let pairing = row_half.pairing(id);
            if chains_of_rows.iter().any(|(known, _)| *known == pairing) {
                continue;
            }

            let index_of = |chain: Chain| {
                let is_same = |known: &Chain| known.ports == chain.ports && known.spans == chain.spans;
                chains.iter().position(is_same).unwrap_or_else(|| {
                    chains.push(chain);
                    chains.len() - 1
                })
            };
            chains_of_rows
                .push((pairing, chains_of(pairing, &runs, ports).into_iter().map(index_of).collect()));
        }

        let mut remainders = vec![Vec::new(); usize::from(ports) + 1];
        for chain in &mut chains {
            let remainders = &mut remainders[usize::from(chain.ports)];
            if remainders.is_empty() {
                remainders.extend(block.columns.iter().map(
                    |&id| match column_half.without(id, chain.ports) {
                        Some((to, boxes)) => Remainder { to: table.place(1, to), boxes },
                        None => Remainder::NONE,
                    },
                ));
            }

            chain.is_needed = vec![false; table.block(ports ^ chain.ports).width()];
            for column in chain.spans.iter().flat_map(|span| &remainders[span.columns.clone()]) {
                if column.boxes != NO_MOVE {
                    chain.is_needed[column.to as usize / LANES] = true;
                }
            }
        }
        Crossings { table, row_half, ports, chains, chains_of_rows, remainders }
    }

    /// Lowers the receiver's margins in the columns of a tile to the least that a crossing move leaves.
    ///
    /// The rows that a chain leads to are transposed too, so that a column is looked up for all of them at once.
    #[inline(always)]
    pub fn apply(
        &self,
        simd: impl Simd,
        ids: &[StateId],
        margins: &[Vector],
        least: &mut [Vector],
        scratch: &mut Vec<Vector>,
    ) {
        for runs in self.rows_by_chain(ids).chunk_by(|(a, _), (b, _)| a == b) {
            let chain = &self.chains[runs[0].0];
            let source = self.table.block(self.ports ^ chain.ports);
            if source.bytes() == 0 {
                continue;
            }

            let mut starts = [source.start; TILE_ROWS];
            let mut row_boxes = Vector::splat(NO_MOVE);
            for row in runs.iter().flat_map(|(_, rows)| rows.clone()) {
                if let Some((to, boxes)) = self.row_half.without(ids[row], chain.ports) {
                    starts[row] += self.table.place(0, to) as usize * source.width();
                    row_boxes.0[row] = boxes;
                }
            }

            let rows = runs[0].1.start..runs[runs.len() - 1].1.end;
            let sources = room(scratch, source.width() * LANES);
            for (vector, columns) in sources.as_chunks_mut().0.iter_mut().enumerate() {
                if chain.is_needed.get(vector + VECTORS_AHEAD) == Some(&true) {
                    for start in &starts[rows.clone()] {
                        prefetch(margins.as_ptr().wrapping_add(start + vector + VECTORS_AHEAD));
                    }
                }
                if chain.is_needed[vector] {
                    rows_to_columns(simd, rows.clone(), |row| &margins[starts[row] + vector].0, columns);
                }
            }

            for Span { is_loop, columns } in &chain.spans {
                let remainders = &self.remainders[usize::from(chain.ports)][columns.clone()];
                try_crossing(simd, &mut least[columns.clone()], remainders, row_boxes, *is_loop, sources);
            }
        }
    }

    /// Each chain's index with each run of a tile's rows that forms it, in order.
    fn rows_by_chain(&self, ids: &[StateId]) -> Vec<(usize, Range<usize>)> {
        let mut all = Vec::new();
        let mut first = 0;

        for run in ids.chunk_by(|&a, &b| self.row_half.pairing(a) == self.row_half.pairing(b)) {
            let pairing = self.row_half.pairing(run[0]);
            let chains = self.chains_of_rows.iter().filter(|(known, _)| *known == pairing);

            all.extend(chains.flat_map(|(_, chains)| chains).map(|&chain| (chain, first..first + run.len())));
            first += run.len();
        }
        all.sort_by_key(|&(chain, _)| chain);
        all
    }
}

/// The chains that a row with this pairing forms with runs of columns, each chain once.
fn chains_of(pairing: PortPairing, runs: &[(PortPairing, Range<usize>)], ports: Ports) -> Vec<Chain> {
    let mut chains: Vec<Chain> = Vec::new();

    for port in each_port(ports) {
        for (column_pairing, run) in runs {
            let (ports, is_loop) = crossing_chain([pairing, *column_pairing], port);
            if each_port(ports).next() != Some(port) {
                continue;
            }

            let index = chains.iter().position(|chain| chain.ports == ports).unwrap_or_else(|| {
                chains.push(Chain { ports, spans: Vec::new(), is_needed: Vec::new() });
                chains.len() - 1
            });
            let spans = &mut chains[index].spans;

            match spans.last_mut() {
                Some(last) if (last.is_loop, last.columns.end) == (is_loop, run.start) => {
                    last.columns.end = run.end
                }
                _ => spans.push(Span { is_loop, columns: run.clone() }),
            }
        }
    }
    chains
}
