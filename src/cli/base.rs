//! The sources that a change starts from. A baseline of last night is older than these, and the
//! difference is not the change's doing.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;

use super::ci;
use super::workspace::Workspace;
use crate::model::diff::Diff;
use crate::pipeline::Base;
use crate::source::SourceTree;

/// `given` is a folder or a git revision. Without it, git tells where `branch` left the baseline's.
pub fn open(
    given: Option<&str>,
    branch: Option<&str>,
    baseline: &Diff,
    workspace: &Workspace,
) -> Result<Option<Base>> {
    let checkout = &workspace.read_options.tree;
    let (mut tree, folder) = match given {
        Some(folder) if Path::new(folder).is_dir() => (SourceTree::open(Path::new(folder))?, None),
        _ => {
            let fork = || fork_point(checkout.root(), branch, baseline);
            let Some(revision) = given.map(str::to_owned).or_else(fork) else { return Ok(None) };
            let folder = export(&revision, checkout, baseline).with_context(|| {
                format!("cannot read the sources of `{revision}`; fetch that commit, or pass --base a folder")
            })?;
            (SourceTree::open(folder.path())?, Some(folder))
        }
    };
    tree.roles = workspace.config.roles();
    Ok(Some(Base { tree, _folder: folder }))
}

fn fork_point(root: &Path, branch: Option<&str>, baseline: &Diff) -> Option<String> {
    let target = baseline.branch.as_deref()?;
    if branch == Some(target) || !root.join(".git").exists() {
        return None;
    }
    let names = [format!("refs/remotes/origin/{target}"), format!("refs/heads/{target}")];
    let fork = names.iter().find_map(|name| ci::git(root, &["merge-base", "HEAD", name]))?;
    // A commit of the baseline's branch itself, as in a detached checkout, starts no change.
    let is_on_target = branch.is_none() && Some(&fork) == ci::commit(root).as_ref();
    (!is_on_target && Some(&fork) != baseline.commit.as_ref()).then_some(fork)
}

fn export(revision: &str, checkout: &SourceTree, baseline: &Diff) -> Result<TempDir> {
    let folder = tempfile::tempdir()?;
    let git = |arguments: &[&str]| {
        let mut command = Command::new("git");
        // An index of our own leaves the user's as it is.
        command.env("GIT_INDEX_FILE", folder.path().join(".index")).current_dir(checkout.root());
        let output = command.args(arguments).output().context("cannot run git")?;
        ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr).trim());
        Ok(())
    };
    let below_top = ci::git(checkout.root(), &["rev-parse", "--show-prefix"]).unwrap_or_default();
    git(&["read-tree", "--end-of-options", &format!("{revision}:{below_top}")])?;
    let top = ci::git(checkout.root(), &["rev-parse", "--show-toplevel"]).unwrap_or_default();
    git(&[
        "-C",
        &top,
        "checkout-index",
        "--all",
        &format!("--prefix={}/", folder.path().display()),
    ])?;
    // Git leaves out submodules and what the build makes.
    for path in baseline.inventory.iter().flat_map(|inventory| inventory.files.keys()) {
        let copy = folder.path().join(path);
        let is_taken = copy.exists()
            || copy.ancestors().take_while(|above| *above != folder.path()).any(Path::is_symlink);
        if let (false, Some(bytes), Some(parent)) = (is_taken, checkout.read(path), copy.parent()) {
            std::fs::create_dir_all(parent)?;
            std::fs::write(&copy, bytes)?;
        }
    }
    Ok(folder)
}
