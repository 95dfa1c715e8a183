//! From a coverage file's records to the lines of the files that developers edit.

use std::collections::BTreeMap;

use crate::model::coverage::{Coverage, FileCoverage, FunctionCoverage};
use crate::model::paths;
use crate::model::property::Property;
use crate::read::FileRecord;
use crate::source::{SourceFile, SourceTree};

/// `folder` is the coverage file's own in the sources.
pub fn located(
    records: &[FileRecord<'_>],
    property: &Property,
    tree: &SourceTree,
    folder: Option<&str>,
) -> Coverage {
    let mut coverage = Coverage::default();
    for record in records {
        let found = tree.resolve_for_witness(record.file, &[], folder);
        let source = found.as_deref().and_then(|path| tree.file(path));
        let analysed = found.unwrap_or_else(|| paths::without_parents(record.file));
        for (original, part) in by_original_file(record, source.as_deref()) {
            let resolve = |original| {
                tree.resolve_from(Some(paths::folder(&analysed)), original, &[])
                    .unwrap_or_else(|| paths::without_parents(original))
            };
            let file = original.map_or_else(|| analysed.clone(), resolve);
            coverage.add_file(property.clone(), file, part);
        }
    }
    coverage
}

/// Applies the `#line` directives of `source`. `None` stands for the analysed file itself.
fn by_original_file<'s>(
    record: &FileRecord<'_>,
    source: Option<&'s SourceFile>,
) -> BTreeMap<Option<&'s str>, FileCoverage> {
    let original =
        |line| source.and_then(|source| source.original_position(line)).unwrap_or((None, line));
    let mut lines: BTreeMap<_, Vec<(u32, bool)>> = BTreeMap::new();
    for &(line, is_reached) in &record.lines {
        let (file, line) = original(line);
        lines.entry(file).or_default().push((line, is_reached));
    }
    let summed = |lines: Vec<(u32, bool)>| FileCoverage {
        code: lines.iter().map(|(line, _)| *line).collect(),
        reached: lines
            .iter()
            .filter(|(_, is_reached)| *is_reached)
            .map(|(line, _)| *line)
            .collect(),
        ..FileCoverage::default()
    };
    let mut files: BTreeMap<_, _> =
        lines.into_iter().map(|(file, lines)| (file, summed(lines))).collect();
    for (name, &(line, reached)) in &record.functions {
        if let Some((file, line)) = line.map(original) {
            let function = FunctionCoverage { line, reached };
            files.entry(file).or_default().add_function((*name).to_owned(), function);
        }
    }
    files
}
