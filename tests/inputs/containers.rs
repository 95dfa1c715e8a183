use crate::inputs::packing::{bzip2, gzip, tar, tar_header, zip};
use crate::inputs::results::{
    cbmc, checkout, inspect, items, outline, sample, substance, text, violations,
};
use crate::support::{Folder, fixture};

#[test]
fn every_format_reads_the_same_from_every_container() {
    let folder = checkout();
    for (name, text) in violations() {
        folder.write(&format!("plain/{name}"), &text).run("check plain --out a").exits(1);
        let (bytes, compressed) = (text.as_bytes(), format!("{name}.gz"));
        let members = [(name, bytes)];
        for (file, packed) in [
            (compressed.clone(), gzip(bytes)),
            (format!("{name}.bz2"), bzip2(bytes)),
            ("all.zip".to_owned(), zip(&members)),
            ("all.tgz".to_owned(), gzip(&tar(&members))),
            (
                "all.tar".to_owned(),
                tar(&[(&compressed, &gzip(bytes)), ("._twin.graphml", b"\0\x05")]),
            ),
        ] {
            folder.write(&file, packed).run(&format!("check {file} --out b")).exits(1);
            assert_eq!(substance(&folder, "b"), substance(&folder, "a"), "{name} in {file}");
        }
        folder.remove("plain");
    }
}

#[test]
fn an_xz_archive_gives_what_its_files_give() {
    let folder = cbmc();
    folder.run("check base head --source-root base --out a").exits(1);
    let archive = fixture("inputs/cbmc/results.tar.xz");
    folder
        .run_with(&["check", archive.to_str().unwrap(), "--source-root", "base", "--out", "b"])
        .exits(1);
    assert_eq!(folder.json("b/diff.json")["verdicts"], folder.json("a/diff.json")["verdicts"]);
    assert!(outline(&folder, "b").contains("new valid-free src/box.c:17 harness>box_resize"));
}

#[test]
fn an_artifact_may_hold_benchexec_results_with_their_zipped_logs() {
    let folder = checkout();
    let tasks: Vec<String> = (0..8).map(|number| format!("t{number}.c")).collect();
    let results = sample("benchexec/ci.results.xml");
    let (start, end) = (results.find(" <run").unwrap(), results.find("</result>").unwrap());
    let runs = tasks
        .iter()
        .map(|task| results[start..end].replace("name=\"../tank.c", &format!("name=\"{task}")));
    let results = format!("{}{}</result>", &results[..start], runs.collect::<String>());
    // Only the log has the violated line, so each witness is read a second time.
    let witness = sample("yaml/violation.graphml");
    let log = b"Verification result: FALSE. Property violation (error in line 24) found";
    let logs: Vec<String> = tasks.iter().map(|task| format!("ci.logfiles/{task}.log")).collect();
    let logs = zip(&logs.iter().map(|name| (name.as_str(), &log[..])).collect::<Vec<_>>());
    let files: Vec<String> =
        tasks.iter().map(|task| format!("ci.files/{task}/witness.graphml")).collect();
    let mut members = vec![("ci.results.xml", results.as_bytes()), ("ci.logfiles.zip", &logs)];
    members.extend(files.iter().map(|name| (name.as_str(), witness.as_bytes())));

    folder.write("artifact.zip", zip(&[("results.tar.gz", &gzip(&tar(&members)))]));
    folder.run("check artifact.zip --out out").exits(1);
    let diff = folder.json("out/diff.json");
    let lines: Vec<_> =
        items(&diff["findings"]).map(|finding| finding["location"]["line"].as_u64()).collect();
    assert_eq!(lines, [Some(24); 8]);
    assert_eq!(
        text(&diff["findings"][0]["witnesses"][0]),
        "artifact.zip/results.tar.gz/ci.files/t0.c/witness.graphml"
    );
}

#[test]
fn a_damaged_member_does_not_hide_the_others() {
    let folder = checkout();
    let witness = sample("yaml/violation.yml");
    let broken = gzip(witness.as_bytes());
    folder.write("all.zip", zip(&[("a.gz", &broken[..40]), ("witness.yml", witness.as_bytes())]));
    folder.run("check all.zip --out out").refuses(&["all.zip/a.gz", "cut short"]);
    assert!(outline(&folder, "out").contains("new unreach-call"));
}

#[test]
fn an_archive_that_was_cut_short_is_a_problem() {
    let folder = checkout();
    let proof = sample("yaml/proof.yml");
    let members = [("a/witness.yml", proof.as_bytes()), ("b/witness.yml", proof.as_bytes())];
    let (plain, zipped) = (tar(&members), zip(&members));
    let between_members = 512 + proof.len().next_multiple_of(512);
    for (name, bytes) in [
        ("all.tar", &plain[..between_members]),
        ("all.tar", &plain[..between_members + 700]),
        ("all.zip", &zipped[..zipped.len() - 30]),
    ] {
        folder.write(name, bytes).run(&format!("check {name}")).refuses(&[name, "damaged"]);
    }
}

#[test]
fn names_and_links_in_an_archive_lead_nowhere() {
    let folder = checkout();
    let mut link = tar_header("link/witness.yml", tar::EntryType::Symlink, 0);
    link.set_link_name(folder.write("secret.yml", sample("yaml/race.yml")).join("secret.yml"))
        .unwrap();
    link.set_cksum();
    let members = tar(&[("../../up/witness.yml", sample("yaml/violation.yml").as_bytes())]);
    folder.write("r/in/all.tar", [link.as_bytes(), &members[..]].concat());
    folder.run("check r --out out").exits(1);
    assert_eq!(
        folder.json("out/diff.json")["findings"][0]["witnesses"][0],
        "r/in/all.tar/up/witness.yml"
    );
    assert!(!outline(&folder, "out").contains("count.c") && !folder.join("up").exists());
}

#[cfg(unix)]
#[test]
fn a_symlink_loop_is_walked_once() {
    let folder = checkout();
    folder.write("r/witness.yml", sample("yaml/violation.yml"));
    std::os::unix::fs::symlink("..", folder.write("r/in/note", "").join("r/in/loop")).unwrap();
    folder.run("check r --out out").exits(1);
    assert_eq!(items(&folder.json("out/diff.json")["findings"][0]["witnesses"]).count(), 1);
}

#[test]
fn a_witness_cannot_have_a_file_outside_the_source_root_read() {
    let outside = Folder::new();
    outside.write("secret.c", "int main() { SECRET; }\n".repeat(30));
    outside.write("secret.svlib", sample("svlib/pump.svlib").replace("(sequence)", "(SECRET)"));
    let absolute = outside.join("secret").to_str().unwrap().replace('\\', "/");
    for path in ["../secret", &absolute] {
        let entity =
            format!("<!DOCTYPE graphml [<!ENTITY e SYSTEM \"file://{absolute}.c\">]>\n<graphml");
        let graphml =
            sample("yaml/violation.graphml").replace("<graphml", &entity).replace("(4)", "&e;");
        let svlib = sample("svlib/violation.svlib")
            .replace(":producer", &format!(":input-files \"{path}.svlib\" :a"));
        outside.write("root/r/a.graphml", graphml.replace("/build/tank", path));
        outside.write("root/r/b.yml", sample("yaml/violation.yml").replace("tank", path));
        outside.write("root/r/c.svlib", svlib);
        outside.run("check root/r --source-root root --out out").exits(1);
        let snapshot = outside.read("out/snapshot.json");
        assert!(snapshot.contains("&e") && !snapshot.contains("SECRET"));
    }
}

#[test]
fn benchexec_output_may_be_packed_on_its_own() {
    let witness = sample("yaml/violation.yml");
    for member in ["ci.files/job.yml/witness.yml", "job.yml/witness.yml"] {
        let folder = checkout();
        let results = sample("benchexec/ci.results.xml").replacen("../tank.c", "job.yml", 1);
        folder.write("r/ci.results.xml", results);
        folder.write("r/ci.files.zip", zip(&[(member, witness.as_bytes())]));
        folder.run("check r --out out").exits(1);
        assert_eq!(
            outline(&folder, "out"),
            "job.yml false false(unreach-call)\n  new unreach-call tank.c:9 main>fill"
        );
    }
}

#[test]
fn inspect_takes_a_path_into_an_archive() {
    let folder = checkout();
    let [bug, proof] = ["violation", "proof"].map(|name| sample(&format!("yaml/{name}.yml")));
    folder.write("one.zip", zip(&[("note", b""), ("w.yml", proof.as_bytes())]));
    folder.write("two.zip", zip(&[("a/w.yml", proof.as_bytes()), ("b/w.yml", bug.as_bytes())]));
    assert_eq!(inspect(&folder, "one.zip")["kind"], "correctness");
    assert_eq!(inspect(&folder, "two.zip/b/w.yml")["kind"], "violation");
    folder.run("inspect two.zip").refuses(&["2 witnesses", "two.zip/a/w.yml"]);
    folder.run("inspect two.zip/c").refuses(&["two.zip/c", "not a witness"]);
}

#[test]
fn results_in_another_kind_of_archive_are_not_passed_over() {
    let folder = checkout();
    folder
        .write("r/results.tar.zst", b"\x28\xb5\x2f\xfd")
        .run("check r")
        .refuses(&["results.tar.zst", "use gzip"]);
}
