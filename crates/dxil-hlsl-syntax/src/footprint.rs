//! What a compile used of its files, so that an edit to the rest costs no more work.

mod essence;
mod outline;

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

pub use self::essence::{Bodies, Essence};
pub(crate) use self::outline::Outline;
use self::outline::{Digest, Segment, digest, spell};
use crate::lexer::Lexeme;
use crate::name::sym;
use crate::preprocess::STANDARD_MACROS;
use crate::{Files, Name, Place, SourceFile, Unit};

/// It stays true of a unit's files through edits to comments, to spacing, to `#if` arms that aren't
/// taken, and to the bodies of functions that weren't parsed. It may be stored, and checked by
/// another process of the same build of this crate.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Footprint {
    /// The main file comes first.
    files: Vec<FilePrint>,
    missing: Vec<String>,
    /// The macros that `-D` names, each followed by a space.
    given_macros: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
struct FilePrint {
    path: String,
    /// Of the tokens or, with no `uses`, of the very text.
    whole: Digest,
    /// One for each segment of the outline's [walk](Outline::walk).
    uses: Vec<Mark>,
    /// Of what matters in the segments, given their uses.
    used: Digest,
}

/// The use of a segment, and a byte of its digest to point at an edit.
type Mark = (Use, u8);

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd, Eq, Ord, Serialize, Deserialize)]
enum Use {
    /// In an arm that isn't taken.
    Skipped,
    /// In a body of which only the braces were matched.
    Unparsed,
    Full,
}

impl Unit {
    /// `parsed` holds the bodies that were parsed. A file whose path `is_quoted` in a message must
    /// stay exactly as it is, as must all if positions show in the tokens. If the time does, there
    /// is no footprint.
    pub fn footprint(
        &self,
        parsed: &[Place],
        is_quoted: impl Fn(&str) -> bool,
    ) -> Option<Footprint> {
        let source = &self.source;
        if source.reads_clock || self.has_errors() {
            return None;
        }
        let parsed: FxHashSet<_> = parsed.iter().map(|&place| self.absolute(place)).collect();
        let readings = source.readings(self.bodies().filter(|it| !parsed.contains(it)));
        let given_macros: String =
            source.given_macros().flat_map(|it| [it.as_str(), " "]).collect();
        let macros = MacroNames::new(&given_macros, source.opened.iter().map(|it| &it.file));
        let print = |opened: &crate::Include| {
            let (path, file) = (opened.path.to_string(), &*opened.file);
            if source.reads_position || is_quoted(&path) {
                return FilePrint {
                    path,
                    whole: digest(file.text().as_bytes()),
                    uses: Vec::new(),
                    used: Digest::default(),
                };
            }
            let use_of = |segment: &Segment| {
                let uses = readings
                    .iter()
                    .filter(|it| it.path == opened.path)
                    .map(|it| it.use_of(segment));
                Some((uses.max().unwrap_or(Use::Skipped), segment.digest[0]))
            };
            let uses: Vec<_> = file.outline().walk(use_of).filter_map(|(_, mark)| mark).collect();
            FilePrint {
                path,
                whole: file.outline().tokens,
                used: used_digest(file, &uses, &macros),
                uses,
            }
        };
        let missing = source.missing.iter().map(|path| path.to_string()).collect();
        Some(Footprint { files: source.opened.iter().map(print).collect(), missing, given_macros })
    }
}

impl Footprint {
    /// Why these files may compile to something else under the same options, or `None` if they
    /// can't. Then it has asked `files` for every path that a compile would.
    pub fn change(&self, main: Arc<SourceFile>, files: &mut dyn Files) -> Option<String> {
        let mut current = vec![main];
        for print in self.files.iter().skip(1) {
            let Some(file) = files.open(&print.path) else {
                return Some(format!("{} is gone", print.path));
            };
            current.push(file);
        }
        if let Some(path) = self.missing.iter().find(|path| files.open(path).is_some()) {
            return Some(format!("{path} is new"));
        }
        let macros =
            std::cell::LazyCell::new(|| MacroNames::new(&self.given_macros, current.iter()));
        self.files.iter().zip(&current).find_map(|(print, file)| {
            let is_same = match print.uses.len() {
                0 => print.whole == digest(file.text().as_bytes()),
                _ => {
                    print.whole == file.outline().tokens
                        || print.used == used_digest(file, &print.uses, &macros)
                }
            };
            (!is_same).then(|| print.describe_edit(file))
        })
    }
}

impl FilePrint {
    fn describe_edit(&self, file: &SourceFile) -> String {
        let differs = |(segment, mark): &(&Segment, Option<Mark>)| {
            mark.is_some_and(|(used, byte)| used == Use::Full && byte != segment.digest[0])
        };
        let mut uses = self.uses.iter().copied();
        let Some((segment, _)) = file.outline().walk(|_| uses.next()).find(differs) else {
            return format!("{} changed", self.path);
        };
        let Range { start, end } = segment.lexemes;
        let [first, last] =
            [start.saturating_sub(1), end.saturating_sub(1)].map(|at| file.line_of(at).0);
        format!("{} changed within lines {first} to {last}", self.path)
    }
}

/// One pass of the preprocessor through a file. Its ranges of lexemes are sorted and apart.
pub(crate) struct Reading {
    pub path: Arc<str>,
    pub skipped: Vec<Range<u32>>,
    pub unparsed: Vec<Range<u32>>,
}

impl Reading {
    fn use_of(&self, segment: &Segment) -> Use {
        let Range { start, end } = segment.lexemes;
        let is_within = |ranges: &[Range<u32>]| {
            ranges[..ranges.partition_point(|it| it.start <= start)]
                .last()
                .is_some_and(|it| end <= it.end)
        };
        match () {
            _ if is_within(&self.skipped) => Use::Skipped,
            _ if is_within(&self.unparsed) => Use::Unparsed,
            _ => Use::Full,
        }
    }
}

fn used_digest(file: &SourceFile, uses: &[Mark], macros: &MacroNames) -> Digest {
    let mut bytes = Vec::with_capacity(uses.len() * 20);
    let mut uses = uses.iter().copied();
    for (segment, mark) in file.outline().walk(|_| uses.next()) {
        bytes.extend(segment.condition.map_or("", Name::as_str).bytes());
        let start = bytes.len();
        let is_complete = match mark {
            Some((Use::Skipped, _)) => true,
            Some((Use::Unparsed, _)) if !segment.has_directive => {
                let Range { start, end } = segment.lexemes;
                spell_skeleton(&mut bytes, &file.lexemes[start as usize..end as usize], macros)
            }
            _ => false,
        };
        if !is_complete {
            bytes.truncate(start);
            bytes.push(0xfb);
            bytes.extend(segment.digest);
        }
        bytes.push(0xfe);
    }
    digest(&bytes)
}

/// Appends all that can reach beyond an unparsed body: uses of macros, and the braces that don't
/// pair up between them. Returns false if the arguments of a macro run past the end.
fn spell_skeleton(bytes: &mut Vec<u8>, lexemes: &[Lexeme], macros: &MacroNames) -> bool {
    let (mut open_braces, mut open_parens, mut may_be_call) = (0, 0, false);
    for lexeme in lexemes {
        let is_in_call = open_parens > 0 || may_be_call && lexeme.text == sym::L_PAREN;
        may_be_call = is_in_call || macros.contains(lexeme.text);
        match lexeme.text {
            text if may_be_call => {
                open_parens += i32::from(text == sym::L_PAREN) - i32::from(text == sym::R_PAREN);
                bytes.extend((0..std::mem::take(&mut open_braces)).map(|_| b'{'));
                bytes.push(if is_in_call { 0xfc } else { 0xfd });
                spell(bytes, lexeme);
            }
            sym::L_BRACE => open_braces += 1,
            sym::R_BRACE if open_braces > 0 => open_braces -= 1,
            sym::R_BRACE => bytes.push(b'}'),
            _ => {}
        }
    }
    bytes.extend((0..open_braces).map(|_| b'{'));
    open_parens == 0
}

/// Every name that may be a macro somewhere in the unit.
struct MacroNames(FxHashSet<Name>);

impl MacroNames {
    fn new<'a>(given: &str, files: impl Iterator<Item = &'a Arc<SourceFile>>) -> Self {
        let defined = files.flat_map(|file| file.outline().macros.iter().copied());
        let given = given.split_terminator(' ').map(Name::new);
        MacroNames(STANDARD_MACROS.iter().copied().chain(given).chain(defined).collect())
    }

    fn contains(&self, name: Name) -> bool {
        self.0.contains(&name)
    }
}
