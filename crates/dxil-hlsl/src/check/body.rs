//! Checking a function's body, and what its declarations say besides their types.

use dxil_hlsl_syntax::ast::{self, Modifiers};
use dxil_hlsl_syntax::{Diagnostic, Span};

use super::attribute::{self, Target};
use super::modifier::Declaration;
use super::redeclaration::Redeclaration;
use super::stmt::Variable;
use super::{Checked, Checker, NO_EFFECT, Reported};
use crate::hir::{Body, Function};
use crate::identity::BodyKey;
use crate::names::{FunctionDecl, ScopeKind};
use crate::types::{Param, Passing, Qualified, Type};

impl<'a> Checker<'a> {
    pub(super) fn check_body(&mut self, key: BodyKey) -> Checked<Body> {
        let function = &self.defs.functions[key.function];
        let declarations = self.declarations_of(key.function)?;
        let (decl, env) = self.definition_among(&declarations)?;
        self.apart(env, |this| {
            this.check_declarations(function, &declarations);
            this.env = env;
            this.frame.key = Some(key);
            this.define_function(function, decl.syntax, &declarations)?;
            Ok(this.take_body())
        })
    }

    pub(super) fn definition_among(&self, all: &[Redeclaration<'a>]) -> Checked<Redeclaration<'a>> {
        all.iter().copied().find(|(it, _)| it.syntax.body.is_some()).ok_or(Reported)
    }

    pub(super) fn take_body(&mut self) -> Body {
        Body { uses: std::mem::take(&mut self.uses), ..std::mem::take(&mut self.frame.body) }
    }

    fn check_declarations(&mut self, function: &Function, declarations: &[Redeclaration<'a>]) {
        let is_method = self
            .decls
            .ancestors(self.env.scope)
            .any(|it| matches!(self.decls[it].kind, ScopeKind::Struct(_)));
        let (mut is_defined, mut has_default) =
            (false, vec![false; function.written_params().len()]);
        for &(FunctionDecl { decl, syntax, .. }, env) in declarations {
            self.env = env;
            let kind = if is_method { Declaration::Method } else { Declaration::Function };
            self.check_modifiers(&syntax.result, kind);
            self.check_attributes(&decl.attributes, Target::Function);
            if let (true, Some(late)) = (is_defined, decl.attributes.first()) {
                let message = "an attribute after the function's definition is ignored";
                self.warn("ignored-attributes", self.at(late.span), message);
            }
            if let (Some(attribute), false) =
                (attribute::find(&decl.attributes, "noinline"), function.is_noinline)
            {
                let message =
                    "this is inlined: only an export that takes and returns numbers is not";
                self.warn(NO_EFFECT, self.at(attribute.span), message);
            }
            if syntax.is_const && !is_method {
                self.error(self.at(syntax.path.span), "only a method can be `const`");
            }
            is_defined |= syntax.body.is_some();
            self.check_params(&syntax.params, &mut has_default);
        }
    }

    /// `has_default` is what the declarations so far say.
    fn check_params(&mut self, params: &'a [ast::Param], has_default: &mut [bool]) {
        let mut follows_default = false;
        for (param, has_default) in params.iter().zip(has_default) {
            self.check_declarator(&param.ty, &param.declarator, Declaration::Param);
            self.check_attributes(&param.attributes, Target::Param);
            match (&param.declarator.init, *has_default) {
                (Some(again), true) => {
                    self.error(self.at(again.span), "this parameter already has a default");
                }
                (None, false) if follows_default => {
                    self.error(self.at(param.span), "this needs a default, as the one before has");
                }
                _ => {}
            }
            *has_default |= param.declarator.init.is_some();
            follows_default = *has_default;
        }
    }

    fn define_function(
        &mut self,
        function: &Function,
        syntax: &'a ast::Function,
        declarations: &[Redeclaration<'a>],
    ) -> Checked<()> {
        self.frame.result = Some(self.ty(&syntax.result)?);
        if let Some(owner) = function.origin().and_then(|it| it.owner) {
            let mut this = Qualified::from(Type::Struct(owner));
            this.qualifiers.is_const = syntax.is_const;
            self.frame.this = Some(self.add_local(this, None));
        }
        for (index, param) in syntax.params.iter().enumerate() {
            let mut declared = self.declared_type(&param.ty, &param.declarator)?;
            let Param { ty, passing } = function.written_params()[index];
            declared.ty = ty;
            declared.qualifiers.precise |= (declarations.iter())
                .any(|(it, _)| it.syntax.params[index].ty.modifiers.contains(Modifiers::PRECISE));
            let is_stream = self.defs.types.as_object(ty).is_some_and(|it| it.kind.is_stream());
            if is_stream && passing != Passing::InOut {
                self.error(self.at(param.span), "a stream must be an `inout` parameter");
            }
            let local = self.add_local(declared, Some(param.declarator.ident));
            self.name_variable(param.declarator.ident, Ok(Variable::Local(local)));
        }
        if let Some((definition, _)) =
            declarations.iter().find(|it| std::ptr::eq(it.0.syntax, syntax))
        {
            self.note_payload(&definition.decl.attributes);
        }
        let span = syntax.body.ok_or(Reported)?;
        let block = self.parse_body(span)?;
        self.frame.body.stmts = self.stmts(&block.stmts);
        self.frame.body.end = Some(self.at(Span { start: span.end - 1, ..span }));
        Ok(())
    }

    /// A syntax error may lose a declaration, so nothing that follows one is checked.
    pub(super) fn parse_body(&mut self, span: Span) -> Checked<&'a ast::Block> {
        let (block, errors) = self.item(self.env).parse_body(span, self);
        let has_errors = errors.iter().any(Diagnostic::is_error);
        for error in errors {
            self.report(error.map_place(|span| self.at(span)));
        }
        if has_errors { Err(Reported) } else { Ok(&self.bodies[self.bodies.push(block)]) }
    }
}
