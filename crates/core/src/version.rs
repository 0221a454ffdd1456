//! The error for files that another version of dotzero wrote.

/// The error for a model, run or job from another version, which must never be taken for a damaged one.
/// Each variant holds the evidence, such as a format number.
#[derive(Debug, thiserror::Error)]
pub enum OtherVersion {
    #[error("it is from a newer dotzero: {0}; upgrade to open it")]
    Newer(String),
    #[error("it is from before any release: {0}; `dotzero fit` can make a new model from its run's datasets")]
    Unreleased(String),
}
