//! ESBMC's log. We wrote the sample after the form of real ones.

use crate::inputs::results::sample;
use crate::support::Folder;

#[test]
fn the_log_gives_the_fault_the_stack_and_the_values_and_a_timeout_fixes_nothing() {
    let (folder, log) = (Folder::new(), sample("esbmc/esbmc.log"));
    folder.write("share.c", sample("esbmc/share.c")).write("results/share/esbmc.log", &log);
    folder.check("").exits(1);
    insta::assert_snapshot!(folder.summary());

    let timed_out = log[..log.find("[Counter").unwrap()].to_owned() + "ERROR: Timed out\n";
    folder.write("results/share/esbmc.log", timed_out).check("").exits(1);
    assert_eq!(folder.findings()[0]["state"], "undecided");
}
