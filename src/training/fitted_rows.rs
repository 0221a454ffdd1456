//! The rows as a learner gets them: valued as the search values them, and mirrored or turned if the settings ask for that.

use dotzero_core::rng::Rng;
use dotzero_core::search::Worth;
use dotzero_network::{Example, Examples};
use rand::RngExt;

use super::Settings;

/// Those of a square board. An oblong one has each of its four twice.
const SYMMETRIES: usize = 8;

/// Each row is there once for each symmetry.
pub struct FittedRows<'a> {
    rows: &'a dyn Examples,
    worth: Worth,
    augment: bool,
}

impl<'a> FittedRows<'a> {
    pub fn new(rows: &'a dyn Examples, settings: &Settings) -> FittedRows<'a> {
        FittedRows { rows, worth: settings.search.worth(), augment: settings.fit.augment }
    }

    /// The index of one of the row's images.
    pub fn draw(&self, row: usize, rng: &mut Rng) -> usize {
        row * SYMMETRIES + if self.augment { rng.random_range(0..SYMMETRIES) } else { 0 }
    }
}

impl Examples for FittedRows<'_> {
    fn count(&self) -> usize {
        self.rows.count() * SYMMETRIES
    }

    fn example(&self, index: usize) -> Example {
        let example = Example { worth: self.worth, ..self.rows.example(index / SYMMETRIES) };
        let symmetries = Vec::from_iter(example.position.board().symmetries().take(1 + index % SYMMETRIES));

        match index % SYMMETRIES % symmetries.len() {
            0 => example,
            image => example.image(symmetries[image]),
        }
    }
}

#[cfg(test)]
mod tests {
    use dotzero_core::game::Position;
    use dotzero_core::testing::{BruteForce, position};
    use dotzero_network::LineLabels;

    use super::*;

    #[test]
    fn each_image_of_a_row_has_the_true_margin_of_each_line() {
        for (typed, images) in [("2x2:0,2,3,5,8", 8), ("3x2:0,1,4,8", 4)] {
            let root = position(typed);
            let truth = BruteForce::new(root.board());
            let labels = |position: &Position| {
                LineLabels::Margins(
                    position.free_lines().map(|line| truth.line_margin(position, line)).collect(),
                )
            };

            let rows = vec![Example {
                position: root,
                margin: truth.margin(&root),
                value: None,
                lines: labels(&root),
                worth: Worth::default(),
            }];
            let all = FittedRows::new(&rows, &Settings::default()).chosen(&[0, 1, 2, 3, 4, 5, 6, 7]);

            assert!(
                all.iter()
                    .all(|image| image.lines == labels(&image.position)
                        && image.position.lead() == root.lead())
            );
            assert_eq!(
                std::collections::HashSet::<_>::from_iter(all.iter().map(|image| image.position)).len(),
                images
            );
        }
    }
}
