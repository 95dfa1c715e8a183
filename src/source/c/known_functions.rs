//! Functions of the C library and of verifiers, known by name.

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
