//! Lays arrays end to end as one run of words, which crosses to a device in one copy.

use bytemuck::must_cast_slice;

use super::{Batch, BatchGraph, BatchSizes, SparseMatrix};

/// A list of arrays of indices, and one of arrays of numbers. Nothing is copied before [`Packing::write`].
#[derive(Default)]
pub struct Packing<'a> {
    indices: Vec<Vec<Stretch<'a>>>,
    numbers: Vec<Vec<Stretch<'a>>>,
}

/// Part of an array.
struct Stretch<'a> {
    words: &'a [i32],
    /// Is added to each word.
    offset: usize,
}

/// Where the arrays of a sparse matrix are in their lists.
pub struct MatrixPlace {
    pub columns: usize,
    pub starts: usize,
    pub weights: Option<usize>,
}

impl<'a> Packing<'a> {
    /// Returns their place in the list.
    pub fn add_indices(&mut self, indices: &'a [i32]) -> usize {
        push(&mut self.indices, vec![Stretch { words: indices, offset: 0 }])
    }

    pub fn add_numbers(&mut self, numbers: &'a [f32]) -> usize {
        push(&mut self.numbers, vec![Stretch { words: must_cast_slice(numbers), offset: 0 }])
    }

    /// Adds the graph that one batch with the positions of all these would have.
    pub fn add_graph(&mut self, batches: &[&'a Batch]) -> BatchGraph<MatrixPlace> {
        type Matrix = fn(&BatchGraph<SparseMatrix>) -> &SparseMatrix;
        type Columns = fn(BatchSizes) -> usize;

        // All batches have the same features, but each has nodes, options and positions of its own.
        let shared: Columns = |_| 0;
        let nodes: Columns = |rows| rows.node;
        let options: Columns = |rows| rows.option;
        let positions: Columns = |rows| rows.position;
        let mut add = |matrix: Matrix, own_columns: Columns| {
            self.add_matrix(batches.iter().map(|batch| (matrix(&batch.graph), own_columns(batch.rows()))))
        };

        BatchGraph {
            node_features: add(|graph| &graph.node_features, shared),
            option_features: add(|graph| &graph.option_features, shared),
            position_features: add(|graph| &graph.position_features, shared),
            leads: add(|graph| &graph.leads, shared),
            messages: add(|graph| &graph.messages, nodes),
            pooling: add(|graph| &graph.pooling, nodes),
            option_ends: add(|graph| &graph.option_ends, nodes),
            node_options: add(|graph| &graph.node_options, options),
            node_positions: add(|graph| &graph.node_positions, positions),
            option_positions: add(|graph| &graph.option_positions, positions),
        }
    }

    /// Adds one matrix whose blocks stand one below the other. Each says how far to its right the next begins.
    pub fn add_matrix(&mut self, blocks: impl IntoIterator<Item = (&'a SparseMatrix, usize)>) -> MatrixPlace {
        let mut columns = Vec::new();
        let mut starts = Vec::new();
        let mut weights = Vec::new();
        let mut first_column = 0;
        let mut first_entry = 0;

        for (block, own_columns) in blocks {
            columns.push(Stretch { words: &block.columns, offset: first_column });
            starts.push(Stretch { words: &block.starts, offset: first_entry });
            weights.push(Stretch { words: must_cast_slice(&block.weights), offset: 0 });

            first_column += own_columns;
            first_entry += block.columns.len();
        }

        MatrixPlace {
            columns: push(&mut self.indices, columns),
            starts: push(&mut self.indices, starts),
            weights: (length(&weights) > 0).then(|| push(&mut self.numbers, weights)),
        }
    }

    /// Those of the arrays of indices, and of the arrays of numbers, which follow them.
    pub fn lengths(&self) -> [Vec<usize>; 2] {
        [&self.indices, &self.numbers].map(|arrays| arrays.iter().map(|array| length(array)).collect())
    }

    pub fn word_count(&self) -> usize {
        self.lengths().iter().flatten().sum()
    }

    /// Fills the first [`Packing::word_count`] words.
    pub fn write(&self, mut out: &mut [i32]) {
        for Stretch { words, offset } in self.indices.iter().chain(&self.numbers).flatten() {
            let (here, rest) = out.split_at_mut(words.len());
            for (out, word) in here.iter_mut().zip(*words) {
                *out = word + *offset as i32;
            }
            out = rest;
        }
    }
}

fn push<T>(list: &mut Vec<T>, item: T) -> usize {
    list.push(item);
    list.len() - 1
}

fn length(array: &[Stretch]) -> usize {
    array.iter().map(|stretch| stretch.words.len()).sum()
}

#[cfg(test)]
mod tests {
    use dotzero_core::rng::Rng;
    use dotzero_core::testing::{board, random_position};

    use super::*;
    use crate::encoding::{Encoding, FeatureVersion};

    fn packed(batches: &[Batch]) -> (Vec<i32>, [Vec<usize>; 2]) {
        let mut packing = Packing::default();
        packing.add_graph(&Vec::from_iter(batches));

        let mut words = vec![0; packing.word_count()];
        packing.write(&mut words);
        (words, packing.lengths())
    }

    #[test]
    fn joined_batches_are_the_batch_of_all_their_positions() {
        let mut rng = Rng::seeded(1);
        let positions = Vec::from_iter((1..30).map(|left| random_position(board("4x3"), left, &mut rng)));

        for has_features in [false, true] {
            let batch =
                |positions| Batch::new(positions, Encoding { version: FeatureVersion::Two, has_features });

            for size in [1, 4, 17] {
                let parts = Vec::from_iter(positions.chunks(size).map(batch));
                assert_eq!(packed(&parts), packed(&[batch(&positions)]));
            }
        }
    }
}
