//! What long work tells whoever waits for it.

/// Each method does nothing unless it is overridden.
pub trait Progress: Sync {
    /// A phase begins. It has this many steps, or 0 if that is not known, which are counted in `unit`.
    fn begin(&self, _phase: &str, _steps: usize, _unit: &str) {}

    fn advance(&self, _steps: usize) {}

    /// Games that are played side by side all end late, so their lines show that the work goes on.
    fn line_drawn(&self) {}

    /// How the phase is going. Each note replaces the last.
    fn note(&self, _text: &str) {}

    /// Something that the user should read.
    fn remark(&self, _text: &str) {}
}

/// For work that nobody watches.
pub struct Silent;

impl Progress for Silent {}
