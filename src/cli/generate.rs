//! `proofwatch generate`: files that are made from the program's own definitions.

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::{CommandFactory, Subcommand, ValueEnum};
use clap_complete::Shell;
use schemars::generate::SchemaSettings;

use super::config::Config;
use super::{Cli, Exit, print};
use crate::output::json;
use crate::store::Snapshot;

#[derive(Subcommand)]
pub enum Product {
    /// Print the completion script for a shell
    Completions { shell: Shell },
    /// Print the man page
    Man {
        /// Write it to this folder instead, with a page for each command
        #[arg(long, value_name = "DIR")]
        out: Option<PathBuf>,
    },
    /// Print the JSON schema of a file
    Schema { file: SchemaFile },
}

#[derive(Clone, Copy, ValueEnum)]
pub enum SchemaFile {
    /// proofwatch.toml
    Config,
    /// snapshot.json
    Snapshot,
    /// diff.json
    Diff,
}

pub fn run(product: Product) -> Result<Exit> {
    let mut text = Vec::new();
    match product {
        Product::Completions { shell } => {
            clap_complete::generate(shell, &mut Cli::command(), env!("CARGO_PKG_NAME"), &mut text);
        }
        Product::Man { out: None } => clap_mangen::Man::new(Cli::command()).render(&mut text)?,
        Product::Man { out: Some(folder) } => std::fs::create_dir_all(&folder)
            .and_then(|()| clap_mangen::generate_to(Cli::command(), &folder))
            .with_context(|| {
                format!("cannot write to {}; choose another folder", folder.display())
            })?,
        Product::Schema { file } => text = json::pretty(&schema(file))?,
    }
    print(text)?;
    Ok(Exit::Passed)
}

fn schema(file: SchemaFile) -> schemars::Schema {
    let read = SchemaSettings::default().for_deserialize().into_generator();
    let written = SchemaSettings::default().for_serialize().into_generator();
    match file {
        SchemaFile::Config => read.into_root_schema_for::<Config>(),
        SchemaFile::Snapshot => read.into_root_schema_for::<Snapshot>(),
        SchemaFile::Diff => written.into_root_schema_for::<json::DiffFile<'_>>(),
    }
}
