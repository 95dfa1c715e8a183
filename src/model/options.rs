//! What a change did to a verifier's options.

/// Each option with its values, such as `--unwind 10`.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct OptionChanges {
    pub dropped: Vec<String>,
    pub added: Vec<String>,
}

impl OptionChanges {
    /// A run without a record has no options, and that is no change of them.
    pub fn between(old: &str, new: &str) -> Self {
        if old.is_empty() || new.is_empty() {
            return Self::default();
        }
        let (old, new) = (split(old), split(new));
        let only_in = |own: &[String], other: &[String]| {
            own.iter().filter(|it| !other.contains(it)).cloned().collect()
        };
        Self { dropped: only_in(&old, &new), added: only_in(&new, &old) }
    }

    /// As with `--no-pointer-check`, or without `--conversion-check`.
    pub fn may_turn_checks_off(&self) -> bool {
        let is_about_checks =
            |option: &&String| option.contains("-check") || option.contains("-assertions");
        self.dropped.iter().filter(is_about_checks).any(|it| !it.starts_with("--no-"))
            || self.added.iter().filter(is_about_checks).any(|it| it.starts_with("--no-"))
    }

    pub fn lets_every_allocation_succeed(&self) -> bool {
        self.added
            .iter()
            .any(|it| matches!(&**it, "--no-malloc-may-fail" | "--force-malloc-success"))
    }
}

fn split(options: &str) -> Vec<String> {
    let words: Vec<&str> = options.split_whitespace().collect();
    words.chunk_by(|_, next| !next.starts_with('-')).map(|option| option.join(" ")).collect()
}
