//! Which files are proof code: harnesses, stubs, models and helpers of proofs.

use crate::model::code::Role;
use crate::model::mark::Glob;
use crate::model::paths;

const PROOF_FOLDERS: [&str; 10] = [
    "cbmc",
    "esbmc",
    "harness",
    "harnesses",
    "kani",
    "proof",
    "proofs",
    "test",
    "tests",
    "verification",
];

/// What the configuration says. It wins over the conventions.
#[derive(Clone, Default)]
pub struct Roles {
    pub proof_code: Vec<Glob>,
    pub code_under_proof: Vec<Glob>,
}

impl Roles {
    pub fn of_file(&self, path: &str) -> Role {
        let is_among = |globs: &[Glob]| globs.iter().any(|glob| glob.fits(path));
        let stem = paths::stem(path).to_ascii_lowercase();
        let folders = || paths::folder(path).split('/').map(str::to_ascii_lowercase);
        // A Rust module is a file, and may be named as a folder is.
        let module = path.ends_with(".rs").then(|| stem.trim_end_matches("_proofs").to_owned());
        let is_beside_proofs =
            folders().chain(module).any(|folder| PROOF_FOLDERS.contains(&folder.as_str()));
        let is_stub = |name: &str| name.split('_').any(|word| matches!(word, "stub" | "stubs"));
        if is_among(&self.code_under_proof) {
            Role::Product
        } else if is_among(&self.proof_code)
            || stem.ends_with("harness")
            || is_stub(&stem)
            || folders().any(|folder| is_stub(&folder))
        {
            Role::Proof
        } else if is_beside_proofs {
            Role::BesideProofs
        } else {
            Role::Product
        }
    }
}
