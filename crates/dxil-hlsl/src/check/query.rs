//! Where each query enters the checker, and where the checker asks another.

use dxil_hlsl_syntax::{Diagnostic, Digest, ItemId, Span};
use la_arena::Idx;

use super::{Bodies, Checked, CheckedItem, Checker, EntryRequest, Overloads};
use crate::Loc;
use crate::db::Context;
use crate::hir::{CBuffer, CheckedBody, Entry, FunctionId, GlobalId};
use crate::identity::{BodyKey, DeclId, DeclKey, Parent};
use crate::keys::Component;
use crate::names::{Declarations, Env, ScopeKind, Symbol};
use crate::types::{EnumId, StructId};

/// Below this depth of the queries that wait, a limit cannot depend on which of them was asked first.
const FREE_DEPTH: u32 = 1024;
/// About the bytes of HIR for each token of a body.
const TOKEN_WEIGHT: usize = 64;

/// The answer of a query. Whoever uses it repeats its messages.
pub(crate) struct Fact<T> {
    pub value: Checked<T>,
    pub diagnostics: Vec<Diagnostic<Loc>>,
}

/// Among items that depend on one another, a query asks only those of a lower rank, and works out
/// the rest by itself. So queries never wait in a circle, and the checker can name what does.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) enum Rank {
    Type,
    Buffer,
    Global,
    Overloads,
    Function,
}

pub(super) type Subject = (Component, Rank);

pub(super) fn run<T>(
    cx: Context,
    item: ItemId,
    rank: Option<Rank>,
    check: impl for<'a> FnOnce(&mut Checker<'a>) -> Checked<T>,
) -> Fact<T> {
    let (bodies, waiting) = (Bodies::new(), cx.depth.get());
    let mut checker = Checker {
        cx,
        defs: cx.defs,
        options: &cx.options.dialect,
        bodies: &bodies,
        subject: rank.map(|rank| (cx.keys.component(item), rank)),
        decls: Declarations::layer_over(cx.decls),
        root: cx.decls.root(),
        known: Default::default(),
        diagnostics: Vec::new(),
        uses: Default::default(),
        env: Env { scope: cx.decls.file().item_scopes[item.0 as usize], item },
        frame: Default::default(),
        depth: waiting.saturating_sub(FREE_DEPTH),
        steps: 0,
        attempts: 0,
    };
    Fact { value: check(&mut checker), diagnostics: checker.diagnostics }
}

fn item_of(cx: Context, decl: DeclId) -> ItemId {
    cx.keys.place(cx.defs.decls[decl].at).item
}

/// Runs `check` on the symbol that `pick` makes of a declaration.
fn run_on<S, T>(
    (cx, decl): (Context, DeclId),
    rank: Rank,
    pick: fn(Symbol) -> Option<S>,
    check: impl for<'a> FnOnce(&mut Checker<'a>, S) -> Checked<T>,
) -> Fact<T> {
    run(cx, item_of(cx, decl), Some(rank), |this| {
        let symbol = pick(this.find(decl)?).expect("the key came from such a declaration");
        check(this, symbol)
    })
}

pub(crate) fn struct_def(cx: Context, &id: &StructId) -> Fact<()> {
    let decl = cx.defs.types[id].decl.expect("a predefined struct is complete");
    run(cx, item_of(cx, decl), Some(Rank::Type), |this| {
        this.define_struct(id, cx.defs.decls[decl].at)
    })
}

pub(crate) fn enum_def(cx: Context, &decl: &DeclId) -> Fact<EnumId> {
    run_on((cx, decl), Rank::Type, Symbol::as_enum, |this, id| this.enum_type(id))
}

pub(crate) fn cbuffer_layout(cx: Context, &(_, at): &(Digest, Loc)) -> Fact<Idx<CBuffer>> {
    let place = cx.keys.place(at);
    let ends_there = |it: &crate::names::BufferDecl| {
        it.syntax.is_some_and(|(_, end)| it.env.place(end) == place)
    };
    let index = cx.decls.file().buffers.iter().position(ends_there).unwrap_or(0);
    run(cx, place.item, Some(Rank::Buffer), |this| this.cbuffer(index, at))
}

pub(crate) fn global_def(cx: Context, &decl: &DeclId) -> Fact<GlobalId> {
    run_on((cx, decl), Rank::Global, Symbol::as_variable, |this, id| this.global(id))
}

pub(crate) fn signature(cx: Context, &decl: &DeclId) -> Fact<FunctionId> {
    run_on((cx, decl), Rank::Function, Symbol::as_function, |this, id| this.plain_function(id))
}

pub(crate) fn overloads(cx: Context, &(last, _): &(DeclId, Digest)) -> Fact<Overloads> {
    run_on(
        (cx, last),
        Rank::Overloads,
        Symbol::as_function,
        |this, id| Ok(this.index_overloads(id)),
    )
}

pub(crate) fn item(cx: Context, &(_, at): &(Digest, Loc)) -> Fact<CheckedItem> {
    run(cx, cx.keys.place(at).item, None, |this| Ok(this.check_item()))
}

pub(crate) fn entry(cx: Context, &request: &EntryRequest) -> Fact<Entry> {
    run(cx, cx.keys.place(cx.defs.functions[request.function].at).item, None, |this| {
        this.entry(request)
    })
}

pub(crate) fn body(cx: Context, &key: &BodyKey) -> CheckedBody {
    let _span =
        tracing::info_span!("check_body", name = %cx.defs.functions[key.function].name).entered();
    let place = cx.keys.place(cx.defs.functions[key.function].source().expect("it has a body"));
    cx.db.add_weight((place.span.end - place.span.start) as usize * TOKEN_WEIGHT);
    let Fact { value, diagnostics } = run(cx, place.item, None, |this| this.check_body(key));
    CheckedBody { body: value.ok(), diagnostics }
}

pub(crate) fn syntax(cx: Context, &(_, body): &(Digest, Loc)) -> Fact<()> {
    let place = cx.keys.place(body);
    run(cx, place.item, None, |this| this.parse_body(place.span).map(drop))
}

impl Context<'_> {
    /// The key of [`check_item`](Self::check_item).
    pub fn item_key(self, item: ItemId) -> (Digest, Loc) {
        let key = self.keys.item(item);
        (key, self.keys.loc(dxil_hlsl_syntax::ItemSpan { item, span: Span::default() }))
    }
}

impl<'a> Checker<'a> {
    pub(super) fn decl_id(&self, (env, name): (Env, Span)) -> DeclId {
        let (at, item) = (self.at_in(env, name), self.cx.keys.item(env.item));
        let key = DeclKey { item, at, parent: self.decls.parent(env.scope) };
        self.defs.decls.intern(key, || key)
    }

    pub(super) fn id_of(&self, symbol: Symbol) -> DeclId {
        self.decl_id(self.decls.name_of(symbol).expect("it has a declaration"))
    }

    /// Undoes [`id_of`](Self::id_of), which another checker may have called.
    pub(super) fn find(&mut self, decl: DeclId) -> Checked<Symbol> {
        let DeclKey { at, parent, .. } = self.defs.decls[decl];
        let place = self.cx.keys.place(at);
        match parent {
            _ if let Some(symbol) = self.decls.declared_at(parent, place) => return Ok(symbol),
            Parent::Struct(id) => _ = self.struct_scope(id)?,
            // Only checking a body makes the scopes of its blocks.
            Parent::Body(key) => {
                let before = self.diagnostics.len();
                _ = self.apart(self.env, |this| this.check_body(key));
                self.diagnostics.truncate(before);
            }
            Parent::Namespace => {}
        }
        self.decls
            .declared_at(parent, place)
            .ok_or_else(|| self.error(at, "this is out of reach here"))
    }

    /// Whether a fact of this rank about what stands at `env` is for a query to work out.
    pub(super) fn is_shared(&self, env: Env, rank: Rank) -> bool {
        let is_own =
            |scope| matches!(self.decls[scope].kind, ScopeKind::Template | ScopeKind::Block(_));
        let may_wait =
            |(component, own)| component != self.cx.keys.component(env.item) || rank < own;
        !self.decls.ancestors(env.scope).any(is_own) && self.subject.is_none_or(may_wait)
    }

    /// Asks a query about what stands at `env`.
    pub(super) fn ask<T>(
        &mut self,
        env: Env,
        query: impl FnOnce(Context<'a>) -> &'a Fact<T>,
    ) -> Checked<&'a T> {
        let cx = self.cx;
        let waiting = cx.depth.replace(cx.depth.get().min(FREE_DEPTH) + self.depth);
        for item in cx.keys.take_chain_below(env.item) {
            cx.check_item(cx.item_key(item));
        }
        let fact = query(cx);
        cx.depth.set(waiting);
        fact.diagnostics.iter().for_each(|it| _ = self.report(it.clone()));
        fact.value.as_ref().map_err(|&reported| reported)
    }
}
