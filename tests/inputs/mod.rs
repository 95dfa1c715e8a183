//! Every input format, clean and not, through the real binary.

mod benchmarks;
mod cbmc;
mod cbmc_log;
mod containers;
mod coverage;
mod dialects;
mod encodings;
mod esbmc;
mod hostile;
mod jbmc;
pub mod kani;
mod kani_identity;
mod limits;
mod mutation;
mod packing;
pub mod results;
mod svlib;
mod vvt;
mod yaml;
