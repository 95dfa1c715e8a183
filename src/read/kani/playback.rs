//! The unit tests that `--concrete-playback=print` writes.

use crate::model::text::shorten;

const MAX_INPUTS: usize = 16;
const MAX_TEST_CHARS: usize = 4000;

pub struct Playback {
    pub test: String,
    /// The class and the words of its check. Older versions give neither.
    check: Option<String>,
    values: Vec<String>,
}

impl Playback {
    /// Reads the lines between the fences.
    pub fn new<'a>(lines: impl Iterator<Item = &'a str>) -> Self {
        let lines: Vec<&str> = lines.collect();
        let check = lines.iter().find_map(|line| line.trim().strip_prefix("/// Check for "));
        // Each input is a comment with its value, and then its bytes.
        let is_value = |pair: &&[&str]| pair[1].trim_start().starts_with("vec![");
        let values =
            lines.windows(2).filter(is_value).filter_map(|pair| pair[0].trim().strip_prefix("// "));
        Self {
            test: shorten(&lines.join("\n"), MAX_TEST_CHARS),
            check: check.map(str::to_owned),
            values: values.map(str::to_owned).collect(),
        }
    }

    pub fn is_for(&self, message: &str) -> bool {
        self.check
            .as_ref()
            .is_none_or(|check| !check.starts_with("`cover`") && check.contains(message))
    }

    /// Kani names no input. The harness's `names` are theirs only if there is one for each.
    pub fn inputs(&self, names: &[String]) -> Vec<String> {
        let input = |(index, value): (usize, &String)| match names.get(index) {
            Some(name) if names.len() == self.values.len() => format!("{name} = {value}"),
            _ => format!("input {} = {value}", index + 1),
        };
        self.values.iter().enumerate().take(MAX_INPUTS).map(input).collect()
    }
}
