//! Paths as text. They come from other machines, so the local path rules do not apply.

/// Forward slashes, with `.` and inner `..` resolved.
pub fn normalize(path: &str) -> String {
    let path = path.trim();
    let mut parts: Vec<&str> = Vec::new();
    for part in path.split(['/', '\\']) {
        match part {
            "" | "." => {}
            ".." if parts.last().is_some_and(|last| *last != "..") => {
                parts.pop();
            }
            part => parts.push(part),
        }
    }
    let root = if path.starts_with(['/', '\\']) { "/" } else { "" };
    format!("{root}{}", parts.join("/"))
}

/// The path without the leading `../`, which only says where the results were kept.
pub fn without_parents(path: &str) -> String {
    normalize(path).trim_start_matches("../").to_owned()
}

pub fn is_absolute(path: &str) -> bool {
    path.starts_with(['/', '\\'])
        || path.get(1..3).is_some_and(|start| start == ":/" || start == ":\\")
}

pub fn join(folder: &str, path: &str) -> String {
    if is_absolute(path) || folder.is_empty() {
        normalize(path)
    } else {
        normalize(&format!("{folder}/{path}"))
    }
}

pub fn folder(path: &str) -> &str {
    path.rfind(['/', '\\']).map_or("", |slash| &path[..slash])
}

/// From the path's own folder up to the root, which is the empty path.
pub fn folders_above(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(folder(path)), |below| (!below.is_empty()).then(|| folder(below)))
}

/// What follows the last dot of the file's name, if it has one.
pub fn ending(path: &str) -> &str {
    file_name(path).rsplit_once('.').map_or("", |(_, ending)| ending)
}

pub fn file_name(path: &str) -> &str {
    path.rfind(['/', '\\']).map_or(path, |slash| &path[slash + 1..])
}

/// The file name without its last extension.
pub fn stem(path: &str) -> &str {
    let name = file_name(path);
    name.rsplit_once('.').map(|split| split.0).filter(|stem| !stem.is_empty()).unwrap_or(name)
}

/// Whether `path` is `tail`, or ends with a slash and `tail`.
pub fn ends_with(path: &str, tail: &str) -> bool {
    path.strip_suffix(tail).is_some_and(|head| head.is_empty() || head.ends_with('/'))
}

/// The name that a compressed file has once it is unpacked.
pub fn uncompressed(path: &str) -> &str {
    [".gz", ".bz2", ".xz"].iter().find_map(|suffix| path.strip_suffix(suffix)).unwrap_or(path)
}

/// The CBMC starter kit writes a proof's results to `<proof>/logs`.
pub fn without_logs(path: &str) -> &str {
    if file_name(path) == "logs" { folder(path) } else { path }
}
