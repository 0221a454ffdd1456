//! What searching costs.

use std::ops::AddAssign;

use serde::{Deserialize, Serialize};

/// The cost of a move, a game or a shard.
#[derive(Clone, Copy, Debug, Default, Deserialize, Serialize, PartialEq)]
pub struct SearchCost {
    /// Simulations.
    pub sims: u64,
    /// Positions that went to the network.
    pub evaluations: u64,
}

impl AddAssign for SearchCost {
    fn add_assign(&mut self, other: SearchCost) {
        self.sims = self.sims.saturating_add(other.sims);
        self.evaluations = self.evaluations.saturating_add(other.evaluations);
    }
}
