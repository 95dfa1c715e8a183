//! Coverage in lcov's format, as CPAchecker and Klever write it.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};

const ADVICE: &str = "the coverage file is cut short or damaged, so run the verifier again";

/// What one `SF` record says. Lines are those of the file that was analysed.
#[derive(Debug, Default, PartialEq)]
pub struct FileRecord<'a> {
    pub file: &'a str,
    /// Each line with code, and whether it was visited.
    pub lines: Vec<(u32, bool)>,
    /// Each function's first line, and whether it was visited.
    pub functions: BTreeMap<&'a str, (Option<u32>, bool)>,
    /// lcov 2 gives a function's line under a number, before its names.
    numbered: BTreeMap<&'a str, u32>,
}

pub fn recognizes(start: &str) -> bool {
    let mut lines =
        start.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#'));
    lines.next().is_some_and(|line| line.starts_with("TN:") || line.starts_with("SF:"))
}

pub fn read(text: &str) -> Result<Vec<FileRecord<'_>>> {
    let (mut records, mut open) = (Vec::new(), None);
    for (index, line) in text.lines().map(str::trim).enumerate() {
        match (line.split_once(':').unwrap_or((line, "")), &mut open) {
            (("SF", file), _) => {
                records.extend(open.replace(FileRecord { file, ..FileRecord::default() }));
            }
            (("end_of_record", _), _) => records.extend(open.take()),
            ((key @ ("DA" | "FN" | "FNDA" | "FNL" | "FNA"), fields), Some(record)) => {
                record.add(key, fields).with_context(|| {
                    format!("line {}: a malformed `{key}` entry; {ADVICE}", index + 1)
                })?;
            }
            _ => {}
        }
    }
    ensure!(open.is_none(), "the last record has no `end_of_record`; {ADVICE}");
    Ok(records)
}

impl<'a> FileRecord<'a> {
    fn add(&mut self, key: &str, fields: &'a str) -> Option<()> {
        let (number, rest) = fields.split_once(',')?;
        let is_visited = |count: &str| count.trim().parse::<f64>().ok().map(|count| count > 0.0);
        match key {
            "DA" => {
                let count = rest.split(',').next()?;
                self.lines.push((number.trim().parse().ok()?, is_visited(count)?));
            }
            "FN" => {
                // lcov 2 puts the last line before the name.
                let with_end = rest.split_once(',').filter(|(end, _)| end.parse::<u32>().is_ok());
                let name = with_end.map_or(rest, |(_, name)| name);
                self.functions.entry(name).or_default().0 = Some(number.trim().parse().ok()?);
            }
            "FNL" => {
                self.numbered.insert(number, rest.split(',').next()?.trim().parse().ok()?);
            }
            "FNA" => {
                let (count, name) = rest.split_once(',')?;
                self.functions
                    .insert(name, (self.numbered.get(number).copied(), is_visited(count)?));
            }
            _ => self.functions.entry(rest).or_default().1 |= is_visited(number)?,
        }
        Some(())
    }
}
