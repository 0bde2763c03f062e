//! Following paths through namespaces and types.

use dxil_hlsl_syntax::{Code, Diagnostic, ItemId, Name, NameKind, ast};

use super::{Checked, Checker, Reported};
use crate::names::{ScopeId, ScopeKind, Symbol, Symbols, Wanted, suggest};
use crate::types::{Outer, Qualified, Type};

impl<'a> Checker<'a> {
    /// Enters `name` in the current scope.
    pub(super) fn define(&mut self, name: Name, symbol: Symbol) {
        self.decls.define(self.env, name, symbol);
    }

    pub(super) fn lookup(&self, name: Name, wanted: Wanted) -> Symbols {
        self.decls.lookup(self.env, name, wanted)
    }

    /// What the path's last name may mean. Finding nothing there is the caller's to report.
    pub(super) fn lookup_path(&mut self, path: &'a ast::Path, wanted: Wanted) -> Checked<Symbols> {
        if is_in_dx(&path.qualifiers, &path.last) {
            return Ok(Symbols::new());
        }
        let scope = self.qualifier_scope(path)?;
        Ok(self.lookup_under(scope, path.last.ident.name, wanted))
    }

    /// Whether the path's last name is qualified by `dx::HitObject`, under any name.
    pub(super) fn names_hit_object(&mut self, path: &'a ast::Path) -> bool {
        let Some((owner, outer)) = path.qualifiers.split_last() else { return false };
        let ty = self.attempt(|this| {
            let mut scope = path.global.then_some(this.root);
            for segment in outer.iter().filter(|_| !is_in_dx(outer, owner)) {
                scope = Some(this.segment_scope(scope, segment)?);
            }
            match &this.lookup_under(scope, owner.ident.name, Wanted::Type)[..] {
                symbols if symbols.is_empty() || is_in_dx(outer, owner) => {
                    this.builtin_type(owner.ident.name, owner).unwrap_or(Err(super::Reported))
                }
                symbols => this.named_type(symbols, owner),
            }
        });
        ty.and_then(|it| self.defs.types.as_object(it.ty))
            .is_some_and(|it| it.kind == crate::types::ObjectKind::HitObject)
    }

    fn lookup_under(&self, scope: Option<ScopeId>, name: Name, wanted: Wanted) -> Symbols {
        self.decls.lookup_under(self.env, scope, name, wanted)
    }

    /// The scope that all but the path's last name lead to.
    pub(super) fn qualifier_scope(&mut self, path: &'a ast::Path) -> Checked<Option<ScopeId>> {
        if is_in_dx(&path.qualifiers, &path.last) {
            return Ok(Some(self.root));
        }
        let mut scope = path.global.then_some(self.root);
        for segment in &path.qualifiers {
            scope = Some(self.segment_scope(scope, segment)?);
        }
        Ok(scope)
    }

    pub(super) fn path_scope(&mut self, path: &'a ast::Path) -> Checked<ScopeId> {
        let outer = self.qualifier_scope(path)?;
        self.segment_scope(outer, &path.last)
    }

    fn segment_scope(
        &mut self,
        outer: Option<ScopeId>,
        segment: &'a ast::Segment,
    ) -> Checked<ScopeId> {
        let ast::Ident { name, span } = segment.ident;
        let symbols = self.lookup_under(outer, name, Wanted::Type);
        let owner = match symbols.first() {
            _ if let Some(value) = segment.decltype_operand() => self.type_of(value)?,
            Some(&Symbol::Namespace(scope)) => return Ok(scope),
            Some(_) => self.named_type(&symbols, segment)?,
            None if outer.is_none() && matches!(name.as_str(), "hlsl" | "dx") => {
                return Ok(self.root);
            }
            None => {
                return Err(self.unknown("namespace or struct", segment.ident, outer, Vec::new()));
            }
        };
        match owner.ty {
            Type::Struct(id) => self.struct_scope(id),
            Type::Enum(id) => Ok(self.enum_scope(id)),
            other => self.fail(span, format!("`{}` has no members", self.display(other))),
        }
    }

    /// The namespaces and structs around what `scope` declares, innermost first.
    pub(super) fn outer_path(&self, scope: ScopeId) -> Vec<Outer> {
        let outer = self.decls.ancestors(scope).filter_map(|it| match self.decls[it].kind {
            ScopeKind::Namespace(name) => name.map(Outer::Namespace),
            ScopeKind::Struct(id) => Some(Outer::Struct(id)),
            _ => None,
        });
        outer.collect()
    }

    /// The innermost namespace of an [`outer_path`](Self::outer_path).
    pub(super) fn namespace_of(&self, path: &[Outer]) -> ScopeId {
        path.iter().rev().fold(self.root, |scope, outer| {
            let &Outer::Namespace(name) = outer else { return scope };
            let found = self.decls.lookup_in(scope, name, Wanted::Type, ItemId(u32::MAX));
            found.into_iter().find_map(Symbol::as_namespace).unwrap_or(scope)
        })
    }

    /// `a::b::name`, for a name declared in `scope`.
    pub(super) fn qualified_name(&self, scope: ScopeId, name: &str) -> String {
        let mut text = name.to_owned();
        for scope in self.decls.ancestors(scope) {
            match self.decls[scope].kind {
                ScopeKind::Namespace(Some(outer)) => text = format!("{outer}::{text}"),
                ScopeKind::Struct(id) => return format!("{}::{text}", self.defs.types[id].name),
                _ => {}
            }
        }
        text
    }

    /// What tells the symbol of something in `scope` from one that reads the same: it stands in a
    /// namespace without a name, or has to do with a local type. Most need nothing.
    pub(super) fn suffix(&self, scope: ScopeId, types: impl IntoIterator<Item = Type>) -> String {
        let owner = self.decls.ancestors(scope).find_map(|it| match self.decls[it].kind {
            ScopeKind::Struct(id) => Some(Type::Struct(id)),
            _ => None,
        });
        match self
            .defs
            .types
            .tag_of(owner.into_iter().chain(types))
            .wrapping_add(self.hidden_depth(scope))
        {
            0 => String::new(),
            tag => format!(".{tag:x}"),
        }
    }

    /// How many namespaces without a name are around `scope`.
    pub(super) fn hidden_depth(&self, scope: ScopeId) -> u64 {
        self.decls
            .ancestors(scope)
            .filter(|&it| self.decls[it].kind == ScopeKind::Namespace(None))
            .count() as u64
            - 1
    }

    /// Reports a name that isn't in `scope` or in sight, and suggests one that is, or one of `more`.
    /// No key covers what else the namespaces hold, so suggestions from there are left to the linker.
    pub(super) fn unknown(
        &mut self,
        what: &str,
        ident: ast::Ident,
        scope: Option<ScopeId>,
        mut more: Vec<&'static str>,
    ) -> Reported {
        let scopes: Vec<_> = match scope {
            Some(scope) => vec![scope],
            None => self.decls.ancestors(self.env.scope).collect(),
        };
        if scope.is_none() {
            more.extend(self.frame.names.iter().map(|(name, _)| name.as_str()));
        }
        let message = format!("unknown {what} `{}`", ident.name);
        let mut diagnostic = Diagnostic::error(self.at(ident.span), message);
        let is_namespace = |&it: &ScopeId| matches!(self.decls[it].kind, ScopeKind::Namespace(_));
        if scopes.iter().any(is_namespace) {
            diagnostic.code = Code::UNKNOWN_NAME;
        }
        for scope in scopes.into_iter().filter(|it| !is_namespace(it)) {
            if self.decls[scope].has_dependent_base
                && !self
                    .decls
                    .lookup_in(scope, ident.name, Wanted::Anything, self.env.item)
                    .is_empty()
            {
                let note = "the base depends on the template: name it, or write `this.` in front";
                return self.report(diagnostic.with_note(None, note));
            }
            let own = self.decls[scope].included(self.env.item).chain([scope]);
            more.extend(own.filter(|it| !is_namespace(it)).flat_map(|it| self.decls[it].names()));
        }
        self.report(suggest(diagnostic, ident.name.as_str(), more))
    }
}

impl dxil_hlsl_syntax::Scope for Checker<'_> {
    fn classify(&self, path: &ast::Path) -> NameKind {
        let name = path.last.ident.name;
        let mut scope = path.global.then_some(self.root);
        for segment in &path.qualifiers {
            match self.lookup_under(scope, segment.ident.name, Wanted::Type).first() {
                Some(&Symbol::Namespace(inner)) => scope = Some(inner),
                // Looking into a struct could instantiate it, which is not the parser's to cause.
                _ => return self.cx.unit.classify(path),
            }
        }
        if scope.is_none() && self.frame.names.iter().any(|&(param, _)| param == name) {
            return NameKind::Value;
        }
        let kinds =
            self.lookup_under(scope, name, Wanted::Anything).into_iter().map(
                |symbol| match symbol {
                    Symbol::Record(id) if self.decls.record(id).params.is_some() => {
                        NameKind::TypeTemplate
                    }
                    Symbol::Alias(id) if self.decls.alias(id).params.is_some() => {
                        NameKind::TypeTemplate
                    }
                    Symbol::Function(id) if !self.decls.function(id).decl.templates.is_empty() => {
                        NameKind::ValueTemplate
                    }
                    Symbol::Variable(id) if self.decls.variable(id).params.is_some() => {
                        NameKind::ValueTemplate
                    }
                    Symbol::BuiltinTemplate(_) => NameKind::TypeTemplate,
                    // A struct template's name for itself takes arguments too.
                    Symbol::Type(Qualified { ty: Type::Struct(id), .. })
                        if self.defs.types[id].is_instance && self.defs.types[id].ident == name =>
                    {
                        NameKind::TypeTemplate
                    }
                    Symbol::Namespace(_) => NameKind::Unknown,
                    _ if symbol.is_type() => NameKind::Type,
                    _ => NameKind::Value,
                },
            );
        let rank = |kind: &NameKind| match kind {
            NameKind::ValueTemplate => 4,
            NameKind::Value => 3,
            NameKind::TypeTemplate => 2,
            NameKind::Type => 1,
            NameKind::Unknown => 0,
        };
        kinds.max_by_key(rank).unwrap_or(NameKind::Unknown)
    }

    fn kind_of(&self, name: Name) -> Option<NameKind> {
        self.cx.unit.kind_of(name)
    }
}

/// Whether it is one of the language's own names in the namespace `dx`, which a source may add to.
fn is_in_dx(qualifiers: &[ast::Segment], last: &ast::Segment) -> bool {
    matches!(qualifiers, [only] if only.ident.name.as_str() == "dx")
        && matches!(last.ident.name.as_str(), "HitObject" | "MaybeReorderThread")
}
