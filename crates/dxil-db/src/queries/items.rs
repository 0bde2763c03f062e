//! What each item means. The back end reads the module only through these queries.

use std::sync::Arc;

use dxil_ir::{
    Attributes, Function, FunctionText, Global, Name, NamedMetadata, Signature, StoredFunction,
    Type, interface,
    text::{self, ItemKind, Keep, Namespace, Scope, Symbol},
};

use dxil_spec::Entry;

use super::{Fallible, Problems};
use crate::database::{Chunk, Content, Db, Item};

/// More say nothing new, and each may take long to find.
pub(crate) const MAX_ITEM_ERRORS: usize = 50;

/// Lets the parser of one item see the others, each of which becomes a dependency.
pub(crate) struct Items<'db>(pub(crate) &'db dyn Db);

impl Scope for Items<'_> {
    fn keep(&self) -> Keep {
        Keep::Meaning
    }

    fn text(&self, namespace: Namespace, name: &str) -> Option<&str> {
        Some(text_of(self.0, self.0.item(namespace, name)?).text)
    }

    fn named_type(&self, name: &str) -> Option<text::Result<Type>> {
        Some(parse_type(self.0, self.0.item(Namespace::Type, name)?).clone())
    }

    fn attribute_group(&self, number: &str) -> Option<text::Result<Attributes>> {
        Some(parse_attributes(self.0, self.0.item(Namespace::AttributeGroup, number)?).clone())
    }

    fn symbol(&self, name: &str) -> Option<text::Result<Symbol>> {
        Some(parse_symbol(self.0, self.0.item(Namespace::Symbol, name)?).clone())
    }
}

fn text_of(db: &dyn Db, item: Item) -> text::Item<'_> {
    item.content(db).as_text().expect("a module is all text or has none")
}

#[salsa::tracked]
fn parse_type(db: &dyn Db, item: Item) -> text::Result<Type> {
    text::parse_named_type(text_of(db, item).text, &Items(db))
}

#[salsa::tracked]
fn parse_attributes(db: &dyn Db, item: Item) -> text::Result<Attributes> {
    text::parse_attribute_group(text_of(db, item).text, &Items(db))
}

/// What a caller sees, so that an edit to a body parses no caller again.
#[salsa::tracked]
fn parse_symbol(db: &dyn Db, item: Item) -> text::Result<Symbol> {
    Symbol::parse(text_of(db, item), &Items(db))
}

#[salsa::tracked]
fn parse_global(db: &dyn Db, item: Item) -> text::Result<Arc<Global>> {
    match item.content(db) {
        Content::Global(global) => Ok(global.clone()),
        _ => text::parse_global(text_of(db, item).text, &Items(db)).map(Arc::new),
    }
}

/// A function's text with its `#N` and `!N` resolved. It stays equal when they are renumbered.
#[salsa::tracked]
pub(crate) fn function_text(db: &dyn Db, item: Item) -> Option<text::Result<FunctionText>> {
    match item.content(db) {
        Content::Text(_, text) => Some(FunctionText::new(text.clone(), &Items(db))),
        _ => None,
    }
}

/// A function's verified body.
#[salsa::tracked]
pub(crate) fn parse_function(db: &dyn Db, item: Item) -> Fallible<StoredFunction> {
    db.stop_if_cancelled();
    let _span = tracing::info_span!("parse_function", name = %item.label(db).name).entered();
    let Some(text) = function_text(db, item) else {
        let function = built_function(db, item);
        dxil_ir::verify(function)?;
        return Ok(StoredFunction::shared(function.clone()));
    };
    let parsed = text.as_ref().map_err(Clone::clone).and_then(|it| it.parse(&Items(db)));
    // An error has a position, which even a comment can move.
    let function = parsed.inspect_err(|_| _ = item.content(db))?;
    dxil_ir::verify(&function)?;
    Ok(StoredFunction::packed(function))
}

fn built_function(db: &dyn Db, item: Item) -> &Arc<Function> {
    match item.content(db) {
        Content::Function(function, _) => function,
        _ => unreachable!("a function is text or IR"),
    }
}

pub(crate) fn signature(db: &dyn Db, item: Item) -> Fallible<&Signature> {
    match function_text(db, item) {
        None => Ok(&built_function(db, item).signature),
        Some(text) => Ok(&text.as_ref().map_err(Clone::clone)?.signature),
    }
}

/// What a front end that writes no text says of an entry. It keeps edits to the body from readers.
#[salsa::tracked]
pub(crate) fn built_entry(db: &dyn Db, function: Item) -> Option<Arc<Entry>> {
    match function.content(db) {
        Content::Function(_, entry) => entry.clone(),
        _ => None,
    }
}

pub(crate) fn is_entry(db: &dyn Db, function: Item) -> bool {
    match function_text(db, function) {
        Some(text) => text.as_ref().is_ok_and(|it| interface::entry::is_entry(&it.signature)),
        None => matches!(function.content(db), Content::Function(_, Some(_))),
    }
}

/// The function of this name, if the module defines one.
pub(crate) fn definition(db: &dyn Db, name: &str) -> Option<Item> {
    db.item(Namespace::Symbol, name).filter(|item| item.label(db).kind == ItemKind::Function)
}

/// `None` also if it is malformed, which [`check_items`] reports.
pub(crate) fn global(db: &dyn Db, name: &Name) -> Option<Arc<Global>> {
    text::string_global(name).map(Arc::new).or_else(|| {
        let item = db.item(Namespace::Symbol, name)?;
        (item.label(db).kind == ItemKind::Global).then(|| parse_global(db, item).clone().ok())?
    })
}

/// `triple` or `datalayout`. `None` also if it is malformed, which [`check_items`] reports.
pub(crate) fn setting(db: &dyn Db, name: &str) -> Option<Name> {
    let item = db.item(Namespace::Setting, name)?;
    match item.content(db) {
        Content::Setting(value) => Some(value.clone()),
        Content::Target(target) => Some(target.triple().into()),
        _ => text::parse_string_item(text_of(db, item).text, &Items(db)).ok(),
    }
}

#[salsa::interned]
struct MetadataName<'db> {
    name: Name,
}

/// `None` also if it is malformed, which [`check_items`] reports.
pub(crate) fn named_metadata<'db>(db: &'db dyn Db, name: &str) -> Option<&'db NamedMetadata> {
    parse_metadata(db, MetadataName::new(db, Name::from(name))).as_deref()
}

/// Keyed by name rather than by item, so that its absence is memoized too.
#[salsa::tracked]
fn parse_metadata<'db>(db: &'db dyn Db, name: MetadataName<'db>) -> Option<Arc<NamedMetadata>> {
    let item = db.item(Namespace::Metadata, name.name(db))?;
    match item.content(db) {
        Content::Metadata(metadata) => Some(metadata.clone()),
        Content::Resources(_) => None,
        _ => text::parse_named_metadata(text_of(db, item).text, &Items(db)).ok().map(Arc::new),
    }
}

#[derive(PartialEq, Eq)]
pub(crate) struct CheckedChunk {
    pub(crate) problems: Problems,
    /// The functions that are shaders.
    pub(crate) entries: Vec<Item>,
}

/// Reads every item of a chunk, used or not. Bodies count only if the options ask for that.
#[salsa::tracked]
pub(crate) fn check_items(db: &dyn Db, chunk: Chunk) -> Arc<CheckedChunk> {
    db.stop_if_cancelled();
    let _span = tracing::info_span!("check_items").entered();
    let checks_bodies = db.root().settings(db).check_all;
    let mut entries = Vec::new();
    let mut check = |item: Item| -> Fallible<()> {
        let kind = item.label(db).kind;
        if kind == ItemKind::Function {
            signature(db, item)?;
            entries.extend(is_entry(db, item).then_some(item));
            if checks_bodies {
                parse_function(db, item).as_ref()?;
            }
            return Ok(());
        }
        let Some(text::Item { text, .. }) = item.content(db).as_text() else { return Ok(()) };
        let scope = &Items(db);
        Ok(match kind {
            ItemKind::Setting => text::parse_string_item(text, scope).map(drop),
            ItemKind::Type => parse_type(db, item).clone().map(drop),
            ItemKind::AttributeGroup => parse_attributes(db, item).clone().map(drop),
            ItemKind::Global => parse_global(db, item).clone().map(drop),
            ItemKind::Declaration => text::parse_declaration(text, scope).map(drop),
            ItemKind::NamedMetadata => text::check_named_metadata(text, scope),
            _ => text::check_metadata_node(text, scope),
        }?)
    };
    let errors = chunk.items(db).iter().filter_map(|&item| check(item).err());
    let problems = errors.take(MAX_ITEM_ERRORS).collect();
    Arc::new(CheckedChunk { problems, entries })
}
