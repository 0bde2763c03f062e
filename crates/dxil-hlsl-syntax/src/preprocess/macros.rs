//! Macro definitions.

use std::ops::Range;
use std::rc::Rc;

use super::{Origin, Piece, Preprocessor, error};
use crate::name::sym;
use crate::{Diagnostic, Name, TokenKind};

pub(super) struct Macro {
    /// Of the name in the definition.
    pub origin: Origin,
    pub kind: MacroKind,
    /// Lexemes of the file that `origin` is in.
    pub body: Range<u32>,
    /// Whether it is being expanded, and so can't be again.
    pub is_active: bool,
}

#[derive(Clone, PartialEq)]
pub(super) enum MacroKind {
    Object,
    Function { params: Rc<[Name]>, is_variadic: bool },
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

pub(super) struct Macros {
    /// For each name, one more than the index of its definition, or 0. Every token is looked up
    /// here, which is why it isn't a hash map.
    by_name: Vec<u32>,
    pub definitions: Vec<Macro>,
}

impl Macros {
    pub fn new() -> Macros {
        let mut macros = Macros { by_name: Vec::new(), definitions: Vec::new() };
        for (name, builtin) in BUILTINS {
            let (origin, kind) = (Origin::default(), MacroKind::Builtin(builtin));
            macros.define(Name::new(name), Macro { origin, kind, body: 0..0, is_active: false });
        }
        macros
    }

    pub fn index_of(&self, name: Name) -> Option<usize> {
        (*self.by_name.get(name.index())? as usize).checked_sub(1)
    }

    pub fn is_defined(&self, name: Name) -> bool {
        self.index_of(name).is_some()
    }

    pub fn get(&self, name: Name) -> Option<&Macro> {
        self.index_of(name).map(|index| &self.definitions[index])
    }

    fn define(&mut self, name: Name, definition: Macro) {
        if self.by_name.len() <= name.index() {
            self.by_name.resize(name.index() + 1, 0);
        }
        self.definitions.push(definition);
        self.by_name[name.index()] = self.definitions.len() as u32;
    }

    pub fn undefine(&mut self, name: Name) {
        if let Some(slot) = self.by_name.get_mut(name.index()) {
            *slot = 0;
        }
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
        let body =
            body.first().map_or(0..0, |it| it.origin.lexeme..it.origin.lexeme + body.len() as u32);
        let definition = Macro { origin: name.origin, kind, body, is_active: false };
        if let Some(old) =
            self.macros.get(name.text).filter(|old| !self.are_alike(old, &definition))
        {
            let message = format!("the macro `{}` is redefined", name.text);
            let warning = Diagnostic::warning("macro-redefined", name.origin, message);
            self.report(warning.with_note(Some(old.origin), "the previous definition is here"));
        }
        self.macros.define(name.text, definition);
        Ok(())
    }

    fn are_alike(&self, a: &Macro, b: &Macro) -> bool {
        let spelling = |definition: &Macro| {
            let file = &self.out.origins.inclusions[definition.origin.inclusion as usize].file;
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
