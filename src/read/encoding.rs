//! From bytes to text. A declared encoding is ignored, since editors and shells do not update it.

use encoding_rs::{UTF_16BE, UTF_16LE, WINDOWS_1252};

/// UTF-16 or UTF-32 if the first bytes say so, else UTF-8. Bytes that are not UTF-8 are taken for
/// Windows-1252, which includes Latin-1: verifiers copy them from the sources.
pub fn decode(bytes: Vec<u8>) -> String {
    let mut text = match bytes[..] {
        [0xff, 0xfe, 0, 0, ..] | [1..=0x7f, 0, 0, 0, ..] => utf32(&bytes, u32::from_le_bytes),
        [0, 0, 0xfe, 0xff, ..] | [0, 0, 0, 1..=0x7f, ..] => utf32(&bytes, u32::from_be_bytes),
        [0xff, 0xfe, ..] | [1..=0x7f, 0, 1..=0x7f, 0, ..] => UTF_16LE.decode(&bytes).0.into_owned(),
        [0xfe, 0xff, ..] | [0, 1..=0x7f, 0, 1..=0x7f, ..] => UTF_16BE.decode(&bytes).0.into_owned(),
        _ => String::from_utf8(bytes).unwrap_or_else(|error| mixed(error.as_bytes())),
    };
    let marks = text.len() - text.trim_start_matches('\u{feff}').len();
    text.drain(..marks);
    text
}

fn utf32(bytes: &[u8], number: fn([u8; 4]) -> u32) -> String {
    let units = bytes.as_chunks().0.iter().map(|unit| char::from_u32(number(*unit)));
    units.map(|it| it.unwrap_or(char::REPLACEMENT_CHARACTER)).collect()
}

fn mixed(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        text.push_str(&WINDOWS_1252.decode_without_bom_handling(chunk.invalid()).0);
    }
    text
}

/// The first line decides, so that the usual file is not searched.
pub fn with_unix_line_ends(text: String) -> String {
    match memchr::memchr2(b'\r', b'\n', text.as_bytes()).map(|end| text.as_bytes()[end]) {
        Some(b'\r') if text.contains('\n') => text.replace('\r', ""),
        Some(b'\r') => text.replace('\r', "\n"),
        _ => text,
    }
}
