//! The kinds of diagnostic. Tools match on these spellings, so one that is released stays.

use std::fmt;

use serde::de::Error;
use serde::{Deserialize, Deserializer};

use crate::{Diagnostic, Severity};

/// What kind of diagnostic it is, whatever its wording. docs/diagnostics.md has the list.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Code(&'static str);

macro_rules! codes {
    ($($(#[$doc:meta])* $name:ident = $spelling:literal;)*) => {
        impl Code {
            $($(#[$doc])* pub const $name: Code = Code($spelling);)*
        }

        const GENERAL: &[&str] = &[$($spelling),*];
    };
}

codes! {
    /// A directive or a macro is wrong, or `#error` was reached.
    PREPROCESSOR = "preprocessor";
    /// The text can't be parsed.
    SYNTAX = "syntax";
    /// The program breaks a rule of its language or of DXIL.
    INVALID = "invalid";
    /// No declaration of a name is in sight.
    UNKNOWN_NAME = "unknown-name";
    ROOT_SIGNATURE = "root-signature";
    /// A loop with `[unroll]` stays a loop.
    UNROLL = "unroll";
    /// The input is past one of the limits in docs/limits.md.
    LIMIT = "limit";
    /// This compiler lacks something that DXC may have.
    UNSUPPORTED = "unsupported";
    /// The flags are wrong, or don't fit the input.
    OPTIONS = "options";
    /// A file is missing, or can't be read or written.
    FILE = "file";
    /// It comes from the DXC that `--fallback-dxc` ran.
    FALLBACK = "fallback";
    /// A bug in this compiler.
    INTERNAL = "internal";
}

/// The warnings that flags and pragmas can name.
const WARNINGS: &[&str] = &[
    "#pragma-messages",
    "#warnings",
    "attribute-statement",
    "constant-conversion",
    "conversion",
    "division-by-zero",
    "effects-syntax",
    "ignored-attributes",
    "ignored-pragmas",
    "literal-conversion",
    "macro-redefined",
    "misplaced-attributes",
    "missing-declarations",
    "no-effect",
    "payload-access-shader",
    "packoffset-mix",
    "semantic-overridden",
    "unknown-attributes",
];

impl Code {
    pub fn as_str(self) -> &'static str {
        self.0
    }

    /// The `NAME` of `-Wno-NAME`, if there is such a flag.
    pub fn warning_name(self) -> Option<&'static str> {
        (!GENERAL.contains(&self.0)).then_some(self.0)
    }

    /// An error of this kind, as yet with no place.
    pub fn error<P>(self, message: impl Into<String>) -> Diagnostic<P> {
        let (severity, message) = (Severity::Error, message.into());
        Diagnostic { severity, code: self, message, place: None, notes: Vec::new() }
    }

    /// A warning of this kind, as yet with no place.
    pub fn warning<P>(self, message: impl Into<String>) -> Diagnostic<P> {
        Diagnostic { severity: Severity::Warning, ..self.error(message) }
    }

    pub(crate) fn of_warning(name: &'static str) -> Code {
        debug_assert!(WARNINGS.contains(&name), "`{name}` is not in the list of warnings");
        Code(name)
    }
}

impl<P> Diagnostic<P> {
    /// The name of warnings about what DXC ignores in silence. `-WX` leaves them warnings.
    pub const NO_EFFECT: &'static str = "no-effect";
}

impl fmt::Debug for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0)
    }
}

impl<'de> Deserialize<'de> for Code {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Code, D::Error> {
        let name = String::deserialize(deserializer)?;
        let known = GENERAL.iter().chain(WARNINGS).find(|it| **it == name);
        known.map(|it| Code(it)).ok_or_else(|| D::Error::custom(format!("unknown code `{name}`")))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_manual_lists_each_code() {
        let page = include_str!("../../../docs/diagnostics.md");
        let rows = page.lines().filter_map(|line| line.strip_prefix("| `")?.split('`').next());
        assert_eq!(Vec::from_iter(rows), [GENERAL, WARNINGS].concat());
    }
}
