//! What an editor asks of a unit: its errors, what a name means, and what may stand in a place.
//!
//! Tokens count from the unit's first. Errors come from the compiler's own queries. Names are looked
//! up by a checker that is made for the question, so no compile records anything for an editor.

mod outline;

use std::ops::Range;

use dxil_hlsl_syntax::{Diagnostic, ItemId, Location, Name};

pub use self::outline::{Node, entries, outline};
use crate::check::ide::{Goal, Search};
use crate::db::Db;
use crate::{Session, link};

/// Something that has a name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Symbol {
    pub name: Name,
    pub kind: Kind,
    /// Its name in its first declaration. What is built in has none.
    pub declaration: Option<u32>,
    /// The same, but where a function's body is.
    pub definition: Option<u32>,
    /// Its declaration, on one line.
    pub label: String,
    /// The bytes of each parameter in the label.
    pub params: Vec<Range<usize>>,
    /// What the compiler has worked out, each a sentence of Markdown.
    pub facts: Vec<String>,
    /// The name of the resource that it is or lies in, if the back end chooses its register.
    pub unbound: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Namespace,
    Type,
    Enum,
    Variant,
    Buffer,
    Function,
    Method,
    Field,
    Variable,
    Constant,
    TemplateParameter,
    Keyword,
    Macro,
}

/// A token, and one thing that it names. In a template, it may name several.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mention {
    pub token: u32,
    pub symbol: Symbol,
}

/// The most names that [`Session::completions`] gives.
pub const MAX_COMPLETIONS: usize = 100;

impl Symbol {
    pub fn new(name: Name, kind: Kind, label: String) -> Symbol {
        let (declaration, definition, params, facts, unbound) = Default::default();
        Symbol { name, kind, declaration, definition, label, params, facts, unbound }
    }

    /// `head` is all before the parentheses.
    pub fn function(
        name: Name,
        kind: Kind,
        head: &str,
        params: impl IntoIterator<Item = String>,
    ) -> Symbol {
        let mut symbol = Symbol::new(name, kind, format!("{head}("));
        for param in params {
            symbol.label += if symbol.params.is_empty() { "" } else { ", " };
            symbol.params.push(symbol.label.len()..symbol.label.len() + param.len());
            symbol.label += &param;
        }
        symbol.label.push(')');
        symbol
    }
}

/// How well `name` fits what was typed, the lowest being best: `None` unless it has those letters
/// in that order.
pub fn fit(typed: &str, name: &str) -> Option<u8> {
    let mut letters = name.bytes();
    typed.bytes().all(|wanted| letters.any(|it| it.eq_ignore_ascii_case(&wanted))).then(|| {
        let start = name.get(..typed.len()).unwrap_or_default();
        u8::from(start != typed) + u8::from(!start.eq_ignore_ascii_case(typed))
    })
}

impl Session {
    /// All that a compile says before it emits any code, and what checking `items` says too.
    pub fn check(&self, items: &[ItemId]) -> Vec<Diagnostic<Location>> {
        let cx = self.context();
        let found = if cx.unit.is_cut_short() { Vec::new() } else { link::ide::check(cx, items).0 };
        let found = found.into_iter().filter_map(|it| cx.unit.resolve(it));
        cx.unit.diagnostics.iter().cloned().chain(found).collect()
    }

    /// What a token names. For a call, that is the overload which it chooses.
    pub fn resolve(&self, token: u32) -> Vec<Symbol> {
        self.symbols_at(token, Goal::Meaning)
    }

    /// All the overloads of the function that a token names, the chosen one first.
    pub fn overloads(&self, token: u32) -> Vec<Symbol> {
        self.symbols_at(token, Goal::Overloads)
    }

    /// What might stand in the place of a token and [fits](fit) `typed`, the likeliest first.
    pub fn completions(&self, token: u32, typed: &str) -> Vec<Symbol> {
        self.symbols_at(token, Goal::Completions(typed))
    }

    /// Every token with this spelling that names something, declarations included.
    pub fn mentions(&self, name: Name) -> Vec<Mention> {
        let tokens = (0..).zip(self.context().unit.source.tokens());
        let tokens = Vec::from_iter(tokens.filter(|(_, it)| it.text == name).map(|it| it.0));
        self.search(&tokens, Goal::Meaning)
    }

    fn symbols_at(&self, token: u32, goal: Goal) -> Vec<Symbol> {
        self.search(&[token], goal).into_iter().map(|it| it.symbol).collect()
    }

    fn search(&self, tokens: &[u32], goal: Goal) -> Vec<Mention> {
        let cx = self.context();
        // Only a walk from the roots finds the instances of templates.
        let is_template = |&token: &u32| {
            let item = cx.unit.place_of(token).map(|it| &cx.unit.items[it.item.0 as usize]);
            item.is_some_and(|it| it.tokens.iter().any(|it| it.text.as_str() == "template"))
        };
        let needs_instances = tokens.iter().any(is_template);
        let functions = if needs_instances { link::ide::check(cx, &[]).1 } else { Vec::new() };
        Search { cx, tokens, goal, functions: &functions }.run()
    }
}
