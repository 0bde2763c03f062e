//! A function's text, compared by what it means.
//!
//! When a front end writes a module again, one new `!N` or `#N` shifts the numbers in every later
//! function. A [`FunctionText`] resolves those to their content and ignores comments and spacing,
//! so it stays equal, and whatever was computed from it stays valid.

use std::{ops::Range, sync::Arc};

use super::{
    Result, Scope, Span,
    function::FunctionParser,
    lexer::{Kind, Lexer, Token},
    metadata::GraphReader,
    parser::{Parser, span},
};
use crate::{Function, MdId, MdNode, Signature};

/// The attachments that can affect the compiled code or that DXIL allows.
const KEPT_ATTACHMENTS: [&str; 8] = [
    "llvm.loop",
    "hlsl.controlflow.hint",
    "dx.controlflow.hints",
    "dx.precise",
    "dx.nonuniform",
    "range",
    "alias.scope",
    "noalias",
];

#[derive(Clone, Debug)]
pub struct FunctionText {
    text: Arc<str>,
    pub signature: Signature,
    /// The node of each kept attachment in order. An error here waits until the body is needed.
    nodes: Result<Box<[MdNode]>>,
    param_names: Box<[Option<Range<u32>>]>,
    body_start: usize,
}

impl FunctionText {
    /// Parses the signature. The scope must keep [`Meaning`](super::Keep::Meaning).
    pub fn new(text: Arc<str>, scope: &dyn Scope) -> Result<FunctionText> {
        let mut parser = Parser::new(&text, scope);
        let (signature, names) = parser.signature()?;
        let range = |token: Token<'_>| {
            let Range { start, end } = token.range_in(&text);
            start as u32..end as u32
        };
        let param_names = names.iter().map(|name| name.map(range)).collect();
        let body_start = parser.position();
        let nodes = kept_nodes(&text, body_start, scope);
        drop(names);
        Ok(FunctionText { signature, nodes, param_names, body_start, text })
    }

    pub fn parse(&self, scope: &dyn Scope) -> Result<Function> {
        self.parser(scope)?.parse()
    }

    /// Finds the instruction of a [`Place::Instruction`](crate::Place::Instruction).
    pub fn locate(&self, ordinal: u32, scope: &dyn Scope) -> Option<Span> {
        let start = self.parser(scope).ok()?.locate(ordinal)?;
        let line = self.text[start..].lines().next().unwrap_or_default();
        let last = Lexer::new(line, 0).tokens().last()?;
        Some(span(&self.text, start..start + last.range_in(line).end))
    }

    fn parser<'a>(&'a self, scope: &'a dyn Scope) -> Result<FunctionParser<'a>> {
        let nodes = self.nodes.as_ref().map_err(Clone::clone)?;
        let parser = Parser::at(&self.text, self.body_start, scope);
        FunctionParser::new(parser, self.signature.clone(), self.param_tokens(), nodes)
    }

    fn param_tokens(&self) -> impl Iterator<Item = Option<Token<'_>>> {
        self.param_names.iter().map(|name| {
            let Range { start, end } = name.clone()?;
            Some(Token { kind: Kind::Local, text: &self.text[start as usize..end as usize] })
        })
    }

    /// The body's tokens, without the numbers of nodes and groups.
    fn tokens(&self) -> impl Iterator<Item = Token<'_>> {
        Lexer::new(&self.text, self.body_start).tokens().map(|token| match token.kind {
            Kind::Hash | Kind::Meta if token.is_numbered() => Token { text: "", ..token },
            _ => token,
        })
    }
}

impl PartialEq for FunctionText {
    fn eq(&self, other: &FunctionText) -> bool {
        self.signature == other.signature
            && self.nodes == other.nodes
            && self.param_tokens().eq(other.param_tokens())
            && self.tokens().eq(other.tokens())
    }
}

impl Eq for FunctionText {}

pub(super) fn is_kept(kind: Token<'_>) -> bool {
    KEPT_ATTACHMENTS.contains(&kind.spelling())
}

fn kept_nodes(text: &str, start: usize, scope: &dyn Scope) -> Result<Box<[MdNode]>> {
    // A search is much faster than lexing, so lexing covers only what mentions one.
    let is_kept =
        |&at: &usize| KEPT_ATTACHMENTS.iter().any(|kind| text[at + 1..].starts_with(kind));
    let mentions = memchr::memchr_iter(b'!', &text.as_bytes()[start..]).map(|at| start + at);
    let mut mentions = mentions.filter(is_kept).peekable();
    if mentions.peek().is_none() {
        return Ok(Box::default());
    }
    let has_block_comment = text.contains("/*");
    let (mut reader, mut ids) = (GraphReader::default(), Vec::new());
    let mut parser = Parser::at(text, start, scope);
    for at in mentions {
        let passed = text.as_bytes().get(parser.position()..at).unwrap_or(b";");
        let last = memchr::memrchr3(b'\n', b'"', b';', passed).map(|it| passed[it]);
        // Then the mention is in no string or comment.
        if !has_block_comment && matches!(last, None | Some(b'\n')) {
            parser = Parser::at(text, at, scope);
        }
        read_nodes(&mut parser, at, &mut reader, &mut ids)?;
    }
    Ok(ids.into_iter().map(reader.finish(scope)?).collect())
}

/// The nodes in a body that the scope keeps, in the order in which the body's parser takes them.
/// None starts after the position `last`.
pub(super) fn read_nodes<'a>(
    parser: &mut Parser<'a>,
    last: usize,
    reader: &mut GraphReader<'a>,
    ids: &mut Vec<MdId>,
) -> Result<()> {
    let keeps_everything = parser.keeps_everything();
    while parser.token.kind != Kind::End && parser.position() <= last {
        if parser.token.kind != Kind::Meta || parser.token.text == "!DIArgList" {
            parser.bump();
        } else if parser.at_attachment() {
            if is_kept(parser.bump()) && !keeps_everything {
                ids.push(reader.node(parser)?);
            }
        } else if keeps_everything {
            ids.push(reader.node(parser)?);
        } else {
            parser.skip_node()?;
        }
    }
    Ok(())
}

impl Parser<'_> {
    /// Whether the cursor is at the `!kind` of an attachment.
    pub(super) fn at_attachment(&self) -> bool {
        let token = self.token;
        token.kind == Kind::Meta
            && token.text != "!"
            && !token.is_numbered()
            && !self.peek().is(b'(')
    }
}
