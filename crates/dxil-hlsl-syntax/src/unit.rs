//! A parsed translation unit: its items, and the way from them back to the source.

use std::hash::{Hash, Hasher};
use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;

use crate::ast::{Block, Decl, Path};
use crate::{Diagnostic, Location, Name, NameKind, Preprocessed, Scope, Span, Summary, Token};

#[derive(Debug)]
pub struct Unit {
    pub items: Vec<Arc<Item>>,
    /// The preprocessor's, then those about items. Bodies have not been looked at.
    pub diagnostics: Vec<Diagnostic<Location>>,
    pub source: Arc<Preprocessed>,
    /// About how many bytes parsing it added to the database.
    pub weight: usize,
    /// The index of each item's first token in `source`.
    pub(crate) starts: Vec<u32>,
    /// Every type and template that the items declare, whatever its scope.
    pub(crate) names: FxHashMap<Name, NameKind>,
}

/// A declaration at the top of a file or of a namespace.
///
/// It holds no position, so it stays equal while other items, comments and spacing change.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Item {
    /// The namespaces around it, outermost first. Those without a name are left out.
    pub namespace: Vec<Name>,
    pub decl: Decl,
    /// What its spans count.
    pub tokens: Box<[Token]>,
    /// Those of its functions and methods, in order.
    pub(crate) bodies: Box<[Span]>,
    pub(crate) summary: Lazy<Summary>,
}

/// What follows from the rest of a value, once it was asked for. It is no part of equality.
#[derive(Clone, Debug, Default)]
pub(crate) struct Lazy<T>(pub(crate) OnceLock<T>);

impl<T> PartialEq for Lazy<T> {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl<T> Eq for Lazy<T> {}

/// An index into [`Unit::items`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ItemId(pub u32);

/// Tokens that count from their item's first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ItemSpan {
    pub item: ItemId,
    pub span: Span,
}

impl Unit {
    pub fn has_errors(&self) -> bool {
        self.diagnostics.iter().any(Diagnostic::is_error)
    }

    /// Whether the preprocessor stopped, so that there are no items.
    pub fn is_cut_short(&self) -> bool {
        self.source.has_errors()
    }

    /// Whether a word stands in a declaration that didn't parse, which may have declared it.
    pub fn is_named_in_broken_item(&self, name: Name) -> bool {
        let tokens = self.source.tokens();
        let ends =
            self.starts.iter().zip(&self.items).map(|(&at, it)| at as usize + it.tokens.len());
        let starts = self.starts.iter().map(|&it| it as usize).chain([tokens.len()]);
        let mut between =
            [0].into_iter().chain(ends).zip(starts).flat_map(|(from, to)| &tokens[from..to]);
        self.has_errors() && between.any(|it| it.text == name)
    }

    /// What the types and templates of this name are, whatever their scope.
    pub fn kind_of(&self, name: Name) -> Option<NameKind> {
        self.names.get(&name).copied()
    }

    pub fn is_in_main_file(&self, item: ItemId) -> bool {
        self.source.is_in_main_file(self.starts[item.0 as usize])
    }

    pub fn locate(&self, place: ItemSpan) -> Location {
        self.source.locate(self.absolute(place))
    }

    /// The path, line and column at which `place` starts. It is far cheaper than a [`Location`].
    pub fn position(&self, place: ItemSpan) -> (&Arc<str>, u32, u32) {
        self.source.position(self.absolute(place).start)
    }

    /// Locates `diagnostic`, and obeys `#pragma dxc diagnostic`, which may turn it off.
    pub fn resolve(&self, diagnostic: Diagnostic<ItemSpan>) -> Option<Diagnostic<Location>> {
        self.source.resolve(diagnostic.map_place(|place| self.absolute(place)))
    }

    /// Those of all functions and methods, counted from the first token of `source`.
    pub(crate) fn bodies(&self) -> impl Iterator<Item = Span> {
        let items = self.items.iter().zip(&self.starts);
        items.flat_map(|(item, &start)| item.bodies.iter().map(move |body| body.shifted(start)))
    }

    pub(crate) fn absolute(&self, place: ItemSpan) -> Span {
        place.span.shifted(self.starts[place.item.0 as usize])
    }
}

/// Knows names without their scopes, which is right unless a type and a value share one.
impl Scope for Unit {
    fn classify(&self, path: &Path) -> NameKind {
        self.kind_of(path.last.ident.name).unwrap_or(NameKind::Unknown)
    }

    fn kind_of(&self, name: Name) -> Option<NameKind> {
        Unit::kind_of(self, name)
    }
}

impl Item {
    /// Parses the [`Function::body`](crate::ast::Function::body) of a function or method in this
    /// item. A statement with an error becomes an `ExprKind::Error`.
    pub fn parse_body(&self, body: Span, scope: &dyn Scope) -> (Block, Vec<Diagnostic<Span>>) {
        crate::parse::parse_body(self, body, scope)
    }
}

impl Hash for Item {
    fn hash<H: Hasher>(&self, state: &mut H) {
        // The tree follows from the tokens.
        (&self.namespace, &self.tokens).hash(state);
    }
}
