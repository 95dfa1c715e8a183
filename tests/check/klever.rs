//! Linux drivers under Klever, whose programs are all called `cil.i`.

use sha2::{Digest, Sha256};

use super::project::{self, assert_has, data, graphml};
use crate::support::Folder;

const PROGRAM: &str = "#line 20 \"/job/drivers/led.c\"
void led_probe(int *state) {
  *state = 1;
}
#line 1 \"/job/avtg/drivers/led.ko/generic:memory/weaver/led.aux\"
void ldv_dispatch_4(void) {
  led_probe(0);
}
void ldv_main_7(void) {
  ldv_dispatch_4();
}
int main(void) {
  ldv_main_7();
}
";

fn witness(module: &str) -> String {
    let environment = format!("/job/avtg/drivers/{module}.ko/generic:memory/weaver/{module}.aux");
    let call = |line, callee| {
        data("originfile", &environment) + &data("startline", line) + &data("enterFunction", callee)
    };
    let fault = data("originfile", format!("/job/drivers/{module}.c"))
        + &data("startline", 21)
        + &data("warning", "NULL");
    graphml(
        "/work/temp/cil.i",
        &[call(8, "ldv_main_7"), call(5, "ldv_dispatch_4"), call(2, "led_probe"), fault],
    )
}

#[test]
fn a_task_is_its_module_and_the_generated_frames_are_folded() {
    let folder = Folder::new();
    for module in ["fan", "led"] {
        folder.write(&format!("results/{module}.witness.graphml"), witness(module));
    }
    folder.check("").exits(1);
    assert_eq!(folder.states(), ["drivers/fan.ko:21 new", "drivers/led.ko:21 new"]);
    assert_has(&folder.summary(), "`…` > `led_probe`");
    assert!(!folder.summary().contains("ldv_main_7"), "{}", folder.summary());
}

#[test]
fn the_program_is_found_under_the_witnesss_name() {
    let folder = Folder::new();
    folder.write("results/led.witness.graphml", witness("led")).write("results/led.i", PROGRAM);
    assert_has(&folder.check("").exits(1).stdout, "*state = 1;");
    assert_eq!(folder.states(), ["results/led.i:21 new"]);
}

#[test]
fn offsets_count_where_the_witnesss_lines_have_drifted() {
    let offset = PROGRAM.find("*state = 1").unwrap();
    let hash = data("programhash", hex::encode(Sha256::digest(PROGRAM)));
    let drifted = witness("led")
        .replace(&data("startline", 21), &(data("startline", 27) + &data("startoffset", offset)))
        .replacen("<node", &format!("{hash}<node"), 1);
    let folder = Folder::new();
    folder.write("results/led.witness.graphml", drifted).write("results/led.i", PROGRAM);
    folder.check("").exits(1);
    assert_eq!(folder.states(), ["results/led.i:21 new"]);
}

#[test]
fn a_leak_is_at_the_drivers_call_of_the_allocator() {
    let program = "void *ldv_zalloc(long size) {\n  void *res = calloc(1, size);\n  return res;\n}\n\
        void led_probe(void) {\n  void *tmp = ldv_zalloc(2); char *name = (char *)tmp;\n  void *map = ldv_zalloc(8);\n  if ((long)map == (long)((void *)0))\n    return;\n  ldv_kfree_22(name);\n}\n\
        void ldv_main_7(void) {\n  void *own = ldv_zalloc(4);\n  led_probe();\n}\nint main(void) { ldv_main_7(); }\n";
    let allocation = |line| format!("{line}>ldv_zalloc 2 3<ldv_zalloc");
    let steps = format!(
        "16>main 16>ldv_main_7 {} 14>led_probe {} {} 8 10 11<led_probe 15",
        allocation(13),
        allocation(6),
        allocation(7)
    );
    let folder = Folder::new();
    folder.write("cil.i", program);
    folder.write(
        "results/w.graphml",
        project::witness("cil.i", &steps).replace("! call(reach_error())", "valid-memtrack"),
    );
    folder.check("").exits(1);
    assert_eq!(folder.states(), ["cil.i:7 new"]);
}
