//! An opening book: positions that were searched deeply beforehand. Mirrors are one position.
//!
//! A line's value is that of its search, or else, where the book has the position after it, the best there.

use std::collections::HashMap;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use dotzero_core::game::{Canonical, Line, Outcome, Position, Symmetry, Value};
use dotzero_core::rng::Rng;
use dotzero_solver::cost::evaluations_in;
use rand::seq::IndexedRandom;
use serde::{Deserialize, Serialize};

use super::Budget;
use crate::host::InputRows;
use crate::rows::InputRow;

/// Lines whose values are this close to the best one's count as equal to it.
const AS_GOOD: f64 = 0.02;
/// If later pages take so much from the best line's value, a line that the book lacks may well be better.
const REFUTED: f64 = 0.15;

/// The field `book` of a position row.
#[derive(Clone, Deserialize, Serialize)]
pub struct BookEntry {
    pub sims: u32,
    pub lines: Vec<BookLine>,
}

#[derive(Clone, Copy, Deserialize, Serialize)]
pub struct BookLine {
    pub line: usize,
    /// The mover's, from -1 to 1.
    pub value: f64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub proven: Option<Outcome>,
}

impl BookLine {
    /// No estimate is as good as a proven win, or as bad as a proven loss.
    fn rank(&self) -> f64 {
        self.value + 2.0 * f64::from(self.proven.map_or(0, Outcome::sign))
    }
}

#[derive(Default)]
pub struct Book(HashMap<String, Page>);

struct Page {
    position: Position,
    to_canonical: Symmetry,
    sims: u32,
    /// That of its best line, by its own search.
    searched_value: f64,
    /// Best first, with the values that follow from later pages.
    lines: Vec<(Line, BookLine)>,
}

/// What a position has in common with its mirrors, the score included.
pub fn book_key(position: &Position) -> String {
    format!("{}:{}", Canonical::of(position).key, position.lead())
}

impl Book {
    pub fn read(rows: InputRows) -> Result<Arc<Book>> {
        Book::of(&rows.collect::<Result<Vec<_>>>()?).map(Arc::new)
    }

    pub fn of(rows: &[InputRow]) -> Result<Book> {
        let page =
            |(number, input)| Page::of(input).with_context(|| format!("row {number} is no row of a book"));
        let mut pages: Vec<Page> = (1..).zip(rows).map(page).collect::<Result<_>>()?;
        pages.sort_by_key(|page| page.position.free_count());

        let mut book = Book::default();
        for mut page in pages {
            for (line, found) in page.lines.iter_mut().filter(|(_, found)| found.proven.is_none()) {
                let after = page.position.after(*line);
                if let Some((_, best)) = book.lines(&after).first() {
                    found.value = Value::new(after.mover(), best.value).seen_by(page.position.mover());
                }
            }
            page.lines.sort_by(|(_, a), (_, b)| b.rank().total_cmp(&a.rank()));
            book.0.insert(book_key(&page.position), page);
        }
        Ok(book)
    }

    /// Best first. There are none if the book lacks the position.
    pub fn lines(&self, position: &Position) -> Vec<(Line, BookLine)> {
        let Some(page) = self.0.get(&book_key(position)) else { return Vec::new() };
        let from_canonical = Canonical::of(position).symmetry.inverse();

        let image = |&(line, found)| (from_canonical.line(page.to_canonical.line(line)), found);
        page.lines.iter().map(image).collect()
    }

    /// Any of the best lines, unless a search with `budget` would go deeper than the book's did, or all are refuted.
    pub fn choose(&self, position: &Position, budget: Budget, rng: &mut Rng) -> Option<Line> {
        let own_sims =
            budget.time.map_or(f64::MAX, evaluations_in).min(budget.sims.map_or(f64::MAX, f64::from));
        let page = self.0.get(&book_key(position))?;
        if own_sims > page.sims.into() || page.lines[0].1.value < page.searched_value - REFUTED {
            return None;
        }

        let lines = self.lines(position);
        let as_good = lines.partition_point(|(_, found)| found.rank() >= lines[0].1.rank() - AS_GOOD);
        let &(line, _) = lines[..as_good].choose(rng)?;
        let mirrors =
            Vec::from_iter(position.board().symmetries().filter(|symmetry| symmetry.keeps(position)));
        Some(mirrors.choose(rng)?.line(line))
    }
}

impl Page {
    fn of(input: &InputRow) -> Result<Page> {
        let entry = BookEntry::deserialize(input.fields.get("book").context("it has no field `book`")?)?;
        let position = *input.row.position();

        let mut lines = Vec::new();
        for found in entry.lines {
            let line = position.board().line(found.line)?;
            ensure!(position.is_free(line), "line {line} is drawn already");
            lines.push((line, found));
        }
        ensure!(!lines.is_empty(), "it has no lines");
        let searched_value = lines.iter().map(|(_, found)| found.value).fold(-1.0, f64::max);
        Ok(Page {
            position,
            searched_value,
            to_canonical: Canonical::of(&position).symmetry,
            sims: entry.sims,
            lines,
        })
    }
}
