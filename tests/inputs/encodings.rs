use crate::inputs::results::{checkout, outline, sample, substance, violations};
use crate::support::Folder;

fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(bytes).collect()
}

/// `text` as editors and shells save it.
fn saved(text: &str) -> Vec<(&'static str, Vec<u8>)> {
    let (marked, crlf) = (format!("\u{feff}{text}"), text.replace('\n', "\r\n"));
    vec![
        ("UTF-8 with a mark", marked.clone().into_bytes()),
        ("PowerShell", utf16(&format!("\u{feff}{crlf}"), u16::to_le_bytes)),
        ("UTF-16BE", utf16(&marked, u16::to_be_bytes)),
        ("CRLF", crlf.into_bytes()),
        ("blank lines", format!("\n\n{text}\n\n").into_bytes()),
    ]
}

#[test]
fn every_format_reads_the_same_however_it_was_saved() {
    let folder = checkout();
    for (name, text) in violations() {
        let text = text.replace("Demo", "Démo").replace("pointer NULL", "pöinter NULL");
        let file = format!("résultats 1/{name}");
        folder.write(&file, &text).run_with(&["check", &file, "--out", "a"]).exits(1);
        for (way, bytes) in saved(&text) {
            folder.write(&file, bytes).run_with(&["check", &file, "--out", "b"]).exits(1);
            assert_eq!(
                folder.read("b/snapshot.json"),
                folder.read("a/snapshot.json"),
                "{name}, {way}"
            );
        }
    }
}

#[test]
fn an_encoding_that_is_not_read_is_named_and_never_green() {
    let folder = checkout();
    for (name, text) in violations() {
        let utf32 = format!("\u{feff}{text}")
            .chars()
            .flat_map(|sign| u32::from(sign).to_le_bytes())
            .collect();
        for bytes in [utf16(&text, u16::to_le_bytes), utf32] {
            folder
                .write(name, bytes)
                .run(&format!("check {name}"))
                .refuses(&["zero bytes", "UTF-8"]);
        }
    }
}

#[test]
fn sources_give_the_same_findings_however_they_were_saved() {
    let folder = Folder::new();
    let source = sample("yaml/tank.c").replacen('\n', " /* Gérard */\n", 1);
    folder.write("r/witness.yml", sample("yaml/violation.yml"));
    folder.write("tank.c", &source).run("check r --out a").exits(1);
    let latin1 = source.chars().map(|sign| u8::try_from(sign).unwrap()).collect();
    let mut ways = saved(&source);
    ways.retain(|way| way.0 != "blank lines");
    ways.extend([("Latin-1", latin1), ("CR", source.replace('\n', "\r").into_bytes())]);
    for (way, bytes) in ways {
        folder.write("tank.c", bytes).run("check r --out b --baseline a").exits(0);
        let finding = |out: &str| folder.json(&format!("{out}/diff.json"))["findings"][0].clone();
        assert_eq!(finding("b")["fingerprint"], finding("a")["fingerprint"], "{way}");
    }
}

#[test]
fn the_configuration_reads_the_same_however_it_was_saved() {
    let folder = checkout();
    folder.write("r/witness.yml", sample("yaml/violation.yml"));
    for (_, bytes) in saved("# Gérard's\nfail-on = [\"none\"]\n") {
        folder.write("proofwatch.toml", bytes).run("check r").exits(0);
    }
}

#[test]
fn windows_paths_with_spaces_and_accents_resolve() {
    let folder = Folder::new();
    folder.write("mes sources/réservoir.c", sample("yaml/tank.c"));
    let path = r"C:\Users\ci\mes sources\réservoir.c";
    folder.write(
        "r/witness.graphml",
        sample("yaml/violation.graphml").replace("/build/tank.c", path),
    );
    folder.write(
        "r/witness.yml",
        sample("yaml/violation.yml").replace("tank.c", &format!("'{path}'")),
    );
    folder.run("check r --out out").exits(1);
    assert_eq!(
        outline(&folder, "out"),
        "mes sources/réservoir.c false\n  new unreach-call mes sources/réservoir.c:9 main>fill"
    );
}

#[test]
fn a_comment_before_the_declaration_and_a_bare_ampersand_are_forgiven() {
    let folder = checkout();
    let clean = sample("yaml/violation.graphml").replace("(4)", "&amp;level &amp;&amp; 1");
    folder.write("r/witness.graphml", &clean).run("check r --out a").exits(1);
    let sloppy = format!("<!-- Licence -->\n{}", clean.replace("&amp;", "&"));
    folder.write("r/witness.graphml", sloppy).run("check r --out b").exits(1);
    assert_eq!(substance(&folder, "b"), substance(&folder, "a"));
}
