//! Sparse matrices that say which rows of a table to add up.

use std::ops::Range;

/// In compressed sparse row form. Its product with a table is a scatter-add: each of its own rows becomes the
/// sum of the table's rows that it lists. Embedding, message passing, pooling and broadcasting are all that.
#[derive(Clone)]
pub struct SparseMatrix {
    /// The entries of all rows, end to end.
    pub columns: Vec<i32>,
    /// Where each row begins in `columns`.
    pub starts: Vec<i32>,
    /// One for each entry, or none if all are 1.
    pub weights: Vec<f32>,
}

/// Up to four columns. Such rows are made without a branch, since their lengths cannot be predicted.
#[derive(Clone, Copy, Default)]
pub struct ShortRow {
    /// Those beyond the length mean nothing.
    pub columns: [u16; 4],
    pub length: u8,
}

impl ShortRow {
    /// There must be room, even if the condition does not hold.
    #[inline(always)]
    pub fn push_if(&mut self, condition: bool, column: u16) {
        self.columns[usize::from(self.length) % 4] = column;
        self.length += u8::from(condition);
    }
}

/// Adds rows to a matrix that has made room for them, so that no entry needs a check of its own.
pub struct NewRows<'a> {
    starts: std::slice::IterMut<'a, i32>,
    columns: &'a mut [i32],
    end: usize,
}

impl NewRows<'_> {
    #[inline(always)]
    pub fn begin(&mut self) {
        *self.starts.next().expect("there is room for each row") = self.end as i32;
    }

    /// The first `count` of `columns`.
    #[inline(always)]
    pub fn push_first<const N: usize>(&mut self, count: impl Into<usize>, columns: [i32; N]) {
        self.columns[self.end..][..N].copy_from_slice(&columns);
        self.end += count.into();
    }

    #[inline(always)]
    pub fn push<const N: usize>(&mut self, columns: [i32; N]) {
        self.push_first(N, columns);
    }
}

impl SparseMatrix {
    pub(super) fn with_capacity(rows: usize, entries: usize) -> SparseMatrix {
        SparseMatrix {
            columns: Vec::with_capacity(entries),
            starts: Vec::with_capacity(rows),
            weights: Vec::new(),
        }
    }

    pub fn rows(&self) -> usize {
        self.starts.len()
    }

    /// Where a row's entries are in `columns`.
    #[inline(always)]
    pub fn entries(&self, row: usize) -> Range<usize> {
        let end = self.starts.get(row + 1).map_or(self.columns.len(), |&start| start as usize);
        self.starts[row] as usize..end
    }

    #[inline]
    pub(super) fn push_row(&mut self, columns: impl IntoIterator<Item = usize>) {
        self.starts.push(self.columns.len() as i32);
        self.extend_row(columns);
    }

    /// `write` adds so many rows, and pushes at most `entries` columns, with those that do not count.
    #[inline(always)]
    pub(super) fn push_rows(&mut self, rows: usize, entries: usize, write: impl FnOnce(&mut NewRows)) {
        let (first_row, end) = (self.starts.len(), self.columns.len());
        self.starts.resize(first_row + rows, 0);
        self.columns.resize(end + entries, 0);

        let mut new =
            NewRows { starts: self.starts[first_row..].iter_mut(), columns: &mut self.columns, end };
        write(&mut new);
        let end = new.end;
        self.columns.truncate(end);
    }

    /// Adds entries to the last row.
    #[inline]
    pub(super) fn extend_row(&mut self, columns: impl IntoIterator<Item = usize>) {
        self.columns.extend(columns.into_iter().map(|column| column as i32));
    }

    /// Gives a weight to the entries that have none yet.
    pub(super) fn weigh_new_entries(&mut self, weight: f32) {
        self.weights.resize(self.columns.len(), weight);
    }

    /// Adds `count` rows that each hold just `column`.
    #[inline]
    pub(super) fn push_copies(&mut self, column: usize, count: usize) {
        let first = self.columns.len();
        self.starts.extend(first as i32..(first + count) as i32);
        self.columns.resize(first + count, column as i32);
    }

    pub(super) fn push_empty_rows(&mut self, count: usize) {
        self.starts.resize(self.rows() + count, self.columns.len() as i32);
    }

    /// Cuts the rows into pieces of at most `longest` entries, if any is longer. It then returns the matrix that adds
    /// each row's pieces up again.
    pub fn cut_long_rows(&mut self, longest: usize) -> Option<SparseMatrix> {
        let rows = 0..self.rows();
        if rows.clone().all(|row| self.entries(row).len() <= longest) {
            return None;
        }

        let mut starts = Vec::new();
        let mut sums = SparseMatrix::with_capacity(self.rows(), self.rows());
        for row in rows {
            let first_piece = starts.len();
            starts.extend(self.entries(row).step_by(longest).map(|start| start as i32));
            sums.push_row(first_piece..starts.len());
        }
        self.starts = starts;
        Some(sums)
    }

    /// The transpose, of a matrix that is `width` columns wide. It is made by a counting sort.
    pub(super) fn transposed(&self, width: usize) -> SparseMatrix {
        let mut starts = vec![0; width];
        for &column in &self.columns {
            starts[column as usize] += 1;
        }
        let mut total = 0;
        for start in &mut starts {
            total += std::mem::replace(start, total);
        }

        let mut columns = self.columns.clone();
        let mut weights = self.weights.clone();
        let mut next = starts.clone();
        let ends = self.starts.iter().skip(1).copied().chain([self.columns.len() as i32]);

        for (row, (&start, end)) in self.starts.iter().zip(ends).enumerate() {
            for from in start as usize..end as usize {
                let to = &mut next[self.columns[from] as usize];
                columns[*to as usize] = row as i32;
                if let Some(&weight) = self.weights.get(from) {
                    weights[*to as usize] = weight;
                }
                *to += 1;
            }
        }
        SparseMatrix { columns, starts, weights }
    }
}
