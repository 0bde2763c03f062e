//! Cutting a file into items.
//!
//! The items tile the text, each with the comments before it. Where one ends depends only on its
//! own text and on the first two tokens of the next, so an edited file can be split again from the
//! item before the change until a boundary meets an old one.

use std::{borrow::Cow, ops::Range, sync::LazyLock};

use memchr::memmem::Finder;

use super::{
    lexer::{Kind, Lexer, Token},
    scan::{block_comment_end, line_end, run_length, string_end},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Item<'a> {
    pub kind: ItemKind,
    pub text: &'a str,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ItemKind {
    /// `target triple`, `target datalayout` or `source_filename`, named by its last keyword.
    Setting,
    Type,
    Global,
    Declaration,
    Function,
    AttributeGroup,
    NamedMetadata,
    MetadataNode,
    /// Comdats, summaries, and the comments at the end of the file.
    Ignored,
    /// A function whose body has no end.
    Unclosed,
    Unknown,
}

/// Where an item's name must be unique.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Namespace {
    Setting,
    Type,
    Symbol,
    AttributeGroup,
    Metadata,
}

impl Namespace {
    pub const COUNT: usize = Namespace::Metadata as usize + 1;
}

pub fn split(mut text: &str) -> impl Iterator<Item = Item<'_>> {
    std::iter::from_fn(move || {
        let (kind, length) = (!text.is_empty()).then(|| first_item(text))?;
        let (item, rest) = text.split_at(length);
        text = rest;
        Some(Item { kind, text: item })
    })
}

impl<'a> Item<'a> {
    /// `None` for an item that defines nothing.
    pub fn key(self) -> Option<(Namespace, Cow<'a, str>)> {
        match self.kind {
            ItemKind::Ignored | ItemKind::Unclosed | ItemKind::Unknown => None,
            _ => key_of(self.text).map(|(namespace, token)| (namespace, token.name())),
        }
    }

    /// Where to point when speaking of the item as a whole.
    pub fn head(self) -> Range<usize> {
        let named = key_of(self.text).filter(|_| self.kind != ItemKind::Unknown);
        named.map_or_else(|| Lexer::new(self.text, 0).next(), |it| it.1).range_in(self.text)
    }

    /// The names that the item may refer to. A local value counts as a type.
    pub fn references(self) -> impl Iterator<Item = (Namespace, Cow<'a, str>)> {
        Lexer::new(self.text, 0).tokens().filter_map(|token| {
            let namespace = match token.kind {
                Kind::Local => Namespace::Type,
                Kind::Global => Namespace::Symbol,
                Kind::Hash => Namespace::AttributeGroup,
                Kind::Meta => Namespace::Metadata,
                _ => return None,
            };
            Some((namespace, token.name()))
        })
    }

    /// Whether the two differ only in comments and spacing.
    pub fn has_tokens_of(self, other: Item<'_>) -> bool {
        Lexer::new(self.text, 0).tokens().eq(Lexer::new(other.text, 0).tokens())
    }

    /// A function's text before the brace of its body.
    pub fn header(self) -> Option<&'a str> {
        let (mut depth, mut is_named) = (0, false);
        let brace = Lexer::new(self.text, 0).tokens().find(|&token| {
            let is_it = is_named && depth == 0 && opens_body(token, self.text);
            is_named |= token.kind == Kind::Global;
            depth += token.nesting();
            is_it
        });
        Some(
            &self.text
                [..brace.filter(|_| self.kind == ItemKind::Function)?.range_in(self.text).start],
        )
    }

    /// What is wrong with an item that cannot be parsed at all.
    pub fn fault(self) -> Option<String> {
        let head = || &self.text[self.head()];
        match self.kind {
            ItemKind::Unclosed => Some(format!("the body of `{}` has no closing `}}`", head())),
            ItemKind::Unknown => Some(format!("expected top-level entity, found `{}`", head())),
            _ => None,
        }
    }

    /// The message for an item whose name an earlier one has.
    pub fn redefinition(self) -> String {
        format!("redefinition of `{}`", &self.text[self.head()])
    }
}

/// The namespace of an item and the token that names it.
pub(super) fn key_of(text: &str) -> Option<(Namespace, Token<'_>)> {
    let mut lexer = Lexer::new(text, 0);
    let first = lexer.next();
    Some(match (first.kind, first.text) {
        (Kind::Local, _) => (Namespace::Type, first),
        (Kind::Global, _) => (Namespace::Symbol, first),
        (Kind::Meta, _) => (Namespace::Metadata, first),
        (_, "source_filename") => (Namespace::Setting, first),
        (_, "target") => (Namespace::Setting, lexer.next()),
        (_, "attributes") => (Namespace::AttributeGroup, lexer.next()),
        _ => loop {
            let token = lexer.next();
            match token.kind {
                Kind::Global => break (Namespace::Symbol, token),
                Kind::End => return None,
                _ => {}
            }
        },
    })
}

fn first_item(text: &str) -> (ItemKind, usize) {
    let mut lexer = Lexer::new(text, 0);
    let first = lexer.next();
    if first.kind == Kind::End {
        return (ItemKind::Ignored, text.len());
    }
    let kind = opened_by(first, &lexer).unwrap_or(ItemKind::Unknown);
    if let Some(item) = plain_item(text, kind, lexer.position()) {
        return item;
    }
    let (mut depth, mut named) = (0, false);
    loop {
        let end = lexer.position();
        let token = lexer.next();
        // A bracket left open must not swallow the items below it.
        let at_top = depth <= 0 || text[..token.range_in(text).start].ends_with('\n');
        if token.kind == Kind::End || at_top && opened_by(token, &lexer).is_some() {
            return match kind {
                ItemKind::Function | ItemKind::Declaration if !named => (ItemKind::Unknown, end),
                ItemKind::Function => (ItemKind::Unclosed, end),
                _ => (kind, end),
            };
        }
        if kind == ItemKind::Function && named && depth == 0 && opens_body(token, text) {
            return body_end(text.as_bytes(), lexer.position());
        }
        named |= token.kind == Kind::Global;
        depth += token.nesting();
    }
}

/// After a function's name and outside brackets, the only other brace is that of `!{}`.
fn opens_body(token: Token<'_>, text: &str) -> bool {
    token.is(b'{') && !text[..token.range_in(text).start].ends_with('!')
}

/// Spares the lexing of an item that is laid out as LLVM prints it: on a line of its own, which for
/// a function ends with the brace of the body. Its first token ends at `start`.
fn plain_item(text: &str, kind: ItemKind, start: usize) -> Option<(ItemKind, usize)> {
    let (bytes, mut at) = (text.as_bytes(), start);
    let (mut is_named, mut is_assigned) = (false, false);
    loop {
        at += run_length(&bytes[at..], |it| {
            (it < b' ') | (it == b'"') | (it == b'/') | (it == b';') | (it == b'=') | (it == b'@')
        });
        match *bytes.get(at)? {
            b'\n' | b'\r' => break,
            b'"' => at = string_end(bytes, at).ok()? - 1,
            b'@' if Lexer::new(text, at).next().kind == Kind::Global => is_named = true,
            b'=' if !is_assigned => is_assigned = true,
            _ => return None,
        }
        at += 1;
    }
    let line = &text[start..at];
    let is_whole = match kind {
        ItemKind::Function => {
            let head = line.strip_suffix(" {").filter(|_| is_named && !is_assigned)?;
            // After these, the brace would open the type of a parameter.
            let is_body = !head.ends_with([',', 'x', '(']) && !head.contains('{');
            return is_body.then(|| body_end(bytes, at));
        }
        ItemKind::Declaration => is_named && !is_assigned,
        ItemKind::Type | ItemKind::Global | ItemKind::MetadataNode => true,
        _ => false,
    };
    // Any other item that started on this line would have a second `=`.
    let is_alone = !line.contains("declare") && !line.contains("define");
    let mut lexer = Lexer::new(text, at);
    let is_followed = opened_by(lexer.next(), &lexer).is_some();
    (is_whole && is_alone && is_followed).then(|| (kind, start + line.trim_end_matches(' ').len()))
}

/// The kind of item that starts with `token`, which `lexer` has just passed.
fn opened_by(token: Token<'_>, lexer: &Lexer<'_>) -> Option<ItemKind> {
    let next = || lexer.clone().next();
    let defined = |kind| next().is(b'=').then_some(kind);
    match token.kind {
        Kind::Local => defined(ItemKind::Type),
        Kind::Global => defined(ItemKind::Global),
        Kind::Meta if token.is_numbered() => defined(ItemKind::MetadataNode),
        Kind::Meta => defined(ItemKind::NamedMetadata),
        Kind::Linker => defined(ItemKind::Ignored),
        Kind::Word => match token.text {
            "define" => Some(ItemKind::Function),
            "declare" => Some(ItemKind::Declaration),
            "attributes" if next().kind == Kind::Hash => Some(ItemKind::AttributeGroup),
            "source_filename" => Some(ItemKind::Setting),
            "target" if matches!(next().text, "triple" | "datalayout") => Some(ItemKind::Setting),
            _ => None,
        },
        _ => None,
    }
}

fn body_end(bytes: &[u8], start: usize) -> (ItemKind, usize) {
    let (mut position, mut depth) = (start, 1);
    let closed = loop {
        let stops = |it| (it == b'{') | (it == b'}') | (it == b'"') | (it == b';') | (it == b'/');
        let at = position + run_length(&bytes[position..], stops);
        // A body that is left open must not swallow the functions below it.
        if let Some(length) = NEXT_FUNCTION.find(&bytes[position..at]) {
            return (ItemKind::Unclosed, position + length);
        }
        let Some(byte) = bytes.get(at) else { return (ItemKind::Unclosed, at) };
        position = at + 1;
        match byte {
            b'{' => depth += 1,
            b'}' if depth == 1 => break position,
            b'}' => depth -= 1,
            b'"' => position = string_end(bytes, at).unwrap_or_else(|end| end),
            b';' => position = line_end(bytes, at),
            _ => position = block_comment_end(bytes, at).unwrap_or(position),
        }
    };
    (ItemKind::Function, closed)
}

static NEXT_FUNCTION: LazyLock<Finder<'_>> = LazyLock::new(|| Finder::new("\ndefine "));
