//! The emitter: from a checked [`Program`] to IR, one function at a time.
//!
//! Its arithmetic is scalar and in SSA form from the start, which spares the back end most of its
//! promoting and scalarizing. Only variables with arrays in them live in memory.

mod builder;
mod call;
mod expr;
mod flow;
mod memory;
mod module;
mod piece;
mod place;
mod port;
mod precise;
mod reflection;
pub(crate) mod resource_table;
mod shared;

use dxil_hlsl_syntax::{self as syntax, Diagnostic};
use dxil_ir::{self as ir, Origin, Value};
use la_arena::ArenaMap;
use rustc_hash::FxHashMap;

pub(crate) use self::builder::{Argument, Builder, Lanes};
use self::call::Instance;
use self::flow::{Join, LoopNest};
use self::memory::Memory;
pub(crate) use self::module::{bare_module, emit};
pub(crate) use self::piece::{Common, Piece, Variant};
use self::place::{Fixed, Place};
use self::resource_table::Use;
use self::shared::Shared;
use crate::Options;
use crate::hir::{Body, Function, LocalId, Program};
use crate::types::Type;

pub(crate) const NOT_SHARED: &str =
    "an atomic operation works on `groupshared` memory, or on an element of a writable resource";

const DATA_LAYOUT: &str =
    "e-m:e-ve-p:32:32-i1:32-i8:8-i16:16-i32:32-i64:64-f16:16-f32:32-f64:64-n8:16:32:64";

fn data_layout() -> ir::DataLayout {
    ir::DataLayout::parse(DATA_LAYOUT)
}

/// One function's IR, and what the module must know of it.
struct Emitted {
    function: ir::Function,
    /// The source of each [`Origin`]'s ordinal.
    places: Vec<syntax::Place>,
    callees: Vec<Instance>,
    uses: Vec<Use>,
    errors: Vec<Diagnostic<syntax::Place>>,
}

struct Emitter<'a> {
    b: Builder<'a>,
    program: &'a Program,
    function: &'a Function,
    body: &'a Body,
    symbol: ir::Name,
    locals: ArenaMap<LocalId, Place>,
    written: ArenaMap<LocalId, ()>,
    /// The latest values of the locals in scope: see [`flow`].
    slots: Vec<Value>,
    is_reachable: bool,
    is_wrapper: bool,
    /// Under a `switch`, where a declaration need not run before its uses.
    in_case: bool,
    /// Where `break` leads, each with whether it ends a loop, and where `continue` does; innermost last.
    breaks: Vec<(Join, bool)>,
    continues: Vec<Join>,
    nests: Vec<LoopNest>,
    /// Where an aggregate result goes.
    result: Option<Memory>,
    /// The `out` parameters to copy, from and to, on the way out.
    outputs: Vec<(Place, Place, Type)>,
    fixed: FxHashMap<Fixed, Value>,
    /// How many constant tables the function has made.
    tables: u32,
    places: Vec<syntax::Place>,
    callees: Vec<Instance>,
    uses: Vec<Use>,
    errors: Vec<Diagnostic<syntax::Place>>,
}

fn signature(
    program: &Program,
    options: &Options,
    shared: &mut Shared,
    instance: &Instance,
) -> ir::Signature {
    instance.signature(
        program,
        &mut Builder::new(&mut ir::Body::default(), &program.types, options, shared),
    )
}

fn emit_function(
    program: &Program,
    options: &Options,
    shared: &mut Shared,
    instance: &Instance,
    body: &Body,
) -> Emitted {
    let mut function = ir::Function::new(signature(program, options, shared, instance));
    let mut emitter = Emitter {
        symbol: function.name().clone(),
        b: Builder::new(&mut function.body, &program.types, options, shared),
        program,
        function: &program.functions[instance.function],
        body,
        locals: ArenaMap::with_capacity(body.locals.len()),
        written: body.writes.iter().map(|&local| (local, ())).collect(),
        slots: Vec::new(),
        is_reachable: true,
        in_case: false,
        breaks: Vec::new(),
        continues: Vec::new(),
        nests: Vec::new(),
        result: None,
        outputs: Vec::new(),
        fixed: FxHashMap::default(),
        tables: 0,
        places: Vec::new(),
        callees: Vec::new(),
        uses: Vec::new(),
        is_wrapper: program.wrappers.contains(&instance.function),
        errors: Vec::new(),
    };
    emitter.run(instance);
    let Emitter { places, callees, uses, errors, .. } = emitter;
    function.body.compact();
    Emitted { function, places, callees, uses, errors }
}

impl Emitter<'_> {
    fn run(&mut self, instance: &Instance) {
        let start = self.b.body.add_block();
        self.b.block = start;
        self.mark(self.function.at);
        self.receive(&instance.passes);
        self.stmts(&self.body.stmts);
        if self.is_reachable {
            if self.function.result != Type::Void && !self.body.switches_on_enum {
                let message =
                    format!("`{}` can reach its end without returning a value", self.function.name);
                self.errors.push(Diagnostic::error(self.function.at, message));
            }
            self.leave(None);
        }
        self.b.in_prologue(|b| b.br(start));
    }

    /// Makes the instructions from here on point at `at`.
    fn mark(&mut self, at: syntax::Place) {
        self.b.origin = Origin::new(self.places.len() as u32);
        self.places.push(at);
    }

    /// Reports an error, and returns something of the type to go on with.
    fn refuse(&mut self, at: syntax::Place, message: String, ty: Type) -> Lanes {
        self.errors.push(Diagnostic::error(at, message));
        self.undefined(ty)
    }

    fn is_written(&self, local: LocalId) -> bool {
        self.written.contains_idx(local)
    }
}
