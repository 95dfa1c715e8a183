//! Workloads that are large in one respect each.

use std::io::Write;
use std::path::Path;

use anyhow::Result;
use serde_json::json;

use crate::graphml::{Source, Witness, create};
use crate::kernel::Driver;

pub struct Axis {
    pub name: &'static str,
    /// Ten times the usual size.
    pub large: usize,
    /// The head differs from the baseline.
    pub changes: bool,
    /// Takes the checkout, the size and the version.
    pub write: fn(&Path, usize, usize) -> Result<()>,
}

pub const ALL: [Axis; 14] = [
    Axis { name: "traces", large: 280_000, changes: false, write: traces },
    Axis { name: "traces-in-a-task", large: 30_000, changes: false, write: traces_in_a_task },
    Axis { name: "classes-in-a-task", large: 10_000, changes: false, write: classes_in_a_task },
    Axis { name: "edges", large: 1_000_000, changes: false, write: edges },
    Axis { name: "call-depth", large: 10_000, changes: false, write: call_depth },
    Axis { name: "benchexec-tasks", large: 100_000, changes: false, write: benchexec_tasks },
    Axis { name: "proofs", large: 15_000, changes: false, write: proofs },
    Axis { name: "edited-proofs", large: 15_000, changes: true, write: proofs },
    Axis { name: "scopes", large: 200, changes: false, write: scopes },
    Axis { name: "threads", large: 10_000, changes: false, write: threads },
    Axis { name: "source-bytes", large: 20_000_000, changes: false, write: source_bytes },
    Axis { name: "replaced", large: 10_000, changes: true, write: replaced },
    Axis { name: "replaced-in-a-task", large: 10_000, changes: true, write: replaced_in_a_task },
    Axis { name: "renamed-in-a-task", large: 10_000, changes: true, write: renamed_in_a_task },
];

fn save(checkout: &Path, driver: &Driver, traces: usize, calls: usize) -> Result<()> {
    driver.source.save(checkout)?;
    (0..traces).try_for_each(|number| driver.trace(checkout, number, calls))
}

fn traces(checkout: &Path, size: usize, _: usize) -> Result<()> {
    (0..400).try_for_each(|task| save(checkout, &Driver::plain(task, 2), size / 400, 1))
}

fn traces_in_a_task(checkout: &Path, size: usize, _: usize) -> Result<()> {
    save(checkout, &Driver::plain(0, 3), size, 5)
}

fn classes_in_a_task(checkout: &Path, size: usize, _: usize) -> Result<()> {
    save(checkout, &Driver::plain(0, size), size, 1)
}

fn edges(checkout: &Path, size: usize, _: usize) -> Result<()> {
    save(checkout, &Driver::plain(0, 1), 1, size / 10)
}

fn call_depth(checkout: &Path, size: usize, _: usize) -> Result<()> {
    let mut source = Source::new("src/deep.c".to_owned());
    let mut level = |depth: usize| {
        let name = if depth == 0 { "main".to_owned() } else { format!("level{depth}") };
        source.function(name, [format!("level{}(device->buffer);", depth + 1)])
    };
    let levels: Vec<_> = (0..size).map(&mut level).collect();
    source.save(checkout)?;
    let mut witness = Witness::start(&checkout.join("results/w.graphml"), &source, "violation")?;
    levels.windows(2).try_for_each(|pair| witness.enter(pair[0].head + 1, &pair[1]))?;
    witness.fail(levels[size - 1].head + 1)
}

fn benchexec_tasks(checkout: &Path, size: usize, _: usize) -> Result<()> {
    let mut out = create(&checkout.join("results/all.results.xml"))?;
    writeln!(out, "<result benchmarkname=\"all\" tool=\"Prover\" version=\"1\">")?;
    for task in 0..size {
        create(&checkout.join(format!("src/{}/{task}.c", task / 1000)))?;
        let name = format!("../src/{}/{task}.c", task / 1000);
        writeln!(
            out,
            "<run name=\"{name}\" files=\"[{name}]\" properties=\"unreach-call\">\
             <column title=\"status\" value=\"true\"/><column title=\"cputime\" value=\"1.5s\"/></run>"
        )?;
    }
    Ok(writeln!(out, "</result>")?)
}

/// Version 1 adds a function to each file, so that every one has to be parsed again.
fn proofs(checkout: &Path, size: usize, version: usize) -> Result<()> {
    for task in 0..size {
        let mut driver = Driver::plain(task, 0);
        if version == 1 {
            driver.source.function("added".to_owned(), []);
        }
        driver.source.save(checkout)?;
        let path = checkout.join(format!("results/{task}.graphml"));
        let mut witness = Witness::start(&path, &driver.source, "correctness")?;
        (2..102).try_for_each(|line| witness.step(line, &[]))?;
        witness.end("invariant", "device != 0")?;
    }
    Ok(())
}

fn threads(checkout: &Path, size: usize, _: usize) -> Result<()> {
    let mut source = Source::new("src/threads.c".to_owned());
    let worker = source.function("worker".to_owned(), ["device->state = 1;".to_owned()]);
    let main = source.function("main".to_owned(), ["pthread_create(0, 0, worker, 0);".to_owned()]);
    source.save(checkout)?;
    let mut witness = Witness::start(&checkout.join("results/w.graphml"), &source, "violation")?;
    for thread in (1..=size).map(|thread| thread.to_string()) {
        witness.step(main.head + 1, &[("threadId", "0"), ("createThread", &thread)])?;
        witness.step(worker.head, &[("threadId", &thread), ("enterFunction", "worker")])?;
        witness.step(worker.head + 1, &[("threadId", &thread), ("note", "State is written")])?;
    }
    witness.fail(worker.head + 1)
}

fn source_bytes(checkout: &Path, size: usize, _: usize) -> Result<()> {
    const BYTES_PER_FUNCTION: usize = 125;
    let mut driver = Driver::plain(0, 3);
    for number in 0..size / BYTES_PER_FUNCTION {
        let body = [
            format!("# {number} \"include/generated.h\""),
            format!("device->state += unused{}(device);", number / 2),
        ];
        driver.source.function(format!("unused{number}"), body);
    }
    save(checkout, &driver, 30, 10)
}

fn replaced(checkout: &Path, size: usize, version: usize) -> Result<()> {
    let bug = |bug| (format!("probe{bug}"), format!("device->buffer[{bug}] = {version};"));
    (0..size / 10).try_for_each(|task| save(checkout, &Driver::new(task, 10, bug), 10, 1))
}

fn replaced_in_a_task(checkout: &Path, size: usize, version: usize) -> Result<()> {
    let bug = |bug| (format!("probe{bug}"), format!("device->buffer[{bug}] = {version};"));
    save(checkout, &Driver::new(0, size, bug), size, 1)
}

fn renamed_in_a_task(checkout: &Path, size: usize, version: usize) -> Result<()> {
    let bug = |bug| (format!("probe{bug}_v{version}"), format!("device->buffer[{bug}] = 0;"));
    save(checkout, &Driver::new(0, size, bug), size, 1)
}

/// Proofs of 2,000 checks each, with coverage, over one library.
fn scopes(checkout: &Path, size: usize, _: usize) -> Result<()> {
    let (mut library, mut checks, mut goals) = (String::new(), Vec::new(), Vec::new());
    for function in 0..100 {
        let name = format!("read{function}");
        library += &format!("void {name}(int *items) {{\n");
        for index in 0..20 {
            library += &format!("  total += items[{index}] * {function};\n");
            let line = (function * 22 + index + 2).to_string();
            let place = json!({"file": "src/lib.c", "function": name, "line": line});
            checks.push(json!({
                "property": format!("{name}.pointer_dereference.{index}"), "status": "SUCCESS", "sourceLocation": place,
                "description": format!("dereference failure: pointer NULL in items[{index}]"),
            }));
            let lines = json!({"src/lib.c": {&name: line}});
            goals.push(
                json!({"status": "satisfied", "sourceLocation": place, "basicBlockLines": lines}),
            );
        }
        library += "}\n";
    }
    let program = json!({"program": "CBMC 6.6.0"});
    let result = json!([program, {"result": checks}, {"cProverStatus": "success"}]).to_string();
    let coverage = json!([program, {"goals": goals, "totalGoals": goals.len()}]).to_string();
    let write = |name: String, text: &str| {
        anyhow::Ok(create(&checkout.join(name))?.write_all(text.as_bytes())?)
    };
    write("src/lib.c".to_owned(), &library)?;
    for task in 0..size {
        write(
            format!("proofs/p{task}.c"),
            &format!("int main(void) {{ read{}(0); }}\n", task % 100),
        )?;
        write(format!("results/proofs/p{task}/result.json"), &result)?;
        write(format!("results/proofs/p{task}/coverage.json"), &coverage)?;
    }
    Ok(())
}
