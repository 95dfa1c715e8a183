//! The part of a verifier's command that bears on its verdict.

/// These only say how the result is written.
const OUTPUT_OPTIONS: [&str; 5] =
    ["--flush", "--json-ui", "--show-stacktrace", "--trace", "--xml-ui"];
const FILE_EXTENSIONS: [&str; 6] = [".c", ".cpp", ".gb", ".goto", ".i", ".rs"];

/// The words after the program, without files and without paths, which differ between machines.
pub fn options<'a>(command: impl Iterator<Item = &'a str>) -> String {
    let is_file =
        |word: &str| word.starts_with('/') || FILE_EXTENSIONS.iter().any(|it| word.ends_with(it));
    let kept = command.skip(1).filter(|word| !is_file(word) && !OUTPUT_OPTIONS.contains(word));
    kept.collect::<Vec<_>>().join(" ")
}

/// Whether CBMC or ESBMC was told to cut paths off without testing that they end there.
pub fn cuts_paths(command: &[String]) -> bool {
    let has = |option: &str| command.iter().any(|word| word == option);
    has("--depth") || has("--partial-loops") || has("--no-unwinding-assertions") && has("--unwind")
}
