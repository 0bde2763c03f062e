//! Checking all that a declaration declares, whether or not any code names it.

use dxil_hlsl_syntax::ast::{self, DeclKind, Modifiers};
use dxil_hlsl_syntax::{Name, Span};
use dxil_spec::Stage;
use la_arena::Idx;

use super::attribute::Target;
use super::{Checked, Checker};
use crate::Loc;
use crate::hir::{CBuffer, FunctionId, GlobalId};
use crate::names::{FunctionDecl, ScopeKind, Symbol, Wanted, record_name};
use crate::types::Type;

#[derive(Default)]
pub(crate) struct CheckedItem {
    /// Methods too, each with the stage that makes it a library's entry.
    pub functions: Vec<(FunctionId, Option<Stage>)>,
    pub globals: Vec<GlobalId>,
    pub buffers: Vec<Idx<CBuffer>>,
    /// The bodies within templates.
    pub templates: Vec<Loc>,
}

impl<'a> Checker<'a> {
    pub(super) fn check_item(&mut self) -> CheckedItem {
        let (mut item, decl) = (CheckedItem::default(), &self.item(self.env).decl);
        self.check_use(decl);
        self.check_all_of(decl, &mut item);
        item
    }

    /// Declares what stands in a struct or a body.
    pub(super) fn declare(&mut self, decl: &'a ast::Decl) {
        self.decls.declare(self.env, decl);
        self.report_declarations();
        match &decl.kind {
            DeclKind::Using(path) => _ = self.declare_using(path),
            DeclKind::UsingNamespace(path) if let Ok(scope) = self.path_scope(path) => {
                self.decls[self.env.scope].include(scope, self.env.item);
            }
            _ => {}
        }
    }

    pub(super) fn report_declarations(&mut self) {
        for diagnostic in std::mem::take(&mut self.decls.diagnostics) {
            self.report(diagnostic.map_place(|it| self.cx.keys.loc(it)));
        }
    }

    fn declare_using(&mut self, path: &'a ast::Path) -> Checked<()> {
        let symbols = self.lookup_path(path, Wanted::Anything)?;
        if symbols.is_empty() {
            let scope = self.qualifier_scope(path)?;
            return Err(self.unknown("name", path.last.ident, scope, Vec::new()));
        }
        symbols.into_iter().for_each(|symbol| self.define(path.last.ident.name, symbol));
        Ok(())
    }

    /// Checks what a declaration says besides what it declares.
    pub(super) fn check_use(&mut self, decl: &'a ast::Decl) {
        if !decl.templates.is_empty() {
            _ = self.require_version(2021, decl.span, "templates");
        }
        if !matches!(decl.kind, DeclKind::Variables(_) | DeclKind::Function(_)) {
            self.check_attributes(&decl.attributes, Target::OtherDecl);
        }
        match &decl.kind {
            DeclKind::Instantiation(kind) => _ = self.check_instantiation(kind),
            DeclKind::StaticAssert { condition, message }
                if matches!(self.constant_int(condition), Ok(0)) =>
            {
                let reason = message.map(|message| format!(": {message}")).unwrap_or_default();
                self.error(self.at(condition.span), format!("static assertion failed{reason}"));
            }
            DeclKind::Buffer(buffer) => buffer.members.iter().for_each(|it| self.check_use(it)),
            DeclKind::Namespace(_, members) => members.iter().for_each(|it| self.check_use(it)),
            _ => {}
        }
    }

    /// An instance is made where it is used, so all that is left is to see that there is one.
    fn check_instantiation(&mut self, kind: &'a DeclKind) -> Checked<()> {
        let path = match kind {
            DeclKind::Struct(syntax) if let Some(path) = &syntax.path => {
                return self.type_at(path).map(drop);
            }
            DeclKind::Function(syntax) => &syntax.path,
            _ => return Ok(()),
        };
        if self.lookup_path(path, Wanted::Anything)?.is_empty() {
            let scope = self.qualifier_scope(path)?;
            return Err(self.unknown("template", path.last.ident, scope, Vec::new()));
        }
        Ok(())
    }

    /// What the current scope's declaration with this name declared.
    pub(super) fn declared_at(&self, name: Span) -> Option<Symbol> {
        self.decls.declared_at(self.decls.parent(self.env.scope), self.env.place(name))
    }

    fn check_all_of(&mut self, decl: &'a ast::Decl, item: &mut CheckedItem) {
        if !decl.templates.is_empty() {
            return self.list_bodies(decl, item);
        }
        match &decl.kind {
            DeclKind::Variables(it) | DeclKind::Typedef(it) => {
                match &it.ty.kind {
                    ast::TypeKind::Struct(syntax) => _ = self.check_record(syntax, item),
                    ast::TypeKind::Enum(syntax) => self.check_enum(syntax),
                    _ => {}
                }
                for declarator in &it.declarators {
                    match self.declared_at(declarator.ident.span) {
                        Some(Symbol::Variable(id)) => item.globals.extend(self.global(id)),
                        Some(Symbol::Alias(id)) => _ = self.alias(id),
                        _ => {}
                    }
                }
            }
            DeclKind::Function(syntax) => item.functions.extend(self.check_function(decl, syntax)),
            DeclKind::Struct(syntax) => _ = self.check_record(syntax, item),
            DeclKind::Enum(syntax) => self.check_enum(syntax),
            DeclKind::Buffer(buffer) => {
                let buffers = &self.decls.file().buffers;
                let is_this = |it: (&ast::Buffer, _)| std::ptr::eq(it.0, &**buffer);
                if let Some(index) = buffers.iter().position(|it| it.syntax.is_some_and(is_this)) {
                    item.buffers.extend(self.cbuffer(index, self.at(decl.span)));
                }
                buffer.members.iter().for_each(|it| self.check_all_of(it, item));
            }
            DeclKind::Namespace(_, members) => {
                members.iter().for_each(|it| self.check_all_of(it, item))
            }
            _ => {}
        }
    }

    fn list_bodies(&self, decl: &ast::Decl, item: &mut CheckedItem) {
        match &decl.kind {
            DeclKind::Function(syntax) => item.templates.extend(syntax.body.map(|it| self.at(it))),
            DeclKind::Struct(syntax) => {
                syntax.members.iter().flatten().for_each(|it| self.list_bodies(it, item));
            }
            _ => {}
        }
    }

    fn check_enum(&mut self, syntax: &ast::Enum) {
        let name = syntax.ident.map_or(syntax.span, |it| it.span);
        if let Some(Symbol::Enum(id)) = self.declared_at(name) {
            _ = self.enum_type(id);
        }
    }

    fn check_record(&mut self, syntax: &'a ast::Struct, item: &mut CheckedItem) -> Checked<()> {
        let (Some(members), Some(Symbol::Record(id))) =
            (&syntax.members, self.declared_at(record_name(syntax)))
        else {
            return Ok(());
        };
        let Type::Struct(id) = self.record_type(id, None, syntax.span)? else { return Ok(()) };
        let env = self.env.in_scope(self.struct_scope(id)?);
        self.within(env, |this| {
            members.iter().for_each(|it| this.check_all_of(it, item));
            Ok(())
        })
    }

    fn check_function(
        &mut self,
        decl: &'a ast::Decl,
        syntax: &'a ast::Function,
    ) -> Checked<(FunctionId, Option<Stage>)> {
        let id = match self.declared_at(syntax.path.span) {
            Some(Symbol::Function(id)) => self.plain_function(id)?,
            _ => self.completed_function(FunctionDecl { decl, syntax, env: self.env })?,
        };
        let function = &self.defs.functions[id];
        let is_free = matches!(self.decls[self.env.scope].kind, ScopeKind::Namespace(_));
        if !(is_free && self.options.is_library && function.source().is_some()) {
            return Ok((id, None));
        }
        if !function.is_external {
            return Ok((id, self.written_stage(id)?));
        }
        let mut types = function.params.iter().map(|param| param.ty).chain([function.result]);
        if !self.options.is_for_linker
            && types
                .any(|ty| self.defs.types.holds(ty, |it| it != crate::types::ObjectKind::RayQuery))
        {
            return Err(
                self.error(function.at, "an exported function cannot take or return a resource")
            );
        }
        Ok((id, None))
    }

    /// The function that a declaration outside its struct or namespace declares.
    fn completed_function(&mut self, distant: FunctionDecl<'a>) -> Checked<FunctionId> {
        let (path, at) = (&distant.syntax.path, self.at(distant.syntax.path.span));
        let symbols = self.lookup_path(path, Wanted::Anything)?;
        for id in symbols.into_iter().filter_map(Symbol::as_function) {
            if self.decls.function(id).decl.templates.is_empty() {
                let function = self.plain_function(id)?;
                let declarations = self.declarations_of(function)?;
                if declarations.iter().any(|(it, _)| std::ptr::eq(it.syntax, distant.syntax)) {
                    return Ok(function);
                }
            }
        }
        let name: Name = path.last.ident.name;
        Err(self.error(at, format!("no `{name}` with these parameters is declared there")))
    }

    /// What `[shader(...)]` says.
    fn written_stage(&mut self, function: FunctionId) -> Checked<Option<Stage>> {
        let attributes = self.attributes_of(function)?;
        let Some((attribute, env)) = attributes.named("shader").next() else { return Ok(None) };
        self.within(env, |this| this.stage_in(attribute)).map(Some)
    }

    pub(super) fn stage_in(&mut self, attribute: &ast::Attribute) -> Checked<Stage> {
        let name = self.attribute_string(attribute)?;
        let stage = Stage::ALL.iter().find(|it| it.name() == name && **it != Stage::Library);
        stage.copied().ok_or_else(|| {
            self.error(self.at(attribute.span), format!("unknown shader stage `{name}`"))
        })
    }
}

/// Whether the members of a struct's declaration are fields.
pub(super) fn are_fields(variables: &ast::Declarators) -> bool {
    !variables.ty.modifiers.contains(Modifiers::STATIC)
}
