//! What the variables of a watched function show: each watch says so itself.

use dxil_hlsl::symbols::VariableKind;
use dxil_ir::{
    Body, ConstExpr, Constant, Dx, Flags, Function, Global, Linkage, Op, Origin, Type, Value,
    ValueData,
};

use super::frames::Frames;
use super::sites::{Assignment, Shown};

const NOTHING: &str = "dx.nothing.a";

/// Takes the watches out of the function, and leaves a stop for each that has no value.
pub(super) fn assignments(function: &mut Function, frames: &mut Frames<'_>) -> Vec<Assignment> {
    let mut assignments = initial_statics(function, frames);
    let body = &mut function.body;
    let is_assignment =
        |body: &Body, inst: Value| body[inst].op == Op::Dx(Dx::Watch) && body[inst].args.len() > 1;
    let mut numbers = body.value_table(0);
    let kept = body.params().chain(body.insts().filter(|&it| !is_assignment(body, it)));
    kept.zip(0..).for_each(|(value, number)| numbers[value] = number);

    let (address, mut before) = (body.add_constant(stop_address()), 0);
    for block in body.layout.clone() {
        let mut insts = std::mem::take(&mut body[block].insts);
        insts.retain(|&inst| {
            let ValueData { op, origin, ref args, .. } = body[inst];
            if !is_assignment(body, inst) {
                if op == Op::Dx(Dx::Watch) {
                    body[inst] = ValueData {
                        origin,
                        ..ValueData::new(Op::Load { align: 4 }, Type::I32, &[address])
                    };
                }
                before += 1;
                return true;
            }
            let value = match body.as_constant(args[1]) {
                Some(constant) => {
                    constant.as_bits().map_or(Shown::Nothing, |it| Shown::Bits(it as u64))
                }
                None => Shown::Value(numbers[args[1]]),
            };
            let code = frames.list[origin.frame()].0.zip(body.as_u32(args[0]));
            if let Some(watch) = code.and_then(|(code, number)| code.watches.get(number as usize))
                && let Some(site) = frames.declaration(origin, watch.variable)
            {
                assignments.push(Assignment {
                    before,
                    variable: watch.variable,
                    leaf: watch.leaf,
                    site,
                    value,
                });
            }
            false
        });
        body[block].insts = insts;
    }
    assignments
}

/// No assignment is missing, so a static has its first value until it is given another.
fn initial_statics(function: &Function, frames: &mut Frames<'_>) -> Vec<Assignment> {
    // An export finds the statics as the last call left them.
    let is_entry = function.body.params().len() == 0 && !function.name().starts_with('\u{1}');
    let Some(site) = frames.site(Origin::default()).filter(|_| is_entry) else { return Vec::new() };
    let mut assignments = Vec::new();
    for (variable, it) in (0..).zip(&frames.source.symbols.variables) {
        let VariableKind::Static { initial } = &it.kind else { continue };
        let leaves = (0..).zip(initial).map(|(leaf, &bits)| (leaf, Shown::Bits(bits)));
        assignments.extend(leaves.map(|(leaf, value)| Assignment {
            before: 0,
            variable,
            leaf,
            site,
            value,
        }));
    }
    assignments
}

/// As in DXC, a load from this is a stop: it lets a debugger halt on a line that has no code.
pub(super) fn nothing() -> Global {
    let ty = Type::array(Type::I32, 1);
    let (linkage, initializer) = (Linkage::Internal, Some(Constant::zero(ty)));
    Global { linkage, is_constant: true, initializer, ..Global::new(NOTHING.into(), ty) }
}

pub(super) fn is_stop(body: &Body, inst: Value) -> bool {
    let (Op::Load { .. }, &[pointer]) = (body[inst].op, &body[inst].args[..]) else { return false };
    let base = body.as_constant(pointer).and_then(|it| it.children().next()?.as_global());
    base.is_some_and(|it| it == NOTHING)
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
