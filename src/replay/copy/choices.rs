//! Gives variables without an initializer, and fresh blocks, the values that the verifier chose.
//!
//! Numbers are printed anew, and a name must be one that the file has, so a trace cannot add code.

use std::collections::BTreeMap;
use std::ops::Range;

use rustc_hash::FxHashSet;

use super::rewrite::Rewrite;
use crate::model::value::{Choice, Chosen, ENUMERATOR};
use crate::replay::number::Number;
use crate::replay::scalar::ScalarType;
use crate::source::SourceFile;
use crate::source::c::tokens;

/// Each scalar of a value, if the verifier gave it, with what follows the variable's name.
type Scalars = Vec<(String, Option<String>)>;

/// The values that one variable of a function starts with, or its blocks, in the order of the trace.
pub struct Sequence {
    function: String,
    /// `None` for the blocks.
    variable: Option<String>,
    /// Each with the type of the block.
    values: Vec<(String, Scalars)>,
}

pub fn sequences(choices: &[Choice<'_>]) -> Vec<Sequence> {
    let mut grouped: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for choice in choices {
        let (variable, c_type) = match &choice.object {
            Chosen::Variable(name) => (Some(name.to_string()), String::new()),
            Chosen::Block(c_type) => (None, c_type.clone()),
        };
        let values = grouped.entry((choice.function.clone(), variable)).or_default();
        let scalars = choice.value.scalars().into_iter();
        let owned = scalars.map(|(part, scalar)| (part, scalar.map(str::to_owned)));
        values.push((c_type, owned.collect()));
    }
    let sequence = |((function, variable), values)| Sequence { function, variable, values };
    grouped.into_iter().map(sequence).collect()
}

/// Also gives what could not be set, such as `the block in harness`.
pub fn put_into(text: &str, sequences: &[Sequence]) -> (String, Vec<String>) {
    let file = SourceFile::new("copy.i", text.as_bytes().to_vec());
    let mut code = Rewrite::new(text);
    let names: FxHashSet<&str> = code.words.iter().copied().collect();
    let (mut counters, mut unset) = (String::new(), Vec::new());
    for (number, sequence) in sequences.iter().enumerate() {
        let Some(braces) = file.body_of(&sequence.function) else { continue };
        let body = code.tokens_in(braces);
        let (cases, is_whole) = sequence.cases(&names);
        // A function in a header has a copy in each file, and they must count together.
        counters += &format!("__attribute__((weak)) int proofwatch_turn_{number};\n");
        let switch = format!("switch (proofwatch_turn_{number}++) {{{cases} }}");
        match &sequence.variable {
            Some(variable) => set_variable(&mut code, body, variable, &switch),
            None => fill_blocks(&mut code, body, &switch),
        }
        if !is_whole {
            let subject = sequence.variable.as_deref().unwrap_or("a block");
            unset.push(format!("{subject} in {}", sequence.function));
        }
    }
    (counters + &code.finish(), unset)
}

impl Sequence {
    /// The `case`s that set each value's parts other than 0, and whether that is all of them.
    fn cases(&self, names: &FxHashSet<&str>) -> (String, bool) {
        let (mut cases, mut is_whole) = (String::new(), true);
        for (turn, (c_type, value)) in self.values.iter().enumerate() {
            let mut assignments = String::new();
            for (part, scalar) in value {
                let constant = scalar.as_ref().and_then(|scalar| constant(scalar, names));
                match (self.lvalue(c_type, part, names), constant) {
                    (_, Some(constant)) if constant == "0" => {}
                    (Some(lvalue), Some(constant)) => {
                        assignments += &format!(" {lvalue} = {constant};");
                    }
                    _ => is_whole = false,
                }
            }
            if !assignments.is_empty() {
                cases += &format!(" case {turn}:{assignments} break;");
            }
        }
        (cases, is_whole)
    }

    fn lvalue(&self, c_type: &str, part: &str, names: &FxHashSet<&str>) -> Option<String> {
        let is_known = |word: &&str| !tokens::is_identifier(word) || names.contains(word);
        if !tokens::split(part).iter().all(is_known) {
            return None;
        }
        if let Some(variable) = &self.variable {
            return Some(format!("{variable}{part}"));
        }
        let words = tokens::split(c_type);
        let is_in_type = |word: &&str| {
            *word == "*"
                || word.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
                    && is_known(word)
        };
        let is_type = !words.is_empty() && words.iter().all(is_in_type);
        let first = if part.starts_with('[') { "" } else { "[0]" };
        is_type.then(|| format!("(({} *)proofwatch_block){first}{part}", words.join(" ")))
    }
}

/// `None` for a pointer other than NULL, since CBMC's addresses mean nothing to a real program.
fn constant(scalar: &str, names: &FxHashSet<&str>) -> Option<String> {
    if let Some(name) = scalar.strip_prefix(ENUMERATOR).filter(|name| tokens::is_identifier(name)) {
        return names.contains(name).then(|| name.to_owned());
    }
    Some(ScalarType::Double.literal(Number::parse(&tokens::split(scalar))?))
}

/// Puts the `switch` after each declaration of the `variable` that has no initializer.
fn set_variable(code: &mut Rewrite<'_>, body: Range<usize>, variable: &str, switch: &str) {
    let (mut start, mut parentheses) = (body.start, 0);
    for index in body {
        match code.words[index] {
            "(" => parentheses += 1,
            ")" => parentheses -= 1,
            // The braces of an initializer are a part of its declaration.
            "{" | "}" if !code.words[start..index].contains(&"=") => {
                (start, parentheses) = (index + 1, 0);
            }
            ";" if parentheses <= 0 => {
                if declares(&code.words[start..index], variable) {
                    let clear =
                        format!("__builtin_memset((void *)&{variable}, 0, sizeof {variable});");
                    code.append(index, &format!(" {clear} {switch}"));
                }
                start = index + 1;
            }
            _ => {}
        }
    }
}

/// Whether the `statement` is such as `int *p, variable[4]`.
fn declares(statement: &[&str], variable: &str) -> bool {
    let is_word =
        |word: &&str| word.starts_with(|first: char| first.is_alphabetic() || first == '_');
    let is_other = |word: &&str| {
        matches!(
            *word,
            "return" | "goto" | "else" | "do" | "static" | "extern" | "register" | "typedef"
        )
    };
    let parts = tokens::split_at_top(statement, ",");
    let name_of = |part: &[&str]| {
        let end = part.iter().position(|word| !is_word(word) && *word != "*").unwrap_or(part.len());
        let name = part[..end].iter().rposition(|word| !word.starts_with("__attribute"))?;
        let is_plain = matches!(part.get(name + 1), None | Some(&"[" | &"__attribute__"));
        (part[name] == variable && is_plain && !part.contains(&"=")).then_some(name)
    };
    let has_type = matches!(statement, [first, second, ..] if is_word(first) && (is_word(second) || *second == "*"));
    has_type && !statement.iter().any(is_other) && parts.iter().any(|part| name_of(part).is_some())
}

/// Has each block that `malloc` gives go through the `switch`.
fn fill_blocks(code: &mut Rewrite<'_>, body: Range<usize>, switch: &str) {
    for index in body {
        let is_call = code.words[index] == "malloc" && !tokens::is_member(&code.words, index);
        let Some(end) = is_call.then(|| code.end_of_call(index)).flatten() else { continue };
        code.replace(index, "({ __CPROVER_size_t proofwatch_size = ");
        code.append(
            end,
            &format!(
                "; void *proofwatch_block = __builtin_malloc(proofwatch_size); if (proofwatch_block) {{ \
                 __builtin_memset(proofwatch_block, 0, proofwatch_size); {switch} }} proofwatch_block; }})"
            ),
        );
    }
}
