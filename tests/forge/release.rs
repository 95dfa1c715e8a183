//! Some files cannot read the repository's address and version from Cargo.toml. They must
//! agree with it, which `.github/sync-release.sh` sees to.

use regex::Regex;

const REPOSITORY: &str = env!("CARGO_PKG_REPOSITORY");
const VERSION: &str = env!("CARGO_PKG_VERSION");

pub fn read(path: &str) -> String {
    std::fs::read_to_string(format!("{}/{path}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

/// The code block of a page whose first line is the comment `title`.
pub fn recipe(page: &str, title: &str) -> String {
    let text = read(page);
    let (_, rest) = text.split_once(&format!("\n# {title}\n")).unwrap();
    rest.split_once("```").unwrap().0.to_owned()
}

fn matches(pattern: &str, text: &str) -> Vec<String> {
    let regex = Regex::new(pattern).unwrap();
    let found: Vec<_> = regex.captures_iter(text).map(|captures| captures[1].to_owned()).collect();
    assert!(!found.is_empty(), "nothing matches {pattern}");
    found
}

#[test]
fn the_gitlab_job_downloads_this_release() {
    let releases = matches(r"RELEASES:-(\S+)", &read("templates/gitlab/proofwatch.yml"));
    assert_eq!(releases, [format!("{REPOSITORY}/releases/download}}/v{VERSION}")]);
}

#[test]
fn the_manual_names_this_repository_and_version() {
    let manual = ["README.md", "docs/github.md", "docs/gitlab.md"].map(read).concat();
    let name = REPOSITORY.strip_prefix("https://github.com/").unwrap();
    for reference in matches(r"(\S+[@/]v\d+\.\d+\.\d+)", &manual) {
        assert!(reference.contains(name) && reference.ends_with(VERSION), "{reference}");
    }
}

#[test]
fn the_action_downloads_the_targets_that_are_released() {
    let downloaded = matches(r"\) echo (\S+) ;;", &read("templates/action/install.sh"));
    assert_eq!(downloaded, matches(r"\{ target: ([^,]+),", &read(".github/workflows/release.yml")));
}

#[cfg(unix)]
#[test]
fn a_new_address_and_version_are_set_in_cargo_toml_alone() {
    use crate::forge::job::{Job, Run};

    let copy = Job::laptop();
    let files = ["templates/gitlab/proofwatch.yml", "docs/github.md", "docs/gitlab.md"];
    for file in files.into_iter().chain([".github/sync-release.sh"]) {
        copy.write(file, read(file));
    }
    copy.write("Cargo.toml", "version = \"9.8.7\"\nrepository = \"https://github.com/new/home\"\n");
    Run::of(copy.command("bash").arg(".github/sync-release.sh")).exits(0);
    let name = REPOSITORY.strip_prefix("https://github.com/").unwrap();
    for file in files {
        let expected =
            read(file).replace(name, "new/home").replace(&format!("v{VERSION}"), "v9.8.7");
        assert_eq!(copy.read(file).unwrap(), expected);
    }
}
