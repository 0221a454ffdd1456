//! The work of a long solve, in a journal that survives a kill: finished answers, and the costly proofs of the search
//! under way. Each says which position it is of, so none can mislead if the input has changed.

use std::collections::{HashMap, HashSet};
use std::time::Duration;

use anyhow::{Error, Result};
use dotzero_core::game::{Bounds, Position};
use dotzero_solver::{Answer, Proof};
use serde::{Deserialize, Serialize};

use crate::host::{Clock, Journal, Stopwatch};

/// Less work than this is not worth a write, so a quick solve leaves nothing.
const BETWEEN_SAVES: Duration = Duration::from_secs(1);

#[derive(Default, Deserialize, Serialize)]
struct Record {
    answers: Vec<(SavedPosition, SavedAnswer)>,
    proofs: Vec<Proof>,
    under_way: Option<SavedPosition>,
}

#[derive(Clone, PartialEq, Eq, Hash, Deserialize, Serialize)]
struct SavedPosition {
    size: [usize; 2],
    free: Vec<u8>,
    score: [usize; 2],
}

impl SavedPosition {
    fn of(position: &Position) -> SavedPosition {
        let board = position.board();
        let free = position.free().to_bytes(board).collect();
        SavedPosition { size: [board.width(), board.height()], free, score: position.score() }
    }
}

#[derive(Deserialize, Serialize)]
struct SavedAnswer {
    margin: Bounds,
    /// For each free line, or none.
    lines: Vec<Bounds>,
    best_line: Option<usize>,
}

pub struct SavedWork {
    journal: Option<Box<dyn Journal>>,
    /// Why there is no journal. A quick solve need not hear of it.
    obstacle: Option<Error>,
    /// What earlier runs have left.
    answers: HashMap<SavedPosition, SavedAnswer>,
    pub proofs: Vec<Proof>,
    /// The positions that they worked on, and that this run has not come to.
    unvisited: HashSet<SavedPosition>,
    unsaved: Record,
    last_save: Stopwatch,
}

impl SavedWork {
    /// If the journal could not be opened, that is reported once there is work to save.
    pub fn new(opened: Result<Option<Box<dyn Journal>>>, clock: Clock) -> Result<SavedWork> {
        let (mut journal, obstacle) = match opened {
            Ok(journal) => (journal, None),
            Err(error) => (None, Some(error)),
        };
        let mut answers = HashMap::new();
        let mut proofs = Vec::new();
        let mut unvisited = HashSet::new();

        if let Some(journal) = &mut journal {
            journal.replay(|record: Record| {
                unvisited.extend(
                    record.answers.iter().map(|(position, _)| position.clone()).chain(record.under_way),
                );
                answers.extend(record.answers);
                proofs.extend(record.proofs);
                Ok(())
            })?;
        }

        Ok(SavedWork {
            journal,
            obstacle,
            answers,
            proofs,
            unvisited,
            unsaved: Record::default(),
            last_save: clock.stopwatch(),
        })
    }

    pub fn is_resumed(&self) -> bool {
        !self.answers.is_empty() || !self.proofs.is_empty()
    }

    /// Goes on to this position, and returns an earlier run's answer.
    pub fn visit(&mut self, position: &Position) -> Option<Answer> {
        let saved = self.unsaved.under_way.insert(SavedPosition::of(position));
        self.unvisited.remove(saved);

        let SavedAnswer { margin, lines, best_line } = self.answers.get(saved)?;
        Some(Answer {
            margin: *margin,
            lines: position.free_lines().zip(lines.iter().copied()).collect(),
            best_line: position.free_lines().find(|line| Some(line.index()) == *best_line),
        })
    }

    pub fn add_answer(&mut self, position: &Position, Answer { margin, lines, best_line }: &Answer) {
        let lines = lines.iter().map(|&(_, bounds)| bounds).collect();
        let answer = SavedAnswer { margin: *margin, lines, best_line: best_line.map(|line| line.index()) };
        self.unsaved.answers.push((SavedPosition::of(position), answer));
    }

    pub fn add_proofs(&mut self, proofs: Vec<Proof>) {
        self.unsaved.proofs.extend(proofs);
    }

    pub fn save_if_due(&mut self) -> Result<()> {
        if self.last_save.elapsed() < BETWEEN_SAVES { Ok(()) } else { self.save() }
    }

    /// After a failure, nothing more is saved.
    pub fn save(&mut self) -> Result<()> {
        let record = std::mem::take(&mut self.unsaved);
        self.unsaved.under_way = record.under_way.clone();
        self.last_save.restart();
        if let Some(obstacle) = self.obstacle.take() {
            return Err(obstacle);
        }

        let is_worth_a_record = !record.answers.is_empty() || !record.proofs.is_empty();
        if is_worth_a_record && let Some(journal) = &mut self.journal {
            journal.append(&record).inspect_err(|_| self.journal = None)?;
        }
        Ok(())
    }

    /// Deletes it, once all is solved. Two inputs on standard input may begin alike, so the other's work is kept.
    pub fn remove(self) {
        if let Some(journal) = self.journal.filter(|_| self.unvisited.is_empty()) {
            journal.remove();
        }
    }
}
