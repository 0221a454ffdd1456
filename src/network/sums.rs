//! Sums of chosen rows of a table. Embedding, messages, pooling and spreading are all this one operation.

use tch::{Device, Kind, TchError, Tensor};

/// Lists of rows, end to end: a sparse matrix with a row for each list.
pub(super) struct Lists {
    pub rows: Vec<i32>,
    pub starts: Vec<i32>,
    /// One for each of `rows`, or none if all are 1.
    pub weights: Vec<f32>,
}

impl Lists {
    pub fn with_capacity(lists: usize, rows: usize) -> Lists {
        Lists { rows: Vec::with_capacity(rows), starts: Vec::with_capacity(lists), weights: Vec::new() }
    }

    pub fn len(&self) -> usize {
        self.starts.len()
    }

    pub fn push(&mut self, rows: impl IntoIterator<Item = i32>) {
        self.starts.push(self.rows.len() as i32);
        self.rows.extend(rows);
    }

    /// Adds `count` lists that each hold just `row`.
    pub fn push_copies(&mut self, row: i32, count: usize) {
        self.starts.extend(self.rows.len() as i32..(self.rows.len() + count) as i32);
        self.rows.resize(self.rows.len() + count, row);
    }

    /// For each of a table's rows, the lists that it is in.
    pub fn transposed(&self, table_rows: usize) -> Lists {
        let mut starts = vec![0; table_rows];
        self.rows.iter().for_each(|&row| starts[row as usize] += 1);
        starts.iter_mut().fold(0, |start, count| start + std::mem::replace(count, start));
        let (mut rows, mut weights) = (self.rows.clone(), self.weights.clone());
        let ends = self.starts.iter().skip(1).copied().chain([self.rows.len() as i32]);
        let mut next = starts.clone();
        for (list, (&start, end)) in self.starts.iter().zip(ends).enumerate() {
            for from in start as usize..end as usize {
                let to = &mut next[self.rows[from] as usize];
                rows[*to as usize] = list as i32;
                if let Some(&weight) = self.weights.get(from) {
                    weights[*to as usize] = weight;
                }
                *to += 1;
            }
        }
        Lists { rows, starts, weights }
    }
}

/// [`Lists`] on a device.
pub(super) struct Sums {
    pub rows: Tensor,
    starts: Tensor,
    weights: Option<Tensor>,
}

impl Sums {
    /// `[table rows, width]` to `[lists, width]`.
    pub fn of(&self, table: &Tensor) -> Result<Tensor, TchError> {
        let weights = self.weights.as_ref();
        Ok(Tensor::f_embedding_bag(table, &self.rows, &self.starts, false, 0, false, weights, false)?.0)
    }
}

/// Sends lists, and any other `numbers`, to a device as one tensor, and cuts that up there.
pub(super) fn send(
    lists: &[&Lists],
    numbers: &[f32],
    device: Device,
    kind: Kind,
) -> Result<(Vec<Sums>, Tensor), TchError> {
    let length = lists.iter().map(|l| l.rows.len() + l.starts.len() + l.weights.len()).sum::<usize>();
    let (mut words, bits) = (Vec::with_capacity(length + numbers.len()), |x: &f32| x.to_bits() as i32);
    for Lists { rows, starts, weights } in lists {
        words.extend_from_slice(rows);
        words.extend_from_slice(starts);
        words.extend(weights.iter().map(bits));
    }
    words.extend(numbers.iter().map(bits));
    let mut all = Tensor::f_from_slice(&words)?;
    if device.is_cuda() {
        // From pinned memory the copy does not make this thread wait.
        // The public `pin_memory` prints a warning for every call that names a device, as tch's must.
        all = all.f_internal_pin_memory(device)?;
    }
    let (all, mut end) = (all.f_to_device_(device, Kind::Int, device.is_cuda(), false)?, 0);
    let mut next = |length: usize| {
        end += length as i64;
        all.f_narrow(0, end - length as i64, length as i64)
    };
    let mut sums = Vec::new();
    for lists in lists {
        let (rows, starts) = (next(lists.rows.len())?, next(lists.starts.len())?);
        let weights = match lists.weights.len() {
            0 => None,
            length => Some(next(length)?.f_view_dtype(Kind::Float)?.f_to_kind(kind)?),
        };
        sums.push(Sums { rows, starts, weights });
    }
    Ok((sums, next(numbers.len())?.f_view_dtype(Kind::Float)?))
}
