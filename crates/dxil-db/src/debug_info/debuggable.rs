//! What it takes to add debug info to a program, wherever its source has moved since.

use std::sync::Arc;

use dxil_hlsl::symbols::{Encoding, Symbols, TypeKind, VariableKind, Watched};
use dxil_hlsl::{Loc, Places};
use dxil_ir::{
    Attributes, Body, Callee, ConstExpr, Constant, Dx, Flags, Function, Global, Linkage, Module,
    Op, Origin, Type, Value, ValueData,
};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::sites::{Finder, Site, Sites, Table};
use super::transfer;

/// Starts the name of what stands for `llvm.dbg.value` until there are positions. Its operands are
/// a variable, a leaf of that, and the value.
pub(super) const ASSIGNMENT: &str = "dx.ext.assignment.";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Debuggable {
    /// Unlike the program's own, it has all names.
    #[serde(with = "serde_bytes")]
    bitcode: Vec<u8>,
    pub sites: Sites<Loc>,
    pub symbols: Arc<Symbols>,
}

/// A variable's leaf gets a value.
#[derive(Clone, Copy)]
pub(super) struct Assignment {
    pub variable: u32,
    pub leaf: u32,
    pub site: u32,
}

/// A lowered function, with what its values mean.
pub(super) struct Located {
    pub function: Function,
    /// Of the function itself.
    pub start: Option<u32>,
    pub sites: FxHashMap<Value, u32>,
    /// By the watch that shows it.
    pub assignments: FxHashMap<Value, Assignment>,
}

impl Debuggable {
    /// `lowered` is the watched module, if that could be lowered. With `is_copy` it stands for
    /// `program`. Only a result that `is_kept` can give its module back later.
    pub fn new(
        (program, places): (Module, &Places),
        watched: &Watched,
        lowered: Option<Module>,
        is_copy: bool,
        is_kept: bool,
    ) -> (Debuggable, Module) {
        let table = &mut Table::default();
        let mut locate = |mut module: Module, places| {
            let functions = std::mem::take(&mut module.functions).into_iter();
            (module, Vec::from_iter(functions.map(|it| Located::new(it, table, places, watched))))
        };
        let (mut module, functions) = match lowered.map(|it| locate(it, &watched.places)) {
            Some(copy) if is_copy => copy,
            lowered => {
                let (module, mut functions) = locate(program, places);
                let sources = lowered.iter().flat_map(|it| &it.1);
                let sources: FxHashMap<_, _> = sources.map(|it| (it.function.name(), it)).collect();
                for target in &mut functions {
                    let source = sources.get(target.function.name());
                    source.into_iter().for_each(|source| {
                        transfer::run(source, target, &table.list, &watched.symbols)
                    });
                }
                (module, functions)
            }
        };

        let mut sites = Sites { list: Vec::new(), functions: Vec::new() };
        for mut located in functions {
            located.finish(&watched.symbols, is_copy);
            let code = located.function.body.insts().map(|inst| located.sites.get(&inst).copied());
            sites.functions.push([located.start].into_iter().chain(code).collect());
            module.functions.push(located.function);
        }
        let address = stop_address();
        let stops = module.functions.iter().any(|it| it.body.constants().any(|it| *it == address));
        module.globals.extend(stops.then(nothing));
        sites.list = std::mem::take(&mut table.list);
        let bitcode = if is_kept { dxil_bitcode::write_module(&module) } else { Vec::new() };
        (Debuggable { bitcode, sites, symbols: watched.symbols.clone().into() }, module)
    }

    pub fn module(&self) -> Module {
        dxil_bitcode::read_module(&self.bitcode).expect("this build wrote it")
    }
}

impl Located {
    fn new(
        mut function: Function,
        table: &mut Table<Loc>,
        places: &Places,
        watched: &Watched,
    ) -> Located {
        // An export has been given its symbol, which its places don't know.
        let symbol = function.name().clone();
        if !watched.code.contains_key(&symbol) {
            function.signature.name =
                symbol.split_once("@@").map_or(symbol.clone(), |it| it.1.into());
        }
        let mut finder = Finder::new(table, &function, places, watched);
        let (start, body) = (finder.site(Origin::default()), &function.body);
        let (mut sites, mut assignments) = (FxHashMap::default(), FxHashMap::default());
        for inst in body.insts() {
            let ValueData { op, origin, ref args, .. } = body[inst];
            let Some(site) = finder.site(origin) else { continue };
            sites.insert(inst, site);
            let watch = (op == Op::Dx(Dx::Watch)).then(|| body.as_u32(args[0])).flatten();
            let shown = watch.and_then(|it| finder.code(origin)?.watches.get(it as usize));
            let Some(&(variable, leaf)) = shown else { continue };
            let site =
                match watched.symbols.variables.get(variable as usize).map(|it| &it.kind) {
                    // Its place may be in another scope too, where a macro or a `case` is involved.
                    Some(&VariableKind::Local { scope, .. }) => Some(finder.table.add(Site {
                        scope: Some(scope),
                        ..finder.table.list[site as usize].clone()
                    })),
                    // A static is shown as a variable of the outermost frame.
                    Some(_) => start,
                    None => None,
                };
            assignments.extend(site.map(|site| (inst, Assignment { variable, leaf, site })));
        }
        function.signature.name = symbol;
        Located { function, start, sites, assignments }
    }

    /// Turns each watch into a call that bitcode can hold. With `has_all` no assignment is missing,
    /// so a static is known to have its first value until it is given another.
    fn finish(&mut self, symbols: &Symbols, has_all: bool) {
        if has_all {
            self.initialize_statics(symbols);
        }
        let body = &mut self.function.body;
        for block in body.layout.clone() {
            let mut insts = std::mem::take(&mut body[block].insts);
            insts.retain(|&inst| {
                let Some(&Assignment { variable, leaf, site }) = self.assignments.get(&inst) else {
                    if body[inst].op == Op::Dx(Dx::Watch) && body[inst].args.len() == 1 {
                        let address = body.add_constant(stop_address());
                        body[inst] = ValueData::new(Op::Load { align: 4 }, Type::I32, &[address]);
                    }
                    return body[inst].op != Op::Dx(Dx::Watch);
                };
                let value = body[inst].args[1];
                let ty = Type::function(Type::VOID, &[Type::I32, Type::I32, body.ty(value)]);
                let callee = Callee::new(
                    format!("{ASSIGNMENT}{}", body.ty(value)).into(),
                    ty,
                    Attributes::NONE,
                );
                let [variable, leaf] =
                    [variable, leaf].map(|it| body.add_constant(Constant::i32(it)));
                body[inst] = ValueData::new(
                    Op::Call(body.add_callee(&callee)),
                    Type::VOID,
                    &[variable, leaf, value],
                );
                self.sites.insert(inst, site);
                true
            });
            body[block].insts = insts;
        }
    }

    fn initialize_statics(&mut self, symbols: &Symbols) {
        let (Some(site), body) = (self.start, &mut self.function.body) else { return };
        // An export finds the statics as the last call left them.
        let is_entry =
            body.params().len() == 0 && !self.function.signature.name.starts_with('\u{1}');
        let mut watches = Vec::new();
        for (variable, it) in (0..).zip(&symbols.variables).filter(|_| is_entry) {
            let VariableKind::Static { initial } = &it.kind else { continue };
            for (leaf, &bits) in (0..).zip(initial) {
                let Some(ty) = leaf_type(symbols, it.ty, leaf) else { continue };
                let value = body.add_constant(Constant::from_bits(ty, bits.into()));
                watches.push(watch(body, value));
                self.assignments
                    .extend(watches.last().map(|&it| (it, Assignment { variable, leaf, site })));
            }
        }
        let entry = body.entry();
        body[entry].insts.splice(..0, watches);
    }
}

/// As in DXC, a load from this stands for a statement, so that a debugger can stop there.
fn nothing() -> Global {
    let ty = Type::array(Type::I32, 1);
    let (linkage, initializer) = (Linkage::Internal, Some(Constant::zero(ty)));
    Global { linkage, is_constant: true, initializer, ..Global::new("dx.nothing.a".into(), ty) }
}

fn stop_address() -> Constant {
    let Global { name, ty: source, .. } = nothing();
    let (base, indices) =
        (Constant::global(Type::typed_ptr(source, 0), name), [0, 0].map(Constant::i32).into());
    Constant::expr(
        Type::typed_ptr(Type::I32, 0),
        ConstExpr::Gep { source, flags: Flags::INBOUNDS, base, indices },
    )
}

/// One that is in no block yet.
pub(super) fn watch(body: &mut Body, value: Value) -> Value {
    body.add_value(ValueData::new(Op::Dx(Dx::Watch), Type::VOID, &[value, value]))
}

fn leaf_type(symbols: &Symbols, ty: u32, leaf: u32) -> Option<Type> {
    Some(match symbols.leaf(ty, leaf.into())?.1.kind {
        TypeKind::Scalar { encoding: Encoding::Float, bits: 16 } => Type::F16,
        TypeKind::Scalar { encoding: Encoding::Float, bits: 32 } => Type::F32,
        TypeKind::Scalar { encoding: Encoding::Float, .. } => Type::F64,
        TypeKind::Scalar { bits, .. } => Type::int(bits),
        _ => return None,
    })
}
