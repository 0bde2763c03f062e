//! The grammar of metadata, and following its references into one graph.

use rustc_hash::FxHashMap;

use super::{
    Namespace, Result, Scope, Span,
    lexer::{Kind, Token},
    parser::{Parser, span},
};
use crate::{Md, MdGraphBuilder, MdId, MdNode, MdSlot, Name};

/// Collects nodes in the order that it meets them, so their numbers in the text don't matter.
#[derive(Default)]
pub(super) struct GraphReader<'a> {
    graph: MdGraphBuilder,
    ids: FxHashMap<&'a str, MdId>,
    /// Nodes that were referred to, with the text of their items.
    unread: Vec<(MdId, &'a str)>,
}

impl<'a> GraphReader<'a> {
    /// Reads `!4`, `!{...}` or `!DIFile(...)`.
    pub(super) fn node(&mut self, parser: &mut Parser<'a>) -> Result<MdId> {
        if parser.token.kind == Kind::Meta && parser.token.is_numbered() {
            let token = parser.bump();
            return self.reference(parser, token);
        }
        let id = self.graph.reserve();
        parser.nested(|parser| self.define(id, parser)).map(|()| id)
    }

    /// Reads all that the nodes so far refer to.
    pub(super) fn finish(
        mut self,
        scope: &'a dyn Scope,
    ) -> Result<impl Fn(MdId) -> MdNode + use<>> {
        while let Some((id, text)) = self.unread.pop() {
            let (mut parser, _) = Parser::definition(text, scope);
            self.define(id, &mut parser)?;
            parser.expect_end()?;
        }
        Ok(self.graph.finish())
    }

    fn reference(&mut self, parser: &Parser<'a>, token: Token<'a>) -> Result<MdId> {
        let undefined =
            || parser.error(token, format!("use of undefined metadata `{}`", token.text));
        let text =
            parser.scope.text(Namespace::Metadata, token.spelling()).ok_or_else(undefined)?;
        Ok(*self.ids.entry(token.spelling()).or_insert_with(|| {
            let id = self.graph.reserve();
            self.unread.push((id, text));
            id
        }))
    }

    fn define(&mut self, id: MdId, parser: &mut Parser<'a>) -> Result<()> {
        let distinct = parser.eat_word("distinct");
        let class = parser.expect_kind(Kind::Meta, "metadata")?.spelling();
        let mut slots = Vec::new();
        if class.is_empty() {
            parser.expect(b'{')?;
            parser.list(b'}', |parser| self.operand(parser).map(|slot| slots.push(slot)))?;
        } else if !parser.token.is(b'(') {
            return Err(parser.expected("`(`"));
        } else if !parser.keeps_everything() {
            // Debug info leads everywhere, and changes whenever a line moves.
            return parser.skip_brackets().map(drop);
        } else {
            let mut fields = Vec::new();
            parser.bump();
            parser.list(b')', |parser| {
                let label = (parser.token.kind == Kind::Label).then(|| parser.bump().spelling());
                fields.push(Name::from(label.unwrap_or_default()));
                self.field(parser).map(|slot| slots.push(slot))
            })?;
            self.graph.specialize(id, class.into(), fields);
        }
        self.graph.define(id, distinct, slots);
        Ok(())
    }

    fn operand(&mut self, parser: &mut Parser<'a>) -> Result<MdSlot> {
        let kind = parser.token.kind;
        Ok(MdSlot::Md(match kind {
            Kind::MetaString => Md::String(parser.bump().bytes().into()),
            Kind::Meta => return self.node(parser).map(MdSlot::Sibling),
            _ if parser.eat_word("null") => Md::Null,
            _ => Md::Value(parser.typed_constant()?),
        }))
    }

    /// The value of a field of a specialized node.
    fn field(&mut self, parser: &mut Parser<'a>) -> Result<MdSlot> {
        let word = match parser.token.kind {
            Kind::String => return Ok(MdSlot::Md(Md::String(parser.bump().bytes().into()))),
            Kind::Word if !parser.at_type() && parser.token.text != "null" => parser.bump().text,
            _ => return self.operand(parser),
        };
        let mut words = vec![word];
        while parser.eat(b'|') {
            words.push(parser.expect_kind(Kind::Word, "a flag")?.text);
        }
        Ok(MdSlot::Md(Md::Word(words.join(" | ").into())))
    }
}

impl<'a> Parser<'a> {
    /// Passes a node without following it.
    pub(super) fn skip_node(&mut self) -> Result<()> {
        self.eat_word("distinct");
        if !self.expect_kind(Kind::Meta, "metadata")?.is_numbered() {
            self.skip_brackets()?;
        }
        Ok(())
    }

    /// Passes `!kind !node`, as many as there are.
    pub(super) fn skip_attachments(&mut self) -> Result<()> {
        while self.token.kind == Kind::Meta {
            self.bump();
            self.skip_node()?;
        }
        Ok(())
    }

    /// Checks the node at the cursor, and that what it refers to exists.
    pub(super) fn check_node(&mut self) -> Result<()> {
        GraphReader::default().node(self).map(drop)
    }
}

/// Finds the operand that `path` leads to from the named metadata `text`, or the last one on the
/// way that can be found. An operand that refers to a node stands for that node.
pub fn locate_metadata<'a>(text: &'a str, path: &[u32], scope: &'a dyn Scope) -> Span {
    let (mut parser, mut found) = Parser::definition(text, scope);
    for &index in path {
        parser.eat_word("distinct");
        if parser.bump().text != "!" || !parser.eat(b'{') || !parser.skip_operands(index) {
            break;
        }
        found = parser.token;
        if found.kind == Kind::Meta
            && let Some(text) = scope.text(Namespace::Metadata, found.spelling())
        {
            (parser, found) = Parser::definition(text, scope);
        }
    }
    span(parser.text, found.range_in(parser.text))
}

impl Parser<'_> {
    /// Moves past `count` operands of a tuple, if it has more than that.
    fn skip_operands(&mut self, mut count: u32) -> bool {
        let mut depth = 0;
        while count > 0 && depth >= 0 && self.token.kind != Kind::End {
            let token = self.bump();
            depth += token.nesting();
            count -= u32::from(depth == 0 && token.is(b','));
        }
        count == 0
    }
}
