//! The checker: from syntax trees to a [`Program`].
//!
//! One quick pass enters every declaration under its name. All else happens on demand, starting
//! from the entries and exports, so what they don't reach is never resolved, parsed or checked.

mod attribute;
mod binding;
mod call;
mod coerce;
mod declare;
mod entry;
mod expr;
mod function;
mod global;
mod initializer;
mod mangle;
mod member;
mod modifier;
mod operator;
mod overload;
mod predefined;
mod record;
mod redeclaration;
mod scope;
mod separate;
mod signature;
mod specialisation;
mod stage;
mod stmt;
mod switch;
mod template;
mod ty;
mod variable_template;
mod wrapper;

use std::collections::VecDeque;

use dxil_hlsl_syntax::{Diagnostic, ItemId, Name, Place, Span, Unit, ast};
use la_arena::Arena;
use rustc_hash::{FxHashMap, FxHashSet};

use self::declare::Declarations;
use self::function::Instances;
pub(crate) use self::function::MAX_TEMPLATE_INSTANCES;
use self::record::Records;
use self::scope::{Scope, ScopeId};
pub(crate) use self::separate::{CheckedBody, SeparateChecker};
use self::template::TemplateArg;
use self::variable_template::VariableId;
use crate::Options;
use crate::hir::{Body, FunctionId, GlobalId, LocalId, Program};
use crate::types::{Qualifiers, Type, Types};

/// How many declarations and expressions may wait on one another, template instances included.
const MAX_DEPTH: u32 = 4096;
/// How many one declaration may lead to. Default arguments that call one another multiply them.
const MAX_STEPS: u32 = 1 << 18;
const MAX_ERRORS: usize = 50;
const NO_EFFECT: &str = Diagnostic::<()>::NO_EFFECT;

pub(crate) fn check(unit: &Unit, options: &Options) -> (Program, Vec<Diagnostic<Place>>) {
    let bodies = Bodies::new();
    let mut checker = Checker::new(unit, options, &bodies);
    checker.declare_items();
    checker.check_roots();
    (checker.program, checker.diagnostics)
}

/// Parsed bodies stay, as local structs and their methods point into them.
pub(crate) type Bodies = boxcar::Vec<ast::Block>;

/// Proof that a diagnostic was issued, so that nothing more need be said.
#[derive(Clone, Copy, Debug)]
struct Reported;

type Checked<T> = Result<T, Reported>;

struct Checker<'a> {
    unit: &'a Unit,
    options: &'a Options,
    bodies: &'a Bodies,
    program: Program,
    diagnostics: Vec<Diagnostic<Place>>,
    scopes: Arena<Scope>,
    root: ScopeId,
    decls: Declarations<'a>,
    records: Records<'a>,
    variable_instances: FxHashMap<(VariableId, Vec<TemplateArg>), Checked<GlobalId>>,
    instances: Instances<'a>,
    /// Functions that are reached, and whose bodies are yet to be checked.
    pending: VecDeque<FunctionId>,
    /// The functions that give statics their first values, by the place of the declaration.
    initializers: Vec<(Option<Place>, FunctionId)>,
    /// The caller, the callee and the place of each call.
    calls: Vec<(Option<FunctionId>, FunctionId, Place)>,
    symbols: FxHashSet<String>,
    /// Whether two things wanted one symbol.
    has_numbered_symbol: bool,
    env: Env,
    frame: Frame,
    depth: u32,
    /// The calls of [`within`](Self::within) since the outermost began.
    steps: u32,
    /// How many [`attempt`](Self::attempt)s are under way.
    attempts: u32,
}

/// Where the code under examination stands.
#[derive(Clone, Copy, Debug)]
struct Env {
    scope: ScopeId,
    /// Spans count from it, and later items are out of sight.
    item: ItemId,
}

/// The state of the body under examination.
#[derive(Default)]
struct Frame {
    function: Option<FunctionId>,
    result: Option<Qualified>,
    this: Option<LocalId>,
    body: Body,
    /// The variables in scope, innermost last.
    names: Vec<(Name, Checked<stmt::Variable>)>,
    /// Where the innermost block's share of `names` starts.
    block_start: usize,
    can_break: bool,
    can_continue: bool,
    labels: Option<switch::Labels>,
}

#[derive(Clone, Copy, Debug)]
struct Qualified {
    ty: Type,
    qualifiers: Qualifiers,
}

/// A fact about a declaration that is worked out when first asked for.
#[derive(Clone, Copy, Default)]
enum Lazy<T> {
    #[default]
    Unknown,
    Busy,
    Known(Checked<T>),
}

impl From<Type> for Qualified {
    fn from(ty: Type) -> Qualified {
        Qualified { ty, qualifiers: Qualifiers::default() }
    }
}

impl<'a> Checker<'a> {
    fn new(unit: &'a Unit, options: &'a Options, bodies: &'a Bodies) -> Checker<'a> {
        let mut scopes = Arena::new();
        let root = scopes.alloc(Scope::root());
        let env = Env { scope: root, item: ItemId(0) };
        Checker {
            unit,
            options,
            bodies,
            program: Program { types: Types::new(options.row_major), ..Program::default() },
            diagnostics: Vec::new(),
            scopes,
            root,
            decls: Declarations::new(env),
            records: Records::default(),
            variable_instances: FxHashMap::default(),
            instances: Instances::default(),
            pending: VecDeque::new(),
            initializers: Vec::new(),
            calls: Vec::new(),
            symbols: FxHashSet::default(),
            has_numbered_symbol: false,
            env,
            frame: Frame::default(),
            depth: 0,
            steps: 0,
            attempts: 0,
        }
    }

    fn check_pending(&mut self) {
        while let Some(function) = self.pending.pop_front() {
            if self.diagnostics.iter().filter(|d| d.is_error()).nth(MAX_ERRORS).is_some() {
                return self.pending.clear();
            }
            self.check_body(function);
        }
    }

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
            let at = Place { item: env.item, span: self.unit.items[env.item.0 as usize].decl.span };
            return Err(self.error(at, message));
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
        slot: impl Fn(&mut Self) -> &mut Lazy<T>,
        compute: impl FnOnce(&mut Self) -> Checked<T>,
    ) -> Checked<T> {
        match *slot(self) {
            Lazy::Known(known) => known,
            Lazy::Busy => {
                let message = format!("`{}` is defined in terms of itself", ident.name);
                Err(self.error(env.at(ident.span), message))
            }
            Lazy::Unknown => {
                *slot(self) = Lazy::Busy;
                let known = self.within(env, compute);
                *slot(self) = self.remember(known);
                known
            }
        }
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

    fn at(&self, span: Span) -> Place {
        self.env.at(span)
    }

    fn report(&mut self, diagnostic: Diagnostic<Place>) -> Reported {
        // A template says the same for each of its instances.
        if !self.diagnostics.iter().rev().take(64).any(|earlier| *earlier == diagnostic) {
            self.diagnostics.push(diagnostic);
        }
        Reported
    }

    fn error(&mut self, at: Place, message: impl Into<String>) -> Reported {
        self.report(Diagnostic::error(at, message))
    }

    fn fail<T>(&mut self, span: Span, message: impl Into<String>) -> Checked<T> {
        Err(self.error(self.at(span), message))
    }

    fn warn(&mut self, flag: &'static str, at: Place, message: impl Into<String>) {
        self.report(Diagnostic::warning(flag, at, message));
    }

    fn display(&self, ty: Type) -> String {
        self.program.types.display(ty)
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

    /// A name for the IR that nothing else has.
    fn unique_symbol(&mut self, wanted: String) -> String {
        let mut symbol = wanted.clone();
        for suffix in 1.. {
            if self.symbols.insert(symbol.clone()) {
                break;
            }
            symbol = format!("{wanted}.{suffix}");
            self.has_numbered_symbol = true;
        }
        symbol
    }
}

impl Env {
    fn at(self, span: Span) -> Place {
        Place { item: self.item, span }
    }

    fn in_scope(self, scope: ScopeId) -> Env {
        Env { scope, ..self }
    }
}
