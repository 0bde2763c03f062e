//! Scopes, and finding what a name means in them.

use dxil_hlsl_syntax::{Diagnostic, ItemId, Name};
use la_arena::Idx;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::{AliasId, Declarations, EnumDeclId, Env, FunctionDeclId, RecordId, VariableId};
use crate::hir::GlobalId;
use crate::identity::BodyKey;
use crate::types::{FieldRef, Qualified, StructId, TemplateArg, Type};

pub(crate) type ScopeId = Idx<Scope>;
pub(crate) type Symbols = SmallVec<[Symbol; 2]>;

pub(crate) struct Scope {
    pub parent: Option<ScopeId>,
    pub kind: ScopeKind,
    /// A struct's base, or the namespaces of `using namespace`, each with the first item that sees it.
    includes: Vec<(ItemId, ScopeId)>,
    /// The base depends on a template's parameter, so a bare name is not looked for there.
    pub has_dependent_base: bool,
    /// In a struct, the values of its definition's parameters, which in a specialisation are not its
    /// arguments.
    pub bound: Vec<TemplateArg>,
    /// The names of the functions that are declared here without a body.
    pub prototypes: FxHashSet<Name>,
    /// Each symbol with the first item that can see it.
    names: FxHashMap<Name, SmallVec<[(ItemId, Symbol); 1]>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum ScopeKind {
    /// The outermost one has no name.
    Namespace(Option<Name>),
    Struct(StructId),
    /// A template's arguments.
    Template,
    /// An enum's variants.
    Enum,
    /// The types that a block declares.
    Block(BodyKey),
}

#[derive(Clone, Copy)]
pub(crate) enum Symbol {
    Namespace(ScopeId),
    /// A template's type argument, or a struct's name for itself.
    Type(Qualified),
    Record(RecordId),
    Enum(EnumDeclId),
    Alias(AliasId),
    /// A template's argument that is `vector`, `Buffer` or their like.
    BuiltinTemplate(Name),
    /// A template's value argument, or a variant within its enum.
    Value(u64, Type),
    /// A variant as seen from around its enum.
    Variant(EnumDeclId),
    Variable(VariableId),
    /// A body's variable as a local type sees it. Only a static one can be used there.
    Local(Option<GlobalId>),
    Function(FunctionDeclId),
    Field(FieldRef),
}

/// What a place in the grammar calls for. A variable doesn't hide a type of its name.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Wanted {
    /// Or a namespace.
    Type,
    Anything,
}

impl Scope {
    pub(super) fn new(parent: Option<ScopeId>, kind: ScopeKind) -> Scope {
        Scope {
            parent,
            kind,
            includes: Vec::new(),
            has_dependent_base: false,
            bound: Vec::new(),
            prototypes: FxHashSet::default(),
            names: FxHashMap::default(),
        }
    }

    /// All that the scope itself declares under `name`, seen or not.
    pub fn all(&self, name: Name) -> impl Iterator<Item = Symbol> {
        self.names.get(&name).into_iter().flatten().map(|&(_, symbol)| symbol)
    }

    fn visible(&self, name: Name, wanted: Wanted, item: ItemId) -> impl Iterator<Item = Symbol> {
        let entries = self.names.get(&name).into_iter().flatten();
        let visible = entries.filter(move |(from, _)| from.0 <= item.0).map(|&(_, symbol)| symbol);
        visible.filter(move |symbol| wanted == Wanted::Anything || symbol.is_type())
    }

    pub fn names(&self) -> impl Iterator<Item = &'static str> {
        self.names.keys().map(|name| name.as_str())
    }

    pub fn included(&self, item: ItemId) -> impl Iterator<Item = ScopeId> {
        self.includes.iter().filter(move |(from, _)| from.0 <= item.0).map(|&(_, scope)| scope)
    }

    pub fn include(&mut self, other: ScopeId, item: ItemId) {
        self.includes.push((self.first_to_see(item), other));
    }

    /// Of what `item` adds to the scope. Only in a namespace does the order count.
    fn first_to_see(&self, item: ItemId) -> ItemId {
        if matches!(self.kind, ScopeKind::Namespace(_)) { item } else { ItemId(0) }
    }

    pub fn replace(&mut self, name: Name, symbol: Symbol) {
        self.names.insert(name, smallvec::smallvec![(ItemId(0), symbol)]);
    }
}

macro_rules! projections {
    ($($name:ident: $variant:ident($id:ty);)*) => {$(
        pub fn $name(self) -> Option<$id> {
            if let Symbol::$variant(id) = self { Some(id) } else { None }
        }
    )*};
}

impl Symbol {
    projections! {
        as_namespace: Namespace(ScopeId);
        as_record: Record(RecordId);
        as_enum: Enum(EnumDeclId);
        as_variable: Variable(VariableId);
        as_function: Function(FunctionDeclId);
    }

    pub fn is_type(self) -> bool {
        use Symbol::*;
        matches!(self, Namespace(_) | Type(_) | Record(_) | Enum(_) | Alias(_) | BuiltinTemplate(_))
    }
}

impl Declarations<'_> {
    /// Enters `name` in the scope of `env`.
    pub fn define(&mut self, env: Env, name: Name, symbol: Symbol) {
        let scope = &mut self[env.scope];
        let from = scope.first_to_see(env.item);
        scope.names.entry(name).or_default().push((from, symbol));
    }

    pub fn ancestors(&self, scope: ScopeId) -> impl Iterator<Item = ScopeId> {
        std::iter::successors(Some(scope), |&scope| self[scope].parent)
    }

    /// Searches one scope and what it includes, as `item` sees them.
    pub fn lookup_in(&self, scope: ScopeId, name: Name, wanted: Wanted, item: ItemId) -> Symbols {
        let mut found = Symbols::new();
        let mut searched: SmallVec<[ScopeId; 4]> = smallvec::smallvec![scope];
        let mut next = 0;
        while let Some(&scope) = searched.get(next) {
            let scope = &self[scope];
            found.extend(scope.visible(name, wanted, item));
            if !found.is_empty() && matches!(scope.kind, ScopeKind::Struct(_)) {
                break;
            }
            for included in scope.included(item) {
                if !searched.contains(&included) {
                    searched.push(included);
                }
            }
            next += 1;
        }
        found
    }

    pub fn lookup(&self, Env { scope, item }: Env, name: Name, wanted: Wanted) -> Symbols {
        // The names of a `using namespace` count from the scope around both it and that namespace.
        let mut used = SmallVec::<[ScopeId; 4]>::new();
        for id in self.ancestors(scope) {
            let scope = &self[id];
            let mut found: Symbols = scope.visible(name, wanted, item).collect();
            if !matches!(scope.kind, ScopeKind::Struct(_)) {
                used.extend(scope.included(item));
                for &namespace in used.iter().filter(|&&it| self.ancestors(it).any(|it| it == id)) {
                    found.extend(self.lookup_in(namespace, name, wanted, item));
                }
            } else if found.is_empty() && !scope.has_dependent_base {
                found = self.lookup_in(id, name, wanted, item);
            }
            if !found.is_empty() {
                return found;
            }
        }
        Symbols::new()
    }

    /// In `scope` if there is one, and else as the code at `env` sees it.
    pub fn lookup_under(
        &self,
        env: Env,
        scope: Option<ScopeId>,
        name: Name,
        wanted: Wanted,
    ) -> Symbols {
        match scope {
            Some(scope) => self.lookup_in(scope, name, wanted, env.item),
            None => self.lookup(env, name, wanted),
        }
    }

    /// The names in all the namespaces, each with the first item that declares it.
    pub fn namespace_names(&self) -> impl Iterator<Item = (Name, ItemId)> {
        self.scopes.iter().flat_map(|it| &it.names).map(|(&name, symbols)| (name, symbols[0].0))
    }
}

pub(crate) fn most_similar(
    name: &str,
    candidates: impl IntoIterator<Item = &'static str>,
) -> Option<&'static str> {
    let lower = name.to_lowercase();
    // A difference in length is a least distance, and far cheaper to find.
    let (length, most) = (name.chars().count(), name.len() / 3);
    let is_near = |other: &str| other.chars().count().abs_diff(length) <= most;
    let others = candidates.into_iter().filter(|&other| other != name && is_near(other));
    let scored = others.map(|other| (strsim::osa_distance(&lower, &other.to_lowercase()), other));
    scored.filter(|&(distance, _)| distance <= most).min().map(|(_, other)| other)
}

/// `diagnostic` with a note of the name among `known` that `name` may be a slip for.
pub(crate) fn suggest<P>(
    diagnostic: Diagnostic<P>,
    name: &str,
    known: impl IntoIterator<Item = &'static str>,
) -> Diagnostic<P> {
    let notes = most_similar(name, known).map(|it| format!("did you mean `{it}`?"));
    notes.into_iter().fold(diagnostic, |it, note| it.with_note(None, note))
}
