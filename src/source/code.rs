//! Files and functions as the hashes that a snapshot keeps of them.

use super::c::spelling;
use super::c::tokens;
use super::file::SourceFile;
use super::outline::Function;
use crate::model::code::{FileCode, FunctionCode, Role, StatementCode};
use crate::model::digest::{self, Hasher};

pub fn of_file(file: &SourceFile) -> FileCode {
    FileCode {
        path: file.path.clone(),
        role: file.role,
        digest: Some(Hasher::of(words(&file.text))),
    }
}

pub fn of_function(file: &SourceFile, function: &Function) -> FunctionCode {
    let statement_code = |statement: &super::Statement| StatementCode {
        line: statement.first_line,
        text: digest::short(&statement.text),
        skeleton: digest::short_of(spelling::skeleton(&statement.text)),
        guard: statement.guard.map(|(test, _)| test),
    };
    FunctionCode {
        name: function.name.clone(),
        qualifier: function.qualifier.clone(),
        file: file.path.clone(),
        role: if function.is_proof_code { Role::Proof } else { file.role },
        statements: function.body(file).statements.iter().map(statement_code).collect(),
    }
}

/// The tokens of `text`, with those of its directives.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    tokens::tokens(text).flat_map(|token| {
        let directive = token.directive();
        let inner = tokens::tokens(directive.unwrap_or_default()).map(|word| word.text);
        directive.is_none().then_some(token.text).into_iter().chain(inner)
    })
}
