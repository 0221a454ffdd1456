//! Reads what earlier releases stored as if this one had. No other part of training knows what those lacked.
//!
//! A model's weights need no migration: each is run with the version of the features that it names.

mod metrics;
mod models;
mod settings;

pub use self::metrics::{rated_matches, rows_fitted};
pub use self::models::complete_record;
pub use self::settings::{selfplay_as_stamped, settings_in_file, settings_in_json};
