//! One of Kani's checks, and what its failure means.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::Regex;

use crate::model::check::{CheckClass, CheckStatus};
use crate::model::paths;
use crate::model::property::Property;
use crate::model::text::pattern;

/// Kani's stand-in for a panic's message that is formatted at run time.
const PLACEHOLDER: &str = "This is a placeholder message";
/// The paths of the standard library, of Kani's own, and of the crates under any `CARGO_HOME`.
/// Cargo's hash tells those from a project's own `crates/registry/src`.
static LIBRARY: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"^<builtin|/rustlib/|/rustc/|library/(?:kani|core/|std/)|\.cargo/(?:registry|git)/",
        r"|(?:^|/)(?:registry/src|git/checkouts)/[^/]+-[0-9a-f]{16}/",
    ))
});

/// What Kani does not give is empty.
#[derive(Clone, Default)]
pub struct ListedCheck<'a> {
    /// Such as `assertion` or `safety_check`.
    pub class: Cow<'a, str>,
    pub status: Cow<'a, str>,
    pub description: Cow<'a, str>,
    pub file: Cow<'a, str>,
    pub line: Option<u32>,
    pub column: Option<u32>,
    pub function: Cow<'a, str>,
    /// It lies outside the project, or nowhere. The readers leave this to the harness's result.
    pub is_in_library: bool,
}

pub fn is_library(file: &str) -> bool {
    file.is_empty() || LIBRARY.is_match(&file.replace('\\', "/"))
}

/// `parse` and `assertion` for `parse.assertion.3`. The function may be missing.
pub fn split_name(name: &str) -> (&str, &str) {
    let mut parts = name.rsplitn(3, '.').skip(1);
    let class = parts.next().unwrap_or_default();
    (parts.next().unwrap_or_default(), class)
}

impl ListedCheck<'_> {
    pub fn status(&self) -> CheckStatus {
        let is = |word: &str| self.status.eq_ignore_ascii_case(word);
        if is("SUCCESS") || is("SATISFIED") {
            CheckStatus::Passed
        } else if is("UNREACHABLE") || is("UNSATISFIABLE") {
            CheckStatus::Unreachable
        } else if is("FAILURE") {
            CheckStatus::Failed
        } else {
            CheckStatus::Open
        }
    }

    /// Why its failure leaves the harness without a verdict, and shows no bug.
    pub fn obstacle(&self) -> Option<String> {
        let text = &*self.description;
        if self.class == "unwind"
            || text.starts_with("unwinding assertion")
            || text.starts_with("recursion unwinding")
        {
            Some(match self.line {
                Some(line) if !self.is_in_library => {
                    format!("bound too small: {text} at {}:{line}", self.file)
                }
                _ => format!("bound too small: {text}"),
            })
        } else if matches!(&*self.class, "unsupported_construct" | "missing_definition")
            || text.contains("not currently supported by Kani")
            || text.starts_with("Kani does not support")
            || text.starts_with("Function ") && text.contains("with missing definition")
        {
            Some(format!("unsupported: {}", text.split(". Please").next().unwrap_or(text)))
        } else {
            None
        }
    }

    /// A custom message comes in quotes of its own, and may be wrapped anew by rustfmt.
    pub fn message(&self) -> String {
        self.description.trim_matches('"').split_whitespace().collect::<Vec<_>>().join(" ")
    }

    /// The message for a reader, with the library's function that fails. A placeholder says nothing.
    pub fn explanation(&self) -> Option<String> {
        let message = Some(self.message()).filter(|text| !text.starts_with(PLACEHOLDER));
        let function =
            Some(self.plain_function()).filter(|name| self.is_in_library && !name.is_empty());
        match function {
            Some(function) => {
                let place =
                    self.line.map(|line| format!(" at {}:{line}", paths::file_name(&self.file)));
                let message = message.as_deref().unwrap_or("panic");
                Some(format!("{message} (in {function}{})", place.unwrap_or_default()))
            }
            None => message,
        }
    }

    /// Rust's own panics all have the class `assertion`, so only their words tell them apart.
    pub fn kind(&self) -> (CheckClass, Property) {
        let says = |phrase: &str| self.description.contains(phrase);
        let starts = |phrase: &str| self.description.starts_with(phrase);
        let is_in = |name: &str| self.function.contains(name);
        match &*self.class {
            "cover" => (CheckClass::Cover, Property::KaniChecks),
            _ if starts("attempt to") && says("zero") || starts("division by zero") => {
                (CheckClass::Division, Property::NoDivisionByZero)
            }
            _ if starts("attempt to") && says("which would overflow") => {
                (CheckClass::Other, Property::DefBehavior)
            }
            _ if starts("attempt to") && says("overflow") => {
                (CheckClass::Overflow, Property::NoOverflow)
            }
            _ if starts("index out of bounds")
                || is_in("slice::index::")
                || is_in("panic_bounds_check") =>
            {
                (CheckClass::Bounds, Property::ValidIndex)
            }
            _ if is_in("unwrap_failed") || is_in("expect_failed") || says("::unwrap()`") => {
                (CheckClass::Other, Property::ValidUnwrap)
            }
            _ if starts("dereference failure") => (CheckClass::Pointer, Property::ValidDeref),
            _ if self.is_of_loop_contract() || starts("|") || says("is assignable") => {
                (CheckClass::Clause, Property::CorrectAnnotations)
            }
            _ if starts("misaligned pointer")
                || starts("Offset ")
                || starts("Undefined Behavior") =>
            {
                (CheckClass::Other, Property::DefBehavior)
            }
            _ if starts(PLACEHOLDER)
                || starts("internal error: entered")
                || starts("explicit panic")
                || starts("not ") && says("implemented") =>
            {
                (CheckClass::Other, Property::NoPanic)
            }
            "assertion" | "" => (CheckClass::Assertion, Property::UnreachCall),
            "NaN" | "assume" => (CheckClass::Other, Property::KaniChecks),
            _ => (CheckClass::Other, Property::DefBehavior),
        }
    }

    /// CBMC makes these, as in `Check invariant after step for loop f.0`. A terse log has no class.
    pub fn is_of_loop_contract(&self) -> bool {
        self.class.starts_with("loop_")
            || self.description.starts_with("Check ") && self.description.contains(" for loop ")
    }

    /// Whether `#[kani::should_panic]` expects such a failure.
    pub fn is_panic(&self) -> bool {
        !matches!(self.kind().1, Property::ValidDeref | Property::DefBehavior)
            && !self.is_of_loop_contract()
    }

    /// The kind of fault, if the class has several.
    pub fn fault(&self) -> Option<String> {
        if self.is_of_loop_contract() {
            return self.description.split(" for ").next().map(str::to_owned);
        }
        let is_plain = matches!(self.kind().0, CheckClass::Assertion | CheckClass::Clause)
            || self.description.starts_with(PLACEHOLDER);
        let message = self.message();
        let words = message.strip_prefix("dereference failure: ").unwrap_or(&message);
        // One bad pointer fails several checks, which all get one name.
        let words = if self.kind().0 == CheckClass::Pointer { "invalid pointer" } else { words };
        if is_plain { None } else { words.split(':').next().map(str::to_owned) }
    }

    /// Without generic arguments and closures, which come and go with the callers.
    pub fn plain_function(&self) -> String {
        let mut depth = 0usize;
        let function = self.function.replace("->", "");
        let mut plain = String::new();
        for (at, character) in function.char_indices() {
            // A name may start with `<Type as Trait>`.
            match character {
                '<' if at > 0 => depth += 1,
                '>' if depth > 0 => depth -= 1,
                _ if depth == 0 => plain.push(character),
                _ => {}
            }
        }
        let parts = plain.split("::").filter(|part| !part.is_empty() && !part.starts_with('{'));
        parts.collect::<Vec<_>>().join("::")
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_dependency_is_known_under_any_cargo_home() {
        for (file, is_library) in [
            ("/usr/local/cargo/registry/src/index-0123456789abcdef/a-1.0.0/src/lib.rs", true),
            ("../../cache/git/checkouts/a-0123456789abcdef/4be1c0d/src/lib.rs", true),
            (r"C:\cargo\registry\src\index-0123456789abcdef\a-1.0.0\src\lib.rs", true),
            ("crates/registry/src/index/mod.rs", false),
            ("src/lib.rs", false),
        ] {
            assert_eq!(super::is_library(file), is_library, "{file}");
        }
    }
}
