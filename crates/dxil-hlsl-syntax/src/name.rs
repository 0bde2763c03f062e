//! Interned spellings, so that a token is a small number that compares in one step.

use std::fmt;
use std::sync::LazyLock;

use dashmap::DashMap;
use rustc_hash::FxBuildHasher;

/// The spelling of an identifier or of any other token.
///
/// Its number depends on what the process saw before, so it has no order and its `Hash` must not
/// reach an output or a stored key: use [`Name::as_str`] for those.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Name(u32);

struct Interner {
    names: DashMap<&'static str, Name, FxBuildHasher>,
    spellings: boxcar::Vec<&'static str>,
}

static INTERNER: LazyLock<Interner> = LazyLock::new(|| {
    // A fixed shard count spares each process a look at the machine's CPU limits.
    let names = DashMap::with_capacity_and_hasher_and_shard_amount(896, FxBuildHasher, 8);
    for (index, &spelling) in KNOWN.iter().enumerate() {
        names.insert(spelling, Name(index as u32));
    }
    Interner { names, spellings: boxcar::Vec::new() }
});

impl Name {
    pub fn new(spelling: &str) -> Name {
        let interner = &*INTERNER;
        if let Some(name) = interner.names.get(spelling) {
            return *name;
        }
        let spelling: &'static str = Box::leak(spelling.into());
        *interner
            .names
            .entry(spelling)
            .or_insert_with(|| Name((KNOWN.len() + interner.spellings.push(spelling)) as u32))
    }

    /// The name of one character, if the grammar mentions it.
    pub(crate) fn of_byte(byte: u8) -> Option<Name> {
        static NAMES: [u8; 256] = {
            let (mut table, mut index) = ([0; 256], 0);
            while index < KNOWN.len() {
                if let [byte] = KNOWN[index].as_bytes() {
                    table[*byte as usize] = index as u8;
                }
                index += 1;
            }
            assert!(index <= 256);
            table
        };
        Some(Name(NAMES[usize::from(byte)].into())).filter(|&name| name != sym::EMPTY)
    }

    #[inline]
    pub fn as_str(self) -> &'static str {
        let index = self.0 as usize;
        KNOWN.get(index).copied().unwrap_or_else(|| INTERNER.spellings[index - KNOWN.len()])
    }

    /// Whether this word can never name anything.
    pub(crate) fn is_reserved(self) -> bool {
        (sym::AUTO.0..=sym::WHILE.0).contains(&self.0)
    }

    pub(crate) fn reserved() -> impl Iterator<Item = Name> {
        (sym::AUTO.0..=sym::WHILE.0).map(Name)
    }

    /// A dense number, for tables that live no longer than the process.
    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

impl fmt::Debug for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self.as_str(), f)
    }
}

macro_rules! known {
    ($($name:ident $spelling:literal)*) => {
        const KNOWN: &[&str] = &[$($spelling),*];

        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        enum Known { $($name),* }

        /// The spellings that the grammar mentions, as constants to match on.
        pub(crate) mod sym {
            $(pub const $name: super::Name = super::Name(super::Known::$name as u32);)*
        }
    };
}

known! {
    EMPTY ""
    L_PAREN "(" R_PAREN ")" L_BRACKET "[" R_BRACKET "]" L_BRACE "{" R_BRACE "}"
    COMMA "," SEMI ";" COLON ":" COLON2 "::" QUESTION "?" DOT "." ELLIPSIS "..." ARROW "->"
    HASH "#" HASH2 "##" TILDE "~" BANG "!" PLUS2 "++" MINUS2 "--" AMP2 "&&" PIPE2 "||"
    PLUS "+" MINUS "-" STAR "*" SLASH "/" PERCENT "%" AMP "&" PIPE "|" CARET "^" SHL "<<" SHR ">>"
    LT "<" GT ">" LE "<=" GE ">=" EQ2 "==" NE "!=" EQ "="
    PLUS_EQ "+=" MINUS_EQ "-=" STAR_EQ "*=" SLASH_EQ "/=" PERCENT_EQ "%=" AMP_EQ "&=" PIPE_EQ "|="
    CARET_EQ "^=" SHL_EQ "<<=" SHR_EQ ">>="

    // Reserved words run from `auto` to `while`.
    AUTO "auto" BREAK "break" CASE "case" CBUFFER "cbuffer" CENTROID "centroid" CLASS "class"
    COLUMN_MAJOR "column_major" CONST "const" CONTINUE "continue" DEFAULT "default"
    DISCARD "discard" DO "do" ELSE "else" ENUM "enum" EXPORT "export" EXTERN "extern" FALSE "false"
    FOR "for" GOTO "goto" GROUPSHARED "groupshared" IF "if" IN "in" INLINE "inline" INOUT "inout"
    INTERFACE "interface" LINE "line" LINEADJ "lineadj" LINEAR "linear" NAMESPACE "namespace"
    NOINTERPOLATION "nointerpolation" NOPERSPECTIVE "noperspective" OPERATOR "operator" OUT "out"
    POINT "point" PRIVATE "private" PROTECTED "protected" PUBLIC "public"
    RETURN "return" ROW_MAJOR "row_major" SAMPLER_STATE "sampler_state"
    SHARED "shared" SIGNED "signed" SIZEOF "sizeof" SNORM "snorm" STATIC "static"
    STATIC_CAST "static_cast" STRUCT "struct" SWITCH "switch" TBUFFER "tbuffer"
    TEMPLATE "template" THIS "this" TRIANGLE "triangle" TRIANGLEADJ "triangleadj" TRUE "true"
    TYPEDEF "typedef" TYPENAME "typename" UNIFORM "uniform" UNION "union" UNORM "unorm"
    UNSIGNED "unsigned" USING "using" VOLATILE "volatile" WHILE "while"

    CENTER "center" CONSTEXPR "constexpr" DECLTYPE "decltype" DXC_DECLTYPE "__decltype" GLOBALLYCOHERENT "globallycoherent"
    INDICES "indices" INT "int" PAYLOAD "payload" PRECISE "precise" PRIMITIVES "primitives"
    REORDERCOHERENT "reordercoherent" SAMPLE "sample" STATIC_ASSERT "static_assert"
    C_STATIC_ASSERT "_Static_assert" VERTICES "vertices"

    DEFINE "define" DEFINED "defined" ELIF "elif" ENDIF "endif" ERROR "error" IFDEF "ifdef"
    IFNDEF "ifndef" INCLUDE "include" PRAGMA "pragma" UNDEF "undef" WARNING "warning"
    VA_ARGS "__VA_ARGS__" ZERO "0" ONE "1"
}
