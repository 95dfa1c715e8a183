//! Gathers the input files into a run: which task each belongs to, and what they add up to.

mod benchexec;
mod builder;
mod collect;
mod companions;
mod coverage;
mod intake;
mod naming;
mod options;
mod outputs;
mod residual;
mod scope;
mod shards;
mod task_builder;
mod traces;
mod validations;
mod verdicts;

pub use self::collect::{from_results, from_results_if_any};
pub use self::options::ReadOptions;
pub use self::shards::from_shards;
