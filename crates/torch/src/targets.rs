//! A training batch on a device: its graph, and its targets as tensors.

use dotzero_core::game::MARGIN_BINS;
use dotzero_network::encoding::BatchGraph;
use dotzero_network::loss_terms::MASKED;
use dotzero_network::{PositionTarget, TrainingBatch};
use tch::{Device, Kind, Tensor};

use crate::TchResult;
use crate::scatter_add::{ScatterAdd, pad, send};

const OPTION_COLUMNS: i64 = 6;

pub struct Targets {
    pub options: OptionTargets,
    pub positions: PositionTargets,
    /// The most options of any position.
    pub most_options: i64,
}

/// Each is `[options]`.
pub struct OptionTargets {
    /// Where it stands in a flat `[positions, most_options]`, since a softmax needs a row for each position.
    pub slot: Tensor,
    pub policy: Tensor,
    /// [`MASKED`] if it is proven to be a mistake, and else 0.
    pub mistake_mask: Tensor,
    /// 1, ½ or 0.
    pub wins: Tensor,
    pub margin: Tensor,
    /// Of `wins` and `margin`. It is 0 unless the row is exact.
    pub weight: Tensor,
}

pub struct PositionTargets {
    /// `[positions, 1]`
    pub margin_bin: Tensor,
    /// `[positions, 1]`
    pub value: Tensor,
    /// `[positions, MARGIN_BINS]`: [`MASKED`] where the margin cannot fall.
    pub bin_mask: Tensor,
    /// `[positions, MARGIN_BINS]`
    pub bin_values: Tensor,
}

/// A [`TrainingBatch`] with its targets laid end to end, which any thread can do before the device is free.
pub struct PackedBatch {
    pub batch: TrainingBatch,
    numbers: Vec<f32>,
}

impl PackedBatch {
    pub fn new(mut batch: TrainingBatch, kind: Kind) -> PackedBatch {
        let mut numbers = Vec::new();
        for target in &batch.targets {
            push_options(&mut numbers, target);
        }
        for target in &batch.targets {
            numbers.extend([target.margin_bin as f32, target.value]);
            numbers.extend(target.bin_values.map(|value| if value.is_some() { 0.0 } else { MASKED }));
            numbers.extend(target.bin_values.map(|value| value.unwrap_or(0.0)));
        }

        pad(&mut batch.input, kind);
        PackedBatch { batch, numbers }
    }

    pub fn rows(&self) -> usize {
        self.batch.targets.len()
    }

    pub fn send(&self, device: Device, kind: Kind) -> TchResult<(BatchGraph<ScatterAdd>, Targets)> {
        let (graph, numbers) = send(&self.batch.input.graph, &self.numbers, device, kind)?;
        let most_options =
            self.batch.targets.iter().map(|target| target.options.len() as i64).max().unwrap_or(0);
        let end_of_options = OPTION_COLUMNS * self.batch.input.real.option as i64;

        let of_options = numbers.f_narrow(0, 0, end_of_options)?.f_view([-1, OPTION_COLUMNS])?;
        let column = |index| of_options.f_select(1, index);
        let row_starts = graph.option_positions.columns.f_to_kind(Kind::Int64)?.f_mul_scalar(most_options)?;
        let options = OptionTargets {
            slot: row_starts.f_add(&column(0)?.f_to_kind(Kind::Int64)?)?,
            policy: column(1)?,
            mistake_mask: column(2)?,
            wins: column(3)?,
            margin: column(4)?,
            weight: column(5)?,
        };

        let of_positions = numbers.f_slice(0, end_of_options, None, 1)?.f_view([self.rows() as i64, -1])?;
        let bins = MARGIN_BINS as i64;
        let positions = PositionTargets {
            margin_bin: of_positions.f_narrow(1, 0, 1)?.f_to_kind(Kind::Int64)?,
            value: of_positions.f_narrow(1, 1, 1)?,
            bin_mask: of_positions.f_narrow(1, 2, bins)?,
            bin_values: of_positions.f_narrow(1, 2 + bins, bins)?,
        };
        Ok((graph, Targets { options, positions, most_options }))
    }
}

/// The columns are in the order of [`OptionTargets`].
fn push_options(numbers: &mut Vec<f32>, target: &PositionTarget) {
    for (index, option) in target.options.iter().enumerate() {
        let exact = target.exact_target(option);
        numbers.extend([
            index as f32,
            option.policy,
            if option.is_wrong() { MASKED } else { 0.0 },
            exact.wins,
            exact.margin,
            exact.weight,
        ]);
    }
}
