//! Results that threads finish in any order, put back into the order of their indices.

use std::collections::{BTreeMap, BTreeSet};

/// The most indices that are listed at once.
const ROUND: usize = 1 << 20;

pub struct InOrder<T> {
    next: usize,
    early: BTreeMap<usize, T>,
}

impl<T> InOrder<T> {
    pub fn new() -> InOrder<T> {
        InOrder { next: 0, early: BTreeMap::new() }
    }

    /// Takes in a result, and returns those that are now due.
    pub fn add(&mut self, index: usize, result: T) -> Vec<T> {
        self.early.insert(index, result);

        let mut due = Vec::new();
        while let Some(result) = self.early.remove(&self.next) {
            due.push(result);
            self.next += 1;
        }
        due
    }

    /// How many have come in.
    pub fn count(&self) -> usize {
        self.next + self.early.len()
    }

    /// The indices below `count` that have not come in by now, in rounds. All at once might not fit the memory.
    pub fn missing(&self, count: usize) -> impl Iterator<Item = Vec<usize>> + use<T> {
        let early = BTreeSet::from_iter(self.early.keys().copied());
        let mut missing = (self.next..count).filter(move |index| !early.contains(index));

        std::iter::from_fn(move || {
            let round = Vec::from_iter(missing.by_ref().take(ROUND));
            (!round.is_empty()).then_some(round)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_missing_ones_of_any_number_come_in_rounds() {
        let mut in_order = InOrder::new();
        in_order.add(0, ());
        in_order.add(2, ());
        assert_eq!((in_order.count(), Vec::from_iter(in_order.missing(5))), (2, vec![vec![1, 3, 4]]));

        let first_two = Vec::from_iter(in_order.missing(usize::MAX).take(2));
        assert_eq!(first_two[1][0], first_two[0][ROUND - 1] + 1);
    }
}
