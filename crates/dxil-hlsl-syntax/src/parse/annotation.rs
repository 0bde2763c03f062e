//! Attributes, semantics, registers, `packoffset`, and the effect syntax that is skipped.

use super::{Failed, Parsed, Parser};
use crate::ast::{Annotations, Attribute, Ident, PackOffset, Register};
use crate::name::sym;
use crate::{Diagnostic, Name, Token, TokenKind};

impl Parser<'_> {
    pub(super) fn attributes(&mut self) -> Parsed<Vec<Attribute>> {
        let mut attributes = Vec::new();
        while self.eat(sym::L_BRACKET) {
            let is_doubled = self.eat(sym::L_BRACKET);
            attributes.extend(self.list(sym::R_BRACKET, Self::attribute)?);
            if is_doubled {
                self.expect(sym::R_BRACKET)?;
            }
        }
        Ok(attributes)
    }

    fn attribute(&mut self) -> Parsed<Attribute> {
        let start = self.at;
        let (mut namespace, mut name) = (None, self.word()?);
        if self.eat(sym::COLON2) {
            (namespace, name) = (Some(name.name), self.word()?);
        }
        name.name = Name::new(&name.name.as_str().to_ascii_lowercase());
        let args = match self.eat(sym::L_PAREN) {
            true => self.list(sym::R_PAREN, Self::assignment)?,
            false => Vec::new(),
        };
        Ok(Attribute { namespace, name, args, span: self.span_from(start) })
    }

    pub(super) fn annotations(&mut self) -> Parsed<Annotations> {
        let mut annotations = Annotations::default();
        while self.eat(sym::COLON) {
            let is_call = self.nth(1).text == sym::L_PAREN;
            let word = if is_call { self.peek().as_str() } else { "" };
            if word.eq_ignore_ascii_case("register") {
                annotations.registers.push(self.register()?);
            } else if word.eq_ignore_ascii_case("packoffset") {
                annotations.pack_offset = Some(self.pack_offset()?);
            } else if word == "read" || word == "write" {
                let keyword = self.take_ident();
                self.bump();
                let stages = self.list(sym::R_PAREN, Self::word)?;
                annotations.payload_access.push(crate::ast::PayloadAccess { keyword, stages });
            } else if self.is_at_semantic() {
                annotations.semantic = Some(self.take_ident());
            } else {
                annotations.bit_width = Some(Box::new(self.conditional()?));
            }
        }
        self.skip_effect_annotation()?;
        Ok(annotations)
    }

    /// DXC takes any word for a semantic, even one that names a constant.
    fn is_at_semantic(&self) -> bool {
        let is_alone = !matches!(self.nth(1).text, sym::COLON2 | sym::L_PAREN);
        self.nth(0).kind == TokenKind::Word && is_alone
    }

    fn register(&mut self) -> Parsed<Register> {
        let mut register = Register { profile: None, slot: None, space: None, span: self.here() };
        self.at += 2;
        loop {
            let word = self.word()?;
            let text = word.name.as_str();
            let is_first = register.profile.is_none() && register.slot.is_none();
            if let Some(space) = numbered(text, "space") {
                register.space = Some(space);
                break;
            } else if let Some(slot) = slot(text).filter(|_| register.slot.is_none()) {
                register.slot = Some(slot);
                if self.eat(sym::L_BRACKET) {
                    self.enclosed(sym::R_BRACKET, Self::conditional)?;
                }
            } else if is_first
                && self.peek() == sym::COMMA
                && (text.len() == 2 || text.contains('_'))
            {
                register.profile = Some(word.name);
            } else {
                return self.reject(word, "a register such as `t0`, or a space such as `space1`");
            }
            if !self.eat(sym::COMMA) {
                break;
            }
        }
        self.expect(sym::R_PAREN)?;
        register.span.end = self.at;
        Ok(register)
    }

    fn pack_offset(&mut self) -> Parsed<PackOffset> {
        let start = self.at;
        self.at += 2;
        let word = self.word()?;
        let row = numbered(word.name.as_str(), "c").or((word.name.as_str() == "c").then_some(0));
        let Some(mut bytes) = row.and_then(|row| row.checked_mul(16)) else {
            return self.reject(word, "a constant register such as `c0`");
        };
        if self.eat(sym::DOT) {
            let word = self.word()?;
            bytes += match word.name.as_str() {
                "x" | "r" => 0,
                "y" | "g" => 4,
                "z" | "b" => 8,
                "w" | "a" => 12,
                _ => return self.reject(word, "one of `x`, `y`, `z` and `w`"),
            };
        }
        self.expect(sym::R_PAREN)?;
        Ok(PackOffset { bytes, span: self.span_from(start) })
    }

    fn reject<T>(&mut self, word: Ident, expected: &str) -> Parsed<T> {
        self.error(word.span, format!("expected {expected}, found `{}`", word.name));
        Err(Failed)
    }

    /// Skips `< string label = "x"; >`.
    fn skip_effect_annotation(&mut self) -> Parsed<()> {
        if self.peek() != sym::LT {
            return Ok(());
        }
        let rest = &self.tokens[self.at as usize..];
        let is_last =
            |pair: &[Token]| matches!(pair[0].text, sym::LT | sym::SEMI) && pair[1].text == sym::GT;
        let is_close = |token: &Token| token.text == sym::GT;
        let close = rest.windows(2).take(4096).position(is_last).map(|at| at + 1);
        self.has_seen_end.update(|it| it || close.is_none());
        let Some(close) = close.or_else(|| rest.iter().take(4096).position(is_close)) else {
            return self.expected("`;`");
        };
        self.warn_of_effect("annotation");
        self.at += close as u32 + 1;
        Ok(())
    }

    /// Skips the `{ Filter = LINEAR; }` or `= sampler_state { ... }` after a variable.
    pub(super) fn skip_state_block(&mut self) -> Parsed<bool> {
        if self.peek() == sym::EQ
            && self.nth(1).text == sym::SAMPLER_STATE
            && self.nth(2).text == sym::L_BRACE
        {
            self.at += 2;
        }
        if self.peek() != sym::L_BRACE {
            return Ok(false);
        }
        self.warn_of_effect("state block");
        self.skip_braces().map(|_| true)
    }

    pub(super) fn warn_of_effect(&mut self, what: &str) {
        let message = format!("this {what} is ignored, as effects are no part of HLSL any more");
        self.diagnostics.push(Diagnostic::warning("effects-syntax", self.here(), message));
    }
}

/// The number after `prefix`, in any letter case.
fn numbered(text: &str, prefix: &str) -> Option<u32> {
    let (head, digits) = text.split_at_checked(prefix.len())?;
    digits.parse().ok().filter(|_| head.eq_ignore_ascii_case(prefix))
}

fn slot(text: &str) -> Option<(char, u32)> {
    let mut chars = text.chars();
    let class = chars.next()?.to_ascii_lowercase();
    Some((class, if text.len() == 1 { 0 } else { chars.as_str().parse().ok()? }))
}
