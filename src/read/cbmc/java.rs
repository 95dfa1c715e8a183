//! What JBMC adds to a trace and to its messages, and a reader of the Java sources cannot know.

use std::sync::LazyLock;

use regex::Regex;

use super::check::Location;
use crate::model::text::pattern;

/// JBMC keeps the exception that is on its way up in this variable.
pub const EXCEPTION: &str = "@inflight_exception";

pub fn is_java(location: &Location<'_>) -> bool {
    location.file.ends_with(".java") || location.function.starts_with("java::")
}

/// A variable or a field that JBMC made up while it translated the bytecode.
pub fn is_generated(variable: &str) -> bool {
    static GENERATED: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"@|^(\w+_tmp[0-9]+|tmp_\w+|stub_ignored_arg[0-9]+|dynamic_\w*array|anonlocal|this$)",
        )
    });
    GENERATED.is_match(variable)
}

/// These say less than the finding's title does, or seem to say the opposite.
pub fn says_nothing(message: &str) -> bool {
    message.starts_with("assertion at file ") || message == "no uncaught exception"
}
