//! A project of the starter kit's shape, with recorded results, for timing `affected`.

use std::collections::BTreeMap;
use std::path::Path;
use std::process::Command;

use anyhow::Result;
use serde_json::json;
use sha2::{Digest, Sha256};

use crate::measure::{Usage, best_of, check, measure};

pub const PROOFS: usize = 1000;
const MODULES: usize = 100;
const FUNCTIONS: usize = 30;
const HEADERS: usize = 50;
/// Each proof links this many modules, and runs a chain of calls through them.
const LINKED: usize = 8;

/// Times `affected` after an edit of one function.
pub fn run(binary: &Path, checkout: &Path) -> Result<Usage> {
    let mut project = Project { checkout, hashes: BTreeMap::new() };
    let includes: String =
        (0..HEADERS).map(|number| format!("#include \"h{number}.h\"\n")).collect();
    for number in 0..HEADERS {
        let macros = (0..100).map(|line| format!("#define LIMIT_{number}_{line} {line}\n"));
        project.write(&format!("src/h{number}.h"), &macros.collect::<String>())?;
    }
    for module in 0..MODULES {
        project.write(&format!("src/m{module}.c"), &(includes.clone() + &functions(module)))?;
    }
    project.write("proofs/Makefile.common", &"CBMCFLAGS += --unwind 2\n".repeat(1000))?;
    (0..PROOFS).try_for_each(|proof| project.add_proof(proof))?;
    check(binary, checkout, None, &checkout.join("baseline"))?;
    project.write("src/m12.c", &(includes + &functions(12).replacen("x + 1", "x + 2", 1)))?;
    let arguments = ["affected", "--baseline=baseline", "--source-root=."];
    best_of(3, || measure(Command::new(binary).current_dir(checkout).args(arguments)))
}

fn functions(module: usize) -> String {
    let function = |number| {
        format!("int f{module}_{number}(int x) {{\n  return f{}_{number}(x + 1);\n}}\n", module + 1)
    };
    (0..FUNCTIONS).map(function).collect()
}

struct Project<'a> {
    checkout: &'a Path,
    hashes: BTreeMap<String, String>,
}

impl Project<'_> {
    fn write(&mut self, name: &str, text: &str) -> Result<()> {
        let path = self.checkout.join(name);
        path.parent().map(std::fs::create_dir_all).transpose()?;
        self.hashes.insert(name.to_owned(), hex::encode(Sha256::digest(text)));
        Ok(std::fs::write(path, text)?)
    }

    fn add_proof(&mut self, proof: usize) -> Result<()> {
        let (first, number) = (proof % (MODULES - LINKED), proof % FUNCTIONS);
        let (folder, modules) = (format!("proofs/p{proof}"), first..first + LINKED);
        let harness = format!("{folder}/p{proof}_harness.c");
        self.write(
            &harness,
            &format!("void harness(void) {{\n  assert(f{first}_{number}(1));\n}}\n"),
        )?;
        self.write(&format!("{folder}/Makefile"), "include ../Makefile.common\n")?;

        let linked = modules.clone().map(|module| format!("src/m{module}.c"));
        let compiled: Vec<String> = linked.chain([harness.clone()]).collect();
        let headers = (0..HEADERS).map(|header| format!("src/h{header}.h"));
        let sources: BTreeMap<String, &String> = headers
            .chain(compiled.clone())
            .map(|name| (name.clone(), &self.hashes[&name]))
            .collect();
        let function = |file: String, line| json!({"file": file, "line": line, "digest": "1"});
        let of_module = |module| {
            (
                format!("f{module}_{number}"),
                function(format!("src/m{module}.c"), HEADERS + 3 * number + 3),
            )
        };
        let mut functions: BTreeMap<_, _> = modules.map(of_module).collect();
        let entry = json!({"file": harness, "line": 3, "digest": "1", "is_entry": true});
        functions.insert("harness".to_owned(), entry);
        let command = [vec!["cbmc".to_owned(), "--function=harness".to_owned()], compiled].concat();
        let record = json!({
            "version": 2, "command": command, "ending": {"exited": 0}, "is_from_build": true,
            "wall_seconds": 1, "cpu_seconds": 1, "memory_bytes": 1, "verifier_version": "6.6.0",
            "harness": harness, "sources": sources, "functions": functions, "types": "1",
        });
        let place = json!({"file": harness, "function": "harness", "line": "2"});
        let check = json!({"property": "harness.assertion.1", "status": "SUCCESS", "sourceLocation": place});
        let result =
            json!([{"program": "CBMC 6.6.0"}, {"result": [check]}, {"cProverStatus": "success"}]);
        self.write(&format!("results/{folder}/proofwatch-run.json"), &record.to_string())?;
        self.write(&format!("results/{folder}/result.json"), &result.to_string())
    }
}
