//! Macro definitions.

use std::ops::Range;
use std::sync::Arc;

use super::{Origin, Piece, Preprocessor, Reader, error};
use crate::memo::Read;
use crate::name::sym;
use crate::{Diagnostic, Name, TokenKind, lexer};

#[derive(Clone)]
pub(super) struct Macro {
    /// Of the name in the definition.
    pub origin: Origin,
    pub kind: MacroKind,
    pub inclusion: u32,
    /// Lexemes of that inclusion's file.
    pub body: Range<u32>,
    /// Of the definition's lexemes, wherever they stand. It is never 0.
    pub digest: u64,
    /// Whether it is being expanded, and so can't be again.
    pub is_active: bool,
}

#[derive(Clone, PartialEq)]
pub(super) enum MacroKind {
    Object,
    Function { params: Arc<[Name]>, is_variadic: bool },
    Builtin(Builtin),
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Builtin {
    Line,
    File,
    BaseFile,
    IncludeLevel,
    Counter,
    Date,
    Time,
    Timestamp,
    Pragma,
    HasInclude,
    /// A question about one of clang's own features.
    HasFeature,
}

pub(super) const BUILTINS: [(&str, Builtin); 15] = [
    ("__LINE__", Builtin::Line),
    ("__FILE__", Builtin::File),
    ("__BASE_FILE__", Builtin::BaseFile),
    ("__INCLUDE_LEVEL__", Builtin::IncludeLevel),
    ("__COUNTER__", Builtin::Counter),
    ("__DATE__", Builtin::Date),
    ("__TIME__", Builtin::Time),
    ("__TIMESTAMP__", Builtin::Timestamp),
    ("_Pragma", Builtin::Pragma),
    ("__has_include", Builtin::HasInclude),
    ("__has_feature", Builtin::HasFeature),
    ("__has_extension", Builtin::HasFeature),
    ("__has_builtin", Builtin::HasFeature),
    ("__has_attribute", Builtin::HasFeature),
    ("__has_warning", Builtin::HasFeature),
];

/// The macros that are defined, and which names were looked up in them.
#[derive(Default)]
pub(super) struct Macros {
    /// Every token is looked up here, which is why it isn't a hash map.
    by_name: Vec<Slot>,
    pub definitions: Vec<Macro>,
    /// Counts the calls of [`Self::start_recording`].
    recording: u32,
    /// Each name that was looked up since, and its slot's `definition` at the start.
    reads: Vec<(Name, u32)>,
    earlier_definitions: usize,
}

#[derive(Clone, Copy, Default)]
struct Slot {
    /// One more than its index, or 0.
    definition: u32,
    last_read_in: u32,
}

/// A name, and its new definition if it has one.
pub(super) type Change = (Name, Option<Macro>);

impl Macros {
    pub fn builtin() -> Macros {
        let mut macros = Macros { recording: 1, ..Macros::default() };
        for (digest, (name, builtin)) in (1..).zip(BUILTINS) {
            let (origin, kind) = (Origin::default(), MacroKind::Builtin(builtin));
            let builtin =
                Macro { origin, kind, inclusion: 0, body: 0..0, digest, is_active: false };
            macros.set(Name::new(name), Some(builtin));
        }
        macros
    }

    /// The index of the name's definition. The output may depend on it, so it is recorded.
    #[inline]
    pub fn read(&mut self, name: Name) -> Option<usize> {
        let definition = match self.by_name.get(name.index()) {
            Some(slot) if slot.last_read_in == self.recording => slot.definition,
            _ => self.first_read(name),
        };
        (definition as usize).checked_sub(1)
    }

    fn first_read(&mut self, name: Name) -> u32 {
        let recording = self.recording;
        let slot = self.slot(name);
        slot.last_read_in = recording;
        let definition = slot.definition;
        self.reads.push((name, definition));
        definition
    }

    pub fn is_defined(&mut self, name: Name) -> bool {
        self.read(name).is_some()
    }

    /// The name's definition, with no record.
    pub fn peek(&self, name: Name) -> Option<&Macro> {
        self.numbered(self.by_name.get(name.index())?.definition)
    }

    pub fn set(&mut self, name: Name, definition: Option<Macro>) {
        let number = definition.map_or(0, |definition| {
            self.definitions.push(definition);
            self.definitions.len() as u32
        });
        self.slot(name).definition = number;
    }

    /// From now on a name must be read before it is set.
    pub fn start_recording(&mut self) {
        self.recording += 1;
        self.reads.clear();
        self.earlier_definitions = self.definitions.len();
    }

    /// Goes back to the start of the recording. Returns what was read since, and what had changed.
    pub fn rewind(&mut self) -> (Box<[Read]>, Box<[Change]>) {
        let mut changes = Vec::with_capacity(self.definitions.len() - self.earlier_definitions);
        for &(name, before) in &self.reads {
            let after = std::mem::replace(&mut self.by_name[name.index()].definition, before);
            if after != before {
                changes.push((name, self.numbered(after).cloned()));
            }
        }
        self.definitions.truncate(self.earlier_definitions);
        let read = |&(name, before)| (name, self.numbered(before).map_or(0, |it| it.digest));
        (self.reads.iter().map(read).collect(), changes.into())
    }

    fn numbered(&self, number: u32) -> Option<&Macro> {
        self.definitions.get((number as usize).wrapping_sub(1))
    }

    #[inline]
    fn slot(&mut self, name: Name) -> &mut Slot {
        if self.by_name.len() <= name.index() {
            self.by_name.resize(name.index() + 1024, Slot::default());
        }
        &mut self.by_name[name.index()]
    }
}

impl Preprocessor<'_> {
    /// Obeys `#define name rest`.
    pub(super) fn define(&mut self, name: Piece, rest: &[Piece]) -> Result<(), Diagnostic<Origin>> {
        let (kind, body) = match rest {
            [open, rest @ ..] if open.text == sym::L_PAREN && !open.follows_space => {
                parameters(*open, rest)?
            }
            _ => (MacroKind::Object, rest),
        };
        check_operators(&kind, body)?;
        let Reader { file, inclusion, next_lexeme: end, .. } = self.reader();
        let line = &file.lexemes[name.origin.lexeme as usize + 1..*end as usize];
        let (inclusion, digest) = (*inclusion, lexer::digest(line) as u64 | 1 << 63);
        let (origin, body) = (name.origin, *end - body.len() as u32..*end);
        let definition = Macro { origin, kind, inclusion, body, digest, is_active: false };
        let old = self.macros.read(name.text).map(|index| &self.macros.definitions[index]);
        if let Some(old) = old.filter(|old| !self.are_alike(old, &definition)) {
            let message = format!("the macro `{}` is redefined", name.text);
            let warning = Diagnostic::warning("macro-redefined", name.origin, message);
            self.report(warning.with_note(Some(old.origin), "the previous definition is here"));
        }
        if !self.has_stopped {
            self.macros.set(name.text, Some(definition));
        }
        Ok(())
    }

    pub(super) fn undefine(&mut self, name: Name) {
        if self.macros.is_defined(name) {
            self.macros.set(name, None);
        }
    }

    fn are_alike(&self, a: &Macro, b: &Macro) -> bool {
        let spelling = |definition: &Macro| {
            let file = &self.out.origins.inclusions[definition.inclusion as usize].file;
            let body = &file.lexemes[definition.body.start as usize..definition.body.end as usize];
            body.iter().map(|lexeme| lexeme.text)
        };
        a.kind == b.kind && spelling(a).eq(spelling(b))
    }
}

/// Splits what follows the `(` of a definition into parameters and body.
fn parameters(open: Piece, rest: &[Piece]) -> Result<(MacroKind, &[Piece]), Diagnostic<Origin>> {
    let Some(close) = rest.iter().position(|piece| piece.text == sym::R_PAREN) else {
        return Err(error(open.origin, "missing `)` in the macro's parameters"));
    };
    let (mut params, mut is_variadic) = (Vec::new(), false);
    for param in rest[..close].split(|piece| piece.text == sym::COMMA).filter(|_| close > 0) {
        let origin = param.first().unwrap_or(&open).origin;
        if is_variadic {
            return Err(error(origin, "`...` must be the macro's last parameter"));
        }
        is_variadic = param.last().is_some_and(|last| last.text == sym::ELLIPSIS);
        let name = match param[..param.len() - usize::from(is_variadic)] {
            [] if is_variadic => sym::VA_ARGS,
            [name] if name.kind == TokenKind::Word => name.text,
            _ => return Err(error(origin, "expected the name of a macro parameter")),
        };
        if params.contains(&name) {
            return Err(error(origin, format!("two macro parameters are named `{name}`")));
        }
        params.push(name);
    }
    Ok((MacroKind::Function { params: params.into(), is_variadic }, &rest[close + 1..]))
}

fn check_operators(kind: &MacroKind, body: &[Piece]) -> Result<(), Diagnostic<Origin>> {
    if let Some(edge) =
        [body.first(), body.last()].iter().flatten().find(|it| it.text == sym::HASH2)
    {
        return Err(error(edge.origin, "`##` can't stand at either end of a macro"));
    }
    let MacroKind::Function { params, .. } = kind else { return Ok(()) };
    for (index, hash) in body.iter().enumerate().filter(|(_, piece)| piece.text == sym::HASH) {
        if !body.get(index + 1).is_some_and(|next| params.contains(&next.text)) {
            return Err(error(hash.origin, "`#` is not followed by a macro parameter"));
        }
    }
    Ok(())
}
