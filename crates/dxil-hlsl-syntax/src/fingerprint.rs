//! What a compile used of its files, so that an edit to the rest costs no more work.

mod outline;

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

pub(crate) use self::outline::Outline;
use self::outline::{Digest, Segment, digest, spell};
use crate::lexer::Lexeme;
use crate::name::sym;
use crate::preprocess::STANDARD_MACROS;
use crate::{Answer, Files, ItemSpan, Lookup, Name, Question, Roots, SourceFile, Unit};

/// It stays true of a unit's files through edits to comments, to spacing, to `#if` arms that aren't
/// taken, and to the bodies of functions that weren't parsed. It may be stored, and checked by
/// another process of the same build of this crate.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fingerprint {
    main: FilePrint,
    lookups: Vec<(Lookup, Expected)>,
    /// The macros that `-D` names, each followed by a space.
    given_macros: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
enum Expected {
    Nothing,
    Name(Digest),
    /// With the number of its text among the different ones, as `#pragma once` compares texts.
    File(FilePrint, u32),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
struct FilePrint {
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
    /// is no fingerprint.
    pub fn fingerprint(
        &self,
        roots: Roots,
        parsed: &[ItemSpan],
        is_quoted: impl Fn(&str) -> bool,
    ) -> Option<Fingerprint> {
        let source = &self.source;
        if source.lookups.iter().any(|it| it.0.question == Question::Clock) || self.has_errors() {
            return None;
        }
        let parsed: FxHashSet<_> = parsed.iter().map(|&place| self.absolute(place)).collect();
        let mut readings = FxHashMap::<_, Vec<_>>::default();
        for reading in source.readings(self.bodies().filter(|it| !parsed.contains(it))) {
            readings.entry(reading.path.clone()).or_default().push(reading);
        }
        let given_macros: String =
            source.given_macros().flat_map(|it| [it.as_str(), " "]).collect();
        let macros = MacroNames::new(&given_macros, source.opened.iter().map(|it| &it.file));
        let print = |path: &str, file: &SourceFile| {
            if source.reads_position || is_quoted(path) {
                let whole = digest(file.text().as_bytes());
                return FilePrint { whole, uses: Vec::new(), used: Digest::default() };
            }
            let readings = readings.get(path).map_or(&[][..], Vec::as_slice);
            let use_of = |segment: &Segment| {
                let uses = readings.iter().map(|it| it.use_of(segment));
                Some((uses.max().unwrap_or(Use::Skipped), segment.digest[0]))
            };
            let uses: Vec<_> = file.outline().walk(use_of).filter_map(|(_, mark)| mark).collect();
            FilePrint {
                whole: file.outline().tokens,
                used: used_digest(file, &uses, &macros),
                uses,
            }
        };
        let main = &source.opened[0];
        let mut texts = TextNumbers::new(&main.file);
        let mut expect = |lookup: &Lookup, answer: &Answer<Arc<SourceFile>>| match answer {
            Answer::Text(file) => {
                Expected::File(print(&roots.spell(&lookup.path), file), texts.number(file))
            }
            Answer::Name(name) => Expected::Name(digest(name.as_bytes())),
            Answer::Nothing | Answer::Error(_) => Expected::Nothing,
        };
        let lookups = source.lookups.iter().map(|(it, answer)| (it.clone(), expect(it, answer)));
        let lookups = lookups.collect();
        Some(Fingerprint { main: print(&main.path, &main.file), lookups, given_macros })
    }
}

impl Fingerprint {
    /// Why these files may compile to something else under the same options, or `None` if they
    /// can't. Then it has made every lookup that a compile would.
    pub fn change(
        &self,
        roots: Roots,
        main: Arc<SourceFile>,
        files: &mut dyn Files,
    ) -> Option<String> {
        let mut texts = TextNumbers::new(&main);
        let mut current = vec![(roots.input.to_owned(), &self.main, main, true)];
        for (lookup, expected) in &self.lookups {
            let path = roots.spell(&lookup.path);
            match (expected, files.look_up(lookup, &path)) {
                (Expected::Nothing, Answer::Nothing) => {}
                (Expected::Name(old), Answer::Name(new)) if *old == digest(new.as_bytes()) => {}
                (Expected::File(print, number), Answer::Text(file)) => {
                    let has_same_equals = texts.number(&file) == *number;
                    current.push((path, print, file, has_same_equals));
                }
                (_, Answer::Error(_)) => return Some(format!("{path} can't be read")),
                (_, Answer::Nothing) => return Some(format!("{path} is gone")),
                (Expected::Nothing, _) => return Some(format!("{path} is new")),
                _ => return Some(format!("{path} is another file")),
            }
        }
        let all = || current.iter().map(|it| &it.2);
        let macros = std::cell::LazyCell::new(|| MacroNames::new(&self.given_macros, all()));
        current.iter().find_map(|(path, print, file, has_same_equals)| {
            let is_same = match print.uses.len() {
                0 => print.whole == digest(file.text().as_bytes()),
                _ => {
                    print.whole == file.outline().tokens
                        || print.used == used_digest(file, &print.uses, &macros)
                }
            };
            (!(is_same && *has_same_equals)).then(|| print.describe_edit(path, file))
        })
    }
}

/// Numbers the different texts in the order that they come in.
struct TextNumbers(FxHashMap<u64, u32>);

impl TextNumbers {
    fn new(first: &SourceFile) -> TextNumbers {
        TextNumbers(FxHashMap::from_iter([(first.text_hash(), 0)]))
    }

    fn number(&mut self, file: &SourceFile) -> u32 {
        let next = self.0.len() as u32;
        *self.0.entry(file.text_hash()).or_insert(next)
    }
}

impl FilePrint {
    fn describe_edit(&self, path: &str, file: &SourceFile) -> String {
        let differs = |(segment, mark): &(&Segment, Option<Mark>)| {
            mark.is_some_and(|(used, byte)| used == Use::Full && byte != segment.digest[0])
        };
        let mut uses = self.uses.iter().copied();
        let Some((segment, _)) = file.outline().walk(|_| uses.next()).find(differs) else {
            return format!("{path} changed");
        };
        let Range { start, end } = segment.lexemes;
        let [first, last] =
            [start.saturating_sub(1), end.saturating_sub(1)].map(|at| file.line_of(at).0);
        format!("{path} changed within lines {first} to {last}")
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
