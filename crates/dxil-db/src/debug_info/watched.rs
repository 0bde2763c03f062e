//! What the variables of a watched function show: each watch says so itself.

use dxil_hlsl::symbols::VariableKind;
use dxil_ir::{
    Body, ConstExpr, Constant, Dx, Flags, Function, Global, Linkage, Op, Origin, Type, Value,
    ValueData,
};

use dxil_link::debug_info::NOTHING;

use super::frames::Frames;
use super::sites::{Assignment, Shown};

/// It [takes the watches](take_watches) out of the function.
pub(super) fn assignments(function: &mut Function, frames: &mut Frames<'_>) -> Vec<Assignment> {
    let mut assignments = initial_statics(function, frames);
    let body = &mut function.body;
    let (watches, mut numbers) = (take_watches(body), body.value_table(0));
    body.params().chain(body.insts()).zip(0..).for_each(|(value, number)| numbers[value] = number);
    assignments.extend(watches.into_iter().filter_map(|(before, origin, number, value)| {
        let value = match body.as_constant(value) {
            Some(constant) => {
                constant.as_bits().map_or(Shown::Nothing, |it| Shown::Bits(it as u64))
            }
            None => Shown::Value(numbers[value]),
        };
        let watch = frames.list[origin.frame()].0?.watches.get(number as usize)?;
        let site = frames.declaration(origin, watch.variable)?;
        Some(Assignment { before, variable: watch.variable, leaf: watch.leaf, site, value })
    }));
    assignments
}

/// Leaves a stop for each watch that has no value. Of the others, it returns the position of the
/// instruction that follows, the origin, the number and the value.
pub(super) fn take_watches(body: &mut Body) -> Vec<(u32, Origin, u32, Value)> {
    let (address, mut before, mut watches) = (body.add_constant(stop_address()), 0, Vec::new());
    for block in body.layout.clone() {
        let mut insts = std::mem::take(&mut body[block].insts);
        insts.retain(|&inst| {
            let ValueData { op, origin, ref args, .. } = body[inst];
            match (op, &args[..]) {
                (Op::Dx(Dx::Watch), &[number, value, ..]) => {
                    watches.extend(body.as_u32(number).map(|it| (before, origin, it, value)));
                    return false;
                }
                (Op::Dx(Dx::Watch), _) => {
                    let stop = ValueData::new(Op::Load { align: 4 }, Type::I32, &[address]);
                    body[inst] = ValueData { origin, ..stop };
                }
                _ => {}
            }
            before += 1;
            true
        });
        body[block].insts = insts;
    }
    watches
}

/// No assignment is missing, so a static has its first value until it is given another.
fn initial_statics(function: &Function, frames: &mut Frames<'_>) -> Vec<Assignment> {
    // An export finds the statics as the last call left them.
    let is_entry = function.body.params().len() == 0 && !function.name().starts_with('\u{1}');
    let Some(site) = frames.site(Origin::default()) else { return Vec::new() };
    let mut assignments = Vec::new();
    for (variable, it) in (0..).zip(&frames.source.symbols.variables) {
        let initial = match &it.kind {
            VariableKind::Static { initial } if is_entry => initial,
            VariableKind::Constant { bits } => bits,
            _ => continue,
        };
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

fn stop_address() -> Constant {
    let Global { name, ty: source, .. } = nothing();
    let (base, indices) =
        (Constant::global(Type::typed_ptr(source, 0), name), [0, 0].map(Constant::i32).into());
    Constant::expr(
        Type::typed_ptr(Type::I32, 0),
        ConstExpr::Gep { source, flags: Flags::INBOUNDS, base, indices },
    )
}
