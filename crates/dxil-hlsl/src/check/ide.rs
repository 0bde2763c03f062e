//! Finding what names mean, for an editor.
//!
//! The checker proper gives up on a statement at its first error, and on a template without
//! arguments. This walks an item's syntax instead, keeps the checker's scopes in step, and puts one
//! small question to it for each token that is asked about. What fails costs only that answer.

mod complete;
mod describe;
mod lookup;
mod walk;
mod written;

use dxil_hlsl_syntax::{ItemSpan, Name, Span, ast};

use super::Checker;
use crate::db::Context;
use crate::hir::{Expr, FunctionId};
use crate::ide::{Kind, Mention, Symbol};
use crate::names::{Env, ScopeId, Wanted};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Goal<'a> {
    Meaning,
    Overloads,
    /// Of what was typed.
    Completions(&'a str),
}

#[derive(Clone, Copy)]
pub(crate) struct Search<'s> {
    pub cx: Context<'s>,
    /// Those that are asked about, in order.
    pub tokens: &'s [u32],
    pub goal: Goal<'s>,
    /// Among them are the instances of templates that the program uses.
    pub functions: &'s [FunctionId],
}

/// A walk over one item.
struct Walker<'w, 'a> {
    checker: &'w mut Checker<'a>,
    goal: Goal<'w>,
    /// The tokens that are asked about, counted within the item.
    wanted: &'w [u32],
    /// Each function and instance that the item declares, with where that declaration stands.
    instances: Vec<(&'a ast::Function, FunctionId, Env)>,
    /// What bodies declare, and what the checker has no scope for. The innermost is last.
    locals: Vec<Local<'a>>,
    /// How many pieces of broken code lie one within another here.
    salvages: u32,
    /// The wanted tokens that the walk came by.
    visited: Vec<u32>,
    found: Vec<Mention>,
}

#[derive(Clone, Copy)]
struct Local<'a> {
    ident: ast::Ident,
    kind: Kind,
    ty: Option<&'a ast::Type>,
    id: Option<crate::hir::LocalId>,
}

/// Where a name is looked up.
enum Position {
    /// After `scope::`, or else in all that is in sight.
    Path(Option<ScopeId>, Wanted),
    /// After `value.`.
    Member(Expr),
    /// The same, where all that is known of the value is the struct that its declaration names.
    Written(crate::names::RecordId),
    Attribute,
    Semantic,
}

impl Search<'_> {
    pub fn run(self) -> Vec<Mention> {
        let (cx, mut found) = (self.cx, Vec::new());
        let item_of = |token: &u32| cx.unit.place_of(*token).map(|it| it.item);
        for tokens in self.tokens.chunk_by(|a, b| item_of(a) == item_of(b)) {
            let Some(item) = item_of(&tokens[0]) else {
                // All that stands between items is the names of namespaces.
                let name = |token: u32| cx.unit.source.tokens()[token as usize].text;
                let mention = |&token: &u32| Mention { token, symbol: namespace(cx, name(token)) };
                found.extend(tokens.iter().filter(|_| self.goal == Goal::Meaning).map(mention));
                continue;
            };
            // A checker may read only what a key covers.
            let (key, syntax) = (cx.item_key(item), &cx.unit.items[item.0 as usize]);
            for &span in syntax.body_spans() {
                cx.keys.body(cx.keys.loc(ItemSpan { item, span }));
            }
            let is_here = |id: &FunctionId| {
                cx.defs.functions[*id].source().is_some_and(|it| cx.keys.place(it).item == item)
            };
            let own = cx.check_item(key).value.iter().flat_map(|it| &it.functions).map(|it| it.0);
            let mut functions =
                Vec::from_iter(own.chain(self.functions.iter().copied().filter(is_here)));
            functions.sort_by_key(|&it| &cx.defs.functions[it].symbol);
            functions.dedup();
            let start = cx.unit.token_at(ItemSpan { item, span: Span::default() });
            let wanted = Vec::from_iter(tokens.iter().map(|it| it - start));
            let walk = super::query::run(cx, item, None, |checker| {
                Ok(Walker::new(checker, self.goal, &wanted, &functions).item())
            });
            found.extend(walk.value.into_iter().flatten());
        }
        found
    }
}

impl<'w, 'a> Walker<'w, 'a> {
    fn new(
        checker: &'w mut Checker<'a>,
        goal: Goal<'w>,
        wanted: &'w [u32],
        functions: &[FunctionId],
    ) -> Self {
        let mut instances = Vec::new();
        for &id in functions {
            let all = checker.quietly(|it| it.declarations_of(id)).unwrap_or_default();
            instances.extend(all.into_iter().map(|(decl, env)| (decl.syntax, id, env)));
        }
        let (locals, salvages, visited, found) = Default::default();
        Walker { checker, goal, wanted, instances, locals, salvages, visited, found }
    }

    fn item(mut self) -> Vec<Mention> {
        let decl = &self.syntax().decl;
        self.decl(decl);
        // The parser drops a member that it cannot read.
        let missed =
            Vec::from_iter(self.wanted.iter().copied().filter(|it| !self.visited.contains(it)));
        if !missed.is_empty() {
            let known = self.found.len();
            self.salvage(self.around(missed[0], missed[missed.len() - 1]));
            let start = self.token(Span::default());
            let late = self.found.split_off(known).into_iter();
            self.found.extend(late.filter(|it| missed.contains(&(it.token - start))));
        }
        self.found
    }

    /// From the start of the member that one token is in, to the end of that of another.
    fn around(&self, first: u32, last: u32) -> Span {
        let tokens = &self.syntax().tokens;
        let (mut span, mut depth) = (Span { start: 0, end: tokens.len() as u32 }, 0);
        for (at, token) in (0..).zip(tokens) {
            let text = token.text.as_str();
            depth += i32::from(text == "{") - i32::from(text == "}");
            match (depth, text) {
                (1, "{" | ";" | "}") if at < first => span.start = at + 1,
                (1, ";" | "}") if at > last => return Span { end: at + 1, ..span },
                _ => {}
            }
        }
        span
    }

    fn syntax(&self) -> &'a dxil_hlsl_syntax::Item {
        self.checker.item(self.checker.env)
    }

    fn token(&self, span: Span) -> u32 {
        self.checker.cx.unit.token_at(self.checker.env.place(span))
    }

    /// Whether any of these tokens is asked about.
    fn wants(&self, span: Span) -> bool {
        let next = self.wanted.partition_point(|&it| it < span.start);
        self.wanted.get(next).is_some_and(|&it| it < span.end)
    }

    /// The same for a name, which then counts as seen.
    fn visits(&mut self, ident: ast::Ident) -> bool {
        let is_wanted = self.wants(ident.span) && !ident.name.as_str().is_empty();
        self.visited.extend(is_wanted.then_some(ident.span.start));
        is_wanted
    }

    fn add(&mut self, ident: ast::Ident, symbols: impl IntoIterator<Item = Symbol>) {
        let token = self.token(ident.span);
        for symbol in symbols {
            let mut own = self.found.iter().rev().take_while(|it| it.token == token);
            if !own.any(|it| it.symbol == symbol) {
                self.found.push(Mention { token, symbol });
            }
        }
    }

    /// A name that is used. `call` is the call that it is the callee of.
    fn used(&mut self, ident: ast::Ident, position: &Position, call: Option<&'a ast::Expr>) {
        let symbols = match (self.goal, call) {
            (Goal::Completions(typed), _) => self.completions(position, typed),
            (_, Some(call)) => self.callees(ident.name, position, call),
            (_, None) => self.meanings(ident.name, position),
        };
        self.add(ident, symbols);
    }

    /// A name that is declared, where there is nothing to complete.
    fn declared<I: IntoIterator<Item = Symbol>>(
        &mut self,
        ident: ast::Ident,
        describe: impl FnOnce(&mut Self) -> I,
    ) {
        if self.visits(ident) && self.goal == Goal::Meaning {
            let symbols = describe(self);
            self.add(ident, symbols);
        }
    }
}

/// All the namespaces of one name count as one, which is declared where the first opens.
fn namespace(cx: Context, name: Name) -> Symbol {
    let mut named = (0..).zip(cx.unit.source.tokens()).filter(|(_, it)| it.text == name);
    let first = named.find(|it| cx.unit.place_of(it.0).is_none()).map(|it| it.0);
    let symbol = Symbol::new(name, Kind::Namespace, format!("namespace {name}"));
    Symbol { declaration: first, definition: first, ..symbol }
}
