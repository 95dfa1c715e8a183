//! The compiler's flags for a test, and the script that builds it for a debugger.

use anyhow::{Context, Result};

use super::case::{Source, TestCase};
use super::harness;
use super::inputs::Input;
use super::scalar::DataModel;
use crate::model::property::Property;
use crate::model::replay::Test;

/// Unoptimized, since an optimizer may remove the very fault. A verifier's programs are often in
/// old C, and they leave functions undefined that the entry function never reaches.
const ALWAYS: [&str; 8] = [
    "-g",
    "-O0",
    "-w",
    "-Wno-implicit-function-declaration",
    "-Wno-implicit-int",
    "-Wno-int-conversion",
    "-Wno-incompatible-pointer-types",
    "-ffunction-sections",
];

/// How the flags start that choose the machine, on which the harness must agree with the program.
const MACHINE_FLAGS: [&str; 6] =
    ["-m32", "-m64", "-fsigned-char", "-funsigned-char", "--target=", "--sysroot="];

/// The user's C compiler.
pub struct Compiler {
    /// The program, and any arguments that belong to it, as in `ccache gcc`.
    pub command: Vec<String>,
    pub flags: Vec<String>,
}

impl Compiler {
    /// Other flags do not go to the harness: a macro, as in `-Dstatic=`, or a header of the project
    /// would change what the harness means.
    pub(super) fn harness_flags(&self) -> Vec<String> {
        let is_shared = |flag: &&String| MACHINE_FLAGS.iter().any(|start| flag.starts_with(start));
        self.flags.iter().filter(is_shared).cloned().collect()
    }
}

/// The sanitizers that show a violation of `property`; `None` if no execution can.
pub fn sanitizers(property: &Property) -> Option<&'static str> {
    Some(match property {
        Property::UnreachCall => "",
        Property::ValidFree | Property::ValidMemtrack | Property::ValidMemcleanup => "address",
        // AddressSanitizer alone misses an overrun that stays inside a struct.
        Property::ValidDeref | Property::ValidMemsafety => "address,bounds",
        Property::NoOverflow => "signed-integer-overflow,shift-base",
        Property::NoDivisionByZero => "integer-divide-by-zero",
        Property::DefBehavior | Property::CbmcChecks | Property::Unknown => {
            "address,bounds,signed-integer-overflow,shift,integer-divide-by-zero"
        }
        _ => return None,
    })
}

pub fn checks_addresses(case: &TestCase) -> bool {
    sanitizer_flag(case).is_some_and(|flag| flag.contains("address"))
}

/// Stale pointers on the stack hide leaks, but in a call of `exit` the stack is still alive.
pub fn leak_options(case: &TestCase) -> Option<String> {
    let globals = u8::from(!case.goal.counts_held_memory);
    let stack = globals & u8::from(case.interface.calls_exit);
    case.goal
        .may_be_leak
        .then(|| format!("use_globals={globals}:use_stacks={stack}:use_registers={stack}"))
}

pub fn model_flags(case: &TestCase) -> &'static [&'static str] {
    match case.interface.model {
        // The x87 unit would calculate with more precision than the verifier did.
        DataModel::Ilp32 if cfg!(target_arch = "x86_64") => &["-m32", "-msse2", "-mfpmath=sse"],
        DataModel::Ilp32 => &["-m32"],
        DataModel::Lp64 => &[],
    }
}

pub fn sanitizer_flag(case: &TestCase) -> Option<String> {
    let own = sanitizers(&case.goal.property).filter(|names| !names.is_empty());
    let needs_address =
        case.plan.asks_about_objects() && own.is_none_or(|names| !names.contains("address"));
    let all: Vec<&str> = needs_address.then_some("address").into_iter().chain(own).collect();
    (!all.is_empty()).then(|| format!("-fsanitize={}", all.join(",")))
}

/// They come after the user's flags, and so win over them.
pub fn compile_flags(case: &TestCase) -> Vec<String> {
    let fixed = ALWAYS.iter().chain(model_flags(case)).map(|flag| (*flag).to_owned());
    fixed.chain(sanitizer_flag(case)).collect()
}

pub fn link_flags(case: &TestCase, answers: &[Input]) -> Vec<String> {
    let wraps =
        harness::failing_allocators(answers).into_iter().map(|name| format!("-Wl,--wrap={name}"));
    // For CBMC, too, a stub in an earlier file stands in for a function of a later one.
    let first_wins = case.plan.is_needed().then_some("-Wl,--allow-multiple-definition");
    wraps
        .chain(first_wins.into_iter().chain(["-Wl,--gc-sections", "-lm"]).map(str::to_owned))
        .collect()
}

/// A compiler would take a name that starts with `-` or `@` for an option.
pub fn operand(path: &str) -> String {
    if path.starts_with(['-', '@']) { format!("./{path}") } else { path.to_owned() }
}

/// The compiler's arguments for one source. CIL writes `#line` into its `.i` files, and only the
/// preprocessor reads that.
pub fn operands(case: &TestCase, source: &Source) -> Vec<String> {
    let path = operand(&source.path);
    if case.has_line_directives && path.ends_with(".i") {
        ["-x", "c", &path, "-x", "none"].map(str::to_owned).to_vec()
    } else {
        vec![path]
    }
}

/// `build.sh`. Unless it is told otherwise, it takes `root` for the source root.
pub fn script(
    case: &TestCase,
    answers: &[Input],
    compiler: &Compiler,
    root: &str,
) -> Result<String> {
    let quoted = |words: &[String]| {
        shlex::try_join(words.iter().map(String::as_str)).context("a flag or a path has a NUL byte")
    };
    let originals: Vec<String> =
        case.sources.iter().flat_map(|source| operands(case, source)).collect();
    let copy = |index| format!(r#""$here/{}""#, Test::name_of_copy(index));
    let copies: Vec<String> = (0..case.copies.len()).map(copy).collect();
    let sources = if copies.is_empty() { quoted(&originals)? } else { copies.join(" ") };
    let mut flags = compile_flags(case);
    flags.extend(sanitizer_flag(case).map(|_| "-fno-sanitize-recover=all".to_owned()));
    let mut debugger = "gdb".to_owned();
    if case.goal.property.agrees_with(&Property::UnreachCall) {
        debugger.extend(
            case.interface.error_functions.iter().map(|name| format!(" -ex 'break {name}'")),
        );
    }
    if sanitizer_flag(case).is_some() {
        debugger.insert_str(
            0,
            "ASAN_OPTIONS=abort_on_error=1:detect_leaks=0 UBSAN_OPTIONS=abort_on_error=1 ",
        );
    }
    let lines = [
        "#!/bin/sh".to_owned(),
        "# Builds the test as `replay`, beside this script. SOURCE_ROOT is the checkout."
            .to_owned(),
        "set -eu".to_owned(),
        r#"here=$(cd "$(dirname "$0")" && pwd)"#.to_owned(),
        format!("root={}", quoted(&[root.to_owned()])?),
        r#"cd "${SOURCE_ROOT:-$root}""#.to_owned(),
        "# Apart from the program, whose macros must not apply to it.".to_owned(),
        format!(r#"{} -c "$here/harness.c" -o "$here/harness.o" \"#, quoted(&compiler.command)?),
        format!("    {}", quoted(&[compiler.harness_flags(), flags.clone()].concat())?),
        format!("{} \\", quoted(&compiler.command)?),
        format!(r#"    {sources} "$@" "$here/harness.o" \"#),
        format!(
            "    {} \\",
            quoted(&[case.flags.clone(), compiler.flags.clone(), flags].concat())?
        ),
        format!(r#"    {} -o "$here/replay""#, quoted(&link_flags(case, answers))?),
        r#"echo "Run it:   $here/replay""#.to_owned(),
        format!(r#"echo "Debug it: {debugger} -ex run $here/replay""#),
    ];
    Ok(lines.join("\n") + "\n")
}
