//! What the README and the docs say is so.

use std::path::{Path, PathBuf};

use regex::Regex;

use crate::check::project::{GIVE, TAKE, assert_has};
use crate::inputs::kani;
use crate::inputs::results::sample;
use crate::support::{Folder, fixture};

pub fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

fn read(path: &str) -> String {
    std::fs::read_to_string(in_repository(path)).unwrap()
}

pub fn blocks(page: &str, language: &str) -> Vec<String> {
    let (text, fence) = (read(page), format!("```{language}\n"));
    let blocks: Vec<_> = text
        .split(&fence)
        .skip(1)
        .map(|block| block.split("```").next().unwrap().to_owned())
        .collect();
    assert!(!blocks.is_empty(), "{page} has no {language} block");
    blocks
}

/// Splits at spaces outside quotes, up to a comment.
pub fn words(command: &str) -> Vec<String> {
    let word = Regex::new(r#""([^"]*)"|'([^']*)'|(\S+)"#).unwrap();
    let words = word.captures_iter(command).map(|found| found.extract::<1>().1[0].to_owned());
    words.take_while(|word| word != "#").collect()
}

fn run(folder: &Folder, words: &[String]) -> crate::support::Outcome {
    folder.run_with(&words.iter().map(String::as_str).collect::<Vec<_>>())
}

#[test]
fn the_readme_demo_writes_the_comment_that_the_readme_shows() {
    let folder = Folder::copy_of(&fixture("example"));
    let command = blocks("README.md", "sh")[0].replace("fixtures/example/", "");
    run(&folder, &words(command.strip_prefix("cargo run -- ").unwrap())).exits(1);
    assert!(folder.join("proofwatch-out/report.html").exists());

    let readme = read("README.md");
    let shown: Vec<_> = readme.lines().filter_map(|line| line.strip_prefix("> ")).collect();
    assert!(shown.len() > 4);
    shown.iter().for_each(|line| assert_has(&folder.summary(), line));
}

#[test]
fn the_walk_throughs_show_what_is_printed() {
    let check = |name: &str| {
        let command = "check head/results --source-root head --baseline baseline.json";
        Folder::copy_of(&fixture(name)).run(command).exits(1).stdout
    };
    let kani = kani::project(&sample("kani/kani.log"));
    let failed = kani.check("").stdout;
    kani.edit("src/lib.rs", "low <= high", "high < 9").write("results/kani.log", kani::passing());
    let printed = [check("frame"), check("demo"), failed, kani.check("").stdout].concat();
    for line in blocks("docs/start.md", "text").concat().lines() {
        assert_has(&printed, &format!("{line}\n"));
    }
}

#[test]
fn the_readme_test_command_is_the_one_that_ci_runs() {
    assert_has(&read(".ci/run"), &blocks("README.md", "sh")[1]);
}

#[test]
fn the_commands_for_ones_own_project_and_for_marks_work() {
    let folder = Folder::new();
    folder.verify(&[("a", "false", &[TAKE, GIVE])]).check("").exits(1);
    let scripts = [blocks("README.md", "console"), blocks("docs/marks.md", "sh")].concat().concat();
    let scripts = scripts.replace("88bf", &folder.id_in("take")[..4]).replace("$ ", "");
    // The results are there already, and the tests in `record` wrap a real build.
    let scripts = scripts.replace("verifier-results", "results");
    for line in scripts.lines().filter(|line| !line.starts_with("proofwatch run ")) {
        run(&folder, &words(line.strip_prefix("proofwatch ").unwrap())).exits(0);
    }
}

#[test]
fn the_sample_configuration_and_marks_are_valid() {
    let folder = Folder::new();
    folder.write("proofwatch.toml", &blocks("docs/commands.md", "toml")[0]);
    folder.write(".proofwatch/marks.toml", &blocks("docs/marks.md", "toml")[0]);
    folder.verify(&[("a", "true", &[])]).check("").exits(0);
    assert_has(&folder.summary(), "any-name");
}

#[test]
fn every_command_is_in_the_manual_the_man_pages_and_the_completions() {
    let folder = Folder::new();
    let help = folder.run("-h").exits(0).stdout;
    let completions = folder.run("generate completions zsh").exits(0).stdout;
    assert_has(&folder.run("generate man").exits(0).stdout, ".TH proofwatch 1");
    folder.run("generate man --out man").exits(0);
    let listed = Regex::new(r"(?m)^  ([a-z][a-z-]+)  ").unwrap();
    let commands: Vec<_> = listed
        .captures_iter(&help)
        .map(|found| found[1].to_owned())
        .filter(|name| name != "help")
        .collect();
    assert!(commands.len() > 10);
    for command in commands {
        assert_has(&read("docs/commands.md"), &format!("`{command}"));
        assert_has(&completions, &command);
        assert!(folder.join(&format!("man/proofwatch-{command}.1")).exists());
    }
}

#[test]
fn links_between_pages_lead_somewhere() {
    let link = Regex::new(r"\]\(([^):#]*)(?:#([^)]*))?\)").unwrap();
    let anchor = |heading: &str| {
        let words = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
        words.replace(|sign: char| !sign.is_alphanumeric() && sign != '-', "")
    };
    let docs = std::fs::read_dir(in_repository("docs")).unwrap().map(|entry| entry.unwrap().path());
    for page in docs.filter(|path| path.is_file()).chain([in_repository("README.md")]) {
        for found in link.captures_iter(&std::fs::read_to_string(&page).unwrap()) {
            let target = if found[1].is_empty() {
                page.clone()
            } else {
                page.with_file_name("").join(&found[1])
            };
            assert!(target.exists(), "{page:?}: {}", &found[0]);
            if let Some(wanted) = found.get(2) {
                let text = std::fs::read_to_string(target).unwrap();
                let mut headings = text.lines().filter(|line| line.starts_with('#'));
                assert!(
                    headings.any(|heading| anchor(heading) == wanted.as_str()),
                    "{page:?}: {}",
                    &found[0]
                );
            }
        }
    }
}

#[test]
fn a_folder_imports_only_from_the_rows_below_its_own() {
    let page = read("docs/architecture.md");
    let table = page.split("| Folder in `src/` |").nth(1).unwrap().split("\n\n").next().unwrap();
    let rows: Vec<&str> = table.lines().skip(2).map(|row| row.split('|').nth(1).unwrap()).collect();
    let row_of = |folder: &str| {
        rows.iter().position(|row| row.contains(&format!("`{folder}`"))).expect(folder)
    };
    let import = Regex::new(r"crate::(\{|\w+)").unwrap();
    for entry in
        walkdir::WalkDir::new(in_repository("src")).min_depth(2).into_iter().map(Result::unwrap)
    {
        let path = entry.path().strip_prefix(in_repository("src")).unwrap();
        let own = path.iter().next().unwrap().to_str().unwrap();
        let code = std::fs::read_to_string(entry.path()).unwrap_or_default();
        for other in import
            .captures_iter(&code)
            .map(|found| found[1].to_owned())
            .filter(|other| other != own)
        {
            assert!(row_of(&other) > row_of(own), "{path:?} imports {other}");
        }
    }
}
