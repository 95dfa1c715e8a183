//! `#line 40 "drv.c"` and the preprocessor's `# 40 "drv.c" 2`.

use std::sync::Arc;

pub struct LineMap(Vec<Directive>);

struct Directive {
    /// The line after the directive.
    physical: u32,
    original: u32,
    file: Option<Arc<str>>,
}

impl LineMap {
    pub fn new(text: &str) -> Self {
        let mut directives = Vec::new();
        let mut file: Option<Arc<str>> = None;
        for (physical, line) in (2..).zip(text.lines()) {
            let Some((original, name)) = parse(line) else { continue };
            // Names such as <built-in> are not files.
            if let Some(name) = name.filter(|name| !name.starts_with('<')) {
                file = Some(name.replace("\\\\", "/").into());
            }
            directives.push(Directive { physical, original, file: file.clone() });
        }
        Self(directives)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn original(&self, line: u32) -> Option<(Option<&str>, u32)> {
        let before = self.0.partition_point(|directive| directive.physical <= line);
        let directive = &self.0[before.checked_sub(1)?];
        let original = directive.original.saturating_add(line - directive.physical);
        Some((directive.file.as_deref(), original.max(1)))
    }
}

fn parse(line: &str) -> Option<(u32, Option<&str>)> {
    let rest = line.trim_start().strip_prefix('#')?.trim_start();
    let rest = rest.strip_prefix("line").unwrap_or(rest).trim_start();
    let (number, rest) = rest.split_once([' ', '\t']).unwrap_or((rest, ""));
    Some((number.parse().ok()?, rest.split('"').nth(1)))
}
