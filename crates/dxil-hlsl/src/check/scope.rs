//! Scopes, and finding what a name means.

use dxil_hlsl_syntax::{Diagnostic, ItemId, Name, NameKind, ast};
use la_arena::Idx;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::declare::{AliasDecl, EnumDecl, FunctionDecl, RecordDecl, VariableDecl};
use super::record::FieldRef;
use super::{Checked, Checker, Qualified, Reported};
use crate::types::{Struct, Type};

pub(super) type ScopeId = Idx<Scope>;
pub(super) type Symbols = SmallVec<[Symbol; 2]>;

pub(super) struct Scope {
    pub parent: Option<ScopeId>,
    pub kind: ScopeKind,
    /// A struct's base, or the namespaces of `using namespace`, each with the first item that sees it.
    includes: Vec<(ItemId, ScopeId)>,
    /// The base depends on a template's parameter, so a bare name is not looked for there.
    pub has_dependent_base: bool,
    /// Each symbol with the first item that can see it.
    names: FxHashMap<Name, SmallVec<[(ItemId, Symbol); 1]>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum ScopeKind {
    /// The outermost one has no name.
    Namespace(Option<Name>),
    Struct(Idx<Struct>),
    /// A template's arguments.
    Template,
    /// An enum's variants, or the types that a block declares.
    Plain,
}

#[derive(Clone, Copy)]
pub(super) enum Symbol {
    Namespace(ScopeId),
    /// A template's type argument, or a struct's name for itself.
    Type(Qualified),
    Record(Idx<RecordDecl<'static>>),
    Enum(Idx<EnumDecl<'static>>),
    Alias(Idx<AliasDecl<'static>>),
    /// A template's argument that is `vector`, `Buffer` or their like.
    BuiltinTemplate(Name),
    /// A template's value argument, or a variant within its enum.
    Value(u64, Type),
    /// A variant as seen from around its enum.
    Variant(Idx<EnumDecl<'static>>),
    Variable(Idx<VariableDecl<'static>>),
    Function(Idx<FunctionDecl<'static>>),
    Field(FieldRef),
}

/// What a place in the grammar calls for. A variable doesn't hide a type of its name.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Wanted {
    /// Or a namespace.
    Type,
    Anything,
}

impl Scope {
    pub fn root() -> Scope {
        Scope::new(None, ScopeKind::Namespace(None))
    }

    fn new(parent: Option<ScopeId>, kind: ScopeKind) -> Scope {
        Scope {
            parent,
            kind,
            includes: Vec::new(),
            has_dependent_base: false,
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

    fn included(&self, item: ItemId) -> impl Iterator<Item = ScopeId> {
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

impl Symbol {
    pub fn is_type(self) -> bool {
        use Symbol::*;
        matches!(self, Namespace(_) | Type(_) | Record(_) | Enum(_) | Alias(_) | BuiltinTemplate(_))
    }
}

impl<'a> Checker<'a> {
    pub(super) fn new_scope(&mut self, parent: ScopeId, kind: ScopeKind) -> ScopeId {
        self.scopes.alloc(Scope::new(Some(parent), kind))
    }

    /// Enters `name` in the current scope.
    pub(super) fn define(&mut self, name: Name, symbol: Symbol) {
        let scope = &mut self.scopes[self.env.scope];
        let from = scope.first_to_see(self.env.item);
        scope.names.entry(name).or_default().push((from, symbol));
    }

    pub(super) fn ancestors(&self, scope: ScopeId) -> impl Iterator<Item = ScopeId> {
        std::iter::successors(Some(scope), |&scope| self.scopes[scope].parent)
    }

    /// Searches one scope and what it includes, as `item` sees them.
    pub(super) fn lookup_in(
        &self,
        scope: ScopeId,
        name: Name,
        wanted: Wanted,
        item: ItemId,
    ) -> Symbols {
        let mut found = Symbols::new();
        let mut searched: SmallVec<[ScopeId; 4]> = smallvec::smallvec![scope];
        let mut next = 0;
        while let Some(&scope) = searched.get(next) {
            let scope = &self.scopes[scope];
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

    pub(super) fn lookup(&self, name: Name, wanted: Wanted) -> Symbols {
        let item = self.env.item;
        // The names of a `using namespace` count from the scope around both it and that namespace.
        let mut used = SmallVec::<[ScopeId; 4]>::new();
        for id in self.ancestors(self.env.scope) {
            let scope = &self.scopes[id];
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

    /// What the path's last name may mean. Finding nothing there is the caller's to report.
    pub(super) fn lookup_path(&mut self, path: &'a ast::Path, wanted: Wanted) -> Checked<Symbols> {
        let scope = self.qualifier_scope(path)?;
        Ok(self.lookup_under(scope, path.last.ident.name, wanted))
    }

    fn lookup_under(&self, scope: Option<ScopeId>, name: Name, wanted: Wanted) -> Symbols {
        match scope {
            Some(scope) => self.lookup_in(scope, name, wanted, self.env.item),
            None => self.lookup(name, wanted),
        }
    }

    /// The scope that all but the path's last name lead to.
    pub(super) fn qualifier_scope(&mut self, path: &'a ast::Path) -> Checked<Option<ScopeId>> {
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
        match symbols.first() {
            Some(&Symbol::Namespace(scope)) => Ok(scope),
            Some(_) => match self.named_type(&symbols, segment)?.ty {
                Type::Struct(id) => Ok(self.records.structs[id].scope),
                Type::Enum(id) => Ok(self.records.enum_scopes[id]),
                other => self.fail(span, format!("`{}` has no members", self.display(other))),
            },
            None if outer.is_none() && name.as_str() == "hlsl" => Ok(self.root),
            None => Err(self.unknown("namespace or struct", segment.ident, outer, Vec::new())),
        }
    }

    /// `a::b::name`, for a name declared in `scope`.
    pub(super) fn qualified_name(&self, scope: ScopeId, name: &str) -> String {
        let mut text = name.to_owned();
        for scope in self.ancestors(scope) {
            match self.scopes[scope].kind {
                ScopeKind::Namespace(Some(outer)) => text = format!("{outer}::{text}"),
                ScopeKind::Struct(id) => return format!("{}::{text}", self.program.types[id].name),
                _ => {}
            }
        }
        text
    }

    /// Reports a name that isn't in `scope` or in sight, and suggests one that is, or one of `more`.
    pub(super) fn unknown(
        &mut self,
        what: &str,
        ident: ast::Ident,
        scope: Option<ScopeId>,
        mut more: Vec<&'static str>,
    ) -> Reported {
        let scopes: Vec<_> = match scope {
            Some(scope) => vec![scope],
            None => self.ancestors(self.env.scope).collect(),
        };
        if scope.is_none() {
            more.extend(self.frame.names.iter().map(|(name, _)| name.as_str()));
        }
        let mut diagnostic =
            Diagnostic::error(self.at(ident.span), format!("unknown {what} `{}`", ident.name));
        for scope in scopes {
            if self.scopes[scope].has_dependent_base
                && !self.lookup_in(scope, ident.name, Wanted::Anything, self.env.item).is_empty()
            {
                let note = "the base depends on the template: name it, or write `this.` in front";
                return self.report(diagnostic.with_note(None, note));
            }
            for scope in Vec::from_iter(self.scopes[scope].included(self.env.item).chain([scope])) {
                let names = &self.scopes[scope].names;
                if names.get(&ident.name).is_some_and(|found| found[0].0.0 > self.env.item.0) {
                    let note = "it is declared further down, and must be declared before its use";
                    return self.report(diagnostic.with_note(None, note));
                }
                more.extend(names.keys().map(|name| name.as_str()));
            }
        }
        if let Some(similar) = most_similar(ident.name.as_str(), more) {
            diagnostic = diagnostic.with_note(None, format!("did you mean `{similar}`?"));
        }
        self.report(diagnostic)
    }
}

pub(super) fn most_similar(
    name: &str,
    candidates: impl IntoIterator<Item = &'static str>,
) -> Option<&'static str> {
    let lower = name.to_lowercase();
    let others = candidates.into_iter().filter(|&other| other != name);
    let scored = others.map(|other| (strsim::osa_distance(&lower, &other.to_lowercase()), other));
    scored.filter(|&(distance, _)| distance <= name.len() / 3).min().map(|(_, other)| other)
}

impl dxil_hlsl_syntax::Scope for Checker<'_> {
    fn classify(&self, path: &ast::Path) -> NameKind {
        let name = path.last.ident.name;
        let mut scope = path.global.then_some(self.root);
        for segment in &path.qualifiers {
            match self.lookup_under(scope, segment.ident.name, Wanted::Type).first() {
                Some(&Symbol::Namespace(inner)) => scope = Some(inner),
                // Looking into a struct could instantiate it, which is not the parser's to cause.
                _ => return self.unit.classify(path),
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
                        if let info = &self.records.structs[id]
                            && info.template.is_some()
                            && info.name == name =>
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
}
