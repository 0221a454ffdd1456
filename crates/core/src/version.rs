//! Stored things from other versions of dotzero.

/// The error for a model, run or job from another version, which must never be taken for a damaged one.
/// Each holds the sign by which it was told.
#[derive(Debug, thiserror::Error)]
pub enum OtherVersion {
    #[error("it is from a newer dotzero: {0}; upgrade to open it")]
    Newer(String),
    #[error("it is from before any release: {0}; `dotzero fit` can make a new model from its run's datasets")]
    Unreleased(String),
}
