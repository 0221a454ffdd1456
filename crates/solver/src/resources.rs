//! What a solver may use.

use std::sync::Arc;

use crate::kept_proofs::KeptProofs;
use crate::shelf::Shelf;
use crate::split::{KeptTables, Kernel};
use crate::transposition_table::TranspositionTable;

pub struct Resources {
    pub table: Arc<TranspositionTable>,
    /// For a split, in bytes.
    pub memory: usize,
    pub threads: usize,
    pub kernel: Kernel,
    pub shelf: Option<Arc<dyn Shelf>>,
    /// Whether a large table of every line is left on the shelf.
    pub keeps_tables: bool,
    pub kept: Option<Arc<KeptTables>>,
    pub proofs: Option<Arc<dyn KeptProofs>>,
}
