//! Qualified names and template arguments.

use super::{NameKind, Parsed, Parser};
use crate::ast::{Ident, Path, Segment, TemplateArg};
use crate::name::sym;
use crate::{Name, TokenKind};

/// How far to look for the `>` that would make a `<` the start of arguments.
const MAX_ANGLE_SCAN: u32 = 128;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum PathContext {
    /// A type or a declared name, where `<` can only start arguments.
    Type,
    /// A declarator, where `<` can also start an effect annotation.
    Declarator,
    Expr,
}

impl Parser<'_> {
    pub(super) fn is_at_path(&self) -> bool {
        self.is_ident(0) || self.peek() == sym::COLON2
    }

    /// Whether `__decltype(x)::` stands here.
    pub(super) fn is_at_decltype_qualifier(&self) -> bool {
        if !self.is_at_decltype() {
            return false;
        }
        let (mut depth, mut n) = (1, 2);
        while depth > 0 {
            match self.nth(n).text {
                sym::L_PAREN => depth += 1,
                sym::R_PAREN => depth -= 1,
                sym::SEMI | sym::L_BRACE => return false,
                _ if self.nth(n).kind == TokenKind::End => return false,
                _ => {}
            }
            n += 1;
        }
        self.nth(n).text == sym::COLON2
    }

    fn first_segment(&mut self) -> Parsed<Segment> {
        if !self.is_at_decltype_qualifier() {
            return Ok(Segment { ident: self.member_name()?, args: None });
        }
        let ident = Ident { name: sym::DXC_DECLTYPE, span: self.here() };
        let operand = TemplateArg::Value(self.nested(Self::decltype_operand)?);
        Ok(Segment { ident, args: Some(Box::new([operand])) })
    }

    pub(super) fn path(&mut self, context: PathContext) -> Parsed<Path> {
        let start = self.at;
        let global = self.eat(sym::COLON2);
        let last = self.first_segment()?;
        let mut path = Path { global, qualifiers: Vec::new(), span: last.ident.span, last };
        let mut is_marked_template = false;
        loop {
            if self.peek() == sym::LT && (is_marked_template || self.opens_args(&path, context)) {
                path.last.args = Some(self.template_args()?);
            }
            if self.is_shift_split || !self.eat(sym::COLON2) {
                path.span = self.span_from(start);
                return Ok(path);
            }
            is_marked_template = self.eat(sym::TEMPLATE);
            let next = Segment { ident: self.member_name()?, args: None };
            path.qualifiers.push(std::mem::replace(&mut path.last, next));
        }
    }

    /// An identifier, or `operator` and its sign.
    pub(super) fn member_name(&mut self) -> Parsed<Ident> {
        let start = self.at;
        if !self.eat(sym::OPERATOR) {
            return self.ident();
        }
        if self.nth(0).kind != TokenKind::Punct {
            return self.expected("an operator");
        }
        let mut name = format!("operator{}", self.peek());
        for (open, close) in [(sym::L_PAREN, sym::R_PAREN), (sym::L_BRACKET, sym::R_BRACKET)] {
            if self.peek() == open && self.nth(1).text == close {
                self.bump();
                name.push_str(close.as_str());
                break;
            }
        }
        self.bump();
        Ok(Ident { name: Name::new(&name), span: self.span_from(start) })
    }

    /// Whether the `<` after `path` starts its arguments.
    fn opens_args(&self, path: &Path, context: PathContext) -> bool {
        let next_after_args = || self.scan_angles().map(|len| self.nth(len));
        match context {
            PathContext::Type => true,
            PathContext::Declarator => next_after_args().is_some_and(|next| match next.text {
                sym::L_PAREN | sym::COLON2 => true,
                sym::EQ | sym::L_BRACKET => {
                    !path.qualifiers.is_empty()
                        || self.names.classify(path) == NameKind::ValueTemplate
                }
                _ => false,
            }),
            PathContext::Expr => match self.names.classify(path) {
                NameKind::TypeTemplate | NameKind::ValueTemplate => true,
                NameKind::Type | NameKind::Value => false,
                NameKind::Unknown => self.looks_like_args(),
            },
        }
    }

    /// Whether what follows a `.` starts as `Base::` or `Base<T>::` does.
    pub(super) fn is_at_owner(&mut self) -> bool {
        self.at += 1;
        let args = if self.peek() == sym::LT { self.scan_angles() } else { Some(0) };
        let is_owner = args.is_some_and(|len| self.nth(len).text == sym::COLON2);
        self.at -= 1;
        is_owner
    }

    /// Whether the `<` after `.member` starts arguments. The member's type isn't known here.
    pub(super) fn opens_method_args(&self, member: Ident) -> bool {
        let is_swizzle = member.name.as_str().bytes().all(|byte| b"xyzwrgba".contains(&byte));
        self.scan_angles_until(&[sym::EQ]).is_some_and(|len| self.nth(len).text == sym::L_PAREN)
            && (self.names.is_method_template(member.name) || !is_swizzle && self.looks_like_args())
    }

    /// Whether what starts at `<` reads better as arguments than as `a < b, c > (d)`.
    fn looks_like_args(&self) -> bool {
        let Some(len) = self.scan_angles() else { return false };
        let is_comparison = |n: u32| {
            matches!(
                self.nth(n).text,
                sym::COMMA | sym::AMP | sym::PIPE | sym::CARET | sym::EQ2 | sym::NE
            )
        };
        let is_type = |n: u32| {
            let ident = Ident { name: self.nth(n).text, span: self.here() };
            self.is_ident(n) && self.names.classify(&Path::from(ident)).is_type()
        };
        match (self.nth(len).text, self.nth(len + 1).text) {
            (sym::COLON2, _) | (sym::L_PAREN, sym::R_PAREN) => true,
            (sym::L_PAREN, _) => {
                !(1..len).any(is_comparison) || is_type(1) || !(1..len).any(|n| self.is_ident(n))
            }
            _ => false,
        }
    }

    /// The number of tokens from this `<` to its `>`, if what lies between looks like arguments.
    pub(super) fn scan_angles(&self) -> Option<u32> {
        self.scan_angles_until(&[sym::AMP2, sym::PIPE2, sym::QUESTION, sym::EQ])
    }

    fn scan_angles_until(&self, stops: &[Name]) -> Option<u32> {
        let (mut angles, mut brackets) = (0, 0);
        for n in 0..MAX_ANGLE_SCAN {
            match self.nth(n).text {
                sym::L_PAREN | sym::L_BRACKET => brackets += 1,
                sym::R_PAREN | sym::R_BRACKET if brackets > 0 => brackets -= 1,
                sym::R_PAREN | sym::R_BRACKET | sym::SEMI | sym::L_BRACE | sym::R_BRACE => break,
                _ if brackets > 0 => {}
                text if stops.contains(&text) => break,
                sym::LT => angles += 1,
                sym::GT => angles -= 1,
                sym::SHR => angles -= 2,
                _ => {}
            }
            if angles <= 0 {
                return (angles == 0).then_some(n + 1);
            }
        }
        None
    }

    pub(super) fn template_args(&mut self) -> Parsed<Box<[TemplateArg]>> {
        self.nested(|p| p.angle_list(Self::template_arg)).map(Vec::into_boxed_slice)
    }

    /// Parses `<`, elements between commas, and `>`.
    pub(super) fn angle_list<T>(&mut self, element: fn(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        self.expect(sym::LT)?;
        let outer = std::mem::replace(&mut self.in_template_args, true);
        let mut elements = Vec::new();
        let mut parse_all = || {
            while !matches!(self.peek(), sym::GT | sym::SHR)
                && (elements.is_empty() || self.eat(sym::COMMA))
            {
                elements.push(element(self)?);
            }
            Ok(())
        };
        let result = parse_all();
        self.in_template_args = outer;
        result?;
        match self.peek() {
            sym::SHR => self.is_shift_split = true,
            _ => self.expect(sym::GT)?,
        }
        Ok(elements)
    }

    fn template_arg(&mut self) -> Parsed<TemplateArg> {
        match self.is_at_type_keyword() || self.is_at_path() && self.path_is_type_arg()? {
            true => self.abstract_type().map(TemplateArg::Type),
            false => self.conditional().map(TemplateArg::Value),
        }
    }

    fn path_is_type_arg(&mut self) -> Parsed<bool> {
        let key = self.tokens.len() - self.at as usize;
        if let Some(&known) = self.is_type_arg.get(&key) {
            return Ok(known);
        }
        let is_end = |text: Name| matches!(text, sym::COMMA | sym::GT | sym::SHR);
        let is_type = self.look_ahead(|p| {
            let path = p.path(PathContext::Expr)?;
            Ok(match p.names.classify(&path) {
                NameKind::Type | NameKind::TypeTemplate => p.peek() != sym::L_PAREN,
                NameKind::Unknown => is_end(p.peek()) || p.peek() == sym::LT,
                NameKind::Value | NameKind::ValueTemplate => false,
            })
        })?;
        self.is_type_arg.insert(key, is_type);
        Ok(is_type)
    }
}
