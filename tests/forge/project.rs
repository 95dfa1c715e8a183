//! A project of two programs, `a.c` and `b.c`, and a verifier's witnesses for them.

use crate::forge::job::Job;

#[derive(Clone, Copy)]
pub enum Revision {
    /// `a.c` has a bug and `b.c` is proved.
    Base,
    /// `b.c` has a bug too.
    Regressed,
}

/// Writes the sources, and the witness for each under `verified/1` and `verified/2`.
pub fn check_out(job: &Job, revision: Revision) {
    write_task(job, "a", "verified/1", true);
    write_task(job, "b", "verified/2", matches!(revision, Revision::Regressed));
}

fn write_task(job: &Job, name: &str, folder: &str, has_bug: bool) {
    let (bound, kind) = if has_bug { (9, "violation") } else { (3, "correctness") };
    let source = format!(
        "void reach_error(void);\n\
         int main(void) {{\n\
         \x20 int {name}_size = {bound};\n\
         \x20 if ({name}_size > 4)\n\
         \x20   reach_error();\n\
         }}\n"
    );
    let edge = |from: &str, to: &str, line: u32| {
        format!(r#"<edge source="{from}" target="{to}"><data key="startline">{line}</data></edge>"#)
    };
    let (first, last) = (edge("start", "set", 3), edge("set", "end", if has_bug { 5 } else { 6 }));
    let witness = format!(
        r#"<graphml><graph edgedefault="directed">
<data key="witness-type">{kind}_witness</data>
<data key="programfile">{name}.c</data>
<data key="specification">CHECK( init(main()), LTL(G ! call(reach_error())) )</data>
<node id="start"><data key="entry">true</data></node>
<node id="set"/>
<node id="end"><data key="violation">{has_bug}</data></node>
{first}{last}
</graph></graphml>"#
    );
    job.write(&format!("{name}.c"), source);
    job.write(&format!("{folder}/{name}.graphml"), witness);
}
