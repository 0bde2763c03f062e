//! Entering declarations under their names, without looking at their types or bodies.

use dxil_hlsl_syntax::ast::{self, DeclKind, Modifiers};
use dxil_hlsl_syntax::{Diagnostic, ItemId, Name};
use la_arena::{Arena, Idx};
use rustc_hash::FxHashMap;

use super::attribute::Target;
use super::scope::{ScopeId, ScopeKind, Symbol, Wanted};
use super::template::Head;
use super::{Checked, Checker, Env, Lazy, NO_EFFECT, Qualified};
use crate::hir::{CBuffer, FunctionId, GlobalId};
use crate::types::Type;

pub(super) struct Declarations<'a> {
    pub records: Arena<RecordDecl<'a>>,
    pub enums: Arena<EnumDecl<'a>>,
    pub aliases: Arena<AliasDecl<'a>>,
    pub variables: Arena<VariableDecl<'a>>,
    pub functions: Arena<FunctionDecl<'a>>,
    /// `$Globals` comes first.
    pub buffers: Vec<BufferDecl<'a>>,
    /// Bodies that stand apart from their declarations: outside the struct or namespace, or as
    /// explicit specialisations.
    /// They are filed under their own name, and then under the one before it.
    pub distant_bodies: FxHashMap<Name, FxHashMap<Option<Name>, Vec<FunctionDecl<'a>>>>,
    /// Structs that are defined outside the template that holds them.
    pub distant_records: FxHashMap<Name, Vec<(&'a ast::Decl, &'a ast::Struct, Env)>>,
    /// `const int S::count = 2;`
    pub distant_values: FxHashMap<Name, Vec<(&'a ast::Declarator, Env)>>,
    /// The structs and enums defined in the midst of another declaration, by its type's address.
    inline_types: FxHashMap<(usize, ScopeId), Symbol>,
    /// How many things the application can bind, so far.
    bindable: u32,
    /// The orders of the constant buffers among them, and 0 for `$Globals`.
    pub buffer_orders: Vec<u32>,
    /// How many of them have each name.
    namesakes: FxHashMap<Name, u32>,
}

#[derive(Clone, Copy)]
pub(super) struct RecordDecl<'a> {
    pub syntax: &'a ast::Struct,
    /// For a template; empty in an explicit specialisation.
    pub params: Option<&'a [ast::TemplateParam]>,
    pub env: Env,
    /// The name that a `typedef` gives it.
    pub alias: Option<Name>,
}

impl<'a> RecordDecl<'a> {
    pub fn head(self) -> Head<'a> {
        Head { params: self.params.unwrap_or_default(), env: self.env }
    }
}

#[derive(Clone, Copy)]
pub(super) struct EnumDecl<'a> {
    pub syntax: &'a ast::Enum,
    pub env: Env,
    pub ty: Lazy<Type>,
}

#[derive(Clone, Copy)]
pub(super) struct AliasDecl<'a> {
    pub syntax: &'a ast::Type,
    pub declarator: &'a ast::Declarator,
    pub params: Option<&'a [ast::TemplateParam]>,
    pub env: Env,
    pub ty: Lazy<Qualified>,
}

#[derive(Clone, Copy)]
pub(super) struct VariableDecl<'a> {
    pub attributes: &'a [ast::Attribute],
    pub syntax: &'a ast::Type,
    pub declarator: &'a ast::Declarator,
    pub params: Option<&'a [ast::TemplateParam]>,
    pub env: Env,
    pub uniform: Option<UniformDecl>,
    pub global: Lazy<GlobalId>,
}

#[derive(Clone, Copy)]
pub(super) struct UniformDecl {
    pub buffer: usize,
    /// Its place among the buffer's members.
    pub member: usize,
    pub position: Position,
}

/// Of a variable or a block, among all that the application binds.
#[derive(Clone, Copy, Default)]
pub(super) struct Position {
    pub order: u32,
    /// How many before it have its name.
    pub namesakes: u32,
}

#[derive(Clone, Copy)]
pub(super) struct FunctionDecl<'a> {
    pub decl: &'a ast::Decl,
    pub syntax: &'a ast::Function,
    pub env: Env,
    /// Unless it is a template.
    pub instance: Lazy<FunctionId>,
}

pub(super) struct BufferDecl<'a> {
    /// `None` for `$Globals`.
    pub syntax: Option<&'a ast::Buffer>,
    pub env: Env,
    pub position: Position,
    pub members: Vec<Idx<VariableDecl<'static>>>,
    pub layout: Lazy<Idx<CBuffer>>,
}

/// Symbols outlive no syntax tree, but carrying its lifetime in every scope would say nothing.
macro_rules! accessors {
    ($($arena:ident: $decl:ident, $get:ident, $get_mut:ident, $add:ident;)*) => {$(
        pub fn $get(&self, id: Idx<$decl<'static>>) -> $decl<'a> {
            self.$arena[Idx::from_raw(id.into_raw())]
        }

        pub fn $get_mut(&mut self, id: Idx<$decl<'static>>) -> &mut $decl<'a> {
            &mut self.$arena[Idx::from_raw(id.into_raw())]
        }

        fn $add(&mut self, decl: $decl<'a>) -> Idx<$decl<'static>> {
            Idx::from_raw(self.$arena.alloc(decl).into_raw())
        }
    )*};
}

impl<'a> Declarations<'a> {
    pub fn new(env: Env) -> Declarations<'a> {
        let (position, members, layout) = Default::default();
        let globals = BufferDecl { syntax: None, env, position, members, layout };
        Declarations {
            records: Arena::new(),
            enums: Arena::new(),
            aliases: Arena::new(),
            variables: Arena::new(),
            functions: Arena::new(),
            buffers: vec![globals],
            distant_bodies: FxHashMap::default(),
            distant_records: FxHashMap::default(),
            distant_values: FxHashMap::default(),
            inline_types: FxHashMap::default(),
            bindable: 0,
            buffer_orders: vec![0],
            namesakes: FxHashMap::default(),
        }
    }

    accessors! {
        records: RecordDecl, record, record_mut, add_record;
        enums: EnumDecl, enumeration, enumeration_mut, add_enum;
        aliases: AliasDecl, alias, alias_mut, add_alias;
        variables: VariableDecl, variable, variable_mut, add_variable;
        functions: FunctionDecl, function, function_mut, add_function;
    }

    fn next_position(&mut self, name: Name) -> Position {
        self.bindable += 1;
        let count = self.namesakes.entry(name).or_default();
        Position { order: self.bindable, namesakes: std::mem::replace(count, *count + 1) }
    }
}

impl<'a> Checker<'a> {
    pub(super) fn declare_items(&mut self) {
        for (index, item) in self.unit.items.iter().enumerate() {
            self.env = Env { scope: self.root, item: ItemId(index as u32) };
            for &name in &item.namespace {
                self.env.scope = self.namespace(name);
            }
            if let (DeclKind::Buffer(_), false) = (&item.decl.kind, item.namespace.is_empty()) {
                // DXC declares a `cbuffer`'s members at the top of the file, wherever it stands.
                let (outer, item) = (self.env.scope, self.env.item);
                self.env.scope = self.new_scope(outer, ScopeKind::Namespace(None));
                for scope in [outer, self.root] {
                    self.scopes[scope].include(self.env.scope, item);
                }
            }
            self.declare(&item.decl, 0);
        }
        self.env.scope = self.root;
    }

    fn namespace(&mut self, name: Name) -> ScopeId {
        let outer = self.env.scope;
        for symbol in self.scopes[outer].all(name) {
            if let Symbol::Namespace(scope) = symbol {
                return scope;
            }
        }
        let is_anonymous = name.as_str().is_empty();
        let scope = self.new_scope(outer, ScopeKind::Namespace((!is_anonymous).then_some(name)));
        self.define(name, Symbol::Namespace(scope));
        if is_anonymous {
            self.scopes[outer].include(scope, self.env.item);
        }
        scope
    }

    /// Variables that aren't `static` or `groupshared` become members of `buffer`.
    pub(super) fn declare(&mut self, decl: &'a ast::Decl, buffer: usize) {
        let env = self.env;
        let params = decl.templates.last().map(Vec::as_slice);
        if params.is_some() {
            _ = self.require_version(2021, decl.span, "templates");
        }
        if !matches!(decl.kind, DeclKind::Variables(_) | DeclKind::Function(_)) {
            self.check_attributes(&decl.attributes, Target::OtherDecl);
        }
        match &decl.kind {
            DeclKind::Variables(variables) => {
                self.inline_type(&variables.ty);
                for declarator in &variables.declarators {
                    self.declare_variable(decl, &variables.ty, declarator, buffer);
                }
            }
            DeclKind::Typedef(ast::Declarators { ty: syntax, declarators }) => {
                if let Some(Symbol::Record(id)) = self.inline_type(syntax) {
                    let plain = declarators.iter().find(|it| it.dims.is_empty());
                    self.decls.record_mut(id).alias = plain.map(|it| it.ident.name);
                }
                for declarator in declarators {
                    let alias = AliasDecl { syntax, declarator, params, env, ty: Lazy::Unknown };
                    let id = self.decls.add_alias(alias);
                    self.define(declarator.ident.name, Symbol::Alias(id));
                }
            }
            DeclKind::Function(syntax) => self.declare_function(decl, syntax),
            DeclKind::Struct(syntax) => _ = self.declare_struct(decl, syntax),
            DeclKind::Enum(_) | DeclKind::Buffer(_) if params.is_some() => {
                self.error(self.at(decl.span), "this cannot be a template");
            }
            DeclKind::Enum(syntax) => _ = self.declare_enum(syntax),
            DeclKind::Buffer(syntax) => {
                let (index, (position, members, layout)) =
                    (self.decls.buffers.len(), Default::default());
                let buffer = BufferDecl { syntax: Some(syntax), env, position, members, layout };
                self.decls.buffers.push(buffer);
                syntax.members.iter().for_each(|member| self.declare(member, index));
                // It comes after the blocks within it.
                self.decls.buffers[index].position = self.decls.next_position(syntax.ident.name);
                self.decls.buffer_orders.push(self.decls.bindable);
            }
            DeclKind::Namespace(name, members) => {
                self.env.scope = self.namespace(*name);
                members.iter().for_each(|member| self.declare(member, buffer));
                self.env = env;
            }
            DeclKind::Instantiation(kind) => _ = self.check_instantiation(kind),
            DeclKind::Using(path) => _ = self.declare_using(path),
            DeclKind::UsingNamespace(path) => {
                if let Ok(scope) = self.path_scope(path) {
                    self.scopes[env.scope].include(scope, self.env.item);
                }
            }
            DeclKind::StaticAssert { condition, message } => {
                if matches!(self.constant_int(condition), Ok(0)) {
                    let reason = message.map(|message| format!(": {message}")).unwrap_or_default();
                    self.error(self.at(condition.span), format!("static assertion failed{reason}"));
                }
            }
        }
    }

    /// The struct or enum that `ty` defines in place, if it does.
    pub(super) fn inline_type(&mut self, ty: &'a ast::Type) -> Option<Symbol> {
        let key = (std::ptr::from_ref(ty).addr(), self.env.scope);
        let symbol = match &ty.kind {
            ast::TypeKind::Named(_) | ast::TypeKind::Auto | ast::TypeKind::Decltype(_) => {
                return None;
            }
            _ if let Some(&symbol) = self.decls.inline_types.get(&key) => symbol,
            ast::TypeKind::Struct(syntax) => {
                Symbol::Record(self.declare_record(syntax, None, None))
            }
            ast::TypeKind::Enum(syntax) => self.declare_enum(syntax),
        };
        self.decls.inline_types.insert(key, symbol);
        Some(symbol)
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

    fn declare_struct(&mut self, decl: &'a ast::Decl, syntax: &'a ast::Struct) -> Checked<()> {
        let Some(path) = &syntax.path else {
            return self.fail(decl.span, "only a member can have neither a name nor a declarator");
        };
        let is_in_template = decl.templates.first().is_some_and(|params| !params.is_empty())
            && path.qualifiers.iter().any(|it| it.args.is_some());
        if is_in_template {
            let distant = self.decls.distant_records.entry(path.last.ident.name).or_default();
            distant.push((decl, syntax, self.env));
        } else {
            let home = self.qualifier_scope(path)?;
            self.declare_record(syntax, decl.templates.last().map(Vec::as_slice), home);
        }
        Ok(())
    }

    /// `home` is where its path leads, as in `template <> struct n::S<int>`.
    pub(super) fn declare_record(
        &mut self,
        syntax: &'a ast::Struct,
        params: Option<&'a [ast::TemplateParam]>,
        home: Option<ScopeId>,
    ) -> Idx<RecordDecl<'static>> {
        let env = self.env.in_scope(home.unwrap_or(self.env.scope));
        let id = self.decls.add_record(RecordDecl { syntax, params, env, alias: None });
        if let Some(path) = &syntax.path {
            let outer = std::mem::replace(&mut self.env, env);
            self.define(path.last.ident.name, Symbol::Record(id));
            self.env = outer;
        }
        id
    }

    fn declare_enum(&mut self, syntax: &'a ast::Enum) -> Symbol {
        let id = self.decls.add_enum(EnumDecl { syntax, env: self.env, ty: Lazy::Unknown });
        if let Some(ident) = syntax.ident {
            self.define(ident.name, Symbol::Enum(id));
        }
        if !syntax.is_scoped {
            for variant in &syntax.variants {
                self.define(variant.ident.name, Symbol::Variant(id));
            }
        }
        Symbol::Enum(id)
    }

    fn declare_function(&mut self, decl: &'a ast::Decl, syntax: &'a ast::Function) {
        // A prototype within a body declares a function of the namespace around it.
        let is_block = |&scope: &ScopeId| self.scopes[scope].kind == ScopeKind::Plain;
        let is_namespace =
            |&scope: &ScopeId| matches!(self.scopes[scope].kind, ScopeKind::Namespace(_));
        let home = self.ancestors(self.env.scope).find(is_namespace);
        let env =
            home.filter(|_| is_block(&self.env.scope)).map_or(self.env, |it| self.env.in_scope(it));
        let function = FunctionDecl { decl, syntax, env, instance: Lazy::Unknown };
        let (name, at) = (syntax.path.last.ident.name, self.at(syntax.path.span));
        let operator = name.as_str().strip_prefix("operator");
        if operator == Some(" cast") {
            self.warn(NO_EFFECT, at, "a cast never calls a conversion operator");
        } else if operator
            .is_some_and(|it| it.starts_with(|c: char| !c.is_alphanumeric() && c != '_'))
            && syntax.path.qualifiers.is_empty()
            && Some(env.scope) == home
        {
            self.error(at, "an operator must be a member of a struct");
        }
        let is_specialisation = decl.templates.last().is_some_and(Vec::is_empty);
        if is_specialisation || !syntax.path.qualifiers.is_empty() {
            let owner = syntax.path.qualifiers.last().map(|it| it.ident.name);
            let by_owner = self.decls.distant_bodies.entry(name).or_default();
            by_owner.entry(owner).or_default().push(function);
        } else {
            let id = self.decls.add_function(function);
            self.define(name, Symbol::Function(id));
        }
    }

    fn declare_variable(
        &mut self,
        decl: &'a ast::Decl,
        syntax: &'a ast::Type,
        declarator: &'a ast::Declarator,
        buffer: usize,
    ) {
        let (attributes, params) = (&decl.attributes, decl.templates.last().map(Vec::as_slice));
        let (outer, ident) = (self.env, declarator.ident);
        match (declarator.owner.as_deref(), &declarator.args) {
            (None, None) => self.check_not_redefined(ident),
            (None, Some(_)) => {}
            (Some(_), None) => {
                let distant = self.decls.distant_values.entry(ident.name).or_default();
                return distant.push((declarator, outer));
            }
            (Some(owner), Some(_)) => {
                let Ok(home) = self.path_scope(owner) else { return };
                self.env.scope = home;
            }
        }
        let env = self.env;
        let is_uniform = params.is_none()
            && !syntax.modifiers.contains(Modifiers::STATIC)
            && (buffer > 0 || !syntax.modifiers.contains(Modifiers::GROUPSHARED));
        let uniform = is_uniform.then(|| UniformDecl {
            buffer,
            member: self.decls.buffers[buffer].members.len(),
            position: self.decls.next_position(ident.name),
        });
        let variable = VariableDecl {
            attributes,
            syntax,
            declarator,
            params,
            env,
            uniform,
            global: Lazy::Unknown,
        };
        let id = self.decls.add_variable(variable);
        if is_uniform {
            self.decls.buffers[buffer].members.push(id);
            if let ast::TypeKind::Named(path) = &syntax.kind
                && matches!(path.last.ident.name.as_str(), "ConstantBuffer" | "TextureBuffer")
            {
                self.decls.buffer_orders.push(self.decls.bindable);
            }
        }
        self.define(ident.name, Symbol::Variable(id));
        self.env = outer;
    }

    fn check_not_redefined(&mut self, ident: ast::Ident) {
        let earlier = self.scopes[self.env.scope].all(ident.name).find_map(|symbol| match symbol {
            Symbol::Variable(id) => Some(self.decls.variable(id)),
            _ => None,
        });
        if let Some(earlier) = earlier.filter(|v| !v.syntax.modifiers.contains(Modifiers::EXTERN)) {
            self.redefinition(ident, earlier.env.at(earlier.declarator.ident.span));
        }
    }

    pub(super) fn redefinition(
        &mut self,
        ident: ast::Ident,
        first: dxil_hlsl_syntax::Place,
    ) -> super::Reported {
        let message = format!("`{}` is defined twice", ident.name);
        let error = Diagnostic::error(self.at(ident.span), message);
        self.report(error.with_note(Some(first), "the first definition is here"))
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
}
