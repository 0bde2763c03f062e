//! A library's debug info, set beside its code so that the back end can carry it along.
//!
//! An instruction's location is found by its [`Origin`]. An assignment is a [`Dx::Watch`], whose
//! first operand finds the variable.

use std::iter::successors;
use std::sync::Arc;

use dxil_ir::{
    Body, Builder, Dominators, Dx, Md, MdNode, Module, Op, Origin, Rewrite, Type, Value,
};
use rustc_hash::FxHashMap;

/// A longer chain of scopes or of inlined calls goes round in a circle.
const LONGEST_CHAIN: usize = 1 << 10;

/// What the functions of one library share.
pub struct Unit {
    /// Its position among the libraries.
    pub library: usize,
    pub compile_units: Vec<MdNode>,
    /// The path and the text of each, the main file first.
    pub sources: Vec<(String, String)>,
}

pub struct FunctionDebug {
    pub unit: Arc<Unit>,
    pub subprogram: MdNode,
    /// By the ordinal of an origin. Each has a scope, as have the calls that it was inlined at.
    pub locations: Vec<Option<MdNode>>,
    /// By the number of a watch.
    pub pieces: Vec<Piece>,
}

/// What an assignment gives a value to.
#[derive(Clone)]
pub struct Piece {
    pub variable: MdNode,
    /// The first and how many, unless it is the whole variable.
    pub bits: Option<(u64, u64)>,
    pub location: MdNode,
}

impl Unit {
    pub(crate) fn read(module: &Module, library: usize, mut room: usize) -> Arc<Unit> {
        // A node may be listed many times.
        let source = |node: &MdNode| {
            let (path, contents) = (node.text(0)?, node.text(1)?);
            room = room.checked_sub(contents.len())?;
            Some((path, contents))
        };
        let sources = module.nodes("dx.source.contents").iter().map_while(source).collect();
        Arc::new(Unit { library, compile_units: module.nodes("llvm.dbg.cu").to_vec(), sources })
    }
}

impl FunctionDebug {
    fn new(
        unit: &Arc<Unit>,
        locations: Vec<Option<MdNode>>,
        pieces: Vec<Piece>,
    ) -> Option<Arc<FunctionDebug>> {
        let outermost = calls(locations.iter().flatten().next()?).last()?;
        let subprogram = subprogram(&outermost)?;
        Some(Arc::new(FunctionDebug { unit: unit.clone(), subprogram, locations, pieces }))
    }
}

/// The location, and then each call that it was inlined at.
pub fn calls(location: &MdNode) -> impl Iterator<Item = MdNode> + use<> {
    successors(Some(location.clone()), |it| child(it, "inlinedAt")).take(LONGEST_CHAIN)
}

pub fn child(node: &MdNode, field: &str) -> Option<MdNode> {
    node.field(field)?.as_node().cloned()
}

pub fn class(node: &MdNode) -> &str {
    node.specialized().map_or("", |it| it.0)
}

/// A field that is left out is 0.
pub fn number(field: Option<Md>) -> u64 {
    if let Some(Md::Word(word)) = field { word.parse().unwrap_or(0) } else { 0 }
}

fn subprogram(node: &MdNode) -> Option<MdNode> {
    let scopes = successors(child(node, "scope"), |it| child(it, "scope"));
    scopes
        .take(LONGEST_CHAIN)
        .find(|it| !class(it).starts_with("DILexicalBlock"))
        .filter(|it| class(it) == "DISubprogram")
}

fn location(body: &Body, inst: Value) -> Option<MdNode> {
    let is_sound = |it: MdNode| class(&it) == "DILocation" && subprogram(&it).is_some();
    let ends = |it: &&MdNode| calls(it).count() < LONGEST_CHAIN;
    body[inst].attachment("dbg").filter(ends).filter(|it| calls(it).all(is_sound)).cloned()
}

fn is_note(body: &Body, inst: Value) -> bool {
    matches!(body[inst].op, Op::Call(callee) if body[callee].name == "llvm.dbg.value")
}

/// What a call of `llvm.dbg.value` says.
fn assignment(body: &Body, inst: Value) -> Option<(Value, Piece)> {
    const BIT_PIECE: u64 = 0x9d;
    let &[value, _, variable, expression] = &body[inst].args[..] else { return None };
    let node = |it: Value| Some(&body[it].attachments.first()?.node);
    let variable = node(variable).filter(|it| class(it) == "DILocalVariable")?.clone();
    subprogram(&variable)?;
    let bits = match Vec::from_iter(node(expression)?.operands().map(Some).map(number))[..] {
        [] => None,
        [BIT_PIECE, first, count] => Some((first, count)),
        _ => return None,
    };
    let value = *body[value].args.first().filter(|_| body[value].op == Op::Metadata)?;
    Some((value, Piece { variable, bits, location: location(body, inst)? }))
}

fn number_origins(body: &mut Body) {
    for (inst, ordinal) in Vec::from_iter(body.insts()).into_iter().zip(0..) {
        body[inst].origin = Origin::new(ordinal);
    }
}

fn watch(b: &mut Builder<'_>, pieces: &mut Vec<Piece>, mut value: Value, piece: Piece) {
    let ty = b.ty(value);
    let Some(bits) = ty.scalar().bits() else { return };
    if ty.is_vector() {
        let (first, size) =
            (piece.bits.map_or(0, |it| it.0), if bits == 1 { 32 } else { bits.into() });
        for lane in 0..ty.member_count().unwrap_or(0).min(1024) {
            let bits = Some((first.wrapping_add(lane * size), size));
            let lane = b.extract(value, lane as u32);
            watch(b, pieces, lane, Piece { bits, ..piece.clone() });
        }
        return;
    }
    if bits == 1 {
        value = b.resize(value, Type::I32, false);
    }
    let number = b.i32(pieces.len() as u32);
    b.inst(Op::Dx(Dx::Watch), Type::VOID, &[number, value]);
    pieces.push(piece);
}

/// For a function of an `ILDB` part.
pub(crate) fn of_dxil(body: &mut Body, unit: &Arc<Unit>) -> Option<Arc<FunctionDebug>> {
    let locations = body.insts().map(|it| location(body, it)).collect();
    number_origins(body);
    let dominators = Dominators::new(body, &body.predecessors());
    let (mut pieces, mut blocks) = (Vec::new(), FxHashMap::default());
    body.rewrite(|b, inst| {
        blocks.insert(inst, b.block);
        if is_stop(b.body, inst) {
            let (none, zero) = (b.i32(u32::MAX), b.i32(0));
            b.inst(Op::Dx(Dx::Watch), Type::VOID, &[none]);
            return Rewrite::Replace(zero);
        }
        if is_note(b.body, inst)
            && let Some((mut value, piece)) = assignment(b.body, inst)
        {
            // DXC's optimiser may leave the call where the value is not known.
            if !matches!(b.body[value].op, Op::Const(_) | Op::Param(_))
                && !blocks.get(&value).is_some_and(|&it| dominators.dominates(it, b.block))
            {
                value = b.undef(b.ty(value));
            }
            watch(b, &mut pieces, value, piece);
        }
        Rewrite::Keep
    });
    FunctionDebug::new(unit, locations, pieces)
}

/// For a function of `lib_6_x`. Bitcode cannot hold its code, so a `skeleton` has the debug info:
/// it has an instruction for each of the body's, and one for a watch is the value that is assigned.
pub(crate) fn of_unlowered(
    body: &mut Body,
    skeleton: &Body,
    unit: &Arc<Unit>,
) -> Option<Arc<FunctionDebug>> {
    let (notes, code): (Vec<_>, Vec<_>) = skeleton.insts().partition(|&it| is_note(skeleton, it));
    let assignments = notes.into_iter().filter_map(|it| assignment(skeleton, it));
    let (mut initial, watched): (Vec<_>, Vec<_>) =
        assignments.partition(|it| skeleton.as_constant(it.0).is_some());
    let (mut watched, mut pieces) = (FxHashMap::from_iter(watched), Vec::new());
    number_origins(body);
    body.rewrite(|b, inst| {
        if !matches!(b.body[inst].op, Op::Alloca { .. }) {
            for (value, piece) in initial.drain(..) {
                let value = b.constant(skeleton.as_constant(value).cloned().expect("see above"));
                watch(b, &mut pieces, value, piece);
            }
        }
        let (Op::Dx(Dx::Watch), &[_, value]) = (b.body[inst].op, &b.body[inst].args[..]) else {
            return Rewrite::Keep;
        };
        let own = b.origin.ordinal().and_then(|it| code.get(it as usize));
        if let Some(piece) = own.and_then(|it| watched.remove(it)) {
            watch(b, &mut pieces, value, piece);
        }
        Rewrite::Remove
    });
    body.compact();
    FunctionDebug::new(unit, code.iter().map(|&it| location(skeleton, it)).collect(), pieces)
}

/// The name of the global from which a line without code loads, so that a debugger can stop there.
pub const NOTHING: &str = "dx.nothing.a";

pub fn is_stop(body: &Body, inst: Value) -> bool {
    let (Op::Load { .. }, &[pointer]) = (body[inst].op, &body[inst].args[..]) else { return false };
    let base = body.as_constant(pointer).and_then(|it| it.children().next()?.as_global());
    body.ty(inst) == Type::I32 && base.is_some_and(|it| it == NOTHING)
}
