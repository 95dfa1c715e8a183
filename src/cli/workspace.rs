//! The source root and its configuration, which most commands need.

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;

use super::config::{Config, CriteriaSettings};
use crate::gather::ReadOptions;
use crate::locate::CompiledCriteria;
use crate::model::property::Property;
use crate::source::SourceTree;

#[derive(Args)]
pub struct RootArguments {
    /// The checkout that was verified [default: the git top level, else the current folder]
    #[arg(long, value_name = "DIR")]
    source_root: Option<PathBuf>,
}

#[derive(Args)]
pub struct TodayArguments {
    /// The day by which marks expire [default: today in UTC]
    #[arg(long, value_name = "YYYY-MM-DD")]
    today: Option<Date>,
}

#[derive(Args)]
pub struct WorkspaceArguments {
    #[command(flatten)]
    root: RootArguments,
    /// The configuration [default: proofwatch.toml in the source root]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
}

#[derive(Args, Default)]
#[command(next_help_heading = "Grouping")]
pub struct ReadArguments {
    /// What was checked, for witnesses that do not say
    #[arg(long, value_name = "NAME", hide_possible_values = true)]
    #[arg(value_parser = PossibleValuesParser::new(Property::known_names()).map(Property::from))]
    property: Option<Property>,
    #[command(flatten)]
    criteria: CriteriaSettings,
}

pub struct Workspace {
    pub read_options: ReadOptions,
    pub config: Config,
    /// The source root, as the user spelt it.
    pub root: PathBuf,
}

impl WorkspaceArguments {
    pub fn open(&self, arguments: ReadArguments) -> Result<Workspace> {
        let root = self.root.path();
        let mut tree = SourceTree::open(&root)?;
        let config = Config::load(self.config.as_deref(), &root)?;
        tree.roles = config.roles();
        let criteria = CompiledCriteria::new(config.criteria(&arguments.criteria))?;
        let property = arguments.property.or(config.property()).unwrap_or_default();
        Ok(Workspace {
            read_options: ReadOptions { tree, criteria, limits: config.limits, property },
            config,
            root,
        })
    }
}

impl RootArguments {
    pub fn path(&self) -> PathBuf {
        self.source_root.clone().unwrap_or_else(default_root)
    }
}

impl TodayArguments {
    pub fn date(&self) -> Date {
        self.today.unwrap_or_else(|| Timestamp::now().to_zoned(TimeZone::UTC).date())
    }
}

/// Where the last check left its snapshot: here, else in the checkout that we are in.
pub fn default_snapshot() -> PathBuf {
    let here = PathBuf::from("proofwatch-out/snapshot.json");
    Some(default_root().join(&here))
        .filter(|above| !here.exists() && above.exists())
        .unwrap_or(here)
}

/// Found without running git, which a CI image may lack or which may distrust the folder's owner.
pub fn default_root() -> PathBuf {
    let current = std::env::current_dir().unwrap_or_default();
    match current.ancestors().position(|folder| folder.join(".git").exists()) {
        Some(levels @ 1..) => std::iter::repeat_n(Path::new(".."), levels).collect(),
        _ => PathBuf::from("."),
    }
}
