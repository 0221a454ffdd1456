//! The split of the last large position. It serves for the positions that follow from that one.

use dotzero_core::game::Position;

use crate::plan::is_near;
use crate::resources::Resources;
use crate::split::Split;

#[derive(Default)]
pub struct LastSplit {
    split: Option<Box<Split>>,
    /// A position whose halves did not fit into the memory. Those near it are not tried.
    too_large: Option<Position>,
}

impl LastSplit {
    pub fn get(&self) -> Option<&Split> {
        self.split.as_deref()
    }

    pub fn containing(&mut self, position: &Position) -> Option<&mut Split> {
        self.split.as_deref_mut().filter(|split| split.contains(position))
    }

    /// The split to use for a position with nothing on offer, if any. That is the last one, or else a new one.
    pub fn for_position(
        &mut self,
        position: &Position,
        is_worth_one: impl Fn() -> bool,
        resources: &Resources,
    ) -> Option<&mut Split> {
        let last_serves = self.containing(position).is_some_and(|split| {
            split.has_margin_of(position) || is_near(split.root(), position) && !split.is_swept()
        });

        if !last_serves {
            if self.too_large.is_some_and(|root| is_near(&root, position)) || !is_worth_one() {
                return None;
            }
            let mut split = Box::new(Split::new(position, resources.table.seed, resources.memory));
            if let Some(earlier) = self.split.take() {
                split.recycle(*earlier, resources);
            }
            self.split = Some(split);
        }
        self.split.as_deref_mut()
    }

    /// Its halves do not fit into the memory.
    pub fn give_up(&mut self) {
        self.too_large = self.split.take().map(|split| *split.root());
    }
}
