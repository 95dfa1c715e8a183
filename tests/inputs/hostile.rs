//! Text that would be markup or a command somewhere, in every place where a verifier gives text.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd, TextMergeStream};
use quick_xml::escape::escape;
use serde_json::{Value, json};

use crate::inputs::results::{items, text};
use crate::support::{Folder, Outcome};

/// Each has `zq` in it, and so can be told from our own markup.
const PAYLOADS: [&str; 9] = [
    "a`` `zq ``` <b>zq</b> `",
    "</details></script><script>zq()</script><!-- zq",
    "@all #12 [zq](https://zq.invalid) ![zq](zq)",
    "zq\n/merge\n```\n/merge zq",
    "::error::zq\n::error::zq",
    "##[error]zq",
    "{{ zq }} {% zq %} {0} [zq](1)",
    "\u{1b}[31mzq\u{1b}]8;;zq\u{7}\u{202e}\r",
    "]]> \"zq\" 'zq' &zq; $(zq) | **zq** \\",
];

/// One input of each format, with `payload` as its functions, hints, values and paths.
fn write_inputs(folder: &Folder, payload: &str) {
    let (xml, plain) = (escape(payload), payload.replace(['\n', '\r'], " "));
    let data = |keys: &[&str]| -> String {
        keys.iter().map(|key| format!("<data key=\"{key}\">{xml}</data>")).collect()
    };
    let graph = |kind: &str, node: String| {
        let edge = data(&["originfile", "sourcecode", "assumption", "note", "enterFunction"]);
        format!(
            r#"<graphml><graph><data key="witness-type">{kind}</data>{}
            <node id="a"><data key="entry">true</data></node><node id="c">{node}</node>
            <edge source="a" target="b"><data key="startline">1</data>{edge}</edge>
            <edge source="b" target="c"><data key="startline">2</data>{}</edge></graph></graphml>"#,
            data(&["producer", "architecture"]),
            data(&["originfile", "warning"]),
        )
    };
    folder
        .write("r/a/w.graphml", graph("violation", r#"<data key="violation">true</data>"#.into()));
    folder.write("r/b/w.graphml", graph("correctness", data(&["invariant", "invariant.scope"])));

    let location = json!({"file_name": payload, "line": 3, "function": payload});
    let waypoints = ["assumption", "branching", "target"].map(|kind| {
        json!({"waypoint": {"type": kind, "location": location, "constraint": {"value": payload}}})
    });
    let metadata = json!({"producer": {"name": payload}, "task": {"input_files": [payload]}});
    let entry = json!({"entry_type": "violation_sequence", "metadata": metadata, "content": [{"segment": waypoints}]});
    folder.write("r/w.yml", json!([entry]).to_string());

    let at = json!({"file": payload, "function": payload, "line": "4"});
    let trace = json!([
        {"stepType": "function-call", "function": {"displayName": payload}, "sourceLocation": at},
        {"stepType": "assignment", "lhs": "x", "value": {"data": payload}, "sourceLocation": at},
        {"stepType": "failure", "reason": payload, "sourceLocation": at},
    ]);
    let error = json!({"messageType": "ERROR", "messageText": payload});
    folder.write("r/c/result.json", json!([{"program": "CBMC 6"}, {"trace": trace}]).to_string());
    folder.write("r/d/result.json", json!([{"program": "CBMC 6"}, error]).to_string());

    let symbol = format!("|{}|", payload.replace('|', ""));
    let svlib = format!(
        "((select-trace (steps (havoc ({symbol} {symbol}))) (incorrect-annotation {symbol} :a)))"
    );
    folder.write("r/e/w.svlib", svlib).write("r/f/vvt.log", format!("Bug found:\n{payload}\n"));
    folder.write("r/g/coverage.info", format!("SF:{plain}\nFN:1,{plain}\nDA:1,1\nend_of_record\n"));
    let runs = ["false", "ERROR"].map(|status| {
        format!(r#"<run name="{status}{xml}" properties="{xml}"><column title="status" value="{status}({xml})"/></run>"#)
    });
    folder.write(
        "r/ci.results.xml",
        format!(r#"<result tool="{xml}" name="{xml}">{}</result>"#, runs.concat()),
    );
}

fn assert_log_is_text(outcome: &Outcome) {
    for line in outcome.stdout.lines().chain(outcome.stderr.lines()) {
        let is_command = line.trim_start().starts_with("::") || line.contains("##[");
        assert!(!is_command && !line.contains(['\u{1b}', '\u{7}', '\r', '\u{202e}']), "{line:?}");
    }
}

fn assert_markdown_is_text(markdown: &str) {
    assert!(markdown.lines().all(|line| !line.starts_with('/')), "a quick action:\n{markdown}");
    // The summary is printed into the job's log, too.
    assert_log_is_text(&Outcome { code: 0, stdout: markdown.to_owned(), stderr: String::new() });
    let (mut tags, mut prose, mut in_code, mut is_bold) =
        (String::new(), String::new(), false, false);
    for event in TextMergeStream::new(Parser::new_ext(markdown, Options::ENABLE_TABLES)) {
        match event {
            Event::Html(html) | Event::InlineHtml(html) => tags.push_str(&html),
            Event::Start(Tag::CodeBlock(_)) => in_code = true,
            Event::End(TagEnd::CodeBlock) => in_code = false,
            Event::Start(Tag::Strong) => is_bold = true,
            Event::End(TagEnd::Strong) => is_bold = false,
            Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                panic!("a link to {dest_url}:\n{markdown}")
            }
            Event::Text(text) if !in_code => {
                assert!(!(is_bold && &*text == "zq"), "emphasis:\n{markdown}");
                prose.push_str(&text);
            }
            _ => {}
        }
    }
    assert!(
        !tags.contains("zq") && !tags.contains("<b>") && !tags.contains("script"),
        "{markdown}"
    );
    assert_eq!(tags.matches("<details>").count(), tags.matches("</details>").count(), "{markdown}");
    assert!(["@all", "#12", "https://zq"].iter().all(|text| !prose.contains(text)), "{markdown}");
}

fn assert_page_is_text(page: &str) {
    assert!(
        ["<script>zq", "<b>zq", "<!-- zq", "</details></script>"]
            .iter()
            .all(|text| !page.contains(text))
    );
}

fn assert_junit_is_text(junit: &str) {
    assert!(!junit.contains(|sign: char| sign.is_control() && !matches!(sign, '\n' | '\t')));
    let mut reader = quick_xml::Reader::from_str(junit);
    loop {
        match reader.read_event().unwrap() {
            quick_xml::events::Event::Eof => break,
            quick_xml::events::Event::Start(tag) | quick_xml::events::Event::Empty(tag) => {
                assert!(!matches!(tag.name().0, "b" | "script" | "details"), "{junit}");
                assert!(tag.attributes().all(|attribute| attribute.is_ok()), "{junit}");
            }
            quick_xml::events::Event::GeneralRef(name) => assert_ne!(&*name, "zq"),
            _ => {}
        }
    }
}

/// In SARIF's messages, `{0}` is a placeholder and `[a](1)` a link.
fn assert_sarif_is_text(value: &Value) {
    for (key, inner) in value.as_object().into_iter().flatten() {
        if key == "message" {
            let message =
                text(&inner["text"]).replace("{{", "").replace("}}", "").replace("\\\\", "");
            assert!(
                !message.contains(['{', '}']) && !message.replace("\\]", "").contains("]("),
                "{inner}"
            );
        } else if key == "uri" {
            assert!(!text(inner).contains([' ', '<', '`', '#', '\n', '{', ':']), "{inner}");
        }
        assert_sarif_is_text(inner);
    }
    items(value).for_each(assert_sarif_is_text);
}

/// Runs a command that writes to `out`, and looks at all that it wrote.
fn assert_all_is_text(folder: &Folder, command: &str, out: &str, exit: i32) {
    assert_log_is_text(&folder.run(&format!("{command} --out {out}")).exits(exit));
    let summary = folder.read(&format!("{out}/summary.md"));
    assert!(summary.contains("zq"), "{summary}");
    assert_markdown_is_text(&summary);
    assert_junit_is_text(&folder.read(&format!("{out}/junit.xml")));
    assert_sarif_is_text(&folder.json(&format!("{out}/results.sarif")));
    assert_sarif_is_text(&folder.json(&format!("{out}/code-scanning.sarif")));
    assert!(folder.json(&format!("{out}/gl-code-quality.json")).is_array());
}

#[test]
fn hostile_text_stays_text_in_every_output() {
    for payload in PAYLOADS {
        let folder = Folder::new();
        write_inputs(&folder, payload);
        assert_all_is_text(&folder, "check r --html", "new", 1);
        assert_page_is_text(&folder.read("new/report.html"));
        let diff = folder.json("new/diff.json");
        assert_eq!(diff["verdicts"], json!({"true": 1, "false": 6, "unknown": 2}), "{payload}");

        for finding in items(&diff["findings"]) {
            let explain = format!("explain {} --snapshot new/snapshot.json", text(&finding["id"]));
            assert_log_is_text(&folder.run(&explain).exits(0));
        }
        for file in [
            "a/w.graphml",
            "b/w.graphml",
            "w.yml",
            "c/result.json",
            "d/result.json",
            "e/w.svlib",
            "f/vvt.log",
        ] {
            assert_log_is_text(&folder.run(&format!("inspect r/{file} --all")).exits(0));
            assert_page_is_text(&folder.run(&format!("inspect r/{file} --html")).exits(0).stdout);
        }

        // Now all of it is undecided, and the payload is in a problem's path and message.
        let name = if cfg!(unix) { payload.replace('/', "") } else { "zq".to_owned() };
        let damaged = format!("- entry_type: invariant_set\n  content: {}", json!(payload));
        folder.write(&format!("later/{name}.yml"), damaged);
        assert_all_is_text(&folder, "check later --html --baseline new/snapshot.json", "old", 2);
        assert_page_is_text(&folder.read("old/report.html"));
    }
}
