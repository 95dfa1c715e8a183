//! What stays of version 1: the fingerprint, the digest of a mark, and the word in which a mark
//! described its finding. Users have stored these, so no hash in this folder may change.

pub mod fingerprint;
pub mod mark;
