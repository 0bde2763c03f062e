//! Entering declarations under their names.

use std::fmt::Display;

use dxil_hlsl_syntax::ast::{self, DeclKind, Modifiers};
use dxil_hlsl_syntax::{Diagnostic, ItemId, ItemSpan, Name, Span, Unit};

use super::{
    AliasDecl, BufferDecl, Declarations, EnumDecl, Env, FunctionDecl, RecordDecl, RecordId, Scope,
    ScopeId, ScopeKind, Symbol, UniformDecl, VariableDecl, Wanted, record_name,
};
use crate::keys::Keys;

pub(crate) fn differs_in_result<P>(name: impl Display, at: P, other: P) -> Diagnostic<P> {
    Diagnostic::error(at, format!("`{name}` differs from another of its name only in its result"))
        .with_note(Some(other), "the other is here")
}

pub(crate) fn redefinition<P>(name: impl Display, at: P, first: P) -> Diagnostic<P> {
    Diagnostic::error(at, format!("`{name}` is defined twice"))
        .with_note(Some(first), "the first definition is here")
}

impl<'a> Declarations<'a> {
    pub fn of_unit(unit: &'a Unit, keys: &Keys) -> Declarations<'a> {
        let mut this = Declarations::default();
        this.scopes.push(Scope::new(None, ScopeKind::Namespace(None)));
        this.by_place.reserve(unit.items.len());
        let root = this.root();
        let env = Env { scope: root, item: ItemId(0) };
        this.file.buffers.push(BufferDecl { syntax: None, env, namesakes: 0, members: Vec::new() });
        for (index, item) in (0..).zip(&unit.items) {
            let mut env = Env { scope: root, item: ItemId(index) };
            item.namespace.iter().for_each(|&name| env.scope = this.namespace(env, name));
            if let (DeclKind::Buffer(_), false) = (&item.decl.kind, item.namespace.is_empty()) {
                // DXC declares a `cbuffer`'s members at the top of the file, wherever it stands.
                let own = this.new_scope(env.scope, ScopeKind::Namespace(None));
                [env.scope, root].into_iter().for_each(|outer| this[outer].include(own, env.item));
                env.scope = own;
            }
            this.file.item_scopes.push(env.scope);
            this.file.is_in_globals = keys.is_in_globals(env.item);
            this.declare_in_buffer(env, &item.decl, 0);
        }
        this
    }

    fn namespace(&mut self, env: Env, name: Name) -> ScopeId {
        if let Some(known) = self[env.scope].all(name).find_map(Symbol::as_namespace) {
            return known;
        }
        let is_anonymous = name.as_str().is_empty();
        let scope =
            self.new_scope(env.scope, ScopeKind::Namespace((!is_anonymous).then_some(name)));
        self.define(env, name, Symbol::Namespace(scope));
        if is_anonymous {
            self[env.scope].include(scope, env.item);
        }
        scope
    }

    fn error(&mut self, at: ItemSpan, message: impl Into<String>) {
        self.diagnostics.push(Diagnostic::error(at, message));
    }

    /// Within a struct or a body, `using` is left to the checker, as its path may lead through types.
    pub fn declare(&mut self, env: Env, decl: &'a ast::Decl) {
        self.declare_in_buffer(env, decl, 0);
    }

    /// Variables that aren't `static` or `groupshared` become members of `buffer`.
    fn declare_in_buffer(&mut self, env: Env, decl: &'a ast::Decl, buffer: usize) {
        let params = decl.templates.last().map(Vec::as_slice);
        let is_in_namespace = matches!(self[env.scope].kind, ScopeKind::Namespace(_));
        match &decl.kind {
            DeclKind::Variables(variables) => {
                self.declare_inline_type(env, &variables.ty, None);
                for declarator in &variables.declarators {
                    self.declare_variable(env, decl, (&variables.ty, declarator), buffer);
                }
            }
            DeclKind::Typedef(ast::Declarators { ty: syntax, declarators }) => {
                let plain = declarators.iter().find(|it| it.dims.is_empty());
                self.declare_inline_type(env, syntax, plain.map(|it| it.ident.name));
                for declarator in declarators {
                    let id = self.add_alias(AliasDecl { syntax, declarator, params, env });
                    self.enter(declarator.ident.name, Symbol::Alias(id));
                }
            }
            DeclKind::Function(syntax) => self.declare_function(FunctionDecl { decl, syntax, env }),
            DeclKind::Struct(syntax) => self.declare_struct(env, decl, syntax),
            DeclKind::Enum(_) | DeclKind::Buffer(_) if params.is_some() => {
                self.error(env.place(decl.span), "this cannot be a template");
            }
            DeclKind::Enum(syntax) => self.declare_enum(env, syntax),
            DeclKind::Buffer(_) | DeclKind::Namespace(..) if !is_in_namespace => {
                self.error(env.place(decl.span), "this can stand only in a namespace");
            }
            DeclKind::Buffer(syntax) => {
                let end = Span { start: decl.span.end - 1, ..decl.span };
                let (index, namesakes) =
                    (self.file.buffers.len(), self.count_namesake(syntax.ident.name));
                let members = Vec::new();
                self.file.buffers.push(BufferDecl {
                    syntax: Some((syntax, end)),
                    env,
                    namesakes,
                    members,
                });
                syntax.members.iter().for_each(|it| self.declare_in_buffer(env, it, index));
                self.file.constant_buffers.push((env.item, end.start));
            }
            DeclKind::Namespace(name, members) => {
                let inner = env.in_scope(self.namespace(env, *name));
                members.iter().for_each(|it| self.declare_in_buffer(inner, it, buffer));
            }
            DeclKind::Using(path) if is_in_namespace => self.declare_using(env, path),
            DeclKind::UsingNamespace(path) if is_in_namespace => {
                match self.namespace_at(env, path.global, path.segments()) {
                    Some(used) => self[env.scope].include(used, env.item),
                    None => self.error(env.place(path.span), "there is no such namespace"),
                }
            }
            DeclKind::Using(_)
            | DeclKind::UsingNamespace(_)
            | DeclKind::Instantiation(_)
            | DeclKind::StaticAssert { .. } => {}
        }
    }

    /// Enters a symbol where it is declared.
    fn enter(&mut self, name: Name, symbol: Symbol) {
        let (env, span) = self.name_of(symbol).expect("it has a declaration");
        self.by_place.insert((self.parent(env.scope), env.item, span.start), symbol);
        if !name.as_str().is_empty() {
            self.define(env, name, symbol);
        }
    }

    /// `None` unless each segment names a namespace.
    fn namespace_at<'s>(
        &self,
        env: Env,
        is_global: bool,
        segments: impl IntoIterator<Item = &'s ast::Segment>,
    ) -> Option<ScopeId> {
        let mut scope = is_global.then_some(self.root());
        for segment in segments {
            let name = segment.ident.name;
            scope = Some(match self.lookup_under(env, scope, name, Wanted::Type).first() {
                None if scope.is_none() && matches!(name.as_str(), "hlsl" | "dx") => self.root(),
                found => found?.as_namespace()?,
            });
        }
        scope.or(Some(env.scope))
    }

    fn declare_using(&mut self, env: Env, path: &'a ast::Path) {
        let name = path.last.ident.name;
        // The variants of an enum also stand beside it.
        let shorter = &path.qualifiers[..path.qualifiers.len().saturating_sub(1)];
        let scope =
            [&path.qualifiers[..], shorter].map(|it| self.namespace_at(env, path.global, it));
        let symbols =
            scope[0].or(scope[1]).map(|it| self.lookup_in(it, name, Wanted::Anything, env.item));
        match symbols.filter(|it| !it.is_empty()) {
            Some(symbols) => symbols.into_iter().for_each(|it| self.define(env, name, it)),
            None => self.error(env.place(path.last.ident.span), format!("unknown name `{name}`")),
        }
    }

    /// The struct or enum that `ty` defines in place, if it does.
    pub fn declare_inline_type(&mut self, env: Env, ty: &'a ast::Type, alias: Option<Name>) {
        match &ty.kind {
            ast::TypeKind::Struct(syntax) => {
                self.declare_record(RecordDecl { syntax, params: None, env, alias });
            }
            ast::TypeKind::Enum(syntax) => self.declare_enum(env, syntax),
            ast::TypeKind::Named(_) | ast::TypeKind::Auto | ast::TypeKind::Decltype(_) => {}
        }
    }

    fn declare_struct(&mut self, env: Env, decl: &'a ast::Decl, syntax: &'a ast::Struct) {
        let Some(path) = &syntax.path else {
            let message = "only a member can have neither a name nor a declarator";
            return self.error(env.place(decl.span), message);
        };
        let is_in_template = decl.templates.first().is_some_and(|params| !params.is_empty())
            && path.qualifiers.iter().any(|it| it.args.is_some());
        if is_in_template {
            let distant = self.file.distant_records.entry(path.last.ident.name).or_default();
            distant.push((decl, syntax, env));
        } else if let Some(env) = self.home(env, decl, path.global, &path.qualifiers) {
            let params = decl.templates.last().map(Vec::as_slice);
            self.declare_record(RecordDecl { syntax, params, env, alias: None });
        }
    }

    /// Where a qualified declaration belongs. One for a struct waits until that is entered.
    fn home(
        &mut self,
        env: Env,
        decl: &'a ast::Decl,
        is_global: bool,
        qualifiers: &[ast::Segment],
    ) -> Option<Env> {
        let (Some(owner), None) = (qualifiers.last(), self.outer) else { return Some(env) };
        let home = self.namespace_at(env, is_global, qualifiers);
        if home.is_none() {
            self.file.distant_members.entry(owner.ident.name).or_default().push((decl, env));
        }
        home.map(|it| env.in_scope(it))
    }

    pub fn declare_record(&mut self, record: RecordDecl<'a>) -> RecordId {
        let name = record.syntax.path.as_ref().map_or(Name::new(""), |it| it.last.ident.name);
        let is_definition = |it: &RecordDecl| {
            it.syntax.members.is_some()
                && it.syntax.path.as_ref().is_some_and(|it| it.last.args.is_none())
        };
        let earlier = self[record.env.scope].all(name).filter_map(Symbol::as_record);
        let first = earlier.map(|it| self.record(it)).find(is_definition);
        if let Some(first) = first.filter(|_| is_definition(&record)) {
            let [at, first] = [record, first].map(|it| it.env.place(record_name(it.syntax)));
            self.diagnostics.push(redefinition(name, at, first));
        }
        let id = self.add_record(record);
        self.enter(name, Symbol::Record(id));
        id
    }

    fn declare_enum(&mut self, env: Env, syntax: &'a ast::Enum) {
        let id = self.add_enum(EnumDecl { syntax, env });
        self.enter(syntax.ident.map_or(Name::new(""), |it| it.name), Symbol::Enum(id));
        for variant in syntax.variants.iter().filter(|_| !syntax.is_scoped) {
            self.define(env, variant.ident.name, Symbol::Variant(id));
        }
    }

    fn declare_function(
        &mut self,
        function @ FunctionDecl { decl, syntax, env }: FunctionDecl<'a>,
    ) {
        let (name, at) = (syntax.path.last.ident.name, env.place(syntax.path.span));
        let operator = name.as_str().strip_prefix("operator");
        if operator.is_some_and(|it| it.starts_with(' ')) {
            let message = "a cast never calls a conversion operator";
            self.diagnostics.push(Diagnostic::warning(Diagnostic::<()>::NO_EFFECT, at, message));
        } else if operator
            .is_some_and(|it| it.starts_with(|c: char| !c.is_alphanumeric() && c != '_'))
            && syntax.path.qualifiers.is_empty()
            && !matches!(self[env.scope].kind, ScopeKind::Struct(_))
        {
            self.error(at, "an operator must be a member of a struct");
        }
        let is_specialisation = decl.templates.last().is_some_and(Vec::is_empty);
        if is_specialisation || !syntax.path.qualifiers.is_empty() {
            let owner = syntax.path.qualifiers.last().map(|it| it.ident.name);
            let by_owner = self.file.distant_bodies.entry(name).or_default();
            by_owner.entry(owner).or_default().push(function);
        } else {
            let id = self.add_function(function);
            self.enter(name, Symbol::Function(id));
            if syntax.body.is_none() {
                self[env.scope].prototypes.insert(name);
            }
        }
    }

    fn declare_variable(
        &mut self,
        mut env: Env,
        decl: &'a ast::Decl,
        (syntax, declarator): (&'a ast::Type, &'a ast::Declarator),
        buffer: usize,
    ) {
        let (attributes, params) = (&decl.attributes, decl.templates.last().map(Vec::as_slice));
        let ident = declarator.ident;
        match (declarator.owner.as_deref(), &declarator.args) {
            (None, None) => self.check_not_redefined(env, ident),
            (None, Some(_)) => {}
            (Some(_), None) => {
                return self
                    .file
                    .distant_values
                    .entry(ident.name)
                    .or_default()
                    .push((declarator, env));
            }
            (Some(owner), Some(_)) => {
                let qualifiers = Vec::from_iter(owner.segments().cloned());
                let Some(home) = self.home(env, decl, owner.global, &qualifiers) else { return };
                env = home;
            }
        }
        let is_uniform = self.outer.is_none()
            && params.is_none()
            && !syntax.modifiers.contains(Modifiers::STATIC)
            && (buffer > 0 || !syntax.modifiers.contains(Modifiers::GROUPSHARED));
        let uniform = is_uniform.then(|| UniformDecl {
            buffer,
            member: self.file.buffers[buffer].members.len(),
            namesakes: self.count_namesake(ident.name),
        });
        let id = self.add_variable(VariableDecl {
            attributes,
            syntax,
            declarator,
            params,
            env,
            uniform,
        });
        self.enter(ident.name, Symbol::Variable(id));
        if is_uniform && (buffer > 0 || self.file.is_in_globals) {
            self.file.buffers[buffer].members.push(id);
        }
        if let (true, ast::TypeKind::Named(path)) = (is_uniform, &syntax.kind)
            && matches!(path.last.ident.name.as_str(), "ConstantBuffer" | "TextureBuffer")
        {
            self.file.constant_buffers.push((env.item, ident.span.start));
        }
    }

    fn count_namesake(&mut self, name: Name) -> u32 {
        let count = self.file.namesakes.entry(name).or_default();
        std::mem::replace(count, *count + 1)
    }

    fn check_not_redefined(&mut self, env: Env, ident: ast::Ident) {
        let earlier = self[env.scope].all(ident.name).find_map(Symbol::as_variable);
        let earlier = earlier.map(|it| self.variable(it));
        if let Some(first) = earlier.filter(|it| !it.syntax.modifiers.contains(Modifiers::EXTERN)) {
            let first = first.env.place(first.declarator.ident.span);
            self.diagnostics.push(redefinition(ident.name, env.place(ident.span), first));
        }
    }
}
