//! Results that threads finish in any order, put back into the order of their indices.

use std::collections::BTreeMap;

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

    /// The indices below `count` that have not come in.
    pub fn missing(&self, count: usize) -> Vec<usize> {
        (self.next..count).filter(|index| !self.early.contains_key(index)).collect()
    }
}
