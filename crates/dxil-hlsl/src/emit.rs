//! The emitter: from a checked body to IR.
//!
//! Its arithmetic is scalar and in SSA form from the start, which spares the back end most of its
//! promoting and scalarizing. Only variables with arrays in them live in memory.

mod call;
mod expr;
mod flow;
mod place;
mod port;
mod precise;
pub(crate) mod watch;

use std::sync::Arc;

use dxil_hlsl_syntax::Diagnostic;
use dxil_ir::{self as ir, Attribute, Origin, Value};
use dxil_spec::Partitioning;
use la_arena::{ArenaMap, Idx};
use rustc_hash::FxHashMap;

pub(crate) use self::call::Instance;
use self::flow::{Join, LoopNest};
use self::place::{ExprPlace, Fixed};
use crate::Loc;
use crate::builder::{Builder, Lanes, Memory};
use crate::db::Context;
use crate::hir::{
    Body, CBuffer, Definitions, Function, FunctionId, FunctionKind, GlobalId, LocalId, Stream,
};
use crate::identity::BodyKey;
use crate::types::Type;

/// About the bytes that a value of the IR takes.
const VALUE_WEIGHT: usize = 96;

/// All that a function's IR depends on. Of its program, it has only what bears on this body.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Emission {
    pub instance: Instance,
    /// As in [`BodyKey`].
    pub tokens: dxil_hlsl_syntax::Digest,
    /// The statics that could be [views](crate::hir::Global::view), but that the program changes.
    pub copied: Vec<GlobalId>,
    pub pipeline: Pipeline,
    /// A wrapper calls them first.
    pub initializers: Vec<FunctionId>,
    pub watching: Option<watch::Watching>,
}

/// What code must know of the entries that it runs in.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(crate) struct Pipeline {
    /// A pixel shader asks for helper lanes before Shader Model 6.6, which has no op for it.
    pub emulates_helper_lanes: bool,
    /// Of the hull shaders, if they agree.
    pub partitioning: Option<Partitioning>,
    /// A stream's value is its position here.
    pub streams: Vec<Stream>,
    /// The `groupshared` variables that `DispatchMesh` is handed, which have its layout.
    pub mesh_payloads: Vec<GlobalId>,
}

/// One function's IR, and what its module must know of it.
pub(crate) struct Emitted {
    pub function: Arc<ir::Function>,
    /// The source of each [`Origin`]'s ordinal.
    pub places: Arc<[Loc]>,
    pub uses: Vec<Use>,
    /// In the order of their first use.
    pub globals: Vec<Arc<ir::Global>>,
    pub has_min_precision: bool,
    /// Whether it can reach its end without the value that it must return.
    pub falls_off: bool,
    pub watches: Option<Box<watch::Watches>>,
    pub errors: Vec<Diagnostic<Loc>>,
}

/// What a function needs of its module, in the order of its source.
pub(crate) enum Use {
    Resource(Bindable),
    /// The resource is an argument.
    Passed(Bindable),
    /// Of a `cbuffer` or of `$Globals`, by its offset.
    Member(Idx<CBuffer>, u32),
    /// DXC lists the resources of an inlined function last to first, unless it reaches them through
    /// a parameter.
    Call {
        callee: Instance,
        is_in_order: bool,
    },
}

/// What the application binds to one range of registers.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Bindable {
    Resource(GlobalId, u32),
    CBuffer(Idx<CBuffer>),
}

struct Emitter<'a> {
    b: Builder<'a>,
    defs: &'a Definitions,
    emission: &'a Emission,
    function: &'a Function,
    body: &'a Body,
    symbol: ir::Name,
    locals: ArenaMap<LocalId, ExprPlace>,
    written: ArenaMap<LocalId, ()>,
    /// The latest values of the locals in scope: see [`flow`].
    slots: Vec<Value>,
    is_reachable: bool,
    returns_early: bool,
    /// Under a `switch`, where a declaration need not run before its uses.
    in_case: bool,
    /// Where `break` leads, each with whether it ends a loop, and where `continue` does; innermost last.
    breaks: Vec<(Join, bool)>,
    continues: Vec<Join>,
    nests: Vec<LoopNest>,
    /// Where an aggregate result goes.
    result: Option<Memory>,
    /// The `out` parameters to copy, from and to, on the way out.
    outputs: Vec<(ExprPlace, ExprPlace, Type)>,
    fixed: FxHashMap<Fixed, Value>,
    /// How many constant tables the function has made.
    tables: u32,
    watches: Option<Box<watch::Watches>>,
    places: Vec<Loc>,
    uses: Vec<Use>,
    errors: Vec<Diagnostic<Loc>>,
}

/// Also returns whether it has a type of minimum precision.
pub(crate) fn signature(cx: Context, instance: &Instance) -> (ir::Signature, bool) {
    let mut body = ir::Body::default();
    let mut b = Builder::new(&mut body, &cx.defs.types, &cx.options.dialect);
    (instance.signature(cx.defs, &mut b), b.has_min_precision)
}

pub(crate) fn payload_type(cx: Context, id: crate::types::StructId) -> ir::Type {
    let mut body = ir::Body::default();
    let mut b = Builder::new(&mut body, &cx.defs.types, &cx.options.dialect);
    b.stored_type(Type::Struct(id), crate::builder::Storage::Payload, false)
}

pub(crate) fn function(cx: Context, emission: &Emission) -> Emitted {
    let (instance, dialect) = (&emission.instance, &cx.options.dialect);
    let function = &cx.defs.functions[instance.function];
    let _span = tracing::info_span!("emit_function", name = %function.name).entered();
    let body = match &function.kind {
        FunctionKind::Wrapper { body, .. } | FunctionKind::Initializer(body) => body,
        FunctionKind::Declared(_) => {
            let checked =
                cx.check_body(BodyKey { function: instance.function, tokens: emission.tokens });
            checked.body.as_ref().expect("only a body without errors is emitted")
        }
    };
    let (signature, takes_min_precision) = signature(cx, instance);
    let mut made = ir::Function::new(signature);
    if let (FunctionKind::Wrapper { includes_helper_lanes, .. }, true) =
        (&function.kind, function.is_external)
    {
        let helper_lanes =
            includes_helper_lanes.then(|| Attribute::string("waveops-include-helper-lanes", ""));
        let denorm = dialect.denorm.map(|mode| Attribute::string("fp32-denorm-mode", mode));
        made.signature.attributes = helper_lanes.into_iter().chain(denorm).collect();
    }
    let mut emitter = Emitter {
        symbol: made.name().clone(),
        b: Builder::new(&mut made.body, &cx.defs.types, dialect),
        defs: cx.defs,
        emission,
        function,
        body,
        locals: ArenaMap::with_capacity(body.locals.len()),
        written: body.writes.iter().map(|&local| (local, ())).collect(),
        slots: Vec::new(),
        is_reachable: true,
        returns_early: false,
        in_case: false,
        breaks: Vec::new(),
        continues: Vec::new(),
        nests: Vec::new(),
        result: None,
        outputs: Vec::new(),
        fixed: FxHashMap::default(),
        tables: 0,
        watches: emission.watching.map(|it| Box::new(watch::Watches::new(it))),
        places: Vec::new(),
        uses: Vec::new(),
        errors: Vec::new(),
    };
    let falls_off = emitter.run();
    let Emitter {
        watches,
        places,
        uses,
        errors,
        b: Builder { globals, has_min_precision, .. },
        ..
    } = emitter;
    watches.iter().for_each(|it| it.drop_unseen(&mut made.body));
    made.body.compact();
    cx.db.add_weight(made.body.value_count() * VALUE_WEIGHT);
    let (function, places, globals) = (Arc::new(made), places.into(), globals.list);
    let has_min_precision = has_min_precision || takes_min_precision;
    Emitted { function, places, uses, globals, has_min_precision, falls_off, watches, errors }
}

impl Emitter<'_> {
    /// Returns [`Emitted::falls_off`].
    fn run(&mut self) -> bool {
        let Emission { instance, pipeline, initializers, .. } = self.emission;
        (self.b.partitioning, self.b.emulates_helper_lanes) =
            (pipeline.partitioning, pipeline.emulates_helper_lanes);
        let start = self.b.body.add_block();
        self.b.block = start;
        self.mark(self.function.at);
        self.receive(&instance.passes);
        self.watch_parameters();
        initializers.iter().for_each(|&it| _ = self.call(it, &[], self.function.at));
        self.stmts(&self.body.stmts);
        let falls_off =
            self.is_reachable && self.function.result != Type::Void && !self.body.switches_on_enum;
        if self.is_reachable {
            self.leave(None, self.body.end);
        }
        self.b.in_prologue(|b| b.br(start));
        falls_off
    }

    /// Makes the instructions from here on point at `at`.
    fn mark(&mut self, at: Loc) {
        self.b.origin = Origin::new(self.places.len() as u32);
        self.places.push(at);
        self.watches.iter_mut().for_each(|it| it.mark(at));
    }

    /// Reports an error, and returns something of the type to go on with.
    fn refuse(&mut self, at: Loc, message: String, ty: Type) -> Lanes {
        self.errors.push(Diagnostic::error(at, message));
        self.undefined(ty)
    }

    fn is_written(&self, local: LocalId) -> bool {
        self.written.contains_idx(local)
    }
}
