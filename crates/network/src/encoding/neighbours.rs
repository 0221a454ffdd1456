//! A batch's messages by their kind. Most nodes have no chain to another node, and the CPU's kernels skip that part.

use super::{BatchGraph, SparseMatrix};

pub struct Neighbours {
    /// `[nodes, nodes]`
    pub across_lines: SparseMatrix,
    /// `[nodes with such neighbours, nodes]`
    pub across_chains: SparseMatrix,
    /// `[nodes, nodes with such neighbours]`: each node's row of `across_chains`, if it has one.
    pub chain_rows: SparseMatrix,
}

impl Neighbours {
    pub fn of(BatchGraph { messages, .. }: &BatchGraph<SparseMatrix>) -> Neighbours {
        let nodes = messages.rows() / 3;
        let senders = |row| messages.columns[messages.entries(row)].iter().map(|&node| node as usize);

        let mut across_lines = SparseMatrix::with_capacity(nodes, 4 * nodes);
        let mut across_chains = SparseMatrix::with_capacity(nodes, nodes);
        let mut chain_rows = SparseMatrix::with_capacity(nodes, nodes);

        for node in 0..nodes {
            across_lines.push_row(senders(3 * node + 1));

            if senders(3 * node + 2).len() == 0 {
                chain_rows.push_row([]);
            } else {
                chain_rows.push_row([across_chains.rows()]);
                across_chains.push_row(senders(3 * node + 2));
            }
        }
        Neighbours { across_lines, across_chains, chain_rows }
    }
}
