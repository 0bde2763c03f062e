//! Preprocessing as a query: a section of a file, shared by all who agree on the macros that it reads.
//!
//! A section lies within one block of the file, and knows no position. It ends before a step that
//! needs more than macros: an `#include`, a pragma, a message, a macro such as `__LINE__`, or a call
//! or a skipped arm that leaves the block. The unit takes that step itself, and the next section
//! starts after it.

use std::mem::{swap, take};
use std::ops::Range;

use salsa::Database;

use super::expand::MAX_EXPANDED;
use super::include::Search;
use super::macros::{Change, Macro, Macros};
use super::{Frame, Inclusion, Origin, PreprocessOptions, Preprocessor};
use crate::Token;
use crate::ast::Orientation;
use crate::memo::{self, Key, Read, State};
use crate::name::sym;

/// What a stretch of a file adds to a unit. Its frames count from 0, and its inclusions and lexemes
/// are those of the unit that asked first.
struct Section {
    reads: Box<[Read]>,
    inclusion: u32,
    lexemes: Range<u32>,
    directives: u32,
    tokens: Box<[Token]>,
    origins: Box<[Origin]>,
    frames: Box<[Frame]>,
    changes: Box<[Change]>,
    skipped: Box<[Range<u32>]>,
    open_conditions: Box<[Origin]>,
    expanded: usize,
}

/// A unit at the start of a section.
#[derive(Default)]
struct Start {
    macros: Macros,
    /// They hold the files in which the macros' bodies lie.
    inclusions: Vec<Inclusion>,
    inclusion: u32,
    /// To the end of the block.
    lexemes: Range<u32>,
    directive: u32,
    pack_matrix: Option<Orientation>,
    legacy_macro_expansion: bool,
    expanded: usize,
    /// Of the answers that it was the first to ask for.
    weight: usize,
}

#[salsa::tracked(no_eq)]
fn preprocess_section<'db>(_db: &'db dyn Database, _key: Key<'db>) -> Section {
    memo::with_state(|start: &mut Start| {
        let legacy_macro_expansion = start.legacy_macro_expansion;
        let options = PreprocessOptions { legacy_macro_expansion, ..PreprocessOptions::default() };
        let mut preprocessor = Preprocessor::new(&options, Search::nowhere());
        preprocessor.swap_with(start);
        let section = preprocessor.record(start);
        preprocessor.swap_with(start);
        start.weight += section.weight();
        section
    })
}

impl State for Start {
    type Answer = Section;

    fn first_difference(&self, section: &Section) -> Option<Read> {
        section.reads.iter().find_map(|&(name, theirs)| {
            let ours = self.macros.peek(name).map_or(0, |it| it.digest);
            (ours != theirs).then_some((name, ours))
        })
    }
}

impl Preprocessor<'_> {
    /// Adds the section that starts here. Returns whether it reaches the end of its block.
    pub(super) fn take_section(&mut self, db: &dyn Database) -> bool {
        let reader = self.readers.last().expect("a section is of a file");
        let would_be_empty = matches!(
            reader.directive_ahead(),
            Some(sym::INCLUDE | sym::PRAGMA | sym::ELIF | sym::ELSE | sym::ENDIF)
        );
        // The command line is of one unit alone.
        if would_be_empty || self.has_stopped || reader.inclusion == 0 {
            return false;
        }
        let Some((block, digest)) = reader.file.block_of(reader.next_lexeme) else { return false };
        let mut start = Start {
            inclusion: reader.inclusion,
            lexemes: reader.next_lexeme..block.end,
            directive: reader.next_directive,
            pack_matrix: self.out.pragmas.pack_matrix,
            legacy_macro_expansion: self.options.legacy_macro_expansion,
            expanded: self.expander.expanded,
            ..Start::default()
        };
        let settings = start.pack_matrix.map_or(0, |it| it as u64 + 1) << 1
            | u64::from(start.legacy_macro_expansion);
        let digest = memo::extend(digest, [start.lexemes.len() as u64, settings]);
        self.swap_with(&mut start);
        let section = memo::ask(db, preprocess_section, digest, &mut start);
        self.swap_with(&mut start);
        self.out.weight += start.weight;
        // Single steps will find where the limit is passed.
        if start.expanded + section.expanded > MAX_EXPANDED {
            return false;
        }
        self.replay(section);
        section.lexemes.len() == start.lexemes.len()
    }

    /// Within a section, gives up the step that is under way, and returns true.
    pub(super) fn ends_section(&mut self) -> bool {
        self.has_stopped |= self.section_end.is_some();
        self.section_end.is_some()
    }

    fn swap_with(&mut self, start: &mut Start) {
        swap(&mut self.macros, &mut start.macros);
        swap(&mut self.out.origins.inclusions, &mut start.inclusions);
    }

    fn record(&mut self, start: &Start) -> Section {
        let (inclusion, end) = (start.inclusion as usize, start.lexemes.end);
        let Inclusion { file, skipped, .. } = &mut self.out.origins.inclusions[inclusion];
        let (file, skipped_before) = (file.clone(), take(skipped));
        self.start_reading(start.inclusion, file);
        let reader = self.reader();
        (reader.next_lexeme, reader.next_directive) = (start.lexemes.start, start.directive);
        (self.section_end, self.out.pragmas.pack_matrix) = (Some(end), start.pack_matrix);
        self.expander.expanded = start.expanded;
        self.macros.start_recording();

        let done = loop {
            self.copy_plain_tokens();
            let done = self.progress();
            if done.lexeme == end {
                break done;
            }
            self.step();
            if self.has_stopped {
                break done;
            }
        };

        let (reads, changes) = self.macros.rewind();
        let skipped = &mut self.out.origins.inclusions[inclusion].skipped;
        let skipped = std::mem::replace(skipped, skipped_before);
        Section {
            reads,
            inclusion: start.inclusion,
            lexemes: start.lexemes.start..done.lexeme,
            directives: done.directive - start.directive,
            tokens: self.out.tokens[..done.tokens].into(),
            origins: self.out.token_origins[..done.tokens].into(),
            frames: self.out.origins.frames[..done.frames].into(),
            changes,
            skipped: skipped[..done.skipped].into(),
            open_conditions: self.reader().open_conditions[..done.open_conditions].into(),
            expanded: done.expanded - start.expanded,
        }
    }

    fn progress(&self) -> Progress {
        let reader = &self.readers[0];
        Progress {
            lexeme: reader.next_lexeme,
            directive: reader.next_directive,
            tokens: self.out.tokens.len(),
            frames: self.out.origins.frames.len(),
            skipped: self.out.origins.inclusions[reader.inclusion as usize].skipped.len(),
            open_conditions: reader.open_conditions.len(),
            expanded: self.expander.expanded,
        }
    }

    fn replay(&mut self, section: &Section) {
        let reader = self.readers.last_mut().expect("a section is of a file");
        let (inclusion, origins) = (reader.inclusion, &mut self.out.origins);
        let shift = reader.next_lexeme.wrapping_sub(section.lexemes.start);
        let shifted = |it: &Range<u32>| it.start.wrapping_add(shift)..it.end.wrapping_add(shift);
        let first_frame = origins.frames.len() as u32;
        let moved = |origin: &Origin| Origin { frame: origin.frame + first_frame, ..*origin };

        origins.frames.extend(section.frames.iter().map(|frame| {
            let expansion = frame.expansion.map(|(name, use_site)| (name, moved(&use_site)));
            let is_ours =
                frame.inclusion == section.inclusion && frame.first > section.lexemes.start;
            match expansion.filter(|_| !is_ours).and_then(|(name, _)| self.macros.peek(name)) {
                Some(it) => Frame { inclusion: it.inclusion, first: it.body.start, expansion },
                None => Frame { inclusion, first: frame.first.wrapping_add(shift), expansion },
            }
        }));
        for (name, definition) in &section.changes {
            let here = |it: &Macro| Macro {
                origin: moved(&it.origin),
                inclusion,
                body: shifted(&it.body),
                ..it.clone()
            };
            self.macros.set(*name, definition.as_ref().map(here));
        }
        self.out.tokens.extend_from_slice(&section.tokens);
        self.out.token_origins.extend(section.origins.iter().map(moved));
        origins.inclusions[inclusion as usize].skipped.extend(section.skipped.iter().map(shifted));
        reader.open_conditions.extend(section.open_conditions.iter().map(moved));
        reader.next_lexeme += section.lexemes.len() as u32;
        reader.next_directive += section.directives;
        self.expander.expanded += section.expanded;
    }
}

/// How far a section has come, between two steps.
struct Progress {
    lexeme: u32,
    directive: u32,
    tokens: usize,
    frames: usize,
    skipped: usize,
    open_conditions: usize,
    expanded: usize,
}

impl Section {
    fn weight(&self) -> usize {
        let Section { reads, tokens, origins, frames, changes, .. } = self;
        let lists = size_of_val(&**reads)
            + size_of_val(&**tokens)
            + size_of_val(&**origins)
            + size_of_val(&**frames)
            + size_of_val(&**changes);
        lists + memo::WEIGHT
    }
}
