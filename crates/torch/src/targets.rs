//! A batch's targets, in the form that the gradient of the loss needs. The host works out all that it can.

use dotzero_core::game::MARGIN_BINS;
use dotzero_network::encoding::Packing;
use dotzero_network::loss_terms::{
    ANY_RIGHT_WEIGHT, HUBER_WIDTH, MASKED, OPTION_MARGINS_WEIGHT, OPTION_WINS_WEIGHT, POLICY_WEIGHT,
};
use dotzero_network::{OPTION_OUTPUTS, PositionTarget};
use tch::Tensor;

use crate::TchResult;
use crate::transfer::DeviceArrays;

/// A softmax needs a row for each position, so the options are also laid out on a grid, `[positions, most options]`.
#[derive(Default)]
pub struct Targets<Indices = Tensor, Numbers = Tensor> {
    /// For each slot of the grid, its option. Spare slots have any.
    pub option_in_slot: Indices,
    /// For each option, its slot.
    pub slot_of_option: Indices,
    /// `[2, positions, most options]`: [`MASKED`] in the spare slots, and in the second grid for proven mistakes too.
    pub masks: Numbers,
    /// `[2, options]`: what the softmax of each grid counts for in the gradient of a logit.
    pub softmax_weights: Numbers,
    /// `[options]`
    pub policy: Numbers,
    /// `[options]`
    pub option_margins: Numbers,
    /// `[options, OPTION_OUTPUTS]`: an output's gradient is what follows from it, less its offset, times its scale.
    pub offsets: Numbers,
    pub scales: Numbers,

    /// `[positions, MARGIN_BINS]`: [`MASKED`] where the margin cannot fall.
    pub bin_mask: Numbers,
    /// `[positions, MARGIN_BINS]`
    pub bin_values: Numbers,
    /// `[positions, MARGIN_BINS]`: 1 where the margin did fall.
    pub true_bin: Numbers,
    /// `[positions, 1]`
    pub value: Numbers,
}

pub type HostTargets = Targets<Vec<i32>, Vec<f32>>;
/// Where they are in a [`Packing`].
pub type TargetPlaces = Targets<usize, usize>;

impl HostTargets {
    pub fn new(targets: &[PositionTarget]) -> HostTargets {
        let most_options = targets.iter().map(|target| target.options.len()).max().unwrap_or(0);
        let slots = targets.len() * most_options;
        let mut host = HostTargets {
            option_in_slot: vec![0; slots],
            masks: vec![MASKED; 2 * slots],
            ..Default::default()
        };

        for (row, target) in targets.iter().enumerate() {
            host.push_options(target, row * most_options);
            host.push_margin(target);
        }
        host.softmax_weights.resize(2 * host.policy.len(), -ANY_RIGHT_WEIGHT);
        host
    }

    fn push_options(&mut self, target: &PositionTarget, first_slot: usize) {
        let slots = self.option_in_slot.len();
        let policy_sum: f32 = target.options.iter().map(|option| option.policy).sum();

        for (option, slot) in target.options.iter().zip(first_slot..) {
            self.option_in_slot[slot] = self.slot_of_option.len() as i32;
            self.slot_of_option.push(slot as i32);
            self.masks[slot] = 0.0;
            self.masks[slots + slot] = if option.is_wrong() { MASKED } else { 0.0 };

            let exact = target.exact_target(option);
            self.softmax_weights.push(POLICY_WEIGHT * policy_sum + ANY_RIGHT_WEIGHT);
            self.policy.push(option.policy);
            self.option_margins.push(exact.margin);
            self.offsets.extend([POLICY_WEIGHT * option.policy, exact.wins, 0.0]);
            self.scales.extend([
                1.0,
                OPTION_WINS_WEIGHT * exact.weight,
                OPTION_MARGINS_WEIGHT * exact.weight / HUBER_WIDTH,
            ]);
        }
    }

    fn push_margin(&mut self, target: &PositionTarget) {
        self.bin_mask.extend(target.bin_values.map(|value| if value.is_some() { 0.0 } else { MASKED }));
        self.bin_values.extend(target.bin_values.map(|value| value.unwrap_or(0.0)));
        self.true_bin.extend((0..MARGIN_BINS).map(|bin| f32::from(bin == target.margin_bin)));
        self.value.push(target.value);
    }

    pub fn pack<'a>(&'a self, packing: &mut Packing<'a>) -> TargetPlaces {
        Targets {
            option_in_slot: packing.add_indices(&self.option_in_slot),
            slot_of_option: packing.add_indices(&self.slot_of_option),
            masks: packing.add_numbers(&self.masks),
            softmax_weights: packing.add_numbers(&self.softmax_weights),
            policy: packing.add_numbers(&self.policy),
            option_margins: packing.add_numbers(&self.option_margins),
            offsets: packing.add_numbers(&self.offsets),
            scales: packing.add_numbers(&self.scales),
            bin_mask: packing.add_numbers(&self.bin_mask),
            bin_values: packing.add_numbers(&self.bin_values),
            true_bin: packing.add_numbers(&self.true_bin),
            value: packing.add_numbers(&self.value),
        }
    }
}

impl TargetPlaces {
    pub fn unpack(&self, arrays: &DeviceArrays, positions: i64) -> TchResult<Targets> {
        let by_output = |place| arrays.numbers(place).f_view([-1, OPTION_OUTPUTS as i64]);
        let by_position = |place| arrays.numbers(place).f_view([positions, -1]);

        Ok(Targets {
            option_in_slot: arrays.indices(self.option_in_slot),
            slot_of_option: arrays.indices(self.slot_of_option),
            masks: arrays.numbers(self.masks).f_view([2, positions, -1])?,
            softmax_weights: arrays.numbers(self.softmax_weights).f_view([2, -1])?,
            policy: arrays.numbers(self.policy),
            option_margins: arrays.numbers(self.option_margins),
            offsets: by_output(self.offsets)?,
            scales: by_output(self.scales)?,
            bin_mask: by_position(self.bin_mask)?,
            bin_values: by_position(self.bin_values)?,
            true_bin: by_position(self.true_bin)?,
            value: by_position(self.value)?,
        })
    }
}
