//! What a solver may use.

use std::sync::Arc;

use crate::checkpoints::Checkpoints;
use crate::split::Kernel;
use crate::transposition_table::TranspositionTable;

pub struct Resources {
    pub table: Arc<TranspositionTable>,
    /// For a split, in bytes.
    pub memory: usize,
    pub threads: usize,
    pub kernel: Kernel,
    pub checkpoints: Option<Arc<dyn Checkpoints>>,
}
