//! The words of a verifier's or a compiler's command, taken apart.

use super::paths;
use super::property::Property;

/// Flags of the preprocessor whose value may be joined to them, as in `-Iinclude`.
const PATH_FLAGS: [&str; 5] = ["-I", "-isystem", "-iquote", "-idirafter", "-include"];
const SOURCE_EXTENSIONS: [&str; 4] = ["c", "i", "cc", "cpp"];

/// The verifiers and their helpers that we know by name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tool {
    Cbmc,
    Jbmc,
    Esbmc,
    Kani,
    CpaChecker,
    Vvt,
    GotoCc,
    GotoInstrument,
}

impl Tool {
    pub fn named(program: &str) -> Option<Self> {
        Some(match paths::file_name(program).trim_end_matches(".exe") {
            "cbmc" => Self::Cbmc,
            "jbmc" => Self::Jbmc,
            "esbmc" => Self::Esbmc,
            "kani" | "cargo-kani" => Self::Kani,
            "cpachecker" | "cpa.sh" => Self::CpaChecker,
            "vvt" => Self::Vvt,
            "goto-cc" | "goto-gcc" | "goto-clang" => Self::GotoCc,
            "goto-instrument" => Self::GotoInstrument,
            _ => return None,
        })
    }

    /// Kani and ESBMC make checks of their own choice, which no specification states. Their tasks
    /// have a property that stands for all of those.
    pub fn own_checks(self) -> Option<Property> {
        match self {
            Self::Kani => Some(Property::KaniChecks),
            Self::Esbmc => Some(Property::EsbmcChecks),
            _ => None,
        }
    }

    /// The tool that `command` runs, perhaps through `env`, `timeout` or `cargo`, and its arguments.
    pub fn in_command(command: &[String]) -> Option<(Self, &[String])> {
        // In `make -C tests/cbmc`, the word is a folder.
        let is_program = |index: usize| {
            index == 0 || !command[index].contains('/') || command[index].contains("bin/")
        };
        let mut candidates = (0..command.len()).filter(|index| is_program(*index));
        candidates.find_map(|index| Some((Self::named(&command[index])?, &command[index + 1..])))
    }
}

/// What one or two words of a command tell the compiler.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Argument<'a> {
    /// `-DNAME` or `-DNAME=VALUE`.
    Define {
        name: &'a str,
        value: Option<&'a str>,
    },
    Undefine(&'a str),
    /// A folder of headers, or with `-include` one header.
    Path {
        flag: &'static str,
        path: &'a str,
    },
    /// The whole word, as in `-std=c99`.
    Standard(&'a str),
    Source(&'a str),
    Other(&'a str),
}

/// `words` are those after the program.
pub fn arguments(words: &[String]) -> Vec<Argument<'_>> {
    let mut words = words.iter().map(String::as_str).peekable();
    let mut arguments = Vec::new();
    while let Some(word) = words.next() {
        let mut value_of = |flag: &str| match word.strip_prefix(flag)? {
            "" => Some(words.next_if(|next| !next.starts_with('-')).unwrap_or_default()),
            joined => Some(joined),
        };
        let mut path_of = |flag: &'static str| Some(Argument::Path { flag, path: value_of(flag)? });
        let argument = if let Some(path) = PATH_FLAGS.into_iter().find_map(&mut path_of) {
            path
        } else if let Some(definition) = value_of("-D") {
            match definition.split_once('=') {
                Some((name, value)) => Argument::Define { name, value: Some(value) },
                None => Argument::Define { name: definition, value: None },
            }
        } else if let Some(name) = value_of("-U") {
            Argument::Undefine(name)
        } else if word == "--include" {
            Argument::Path { flag: "-include", path: words.next().unwrap_or_default() }
        } else if word.starts_with("-std=") {
            Argument::Standard(word)
        } else if is_source(word) {
            Argument::Source(word)
        } else {
            Argument::Other(word)
        };
        arguments.push(argument);
    }
    arguments
}

impl Argument<'_> {
    /// The words that say the same to a preprocessor, with each path passed through `moved`.
    pub fn for_preprocessor(self, moved: impl Fn(&str) -> String) -> Vec<String> {
        match self {
            Self::Define { name, value: None } => vec!["-D".to_owned(), name.to_owned()],
            Self::Define { name, value: Some(value) } => {
                vec!["-D".to_owned(), format!("{name}={value}")]
            }
            Self::Undefine(name) => vec!["-U".to_owned(), name.to_owned()],
            Self::Path { flag, path } => vec![flag.to_owned(), moved(path)],
            Self::Standard(word) => vec![word.to_owned()],
            Self::Source(_) | Self::Other(_) => Vec::new(),
        }
    }
}

pub fn is_source(word: &str) -> bool {
    let extension = word.rsplit_once('.').map(|(_, extension)| extension);
    !word.starts_with('-')
        && extension.is_some_and(|extension| SOURCE_EXTENSIONS.contains(&extension))
}

#[cfg(test)]
mod tests {
    use super::Argument::{Define, Other, Path, Source, Standard, Undefine};
    use super::*;

    #[test]
    fn a_value_may_be_joined_to_its_flag_or_follow_it() {
        let words = shlex::split(
            "-Iinc -I src -D N=4 -DQUICK '-DF(x)=a=b' -U X --include p.h -std=c99 a.c -I -O2",
        );
        assert_eq!(
            arguments(&words.unwrap()),
            [
                Path { flag: "-I", path: "inc" },
                Path { flag: "-I", path: "src" },
                Define { name: "N", value: Some("4") },
                Define { name: "QUICK", value: None },
                Define { name: "F(x)", value: Some("a=b") },
                Undefine("X"),
                Path { flag: "-include", path: "p.h" },
                Standard("-std=c99"),
                Source("a.c"),
                Path { flag: "-I", path: "" },
                Other("-O2"),
            ]
        );
    }
}
