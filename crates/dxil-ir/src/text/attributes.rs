//! The grammar of attributes. Each LLVM release adds words, so any word counts as one unless it
//! starts whatever may come next.

use super::{Result, lexer::Kind, parser::Parser};
use crate::{Attribute, Attributes};

/// Where an attribute list stands.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Position {
    BeforeType,
    BeforeValue,
    /// After a parameter list, or in a group.
    Function,
    /// After a call's arguments, where the next line is the next instruction.
    CallSite,
}

impl Parser<'_> {
    pub(super) fn attributes(&mut self, position: Position) -> Result<Attributes> {
        let mut attributes = Vec::new();
        while self.at_attribute(position) {
            if self.token.kind != Kind::Hash {
                attributes.push(self.attribute()?);
                continue;
            }
            // As in LLVM, a group that is never defined is empty.
            let group =
                self.scope.attribute_group(self.bump().spelling()).transpose()?.unwrap_or_default();
            // Sharing the group's list spares a copy for each function.
            if attributes.is_empty() && !self.at_attribute(position) {
                return Ok(group);
            }
            attributes.extend(group.iter().cloned());
        }
        Ok(attributes.into_iter().collect())
    }

    /// Passes the attributes of a call, which say nothing that the callee doesn't or that we use.
    #[inline]
    pub(super) fn skip_attributes(&mut self, position: Position) -> Result<()> {
        while self.at_attribute(position) {
            let first = self.bump();
            if self.token.is(b'(') {
                self.skip_brackets()?;
            } else if self.eat(b'=') || takes_number(first.text) {
                self.bump();
            }
        }
        Ok(())
    }

    pub(super) fn attribute(&mut self) -> Result<Attribute> {
        let first = self.token;
        if first.kind == Kind::String {
            self.bump();
            let value = match self.eat(b'=') {
                true => self.expect_kind(Kind::String, "a string")?.name(),
                false => "".into(),
            };
            return Ok(Attribute::string(&first.name(), &value));
        }
        let word = self.expect_kind(Kind::Word, "an attribute")?.text;
        if matches!(word, "byval" | "byref" | "sret" | "elementtype") && self.eat(b'(') {
            let ty = self.sized_type()?;
            return self.expect(b')').map(|()| Attribute::Typed(word.into(), ty));
        }
        let argument = if self.token.is(b'(') {
            Some(self.skip_brackets()?.into())
        } else if self.eat(b'=') || takes_number(word) {
            let number = self.number::<u64>()?;
            Some(
                if takes_number(word) { format!(" {number}") } else { format!("({number})") }
                    .into(),
            )
        } else {
            None
        };
        Ok(Attribute::Word(word.into(), argument))
    }

    #[inline]
    fn at_attribute(&self, position: Position) -> bool {
        match (self.token.kind, position) {
            (Kind::String, _) => true,
            (Kind::Hash, Position::Function | Position::CallSite) => self.token.is_numbered(),
            (Kind::Word, Position::BeforeType) => !self.at_type(),
            (Kind::Word, Position::BeforeValue) => !self.at_constant_word(),
            (Kind::Word, Position::Function) => {
                let text = self.token.text;
                !matches!(text, "align" | "section" | "comdat" | "partition" | "personality")
                    && !self.token.starts_line_in(self.text)
            }
            (Kind::Word, Position::CallSite) => {
                !self.token.starts_line_in(self.text) && !self.at_opcode()
            }
            _ => false,
        }
    }
}

fn takes_number(word: &str) -> bool {
    matches!(word, "align" | "cc")
}
