//! Variables, functions, aliases and templates.

use super::path::PathContext;
use super::{NameKind, Parsed, Parser};
use crate::ast::{
    Decl, DeclKind, Declarator, Declarators, Expr, ExprKind, Function, Ident, Literal, Modifiers,
    Param, Path, TemplateParam, TemplateParamKind, Type, TypeKind,
};
use crate::name::sym;
use crate::{Diagnostic, Name, Span, TokenKind};

/// A declarator up to the end of the parentheses around its name, as in `(name[2])`.
pub(super) struct DeclaredName {
    pub path: Path,
    dims: Vec<Option<Expr>>,
}

impl Parser<'_> {
    pub(super) fn decl(&mut self) -> Parsed<Decl> {
        let start = self.at;
        let mut attributes = self.attributes()?;
        let mut templates = Vec::new();
        let scope = self.names.enter();
        let mut parse_rest = || {
            if self.peek() == sym::TEMPLATE && self.nth(1).text != sym::LT {
                self.bump();
                return self.instantiation();
            }
            while self.eat(sym::TEMPLATE) {
                templates.push(self.angle_list(Self::template_param)?);
            }
            attributes.extend(self.attributes()?);
            self.decl_kind(if templates.is_empty() {
                NameKind::Value
            } else {
                NameKind::ValueTemplate
            })
        };
        let kind = parse_rest();
        if !templates.is_empty() {
            self.names.leave(scope);
            kind.iter().for_each(|kind| self.declare_template(kind));
        }
        Ok(Decl { attributes, templates, kind: kind?, span: self.span_from(start) })
    }

    fn declare_template(&mut self, kind: &DeclKind) {
        let (ident, kind) = match kind {
            DeclKind::Function(it) => (Some(it.path.last.ident), NameKind::ValueTemplate),
            DeclKind::Struct(it) => {
                (it.path.as_ref().map(|it| it.last.ident), NameKind::TypeTemplate)
            }
            DeclKind::Typedef(it) => {
                (it.declarators.first().map(|it| it.ident), NameKind::TypeTemplate)
            }
            DeclKind::Variables(it) => {
                let own = it.declarators.first().filter(|it| it.owner.is_none());
                (own.map(|it| it.ident), NameKind::ValueTemplate)
            }
            _ => return,
        };
        ident.into_iter().for_each(|ident| self.names.declare_member(ident.name, kind));
    }

    fn instantiation(&mut self) -> Parsed<DeclKind> {
        let start = self.at;
        let kind = self.scoped(|p| p.typed_decl(NameKind::Value))?;
        match &kind {
            DeclKind::Function(it) if it.body.is_none() => {}
            DeclKind::Struct(it) if it.members.is_none() => {}
            DeclKind::Variables(it) if it.declarators.iter().all(|it| it.init.is_none()) => {}
            _ => self.error(self.span_from(start), "expected `<` after `template`"),
        }
        Ok(DeclKind::Instantiation(Box::new(kind)))
    }

    fn template_param(&mut self) -> Parsed<TemplateParam> {
        let is_template = self.eat(sym::TEMPLATE);
        if is_template {
            self.nested(|p| p.scoped(|p| p.angle_list(Self::template_param)))?;
        }
        let is_type = self.peek() == sym::CLASS
            || self.peek() == sym::TYPENAME && !matches!(self.nth(2).text, sym::COLON2 | sym::LT);
        let ty = if is_type {
            self.bump();
            None
        } else {
            Some(self.ty()?)
        };
        if self.peek() == sym::ELLIPSIS {
            return self.fail("HLSL has no variadic templates");
        }
        let ident = self.optional_ident();
        let has_default = self.eat(sym::EQ);
        let kind = match ty {
            None => {
                let default = has_default.then(|| self.abstract_type()).transpose()?;
                match is_template {
                    true => TemplateParamKind::Template { default },
                    false => TemplateParamKind::Type { default },
                }
            }
            Some(ty) => TemplateParamKind::Value {
                ty,
                default: has_default.then(|| self.conditional()).transpose()?,
            },
        };
        let param = TemplateParam { ident, kind };
        self.names.declare_template_param(&param);
        Ok(param)
    }

    /// A variable's name is of the kind `variable`.
    fn decl_kind(&mut self, variable: NameKind) -> Parsed<DeclKind> {
        match self.peek() {
            sym::CBUFFER | sym::TBUFFER => Ok(DeclKind::Buffer(Box::new(self.buffer()?))),
            // Effects shared buffers between passes.
            sym::SHARED if matches!(self.nth(1).text, sym::CBUFFER | sym::TBUFFER) => {
                self.bump();
                self.decl_kind(variable)
            }
            sym::USING => self.using(),
            sym::STATIC_ASSERT | sym::C_STATIC_ASSERT if self.nth(1).text == sym::L_PAREN => {
                self.static_assertion()
            }
            sym::OPERATOR => self.conversion_operator(),
            sym::TILDE => self.fail("HLSL has no destructors"),
            _ if self.is_ident(0) && self.nth(1).text == sym::L_PAREN && !self.has_type()? => {
                self.fail(format!(
                    "`{}` is declared without a type: HLSL has no constructors, and this is no macro",
                    self.peek()
                ))
            }
            _ => self.typed_decl(variable),
        }
    }

    /// Whether the word before this `(` is a type, and what follows it a declarator.
    fn has_type(&mut self) -> Parsed<bool> {
        let word = Path::from(Ident { name: self.peek(), span: self.here() });
        Ok(self.is_at_type_keyword()
            || self.is_at_decltype()
            || self.names.classify(&word).is_type()
                && self.look_ahead(|p| {
                    p.bump();
                    p.declared_name().map(|_| p.peek() != sym::L_BRACE)
                })?)
    }

    /// A declaration that starts with a type.
    fn typed_decl(&mut self, variable: NameKind) -> Parsed<DeclKind> {
        let start = self.at;
        let has_typedef = self.peek().is_reserved()
            && self.look_ahead(|p| {
                p.modifiers();
                Ok(p.peek() == sym::TYPEDEF)
            })?;
        if has_typedef {
            let modifiers = self.modifiers();
            self.bump();
            let mut ty = self.ty()?;
            ty.modifiers |= modifiers;
            let first = self.declared_name()?;
            return self.declarators(ty, first, NameKind::Type).map(DeclKind::Typedef);
        }
        let ty = self.ty()?;
        // Without a `;` after a struct, the next declaration's type would be taken for a variable.
        let is_cut_short = self.is_at_type_keyword()
            || self.is_ident(0) && self.is_ident(1)
            || !self.is_at_path() && self.peek() != sym::L_PAREN;
        if is_cut_short
            && !ty.modifiers.is_empty()
            && matches!(ty.kind, TypeKind::Struct(_) | TypeKind::Enum(_))
        {
            let message = "a modifier has no effect where only a type is declared";
            let first = Span { start, end: start + 1 };
            self.diagnostics.push(Diagnostic::warning("missing-declarations", first, message));
        }
        let kind = match ty.kind {
            TypeKind::Struct(record) if is_cut_short => DeclKind::Struct(record),
            TypeKind::Enum(enumeration) if is_cut_short => DeclKind::Enum(enumeration),
            _ if self.peek() == sym::SEMI => {
                self.bump();
                let message = "this declaration declares nothing";
                self.diagnostics.push(Diagnostic::warning(
                    "missing-declarations",
                    self.span_from(start),
                    message,
                ));
                return Ok(DeclKind::Variables(Declarators { ty, declarators: Vec::new() }));
            }
            _ => {
                let name = self.declared_name()?;
                return match self.peek() {
                    sym::L_PAREN if name.dims.is_empty() => self.function(ty, name.path),
                    _ => self.declarators(ty, name, variable).map(DeclKind::Variables),
                };
            }
        };
        if !self.eat(sym::SEMI) {
            self.error(self.span_from(self.at - 1), "expected `;` after the type's definition");
        }
        Ok(kind)
    }

    /// Parses the rest of `ty first = 1, second;`, whose names are of `kind`.
    fn declarators(
        &mut self,
        ty: Type,
        mut name: DeclaredName,
        kind: NameKind,
    ) -> Parsed<Declarators> {
        let mut declarators = Vec::with_capacity(1);
        loop {
            let declared = name.path.last.ident.name;
            match kind {
                NameKind::Value | NameKind::ValueTemplate => self.names.declare(declared, kind),
                _ => self.names.declare_member(declared, kind),
            }
            declarators.push(self.declarator(name)?);
            if !self.eat(sym::COMMA) {
                self.expect_semicolon("declaration")?;
                return Ok(Declarators { ty, declarators });
            }
            name = self.declared_name()?;
        }
    }

    /// A bit field that only pads has an empty one.
    pub(super) fn declared_name(&mut self) -> Parsed<DeclaredName> {
        let path = match self.peek() {
            sym::L_PAREN => {
                self.bump();
                let mut name = self.nested(Self::declared_name)?;
                name.dims.extend(self.dims()?);
                return self.expect(sym::R_PAREN).map(|()| name);
            }
            sym::COLON if self.nth(1).kind == TokenKind::Number => self.optional_ident().into(),
            _ => self.path(PathContext::Declarator)?,
        };
        Ok(DeclaredName { path, dims: Vec::new() })
    }

    /// Parses what follows a declared name.
    pub(super) fn declarator(&mut self, name: DeclaredName) -> Parsed<Declarator> {
        let DeclaredName { path: Path { global, mut qualifiers, last, span }, mut dims } = name;
        let owner = qualifiers.pop().map(|last| Box::new(Path { global, qualifiers, last, span }));
        dims.extend(self.dims()?);
        let annotations = self.annotations()?;
        for attribute in self.attributes()? {
            let message = "an attribute after a name is ignored";
            self.diagnostics.push(Diagnostic::warning(
                "ignored-attributes",
                attribute.span,
                message,
            ));
        }
        let has_init = !self.skip_state_block()? && self.eat(sym::EQ);
        let init = has_init.then(|| self.initializer()).transpose()?;
        Ok(Declarator { owner, ident: last.ident, args: last.args, dims, annotations, init })
    }

    fn function(&mut self, mut result: Type, path: Path) -> Parsed<DeclKind> {
        self.expect(sym::L_PAREN)?;
        if self.peek().as_str() == "void" && self.nth(1).text == sym::R_PAREN {
            self.bump();
        }
        let params = self.scoped(|p| p.list(sym::R_PAREN, Self::param))?;
        let is_const = self.eat(sym::CONST);
        result.dims = self.dims()?;
        let semantic = self.annotations()?.semantic;
        let body = match self.peek() {
            sym::L_BRACE => Some(self.skip_braces()?),
            sym::SEMI => {
                self.bump();
                None
            }
            _ => return self.expected("a body or `;` after the function's parameters"),
        };
        self.bodies.extend(body);
        Ok(DeclKind::Function(Box::new(Function {
            result,
            path,
            params,
            is_const,
            semantic,
            body,
        })))
    }

    fn param(&mut self) -> Parsed<Param> {
        let start = self.at;
        let mut attributes = self.attributes()?;
        let mut modifiers = Modifiers::empty();
        // Attributes may also stand between the modifiers and the type.
        if self.look_ahead(|p| Ok(!p.modifiers().is_empty() && p.peek() == sym::L_BRACKET))? {
            modifiers = self.modifiers();
            attributes.extend(self.attributes()?);
        }
        if self.peek() == sym::ELLIPSIS {
            return self.fail("HLSL has no variadic functions");
        }
        let mut ty = self.ty()?;
        ty.modifiers |= modifiers;
        let name = match self.peek() {
            sym::L_PAREN => self.declared_name()?,
            _ => DeclaredName { path: self.optional_ident().into(), dims: Vec::new() },
        };
        let declarator = self.declarator(name)?;
        Ok(Param { attributes, ty, declarator, span: self.span_from(start) })
    }

    fn conversion_operator(&mut self) -> Parsed<DeclKind> {
        let span = self.here();
        self.bump();
        let (start, result) = (self.at as usize, self.ty()?);
        // Only their results tell a struct's conversions apart.
        let words =
            Vec::from_iter(self.tokens[start..self.at as usize].iter().map(|it| it.text.as_str()));
        let ident = Ident { name: Name::new(&format!("operator {}", words.join(" "))), span };
        self.function(result, ident.into())
    }

    fn using(&mut self) -> Parsed<DeclKind> {
        self.bump();
        let kind = if self.eat(sym::NAMESPACE) {
            DeclKind::UsingNamespace(self.path(PathContext::Type)?)
        } else if self.nth(1).text == sym::EQ {
            let ident = self.ident()?;
            self.bump();
            let mut ty = self.abstract_type()?;
            self.names.declare_member(ident.name, NameKind::Type);
            let dims = std::mem::take(&mut ty.dims);
            let alias = Declarator {
                owner: None,
                ident,
                args: None,
                dims,
                annotations: Default::default(),
                init: None,
            };
            DeclKind::Typedef(Declarators { ty, declarators: vec![alias] })
        } else {
            self.eat(sym::TYPENAME);
            let path = self.path(PathContext::Type)?;
            self.names.declare(path.last.ident.name, self.names.classify(&path));
            DeclKind::Using(path)
        };
        self.expect_semicolon("`using`")?;
        Ok(kind)
    }

    fn static_assertion(&mut self) -> Parsed<DeclKind> {
        self.at += 2;
        let condition = self.conditional()?;
        let message =
            match self.eat(sym::COMMA).then(|| self.conditional()).transpose()?.map(|it| it.kind) {
                Some(ExprKind::Literal(Literal::String(message))) => Some(message),
                Some(_) => return self.fail("the message of a static assertion must be a string"),
                None => None,
            };
        self.expect(sym::R_PAREN)?;
        self.expect_semicolon("assertion")?;
        Ok(DeclKind::StaticAssert { condition, message })
    }
}
