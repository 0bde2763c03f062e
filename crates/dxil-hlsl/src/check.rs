//! The checker: from syntax trees to [definitions](crate::hir::Definitions) and typed bodies.
//!
//! Each query has a checker of its own, which starts with nothing but the unit's names. It asks other
//! queries about what stands in namespaces and plain structs, and works out by itself what stands in
//! templates and bodies.

mod attribute;
mod binding;
mod body;
mod call;
mod coerce;
mod enumeration;
mod expr;
mod function;
mod global;
pub(crate) mod ide;
mod initializer;
mod item;
mod local_type;
mod mangle;
mod member;
mod mesh;
mod modifier;
mod node;
mod operator;
mod overload;
mod predefined;
mod query;
mod rays;
mod record;
mod redeclaration;
mod scope;
mod signature;
mod specialisation;
mod stage;
mod stmt;
mod subobject;
mod switch;
mod template;
mod ty;
mod variable_template;
mod wrapper;

use dxil_hlsl_syntax::{Code, Diagnostic, Name, Span, ast};
use la_arena::Idx;
use rustc_hash::FxHashMap;

pub(crate) use self::attribute::{find as find_attribute, is_for_entries};
pub(crate) use self::item::CheckedItem;
pub(crate) use self::overload::Overloads;
pub(crate) use self::query::*;
pub(crate) use self::stage::EntryRequest;
use crate::db::Context;
use crate::hir::{Body, CBuffer, Definitions, FunctionId, GlobalId, LocalId, Uses};
use crate::identity::BodyKey;
use crate::names::{AliasId, Declarations, EnumDeclId, Env, FunctionDeclId, ScopeId, VariableId};
use crate::types::{EnumId, Qualified, StructId, TemplateArg, Type};
use crate::{Dialect, Loc};

/// How many declarations and expressions may wait on one another, template instances included.
const MAX_DEPTH: u32 = 4096;
/// How many one declaration may lead to. Default arguments that call one another multiply them.
const MAX_STEPS: u32 = 1 << 18;
const NO_EFFECT: &str = Diagnostic::<()>::NO_EFFECT;

/// Parsed bodies stay, as local structs and their methods point into them.
type Bodies = boxcar::Vec<ast::Block>;

/// Proof that a diagnostic was issued, so that nothing more need be said.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Reported;

type Checked<T> = Result<T, Reported>;

struct Checker<'a> {
    cx: Context<'a>,
    defs: &'a Definitions,
    options: &'a Dialect,
    bodies: &'a Bodies,
    /// What this checker's query is about, unless no other query can lead back to it.
    subject: Option<Subject>,
    decls: Declarations<'a>,
    root: ScopeId,
    known: Known,
    diagnostics: Vec<Diagnostic<Loc>>,
    /// Of the body or the initializer under examination.
    uses: Uses,
    env: Env,
    frame: Frame,
    depth: u32,
    /// The calls of [`within`](Self::within) since the outermost began.
    steps: u32,
    /// How many [`attempt`](Self::attempt)s are under way.
    attempts: u32,
}

/// What a checker has worked out, or been told.
#[derive(Default)]
struct Known {
    structs: FxHashMap<StructId, Lazy<()>>,
    struct_scopes: FxHashMap<StructId, ScopeId>,
    enums: FxHashMap<EnumDeclId, Lazy<EnumId>>,
    enum_scopes: FxHashMap<EnumId, ScopeId>,
    aliases: FxHashMap<AliasId, Lazy<Qualified>>,
    globals: FxHashMap<(VariableId, Vec<TemplateArg>), Lazy<GlobalId>>,
    buffers: FxHashMap<usize, Lazy<Idx<CBuffer>>>,
    functions: FxHashMap<FunctionDeclId, Lazy<FunctionId>>,
}

/// The state of the body under examination.
#[derive(Default)]
struct Frame {
    key: Option<BodyKey>,
    result: Option<Qualified>,
    this: Option<LocalId>,
    /// A hit or miss shader's, with its index among the stages of access qualifiers.
    payload: Option<(LocalId, usize)>,
    body: Body,
    /// The variables in scope, innermost last.
    names: Vec<(Name, Checked<stmt::Variable>)>,
    /// Where the innermost block's share of `names` starts.
    block_start: usize,
    can_break: bool,
    can_continue: bool,
    labels: Option<switch::Labels>,
    /// The names of its `static` variables so far.
    statics: Vec<Name>,
}

/// A fact about a declaration that is worked out when first asked for.
#[derive(Clone, Copy, Default)]
enum Lazy<T> {
    #[default]
    Unknown,
    Busy,
    Known(Checked<T>),
}

impl<'a> Checker<'a> {
    /// Examines code that stands elsewhere, outside any body.
    fn within<T>(&mut self, env: Env, run: impl FnOnce(&mut Self) -> Checked<T>) -> Checked<T> {
        self.steps = if self.depth == 0 { 0 } else { self.steps + 1 };
        if self.depth >= MAX_DEPTH || self.steps > MAX_STEPS {
            let excess = match self.steps > MAX_STEPS {
                true => format!("{MAX_STEPS} times"),
                false => format!("{MAX_DEPTH} deep"),
            };
            let message =
                format!("declarations and templates depend on one another more than {excess}");
            return Err(self.past_limit(self.at_in(env, self.item(env).decl.span), message));
        }
        let outer = (std::mem::replace(&mut self.env, env), std::mem::take(&mut self.frame));
        self.depth += 1;
        let result = run(self);
        self.depth -= 1;
        (self.env, self.frame) = outer;
        result
    }

    /// Works out the fact in `slot` once, [`within`](Self::within) the declaration of `ident`.
    fn lazily<T: Copy>(
        &mut self,
        (env, ident): (Env, ast::Ident),
        slot: impl Fn(&mut Known) -> &mut Lazy<T>,
        compute: impl FnOnce(&mut Self) -> Checked<T>,
    ) -> Checked<T> {
        match std::mem::replace(slot(&mut self.known), Lazy::Busy) {
            Lazy::Known(known) => {
                *slot(&mut self.known) = Lazy::Known(known);
                known
            }
            Lazy::Busy => {
                let message = format!("`{}` is defined in terms of itself", ident.name);
                Err(self.error(self.at_in(env, ident.span), message))
            }
            Lazy::Unknown => {
                let known = self.apart(env, compute);
                *slot(&mut self.known) = self.remember(known);
                known
            }
        }
    }

    /// As [`within`](Self::within), for a declaration whose uses are not those of the code that needs it.
    fn apart<T>(&mut self, env: Env, run: impl FnOnce(&mut Self) -> Checked<T>) -> Checked<T> {
        let outer = std::mem::take(&mut self.uses);
        let result = self.within(env, run);
        self.uses = outer;
        result
    }

    /// A failure within an [`attempt`](Self::attempt) is forgotten, as its message will be.
    fn remember<T>(&self, outcome: Checked<T>) -> Lazy<T> {
        if outcome.is_err() && self.attempts > 0 { Lazy::Unknown } else { Lazy::Known(outcome) }
    }

    /// Runs something whose failure is no error, as in the choice among templates.
    fn attempt<T>(&mut self, run: impl FnOnce(&mut Self) -> Checked<T>) -> Option<T> {
        let before = self.diagnostics.len();
        self.attempts += 1;
        let result = run(self).ok();
        self.attempts -= 1;
        if result.is_none() {
            self.diagnostics.truncate(before);
        }
        result
    }

    /// An [`attempt`](Self::attempt) on code whose warnings are not this query's to give.
    fn quietly<T>(&mut self, run: impl FnOnce(&mut Self) -> Checked<T>) -> Option<T> {
        let before = self.diagnostics.len();
        let result = self.attempt(run);
        self.diagnostics.truncate(before);
        result
    }

    fn item(&self, env: Env) -> &'a dxil_hlsl_syntax::Item {
        &self.cx.unit.items[env.item.0 as usize]
    }

    fn at(&self, span: Span) -> Loc {
        self.at_in(self.env, span)
    }

    fn at_in(&self, env: Env, span: Span) -> Loc {
        self.cx.keys.loc(env.place(span))
    }

    fn report(&mut self, diagnostic: Diagnostic<Loc>) -> Reported {
        // A template says the same for each of its instances.
        if !self.diagnostics.iter().rev().take(64).any(|earlier| *earlier == diagnostic) {
            self.diagnostics.push(diagnostic);
        }
        Reported
    }

    fn error(&mut self, at: Loc, message: impl Into<String>) -> Reported {
        self.report(Diagnostic::error(at, message))
    }

    fn past_limit(&mut self, at: Loc, message: impl Into<String>) -> Reported {
        self.report(Code::LIMIT.error(message).at(at))
    }

    fn fail<T>(&mut self, span: Span, message: impl Into<String>) -> Checked<T> {
        Err(self.error(self.at(span), message))
    }

    fn warn(&mut self, flag: &'static str, at: Loc, message: impl Into<String>) {
        self.report(Diagnostic::warning(flag, at, message));
    }

    /// Notes the declaration behind a use of a name.
    fn refer(&mut self, name: Span, declaration: Loc) {
        self.uses.references.push((self.at(name), declaration));
    }

    fn display(&self, ty: Type) -> String {
        self.defs.types.display(ty)
    }

    fn is_at_least(&self, version: u32) -> bool {
        self.options.hlsl_version >= version
    }

    fn require_version(&mut self, version: u32, span: Span, what: &str) -> Checked<()> {
        if self.is_at_least(version) {
            return Ok(());
        }
        self.fail(span, format!("{what} need `-HV {version}` or later"))
    }
}
