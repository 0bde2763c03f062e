//! Parsing a whole file at once.

use std::{borrow::Cow, cell::OnceCell, collections::hash_map::Entry, fmt, ops::Range};

use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    Error, Item, ItemKind, Keep, Namespace, Result, Scope, Symbol, check_metadata_node,
    function::FunctionParser, items::named_metadata_nodes, metadata::GraphReader,
    parse_attribute_group, parse_declaration, parse_global, parse_named_type, parse_string_item,
    parser::Parser, shape::read_nodes, split,
};
use crate::{Attributes, Function, FunctionText, MdId, Module, NamedMetadata, Type};

/// The first error in a file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ModuleError {
    pub message: String,
    /// Bytes of the file.
    pub range: Range<usize>,
    pub line: usize,
}

impl fmt::Display for ModuleError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "line {}: {}", self.line, self.message)
    }
}

impl std::error::Error for ModuleError {}

/// Reads all that can be printed back. It does not [verify](crate::verify).
pub fn parse_module(text: &str) -> std::result::Result<Module, ModuleError> {
    File::new(text, Keep::Everything)?.parse()
}

/// Reads what the back end needs: see [`Keep::Meaning`]. It does not [verify](crate::verify).
pub fn read_module(text: &str) -> std::result::Result<Module, ModuleError> {
    File::new(text, Keep::Meaning)?.parse()
}

struct File<'a> {
    text: &'a str,
    keep: Keep,
    items: Vec<Parsed<'a>>,
    by_name: [FxHashMap<Cow<'a, str>, usize>; Namespace::COUNT],
}

/// An item, with what lookups have made of it.
struct Parsed<'a> {
    item: Item<'a>,
    ty: OnceCell<Result<Type>>,
    attributes: OnceCell<Result<Attributes>>,
    symbol: OnceCell<Result<Symbol>>,
}

impl<'a> File<'a> {
    fn new(text: &'a str, keep: Keep) -> std::result::Result<File<'a>, ModuleError> {
        let mut file = File { text, keep, items: Vec::new(), by_name: <_>::default() };
        for item in split(text) {
            let mut fault = item.fault();
            if let Some((namespace, name)) = item.key() {
                match file.by_name[namespace as usize].entry(name) {
                    Entry::Vacant(entry) => drop(entry.insert(file.items.len())),
                    Entry::Occupied(_) => fault = Some(item.redefinition()),
                }
            }
            if let Some(message) = fault {
                return Err(file.error(item, item.head(), message));
            }
            let (ty, attributes, symbol) = <_>::default();
            file.items.push(Parsed { item, ty, attributes, symbol });
        }
        Ok(file)
    }

    fn parse(&self) -> std::result::Result<Module, ModuleError> {
        self.module().map_err(|error| {
            let Error { message, span } = *error;
            let parsed = self.get(span.namespace, &span.item).expect("errors lie in items");
            self.error(parsed.item, span.range, message)
        })
    }

    fn error(&self, item: Item<'_>, range: Range<usize>, message: String) -> ModuleError {
        let base = item.text.as_ptr().addr() - self.text.as_ptr().addr();
        let line = 1 + self.text[..base + range.start].matches('\n').count();
        ModuleError { message, range: base + range.start..base + range.end, line }
    }

    fn get(&self, namespace: Namespace, name: &str) -> Option<&Parsed<'a>> {
        Some(&self.items[*self.by_name[namespace as usize].get(name)?])
    }

    fn module(&self) -> Result<Module> {
        let mut module = Module::default();
        // Debug info is one web, so all metadata that is printed back shares a graph.
        let mut reader = GraphReader::default();
        let (mut named, mut bodies) = (Vec::new(), Vec::new());
        let mut globals = FxHashSet::default();
        for &Parsed { item, .. } in &self.items {
            let text = item.text;
            match item.kind {
                ItemKind::Setting => {
                    let value = Some(parse_string_item(text, self)?);
                    match &text[item.head()] {
                        "triple" => module.triple = value,
                        "datalayout" => module.data_layout = value,
                        _ => module.source_filename = value,
                    }
                }
                ItemKind::Type => drop(parse_named_type(text, self)?),
                ItemKind::AttributeGroup => drop(parse_attribute_group(text, self)?),
                ItemKind::MetadataNode => check_metadata_node(text, self)?,
                ItemKind::Global => {
                    let global = parse_global(text, self)?;
                    module.globals.extend(globals.insert(global.name.clone()).then_some(global));
                }
                ItemKind::Declaration => module.declarations.push(parse_declaration(text, self)?),
                ItemKind::Function if self.keep == Keep::Meaning => {
                    module.functions.push(FunctionText::new(text.into(), self)?.parse(self)?);
                }
                ItemKind::Function => {
                    let mut parser = Parser::new(text, self);
                    parser.signature()?;
                    let mut nodes = Vec::new();
                    read_nodes(&mut parser, text.len(), &mut reader, &mut nodes)?;
                    bodies.push((text, nodes));
                }
                ItemKind::NamedMetadata => {
                    named.push(named_metadata_nodes(text, self, &mut reader)?)
                }
                ItemKind::Ignored | ItemKind::Unclosed | ItemKind::Unknown => {}
            }
        }
        let node = reader.finish(self)?;
        let nodes = |ids: Vec<MdId>| ids.into_iter().map(&node).collect::<Vec<_>>();
        for (text, ids) in bodies {
            module.functions.push(self.function(text, &nodes(ids))?);
        }
        let named = named.into_iter().map(|(name, ids)| NamedMetadata { name, nodes: nodes(ids) });
        Ok(Module { named_metadata: named.collect(), ..module })
    }

    fn function(&self, text: &str, nodes: &[crate::MdNode]) -> Result<Function> {
        let mut parser = Parser::new(text, self);
        let (signature, names) = parser.signature()?;
        FunctionParser::new(parser, signature, names.into_iter(), nodes)?.parse()
    }
}

impl Scope for File<'_> {
    fn keep(&self) -> Keep {
        self.keep
    }

    fn text(&self, namespace: Namespace, name: &str) -> Option<&str> {
        Some(self.get(namespace, name)?.item.text)
    }

    fn named_type(&self, name: &str) -> Option<Result<Type>> {
        let it = self.get(Namespace::Type, name)?;
        Some(it.ty.get_or_init(|| parse_named_type(it.item.text, self)).clone())
    }

    fn attribute_group(&self, number: &str) -> Option<Result<Attributes>> {
        let it = self.get(Namespace::AttributeGroup, number)?;
        Some(it.attributes.get_or_init(|| parse_attribute_group(it.item.text, self)).clone())
    }

    fn symbol(&self, name: &str) -> Option<Result<Symbol>> {
        let it = self.get(Namespace::Symbol, name)?;
        Some(it.symbol.get_or_init(|| Symbol::parse(it.item, self)).clone())
    }
}
