//! What long work tells whoever waits for it.

use dotzero_core::message::Message;

pub enum Event<'a> {
    /// The players are loaded, and these are what the result depends on.
    Start { devices: &'a str, threads: usize, seed: u64 },
    /// A phase begins. It has this many steps, or 0 if that is not known, which are counted in `unit`.
    Phase { name: &'a str, steps: usize, unit: &'a str },
    /// So many more steps of the phase are done.
    Steps(usize),
    /// Games that are played side by side all end late, so their lines show that the work goes on.
    LineDrawn,
    /// How the phase is going. Each note replaces the last.
    Note(&'a str),
    /// Something that the user should read.
    Remark(Message),
}

/// It is called from every thread that works.
pub trait Progress: Sync {
    fn show(&self, event: Event);
}

impl dyn Progress + '_ {
    pub fn begin(&self, name: &str, steps: usize, unit: &str) {
        self.show(Event::Phase { name, steps, unit });
    }

    pub fn advance(&self, steps: usize) {
        self.show(Event::Steps(steps));
    }

    pub fn note(&self, text: &str) {
        self.show(Event::Note(text));
    }

    pub fn remark(&self, message: impl Into<Message>) {
        self.show(Event::Remark(message.into()));
    }
}

/// For work that nobody watches.
pub struct Silent;

impl Progress for Silent {
    fn show(&self, _: Event) {}
}
