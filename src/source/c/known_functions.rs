//! Functions of the C library and of verifiers, known by name.

use crate::model::code::ClauseKind;

const ERROR_FUNCTIONS: [&str; 4] =
    ["reach_error", "__VERIFIER_error", "ldv_error", "__assert_fail"];
pub const ALLOCATORS: [&str; 12] = [
    "malloc",
    "calloc",
    "realloc",
    "reallocarray",
    "aligned_alloc",
    "strdup",
    "strndup",
    "kmalloc",
    "kzalloc",
    "kcalloc",
    "vmalloc",
    "vzalloc",
];
const DEALLOCATORS: [&str; 4] = ["free", "realloc", "kfree", "vfree"];

pub fn is_error_function(name: &str) -> bool {
    ERROR_FUNCTIONS.contains(&name)
}

pub fn sounds_like_assert(name: &str) -> bool {
    name.split('_').any(|part| part.eq_ignore_ascii_case("assert")) || name.ends_with("Assert")
}

/// Whether the statement, given as its tokens, is such as `reach_error ( )` or `assert ( 0 )`.
pub fn always_fails(statement: &str) -> bool {
    match statement.split(' ').collect::<Vec<_>>()[..] {
        [name, "(", ..] if is_error_function(name) => true,
        [name, "(", "0" | "false", ")" | "," | "&&", ..] => sounds_like_assert(name),
        _ => false,
    }
}

/// Such as `__CPROVER_assume`, `assume_abort_if_not` or a project's `ASSUME`.
pub fn sounds_like_assume(name: &str) -> bool {
    // Rust's `assume_init` is no assumption of a proof.
    name.split('_').any(|part| part.eq_ignore_ascii_case("assume"))
        && !name.starts_with("assume_init")
}

/// What a call says to the verifier, if it is one of the verifiers' own words.
pub fn clause_named(name: &str) -> Option<ClauseKind> {
    let prefixes = ["__CPROVER_", "__VERIFIER_", "__ESBMC_", "ldv_"];
    match prefixes.iter().find_map(|prefix| name.strip_prefix(prefix)) {
        Some("assume") => Some(ClauseKind::Assumes),
        Some("assert" | "precondition" | "postcondition") => Some(ClauseKind::Asserts),
        Some("requires") => Some(ClauseKind::Requires),
        Some("ensures") => Some(ClauseKind::Ensures),
        Some("assigns" | "frees") => Some(ClauseKind::Assigns),
        Some("loop_invariant") => Some(ClauseKind::Invariant),
        Some("decreases") => Some(ClauseKind::Decreases),
        Some("cover") => Some(ClauseKind::Covers),
        _ if name == "assert" => Some(ClauseKind::Asserts),
        _ => (name == "assume_abort_if_not").then_some(ClauseKind::Assumes),
    }
}

/// Guesses the kind of clause from a name that the sources do not define, such as a macro of a
/// missing header.
pub fn clause_by_sound(name: &str) -> Option<ClauseKind> {
    if sounds_like_assume(name) {
        return Some(ClauseKind::Assumes);
    }
    sounds_like_assert(name).then_some(ClauseKind::Asserts)
}

/// `uint8_t` for `nondet_uint8_t`, and `unsigned` for `__VERIFIER_nondet_uint`.
pub fn type_of_nondet(name: &str) -> String {
    match name.split_once("nondet_").map_or(name, |(_, type_)| type_) {
        "uint" => "unsigned".to_owned(),
        "uchar" => "unsigned char".to_owned(),
        other => other.to_owned(),
    }
}

/// The source's name for a static function that `goto-cc --export-file-local-symbols` renamed.
pub fn without_file_prefix(name: &str) -> &str {
    let Some(rest) = name.strip_prefix("__CPROVER_file_local_") else { return name };
    let file_ends = ["_c_", "_h_", "_i_", "_inl_", "_cpp_"]
        .into_iter()
        .filter_map(|extension| Some(rest.find(extension)? + extension.len()));
    &rest[file_ends.min().unwrap_or(0)..]
}

pub fn allocates(name: &str) -> bool {
    ALLOCATORS.contains(&name)
}

pub fn frees(name: &str) -> bool {
    DEALLOCATORS.contains(&name)
}

/// The C library's functions that read or write through their arguments.
pub fn accesses_memory(name: &str) -> bool {
    let name = name.trim_start_matches("__builtin_");
    ["mem", "str", "wcs"].iter().any(|prefix| name.starts_with(prefix))
        || matches!(
            name,
            "sprintf" | "snprintf" | "bzero" | "bcopy" | "read" | "write" | "fread" | "fwrite"
        )
}

/// Klever generates a driver's environment, and numbers its functions anew each time.
pub fn is_generated(name: &str) -> bool {
    let is_klevers = ["ldv_", "emg_"].iter().any(|prefix| name.starts_with(prefix));
    is_klevers && name.contains(char::is_numeric) || name.starts_with("ldv_emg_")
}

/// Linux's allocators, and Klever's models of them.
pub fn models_allocator(name: &str) -> bool {
    allocates(name) && name.starts_with(['k', 'v'])
        || name.starts_with("ldv_") && name.ends_with("alloc")
}

pub fn models_deallocator(name: &str) -> bool {
    name.starts_with("ldv_") && name.split('_').any(frees)
}
