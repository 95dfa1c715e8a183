//! A C function or contract, expanded for one task and lowered.

use std::ops::Range;
use std::sync::Arc;

use super::CReader;
use crate::model::code::{ClauseKind, Role, Syntax};
use crate::model::digest::Hasher;
use crate::model::expression::{Expression, Operator};
use crate::source::c::preprocess::{Doubt, Expansion, Piece};
use crate::source::c::{contracts, known_functions, lower, tokens};
use crate::source::scope::{Lowered, Reading};
use crate::source::{FunctionId, SourceFile};

impl<'a> CReader<'a> {
    pub(super) fn expand(&self, file: usize, pieces: Vec<Piece<'a>>) -> Expansion<'a> {
        let is_function = |name: &str| {
            self.function_named(file, name).is_some() || self.prototypes(name).next().is_some()
        };
        self.preprocessor.expand(file, pieces, &is_function)
    }

    pub(super) fn read_function(&self, id: FunctionId) -> Reading<FunctionId> {
        let (function, file, source) =
            (self.program.function(id), id.file(), self.program.file_of(id));
        let head = self.preprocessor.compiled(file, function.head.clone()).collect::<Vec<_>>();
        let length = lower::closers(&head).get(1).copied().flatten().map_or(0, |close| close + 1);
        let head = self.expand(file, head.into_iter().take(length).skip(1).collect());
        let body =
            self.expand(file, self.preprocessor.compiled(file, function.braces.clone()).collect());
        let doubts = self.preprocessor.doubts(file, &function.braces);
        let is_proof_code = self.program.code(id).role > Role::Product;
        let mut asides = pragmas(source, &function.braces);
        asides.extend(doubts.iter().filter_map(|doubt| aside(source, doubt, is_proof_code)));
        let is_undecided = |doubt: &&Doubt| !doubt.is_for_verifier;
        let (compiled, skipped): (Vec<&Doubt>, _) =
            doubts.iter().filter(is_undecided).partition(|doubt| doubt.is_compiled);
        let undecided: Vec<Range<usize>> =
            compiled.iter().map(|doubt| doubt.range.clone()).collect();
        let lowered = self.lower(file, &head.pieces, &body.pieces, &undecided, asides);
        Reading {
            undecided: skipped
                .iter()
                .map(|doubt| digest_of(source, doubt))
                .fold(0, u64::wrapping_add),
            ..self.reading(file, lowered, [head, body])
        }
    }

    /// The clauses after the parameters of the function whose name is at `offset`.
    pub(super) fn read_contract(&self, file: usize, offset: usize) -> Option<Reading<FunctionId>> {
        let (source, mut depth) = (&self.program.files()[file], 0);
        let head = self.preprocessor.compiled(file, offset..source.text.len()).skip(1).take_while(
            |piece| {
                depth += i32::from(piece.text == "(") - i32::from(piece.text == ")");
                depth > 0 || !matches!(&*piece.text, ";" | "{")
            },
        );
        let head = self.expand(file, head.collect());
        let (pieces, closers) = (&head.pieces, lower::closers(&head.pieces));
        let mut index = (*closers.first()?)? + 1;
        let parameters = &pieces[..index];
        let word = |text: &'static str, beside: &Piece<'_>| Piece {
            text: text.into(),
            origin: beside.origin.clone(),
        };
        let mut body = vec![word("{", &pieces[0])];
        while let Some(piece) = pieces.get(index) {
            let keyword = contracts::kind_of(&piece.text).map(keyword);
            if let Some((keyword, close)) = keyword.zip(closers.get(index + 1).copied().flatten()) {
                body.push(word(keyword, piece));
                body.extend_from_slice(&pieces[index + 1..=close]);
                body.push(word(";", piece));
                index = close;
            }
            index += 1;
        }
        if body.len() == 1 {
            return None;
        }
        body.push(word("}", &pieces[0]));
        let end = pieces.last().map_or(offset, |last| last.origin.end).max(offset);
        let doubts = self.preprocessor.doubts(file, &(offset..end));
        let asides = doubts.iter().filter_map(|doubt| aside(source, doubt, true)).collect();
        let lowered = self.lower(file, parameters, &body, &[], asides);
        Some(self.reading(file, lowered, [head]))
    }

    fn reading<const N: usize>(
        &self,
        file: usize,
        lowered: Arc<Lowered>,
        expansions: [Expansion<'_>; N],
    ) -> Reading<FunctionId> {
        let mentions = lowered.mentions.iter();
        Reading {
            uses: mentions
                .map(|mention| (mention.clone(), self.meaning(file, &mention.name)))
                .collect(),
            expanded: expansions.into_iter().flat_map(|expansion| expansion.macros).collect(),
            undecided: 0,
            lowered,
        }
    }

    /// Most tasks expand a function to the same tokens, and then share its tree.
    fn lower(
        &self,
        file: usize,
        parameters: &[Piece<'_>],
        body: &[Piece<'_>],
        undecided: &[Range<usize>],
        asides: Vec<Expression>,
    ) -> Arc<Lowered> {
        let is_bodiless = |name: &str| self.function_named(file, name).is_none();
        let mut key = asides.iter().map(Expression::digest).fold(Hasher::new(""), Hasher::number);
        key = undecided.iter().map(|range| range.start as u64).fold(key, Hasher::number);
        for (piece, next) in
            parameters.iter().chain(body).zip(parameters.iter().chain(body).skip(1))
        {
            let is_free =
                next.text == "(" && tokens::is_identifier(&piece.text) && is_bodiless(&piece.text);
            key = key.word(&piece.text).number(piece.origin.start as u64).number(is_free.into());
        }
        let file = &*self.program.files()[file];
        file.lowered(key.finish(), || {
            let parts =
                lower::Parts { file, parameters, body, is_bodiless: &is_bodiless, undecided };
            let syntax = lower::function(&parts);
            let statements = asides.into_iter().chain([syntax.body]).collect();
            let body = Expression::Operation(Operator::Block, statements);
            Lowered::new(Syntax::new(syntax.variables, syntax.parameters, body))
        })
    }
}

fn keyword(kind: ClauseKind) -> &'static str {
    match kind {
        ClauseKind::Requires => "__CPROVER_requires",
        ClauseKind::Ensures => "__CPROVER_ensures",
        _ => "__CPROVER_assigns",
    }
}

/// The pragmas that hold in a function: those inside it, and those before it that no `pop` ended.
fn pragmas(source: &SourceFile, body: &Range<usize>) -> Vec<Expression> {
    let mut levels: Vec<Vec<&(usize, String)>> = vec![Vec::new()];
    for pragma in source.directives().pragmas.iter().take_while(|(offset, _)| *offset < body.end) {
        match pragma.1.rsplit(' ').next() {
            Some("push") if pragma.0 < body.start => levels.push(Vec::new()),
            Some("pop") if pragma.0 < body.start => drop(levels.pop()),
            _ => match levels.last_mut() {
                Some(innermost) => innermost.push(pragma),
                None => levels.push(vec![pragma]),
            },
        }
    }
    let aside = |(offset, text): &(usize, String)| {
        Operator::Aside
            .of([Expression::literal(text)])
            .at(source.line_at(*offset), format!("#pragma {text}"))
    };
    levels.into_iter().flatten().map(aside).collect()
}

/// What stands for an arm of an `#if` in a proof's text. Code under proof has one for all that the
/// verifier sees otherwise than the compiler does, and for clauses that may be compiled.
fn aside(source: &SourceFile, doubt: &Doubt, is_proof_code: bool) -> Option<Expression> {
    let code = &source.text[doubt.range.clone()];
    let has_clause = || {
        tokens::split(code).into_iter().any(|word| {
            known_functions::clause_named(word).or(known_functions::clause_by_sound(word)).is_some()
        })
    };
    let counts = match doubt.is_for_verifier {
        true => !is_proof_code,
        false => !doubt.is_compiled && (is_proof_code || has_clause()),
    };
    let directive = code.lines().next().unwrap_or_default().trim();
    let text = crate::source::scope::written(&format!(
        "{} {}",
        &directive[1..],
        tokens::split(code).join(" ")
    ));
    let digest = Expression::Number(digest_of(source, doubt).into());
    counts.then(|| {
        Operator::Aside.of([digest]).at(source.line_at(doubt.range.start), format!("#{text}"))
    })
}

fn digest_of(source: &SourceFile, doubt: &Doubt) -> u64 {
    Hasher::of(crate::source::code::words(&source.text[doubt.range.clone()]))
}
