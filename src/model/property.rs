//! What a verifier checks.

use std::fmt;

use serde::Serialize;

use super::paths;

/// A property, known by its SV-COMP name.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(into = "String")]
pub enum Property {
    UnreachCall,
    UnreachLabel,
    ValidDeref,
    ValidFree,
    ValidMemtrack,
    /// The three above, where nothing tells which.
    ValidMemsafety,
    ValidMemcleanup,
    NoOverflow,
    Termination,
    NoDataRace,
    NoDeadlock,
    DefBehavior,
    NoRuntimeException,
    CorrectAnnotations,
    NoDivisionByZero,
    /// Rust's own check of an index or a range.
    ValidIndex,
    /// `unwrap` and `expect` find a value.
    ValidUnwrap,
    NoPanic,
    /// Whichever checks Kani makes. Each failure names its own.
    KaniChecks,
    /// Whichever checks ESBMC was told to make. Each failure names its own.
    EsbmcChecks,
    /// Whichever checks CBMC was told to make. Each trace names the one that it fails.
    CbmcChecks,
    Other(String),
    #[default]
    Unknown,
}

/// Each property's name, and the part of its formula that gives it away once spaces are removed.
const KNOWN: [(Property, &str, &[&str]); 22] = [
    (Property::UnreachCall, "unreach-call", &["G!call(", "Gassert"]),
    (Property::UnreachLabel, "unreach-label", &["G!label("]),
    (Property::ValidDeref, "valid-deref", &["Gvalid-deref"]),
    (Property::ValidFree, "valid-free", &["Gvalid-free"]),
    (Property::ValidMemtrack, "valid-memtrack", &["Gvalid-memtrack"]),
    (Property::ValidMemsafety, "valid-memsafety", &["Gvalid-memsafety"]),
    (Property::ValidMemcleanup, "valid-memcleanup", &["Gvalid-memcleanup"]),
    (Property::NoOverflow, "no-overflow", &["G!overflow"]),
    (Property::Termination, "termination", &["Fend"]),
    (Property::NoDataRace, "no-data-race", &["G!data-race"]),
    (Property::NoDeadlock, "no-deadlock", &["G!deadlock"]),
    (Property::DefBehavior, "def-behavior", &["Gdef-behavior"]),
    (Property::NoRuntimeException, "no-runtime-exception", &["G!uncaught("]),
    (Property::CorrectAnnotations, "correct-annotations", &["CHECK(annotations"]),
    (Property::NoDivisionByZero, "no-division-by-zero", &[]),
    (Property::ValidIndex, "valid-index", &[]),
    (Property::ValidUnwrap, "valid-unwrap", &[]),
    (Property::NoPanic, "no-panic", &[]),
    (Property::KaniChecks, "kani-checks", &[]),
    (Property::EsbmcChecks, "esbmc-checks", &[]),
    (Property::CbmcChecks, "cbmc-checks", &[]),
    (Property::Unknown, "unknown", &[]),
];

impl Property {
    pub fn name(&self) -> &str {
        match self {
            Self::Other(name) => name,
            known => KNOWN.iter().find(|entry| entry.0 == *known).map_or("", |entry| entry.1),
        }
    }

    pub fn known_names() -> impl Iterator<Item = &'static str> {
        KNOWN.iter().map(|entry| entry.1)
    }

    pub fn from_name(name: &str) -> Self {
        match name.trim() {
            "" => Self::Unknown,
            // BenchExec's spelling before 2.0.
            "reach" => Self::UnreachCall,
            name => KNOWN
                .iter()
                .find(|entry| entry.1 == name)
                .map_or_else(|| Self::Other(name.to_owned()), |entry| entry.0.clone()),
        }
    }

    /// Reads the text of a property file, or a witness's specification.
    pub fn from_specification(text: &str) -> Self {
        let compact: String = text.split_whitespace().collect();
        // Some give the property's name, or the path of its file.
        let name = compact.strip_suffix(".prp").map_or(&*compact, paths::file_name);
        let mut found = KNOWN
            .iter()
            .filter(|entry| {
                entry.1.eq_ignore_ascii_case(name)
                    || entry.2.iter().any(|word| compact.contains(word))
            })
            .map(|entry| &entry.0);
        let Some(first) = found.next() else {
            return Self::Unknown;
        };
        let others: Vec<_> = found.collect();
        if others.is_empty() {
            first.clone()
        } else if others.iter().all(|other| other.family() == first.family()) {
            first.family()
        } else {
            Self::Unknown
        }
    }

    /// Reads a verifier's message, such as `valid-deref: invalid pointer in line 7`.
    pub fn named_in(message: &str) -> Option<Self> {
        let mut named =
            KNOWN.iter().filter(|entry| entry.0 != Self::Unknown && message.contains(entry.1));
        let first = named.next()?;
        named.next().is_none().then(|| first.0.clone())
    }

    /// Reads a list such as `CWE-416, CWE-825`. A double free is a use after free too, so the
    /// order matters.
    pub fn of_weaknesses(list: &str) -> Option<Self> {
        const NUMBERS: [(Property, &[&str]); 6] = [
            (Property::ValidMemtrack, &["401"]),
            (Property::ValidFree, &["415", "590", "761"]),
            (
                Property::ValidDeref,
                &["476", "416", "125", "787", "121", "122", "822", "824", "825"],
            ),
            (Property::NoOverflow, &["190", "191"]),
            (Property::NoDivisionByZero, &["369"]),
            (Property::NoDataRace, &["362", "366"]),
        ];
        let has =
            |numbers: &[&str]| list.split([',', ' ', '-']).any(|word| numbers.contains(&word));
        NUMBERS.into_iter().find(|entry| has(entry.1)).map(|entry| entry.0)
    }

    /// The specification that this property is checked as a part of.
    pub fn family(&self) -> Self {
        match self {
            Self::ValidDeref | Self::ValidFree | Self::ValidMemtrack => Self::ValidMemsafety,
            other => other.clone(),
        }
    }

    /// Whether the two can describe one fault: they are equal, or one says less than the other.
    pub fn agrees_with(&self, other: &Self) -> bool {
        let covers = |wide: &Self, narrow: &Self| wide.is_open() || *wide == narrow.family();
        self == other || covers(self, other) || covers(other, self)
    }

    /// This property, or `other` if that says the same more exactly.
    pub fn narrowed_by(&self, other: &Self) -> Self {
        let says_less = self.is_open() && *other != Self::Unknown || *self == other.family();
        if says_less { other } else { self }.clone()
    }

    /// Whether any kind of fault can violate it.
    pub fn is_open(&self) -> bool {
        matches!(self, Self::Unknown | Self::CbmcChecks | Self::KaniChecks | Self::EsbmcChecks)
    }

    pub fn is_leak(&self) -> bool {
        matches!(self, Self::ValidMemtrack | Self::ValidMemcleanup)
    }

    /// A violation in a developer's words.
    pub fn fault(&self) -> String {
        match self {
            Self::UnreachCall => "failed assertion",
            Self::UnreachLabel => "reachable error label",
            Self::ValidDeref => "invalid memory access",
            Self::ValidFree => "invalid free",
            Self::ValidMemtrack | Self::ValidMemcleanup => "memory leak",
            Self::ValidMemsafety => "memory error",
            Self::NoOverflow => "integer overflow",
            Self::Termination => "non-termination",
            Self::NoDataRace => "data race",
            Self::NoDeadlock => "deadlock",
            Self::DefBehavior => "undefined behaviour",
            Self::NoRuntimeException => "uncaught exception",
            Self::CorrectAnnotations => "violated annotation",
            Self::NoDivisionByZero => "division by zero",
            Self::ValidIndex => "index out of bounds",
            Self::ValidUnwrap => "failed unwrap",
            Self::NoPanic => "panic",
            Self::CbmcChecks | Self::KaniChecks | Self::EsbmcChecks => "failed check",
            Self::Other(name) => return format!("violation of {name}"),
            Self::Unknown => "violation",
        }
        .to_owned()
    }
}

impl From<String> for Property {
    fn from(name: String) -> Self {
        Self::from_name(&name)
    }
}

impl From<Property> for String {
    fn from(property: Property) -> Self {
        property.name().to_owned()
    }
}

impl fmt::Display for Property {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.name())
    }
}
