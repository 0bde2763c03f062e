//! The answers to the protocol's requests, as JSON.

pub mod completion;
pub mod diagnostics;
pub mod hover;
pub mod outline;
pub mod permutations;
pub mod references;
pub mod signature;

use std::rc::Rc;

use dxil_hlsl::ide::{Kind, Symbol};
use dxil_hlsl_syntax::ide::{FileView, MacroDefinition, Site, Word};
use serde_json::{Value, json};

use crate::analysis::Analysis;
use crate::buffers::FileId;
use crate::uri;
use crate::workspace::Workspace;

/// A place in an open buffer.
pub struct Cursor {
    pub file: FileId,
    pub offset: usize,
}

/// What a word in a file stands for.
pub enum Meaning<'a> {
    /// More than one in a template, or in the body of a macro.
    Symbols(Vec<Symbol>),
    Macro(MacroDefinition<'a>),
    /// With all its uses, the first of which declares it.
    MacroParameter(Vec<Word>),
}

impl Meaning<'_> {
    pub fn of<'a>(analysis: &Analysis, file: &FileView<'a>, word: Word) -> Option<Meaning<'a>> {
        /// A macro in a header may be used thousands of times.
        const MAX_EXPANSIONS: usize = 16;
        if let Some(uses) = file.file.macro_parameter(word) {
            return Some(Meaning::MacroParameter(uses));
        }
        let tokens = Vec::from_iter(file.tokens_of(word).into_iter().take(MAX_EXPANSIONS));
        if tokens.is_empty() {
            return file.macro_at(word).map(Meaning::Macro);
        }
        let mut symbols = Vec::new();
        for symbol in tokens.into_iter().flat_map(|it| analysis.session.resolve(it)) {
            if !symbols.contains(&symbol) {
                symbols.push(symbol);
            }
        }
        (!symbols.is_empty()).then_some(Meaning::Symbols(symbols))
    }
}

/// `pick` chooses between a symbol's first declaration and its definition.
pub fn definition(
    workspace: &mut Workspace,
    cursor: &Cursor,
    pick: fn(&Symbol) -> Option<u32>,
) -> Option<Value> {
    let analysis: Rc<Analysis> = workspace.analysis(&cursor.file)?;
    let file = analysis.file(&cursor.file)?;
    if let Some(path) = file.included_at(cursor.offset) {
        let path = analysis.permutation.real_path(path);
        let is_there = workspace.buffers.text((*path).into()).is_some();
        let range = crate::position::Extent::default();
        return is_there.then(|| json!([{ "uri": workspace.buffers.uri(&path), "range": range }]));
    }
    let sites = match Meaning::of(&analysis, &file, file.file.word_at(cursor.offset)?)? {
        Meaning::Symbols(symbols) => {
            symbols.iter().filter_map(pick).map(|it| analysis.site(it)).collect()
        }
        Meaning::Macro(it) => Vec::from_iter((!it.is_given).then(|| analysis.real(it.site()))),
        Meaning::MacroParameter(uses) => vec![analysis.real(file.site(uses[0].range()))],
    };
    let mut locations = Vec::from_iter(sites.iter().map(|it| location(workspace, it)));
    locations.dedup();
    Some(locations.into())
}

pub fn location(workspace: &Workspace, site: &Site) -> Value {
    let range = workspace.encoding.lines(site.file.text()).extent(site.range.clone());
    json!({ "uri": workspace.buffers.uri(&site.path), "range": range })
}

/// For a message.
fn name_and_line(site: &Site) -> String {
    let line =
        crate::position::Encoding::Utf8.lines(site.file.text()).position(site.range.start).line;
    format!(
        "{}:{}",
        uri::without_dots((*site.path).into()).file_name().unwrap_or_default(),
        line + 1
    )
}

/// The protocol's numbers for a kind: in a list of completions, and in an outline.
fn numbers(kind: Kind) -> (u8, u8) {
    match kind {
        Kind::Namespace => (9, 3),
        Kind::Type | Kind::Buffer => (22, 23),
        Kind::Enum => (13, 10),
        Kind::Variant => (20, 22),
        Kind::Function => (3, 12),
        Kind::Method => (2, 6),
        Kind::Field => (5, 8),
        Kind::Variable => (6, 13),
        Kind::Constant | Kind::Macro => (21, 14),
        Kind::TemplateParameter => (25, 26),
        Kind::Keyword => (14, 20),
    }
}

/// A macro, as if it were a function or a constant.
fn macro_symbol(definition: &MacroDefinition) -> Symbol {
    let (name, head) = (definition.name, format!("#define {}", definition.name));
    match definition.parameters() {
        Some(params) => {
            Symbol::function(name, Kind::Macro, &head, params.iter().map(ToString::to_string))
        }
        None => Symbol::new(name, Kind::Macro, head),
    }
}
