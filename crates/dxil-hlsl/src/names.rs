//! Scopes and the declarations in them. Nothing here looks at a type or a value.
//!
//! A unit's namespaces are declared once. Each query then adds, in a layer of its own, the scopes
//! of the structs, templates and blocks that it enters.

mod declare;
mod scope;

use std::ops::{Index, IndexMut};

use dxil_hlsl_syntax::{Diagnostic, ItemId, ItemSpan, Name, Span, ast};
use la_arena::Idx;
use rustc_hash::FxHashMap;

pub(crate) use self::declare::{differs_in_result, redefinition};
pub(crate) use self::scope::{
    Scope, ScopeId, ScopeKind, Symbol, Symbols, Wanted, most_similar, suggest,
};
use crate::identity::Parent;

// Symbols outlive no syntax tree, but carrying its lifetime in every scope would say nothing.
pub(crate) type RecordId = Idx<RecordDecl<'static>>;
pub(crate) type EnumDeclId = Idx<EnumDecl<'static>>;
pub(crate) type AliasId = Idx<AliasDecl<'static>>;
pub(crate) type VariableId = Idx<VariableDecl<'static>>;
pub(crate) type FunctionDeclId = Idx<FunctionDecl<'static>>;

#[derive(Default)]
pub(crate) struct Declarations<'a> {
    /// The unit's, if this is a query's layer.
    outer: Option<&'a Declarations<'a>>,
    scopes: Vec<Scope>,
    records: Vec<RecordDecl<'a>>,
    enums: Vec<EnumDecl<'a>>,
    aliases: Vec<AliasDecl<'a>>,
    variables: Vec<VariableDecl<'a>>,
    functions: Vec<FunctionDecl<'a>>,
    /// Each symbol, by where its [name](Self::name_of) starts.
    by_place: FxHashMap<(Parent, ItemId, u32), Symbol>,
    file: FileLevel<'a>,
    /// About the names that were declared since these were last taken.
    pub diagnostics: Vec<Diagnostic<ItemSpan>>,
}

/// What only a unit's own layer has.
#[derive(Default)]
pub(crate) struct FileLevel<'a> {
    /// The scope in which each item stands.
    pub item_scopes: Vec<ScopeId>,
    /// `$Globals` comes first.
    pub buffers: Vec<BufferDecl<'a>>,
    /// Where each block ends and each `ConstantBuffer` is declared, in order.
    pub constant_buffers: Vec<(ItemId, u32)>,
    /// Bodies that stand apart from their declarations: outside the struct or namespace, or as
    /// explicit specialisations. They are filed under their own name, and then under the one before it.
    distant_bodies: FxHashMap<Name, FxHashMap<Option<Name>, Vec<FunctionDecl<'a>>>>,
    /// Structs that are defined outside the template that holds them.
    pub distant_records: FxHashMap<Name, Vec<(&'a ast::Decl, &'a ast::Struct, Env)>>,
    /// `const int S::count = 2;`
    pub distant_values: FxHashMap<Name, Vec<(&'a ast::Declarator, Env)>>,
    /// Other structs and specialisations that belong in a struct, by its name.
    pub distant_members: FxHashMap<Name, Vec<(&'a ast::Decl, Env)>>,
    /// How many of the things that the application binds have each name.
    namesakes: FxHashMap<Name, u32>,
    is_in_globals: bool,
}

/// Where some code stands.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Env {
    pub scope: ScopeId,
    /// Spans count from it, and later items are out of sight.
    pub item: ItemId,
}

#[derive(Clone, Copy)]
pub(crate) struct RecordDecl<'a> {
    pub syntax: &'a ast::Struct,
    /// For a template; empty in an explicit specialisation.
    pub params: Option<&'a [ast::TemplateParam]>,
    pub env: Env,
    /// The name that a `typedef` gives it.
    pub alias: Option<Name>,
}

#[derive(Clone, Copy)]
pub(crate) struct EnumDecl<'a> {
    pub syntax: &'a ast::Enum,
    pub env: Env,
}

#[derive(Clone, Copy)]
pub(crate) struct AliasDecl<'a> {
    pub syntax: &'a ast::Type,
    pub declarator: &'a ast::Declarator,
    pub params: Option<&'a [ast::TemplateParam]>,
    pub env: Env,
}

#[derive(Clone, Copy)]
pub(crate) struct VariableDecl<'a> {
    pub attributes: &'a [ast::Attribute],
    pub syntax: &'a ast::Type,
    pub declarator: &'a ast::Declarator,
    pub params: Option<&'a [ast::TemplateParam]>,
    pub env: Env,
    pub uniform: Option<UniformDecl>,
}

#[derive(Clone, Copy)]
pub(crate) struct UniformDecl {
    pub buffer: usize,
    /// Its place among the buffer's members, if it may hold numbers.
    pub member: usize,
    /// How many things of its name the application binds before it.
    pub namesakes: u32,
}

#[derive(Clone, Copy)]
pub(crate) struct FunctionDecl<'a> {
    pub decl: &'a ast::Decl,
    pub syntax: &'a ast::Function,
    pub env: Env,
}

pub(crate) struct BufferDecl<'a> {
    /// With its last token. `None` for `$Globals`.
    pub syntax: Option<(&'a ast::Buffer, Span)>,
    pub env: Env,
    pub namesakes: u32,
    pub members: Vec<VariableId>,
}

impl Env {
    pub fn place(self, span: Span) -> ItemSpan {
        ItemSpan { item: self.item, span }
    }

    pub fn in_scope(self, scope: ScopeId) -> Env {
        Env { scope, ..self }
    }
}

fn position<T>(id: Idx<T>) -> usize {
    id.into_raw().into_u32() as usize
}

macro_rules! lists {
    ($($list:ident: $decl:ident, $get:ident, $add:ident;)*) => {$(
        pub fn $get(&self, id: Idx<$decl<'static>>) -> $decl<'a> {
            let outer = self.outer.map_or(&[][..], |it| &it.$list);
            outer.get(position(id)).copied().unwrap_or_else(|| self.$list[position(id) - outer.len()])
        }

        fn $add(&mut self, decl: $decl<'a>) -> Idx<$decl<'static>> {
            self.$list.push(decl);
            let count = self.outer.map_or(0, |it| it.$list.len()) + self.$list.len();
            Idx::from_raw((count as u32 - 1).into())
        }
    )*};
}

impl<'a> Declarations<'a> {
    pub fn layer_over(outer: &'a Declarations<'a>) -> Declarations<'a> {
        Declarations { outer: Some(outer), ..Declarations::default() }
    }

    lists! {
        records: RecordDecl, record, add_record;
        enums: EnumDecl, enumeration, add_enum;
        aliases: AliasDecl, alias, add_alias;
        variables: VariableDecl, variable, add_variable;
        functions: FunctionDecl, function, add_function;
    }

    pub fn file(&self) -> &FileLevel<'a> {
        &self.outer.unwrap_or(self).file
    }

    /// In the unit, and in the structs that this layer has entered.
    pub fn distant_bodies(
        &self,
        name: Name,
    ) -> impl Iterator<Item = &FxHashMap<Option<Name>, Vec<FunctionDecl<'a>>>> {
        self.outer.into_iter().chain([self]).filter_map(move |it| it.file.distant_bodies.get(&name))
    }

    /// Those that stand in a namespace, if this is the unit's layer.
    pub fn functions(&self) -> &[FunctionDecl<'a>] {
        &self.functions
    }

    pub fn variables(&self) -> &[VariableDecl<'a>] {
        &self.variables
    }

    pub fn root(&self) -> ScopeId {
        Idx::from_raw(0.into())
    }

    pub fn new_scope(&mut self, parent: ScopeId, kind: ScopeKind) -> ScopeId {
        self.scopes.push(Scope::new(Some(parent), kind));
        let count = self.outer.map_or(0, |it| it.scopes.len()) + self.scopes.len();
        Idx::from_raw((count as u32 - 1).into())
    }

    /// Where a symbol that has a declaration is named, or starts if it has no name.
    pub fn name_of(&self, symbol: Symbol) -> Option<(Env, Span)> {
        Some(match symbol {
            Symbol::Record(id) => (self.record(id).env, record_name(self.record(id).syntax)),
            Symbol::Enum(id) | Symbol::Variant(id) => {
                let EnumDecl { syntax, env } = self.enumeration(id);
                (env, syntax.ident.map_or(syntax.span, |it| it.span))
            }
            Symbol::Alias(id) => (self.alias(id).env, self.alias(id).declarator.ident.span),
            Symbol::Variable(id) => {
                (self.variable(id).env, self.variable(id).declarator.ident.span)
            }
            Symbol::Function(id) => (self.function(id).env, self.function(id).syntax.path.span),
            _ => return None,
        })
    }

    /// Undoes [`name_of`](Self::name_of).
    pub fn declared_at(&self, parent: Parent, ItemSpan { item, span }: ItemSpan) -> Option<Symbol> {
        let layer = if parent == Parent::Namespace { self.outer.unwrap_or(self) } else { self };
        layer.by_place.get(&(parent, item, span.start)).copied()
    }

    /// The innermost struct or body around a scope.
    pub fn parent(&self, scope: ScopeId) -> Parent {
        let parent = self.ancestors(scope).find_map(|it| match self[it].kind {
            ScopeKind::Struct(id) => Some(Parent::Struct(id)),
            ScopeKind::Block(body) => Some(Parent::Body(body)),
            _ => None,
        });
        parent.unwrap_or(Parent::Namespace)
    }
}

pub(crate) fn record_name(syntax: &ast::Struct) -> Span {
    syntax.path.as_ref().map_or(syntax.span, |path| path.last.ident.span)
}

impl Index<ScopeId> for Declarations<'_> {
    type Output = Scope;

    fn index(&self, id: ScopeId) -> &Scope {
        let outer = self.outer.map_or(&[][..], |it| &it.scopes);
        outer.get(position(id)).unwrap_or_else(|| &self.scopes[position(id) - outer.len()])
    }
}

/// Only for this layer's own scopes.
impl IndexMut<ScopeId> for Declarations<'_> {
    fn index_mut(&mut self, id: ScopeId) -> &mut Scope {
        &mut self.scopes[position(id) - self.outer.map_or(0, |it| it.scopes.len())]
    }
}
