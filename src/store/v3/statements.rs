//! A function's statements. They are most of a large snapshot, so they are packed.

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::model::code::StatementCode;
use crate::store::Convert;

/// The hash of no text, which a function's entry and its exit have.
const EMPTY: u32 = 0x811c_9dc5;

#[derive(Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "Stored", into = "Stored")]
#[schemars(with = "Stored")]
pub struct Statements(Vec<StatementCode>);

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(untagged)]
#[schemars(rename = "StoredStatements")]
enum Stored {
    /// Base64. Each statement starts with a LEB128 number: four times the lines since the last one,
    /// plus 2 if its two hashes follow, big-endian, plus 1 if its condition follows them, in LEB128.
    Packed(String),
    /// As in version 2: the line, the hash of the text, the hash without names, and the number of
    /// the condition around it. The entry is no condition, so 0 means none.
    Listed(Vec<(u32, u32, u32, u32)>),
}

impl Statements {
    /// There is an entry, and each condition comes before the statements that it guards.
    pub fn are_well_formed(&self) -> bool {
        let mut numbered = self.0.iter().zip(0..);
        !self.0.is_empty() && numbered.all(|(statement, number)| statement.guard < Some(number))
    }
}

impl From<Statements> for Stored {
    fn from(statements: Statements) -> Self {
        let (mut bytes, mut last_line) = (Vec::new(), 0);
        for StatementCode { line, text, skeleton, guard } in statements.0 {
            let has_hashes = (text, skeleton) != (EMPTY, EMPTY);
            let flags = 2 * u64::from(has_hashes) + u64::from(guard.is_some());
            write_number(&mut bytes, 4 * u64::from(line.wrapping_sub(last_line)) + flags);
            if has_hashes {
                bytes.extend(text.to_be_bytes());
                bytes.extend(skeleton.to_be_bytes());
            }
            if let Some(guard) = guard {
                write_number(&mut bytes, guard.into());
            }
            last_line = line;
        }
        Self::Packed(STANDARD_NO_PAD.encode(bytes))
    }
}

impl TryFrom<Stored> for Statements {
    type Error = &'static str;

    fn try_from(stored: Stored) -> Result<Self, Self::Error> {
        let listed = |(line, text, skeleton, guard)| StatementCode {
            line,
            text,
            skeleton,
            guard: (guard > 0).then_some(guard),
        };
        match stored {
            Stored::Listed(all) => Ok(Self(all.into_iter().map(listed).collect())),
            Stored::Packed(text) => {
                unpack(&text).map(Self).ok_or("a function's statements are damaged")
            }
        }
    }
}

fn unpack(text: &str) -> Option<Vec<StatementCode>> {
    let bytes = STANDARD_NO_PAD.decode(text).ok()?;
    let (mut rest, mut line) = (&bytes[..], 0u32);
    let mut statements = Vec::new();
    while !rest.is_empty() {
        let head = read_number(&mut rest)?;
        line = line.wrapping_add(u32::try_from(head / 4).ok()?);
        let (text, skeleton) = if head & 2 == 0 {
            (EMPTY, EMPTY)
        } else {
            (read_hash(&mut rest)?, read_hash(&mut rest)?)
        };
        let guard =
            if head & 1 == 0 { None } else { Some(read_number(&mut rest)?.try_into().ok()?) };
        statements.push(StatementCode { line, text, skeleton, guard });
    }
    Some(statements)
}

fn write_number(bytes: &mut Vec<u8>, mut number: u64) {
    while number >= 0x80 {
        bytes.push(number as u8 | 0x80);
        number >>= 7;
    }
    bytes.push(number as u8);
}

fn read_number(rest: &mut &[u8]) -> Option<u64> {
    let mut number = 0;
    for shift in (0..u64::BITS).step_by(7) {
        let byte = *rest.split_off_first()?;
        number |= u64::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            return Some(number);
        }
    }
    None
}

fn read_hash(rest: &mut &[u8]) -> Option<u32> {
    Some(u32::from_be_bytes(rest.split_off(..4)?.try_into().ok()?))
}

impl Convert<Vec<StatementCode>> for Statements {
    fn convert(&self) -> Vec<StatementCode> {
        self.0.clone()
    }
}

impl Convert<Statements> for Vec<StatementCode> {
    fn convert(&self) -> Statements {
        Statements(self.clone())
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), ..Default::default() })]

        #[test]
        fn packing_loses_nothing(all in prop::collection::vec(any::<(u32, Option<(u32, u32)>, Option<u32>)>(), 0..9)) {
            let statement = |(line, hashes, guard): (u32, Option<(u32, u32)>, Option<u32>)| {
                let (text, skeleton) = hashes.unwrap_or((EMPTY, EMPTY));
                StatementCode { line, text, skeleton, guard }
            };
            let statements = Statements(all.into_iter().map(statement).collect());
            prop_assert!(Statements::try_from(Stored::from(statements.clone())) == Ok(statements));
        }

        #[test]
        fn what_is_cut_short_is_refused(length in 1..9usize) {
            let whole = [2, 1, 2, 3, 4, 5, 6, 7, 8];
            prop_assert_eq!(unpack(&STANDARD_NO_PAD.encode(&whole[..length])), None);
        }
    }
}
