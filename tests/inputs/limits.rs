use crate::inputs::packing::{gzip, tar, tar_header, zip};
use crate::inputs::results::{checkout, inspect, sample};

#[test]
fn each_limit_refuses_by_name_and_can_be_raised() {
    let witness = sample("yaml/violation.yml");
    let padded = format!("{witness}#{}\n", " ".repeat(1_100_000));
    let one = [("witness.yml", witness.as_bytes())];
    let aliased = witness.replace("language: C", "a: &a [1, 2, 3]\n      b: [*a, *a]");
    for (key, low, file, bytes) in [
        ("file-megabytes", 1, "witness.yml", padded.clone().into_bytes()),
        ("file-megabytes", 1, "witness.yml.gz", gzip(padded.as_bytes())),
        ("file-megabytes", 1, "all.zip", zip(&[("witness.yml", padded.as_bytes())])),
        ("archive-megabytes", 1, "all.tgz", gzip(&tar(&[("other", &[0; 1_100_000]), one[0]]))),
        ("archive-megabytes", 1, "all.tar", tar(&[("witness.yml.gz", &gzip(padded.as_bytes()))])),
        ("archive-entries", 1, "all.zip", zip(&[("other", b""), one[0]])),
        ("archive-entries", 1, "all.tar", tar(&[("inner.tar", &tar(&one))])),
        ("archive-nesting", 1, "all.zip", zip(&[("inner.zip", &zip(&one))])),
        ("yaml-nesting", 3, "witness.yml", witness.clone().into_bytes()),
        ("yaml-aliases", 2, "witness.yml", aliased.into_bytes()),
        ("svlib-nesting", 3, "witness.svlib", sample("svlib/violation.svlib").into_bytes()),
    ] {
        let folder = checkout();
        let check = format!("check {file}");
        folder.write(file, bytes).write("proofwatch.toml", format!("limits.{key} = {low}"));
        folder.run(&check).refuses(&[file, &format!("limits.{key}")]);
        folder
            .write("proofwatch.toml", format!("limits.{key} = {}", low * 50))
            .run(&check)
            .exits(1);
    }
}

#[test]
fn the_defaults_stop_what_is_built_to_exhaust_us() {
    let folder = checkout();
    let mut laughs = "- entry_type: invariant_set\n  a0: &a0 [x, x]\n".to_owned();
    for level in 1..40 {
        laughs += &format!("  a{level}: &a{level} [*a{0}, *a{0}]\n", level - 1);
    }
    let long_name = tar_header("././@LongLink", tar::EntryType::GNULongName, 1 << 33);
    let mut nested = sample("yaml/proof.yml").into_bytes();
    for _ in 0..6 {
        nested = zip(&[("inner.zip", &nested)]);
    }
    for (file, bytes, cause) in [
        ("witness.yml", laughs.into_bytes(), "limits.yaml-aliases"),
        (
            "witness.yml",
            format!("- entry_type: {}", "[".repeat(100_000)).into_bytes(),
            "witness.yml",
        ),
        ("witness.svlib", "(".repeat(100_000).into_bytes(), "limits.svlib-nesting"),
        (
            "witness.graphml",
            format!("<graphml>{}", "<graph>".repeat(100_000)).into_bytes(),
            "ends too early",
        ),
        (
            "all.tar",
            [long_name.as_bytes(), &[b'a'; 2_000_000][..]].concat(),
            "a header is too long",
        ),
        ("all.zip", nested, "limits.archive-nesting"),
    ] {
        folder.write(file, bytes).run(&format!("check {file}")).refuses(&[file, cause]);
    }
}

#[test]
fn deep_terms_and_values_need_no_stack() {
    let folder = checkout();
    let term = format!("{}x{}", "(not ".repeat(40_000), ")".repeat(40_000));
    folder.write("w.svlib", format!("((annotate-tag filling :invariant {term}))"));
    assert_eq!(inspect(&folder, "w.svlib")["invariant_list"][0]["text"], term);

    let value = format!("{}{}", "[".repeat(100_000), "]".repeat(100_000));
    let results =
        format!(r#"[{{"program": "CBMC 6", "other": {value}}}, {{"cProverStatus": "success"}}]"#);
    assert_eq!(inspect(folder.write("r.json", results), "r.json")["kind"], "correctness");
}

#[test]
fn a_long_yaml_trace_is_past_no_limit() {
    let folder = checkout();
    let witness = sample("yaml/cycle.yml");
    let round = "  - segment: [{waypoint: {type: branching, location: {line: 23}, constraint: {value: true}}}]\n";
    // The directive calls for the full parser, and this is more nodes than that allows by default.
    let witness = format!("%YAML 1.2\n---\n{witness}");
    folder.write(
        "w.yml",
        witness.replace("  content:\n", &format!("  content:\n{}", round.repeat(16_000))),
    );
    folder.run("check w.yml --out out").exits(1);
    assert_eq!(folder.json("out/snapshot.json")["tasks"][0]["findings"][0]["length"], 16_002);
}
