//! The parts of messages that refer to a setting.
//!
//! The library names a setting in general words. A front end knows what its own user calls it, such as a flag or a
//! menu, and swaps these phrases for its own with [`reword`]. That works on text, because an error is often quoted
//! within a warning or within another error.

pub(crate) const USE_CPU: &str = "use the CPU back end";
pub(crate) const WIDEN_ASSET_ROOT: &str = "name a folder that holds it as the asset root";
pub(crate) const NO_ASSET_ROOT: &str = "the asset root allows none";
pub(crate) const WITHOUT_METADATA: &str = "was written without metadata";
pub(crate) const RANGE_PAST_END: &str = "the range of frames reaches past the end";
pub(crate) const JOB_USES_IT: &str = "this job also uses it";

/// Replaces each of the phrases above that `wording` lists by the words that are paired with it.
#[cfg(any(feature = "cli", feature = "viewer"))]
pub(crate) fn reword(message: &str, wording: &[(&str, &str)]) -> String {
    wording.iter().fold(message.to_owned(), |message, (phrase, words)| message.replace(phrase, words))
}
