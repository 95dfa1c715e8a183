//! One of Kani's checks, and what its failure means.

use std::borrow::Cow;

use crate::model::check::{CheckClass, CheckStatus};
use crate::model::property::Property;

/// Kani's stand-in for a panic's message that is formatted at run time.
const PLACEHOLDER: &str = "This is a placeholder message";
/// Parts of the paths of the standard library, of other people's crates and of Kani's own.
const LIBRARIES: [&str; 7] = [
    "/rustlib/",
    "/rustc/",
    ".cargo/registry/",
    ".cargo/git/",
    "library/kani",
    "library/core/",
    "library/std/",
];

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
            let place = self
                .line
                .filter(|_| !self.is_in_library())
                .map(|line| format!(" at {}:{line}", self.file));
            Some(format!("bound too small: {text}{}", place.unwrap_or_default()))
        } else if matches!(&*self.class, "unsupported_construct" | "missing_definition")
            || text.contains("not currently supported by Kani")
            || text.starts_with("Kani does not support")
            || text.starts_with("Function with missing definition")
        {
            Some(format!("unsupported: {}", text.split(". Please").next().unwrap_or(text)))
        } else {
            None
        }
    }

    pub fn is_in_library(&self) -> bool {
        let file = self.file.replace('\\', "/");
        file.is_empty()
            || file.starts_with("<builtin")
            || LIBRARIES.iter().any(|it| file.contains(it))
    }

    /// A custom message comes in quotes of its own, and may be wrapped anew by rustfmt.
    pub fn message(&self) -> String {
        self.description.trim_matches('"').split_whitespace().collect::<Vec<_>>().join(" ")
    }

    /// The message for a reader, with the library's function that fails. A placeholder says nothing.
    pub fn explanation(&self) -> Option<String> {
        let message = Some(self.message()).filter(|it| !it.starts_with(PLACEHOLDER));
        let function =
            Some(self.plain_function()).filter(|it| self.is_in_library() && !it.is_empty());
        match function {
            Some(function) => {
                Some(format!("{} (in {function})", message.as_deref().unwrap_or("panic")))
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
            _ if starts("|") || says("is assignable") => {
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

    /// Whether `#[kani::should_panic]` expects such a failure.
    pub fn is_panic(&self) -> bool {
        !matches!(self.kind().1, Property::ValidDeref | Property::DefBehavior)
    }

    /// The kind of fault, if the class has several.
    pub fn fault(&self) -> Option<String> {
        let is_plain = matches!(self.kind().0, CheckClass::Assertion | CheckClass::Clause)
            || self.description.starts_with(PLACEHOLDER);
        let message = self.message();
        let words = message.strip_prefix("dereference failure: ").unwrap_or(&message);
        // One bad pointer fails several of these.
        let words = if self.kind().0 == CheckClass::Pointer { "invalid pointer" } else { words };
        words.split(':').next().filter(|_| !is_plain).map(str::to_owned)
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
