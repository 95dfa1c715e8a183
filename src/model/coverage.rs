//! Which lines and functions the verifiers visited. A visited line is not thereby proved safe.

use std::collections::BTreeMap;

use serde::Serialize;

use super::lines::Lines;
use super::property::Property;

/// A share of lines that falls by fewer percentage points than this is noise.
const MIN_DROP: f64 = 1.0;

/// The coverage of each file for each property. A file that lies in the sources has its path there.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Coverage(pub BTreeMap<Property, BTreeMap<String, FileCoverage>>);

#[derive(Clone, Debug, Default, PartialEq)]
pub struct FileCoverage {
    /// The lines that have code, reached or not.
    pub code: Lines,
    /// The lines of code that some run reached.
    pub reached: Lines,
    pub functions: BTreeMap<String, FunctionCoverage>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct FunctionCoverage {
    pub line: u32,
    pub reached: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Tally {
    pub reached: u64,
    pub total: u64,
}

impl Coverage {
    /// A line counts as reached if any run reached it.
    pub fn add(&mut self, other: Self) {
        for (property, files) in other.0 {
            for (file, coverage) in files {
                self.add_file(property.clone(), file, coverage);
            }
        }
    }

    pub fn add_file(&mut self, property: Property, file: String, coverage: FileCoverage) {
        self.0.entry(property).or_default().entry(file).or_default().add(coverage);
    }

    /// The lines of all files.
    pub fn lines(&self, property: &Property) -> Tally {
        let files = self.0.get(property).into_iter().flat_map(BTreeMap::values);
        files.map(FileCoverage::lines).fold(Tally::default(), |sum, file| Tally {
            reached: sum.reached + file.reached,
            total: sum.total + file.total,
        })
    }

    /// The properties whose share of reached lines fell, with the lines before and now.
    pub fn drops_since<'a>(&'a self, earlier: &Self) -> Vec<(&'a Property, Tally, Tally)> {
        let compared =
            self.0.keys().map(|property| (property, earlier.lines(property), self.lines(property)));
        compared.filter(|(_, before, now)| before.percent() - now.percent() >= MIN_DROP).collect()
    }
}

impl FileCoverage {
    pub fn add(&mut self, other: Self) {
        self.code.add(other.code);
        self.reached.add(other.reached);
        for (name, function) in other.functions {
            self.add_function(name, function);
        }
    }

    pub fn add_function(&mut self, name: String, function: FunctionCoverage) {
        let known = self.functions.entry(name).or_insert(function);
        known.line = known.line.min(function.line);
        known.reached |= function.reached;
    }

    pub fn lines(&self) -> Tally {
        Tally { reached: self.reached.count(), total: self.code.count() }
    }
}

impl Tally {
    pub fn percent(self) -> f64 {
        100.0 * self.reached as f64 / self.total.max(1) as f64
    }
}
