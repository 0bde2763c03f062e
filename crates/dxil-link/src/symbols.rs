//! Finding and changing the symbols that a function names.

use dxil_ir::{Body, Callee, ConstExpr, ConstKind, Constant, Function, Name, Op, Type};

pub fn mentioned(body: &Body) -> Vec<Name> {
    let mut names = Vec::from_iter(body.callees().map(|(_, it)| it.name.clone()));
    body.constants().for_each(|it| it.for_each_global(&mut |name| names.push(name.clone())));
    names
}

pub fn rename(function: &mut Function, new: &dyn Fn(&Name) -> Name) {
    function.signature.name = new(function.name());
    let body = &mut function.body;
    for inst in Vec::from_iter(body.insts()) {
        if let Op::Call(callee) = body[inst].op {
            let callee = Callee { name: new(&body[callee].name), ..body[callee].clone() };
            body[inst].op = Op::Call(body.add_callee(&callee));
        }
    }
    map_operands(body, |it| map_constant(it, &|ty| ty, new));
    body.compact();
}

pub fn map_operands(body: &mut Body, map: impl Fn(&Constant) -> Constant) {
    for inst in Vec::from_iter(body.insts()) {
        for at in 0..body[inst].args.len() {
            if let Some(constant) = body.as_constant(body[inst].args[at]).map(&map) {
                body[inst].args[at] = body.add_constant(constant);
            }
        }
    }
}

/// A cast goes if the new types make it idle.
pub fn map_constant(
    constant: &Constant,
    new_type: &dyn Fn(Type) -> Type,
    new_name: &dyn Fn(&Name) -> Name,
) -> Constant {
    let (ty, map) = (new_type(constant.ty), |it: &Constant| map_constant(it, new_type, new_name));
    match &constant.kind {
        ConstKind::Global(name) => Constant::global(ty, new_name(name)),
        ConstKind::Aggregate(members) => Constant::aggregate(ty, members.iter().map(map).collect()),
        ConstKind::Expr(expr) => match &**expr {
            &ConstExpr::Gep { source, flags, ref base, ref indices } => {
                let (source, base, indices) = (new_type(source), map(base), indices.clone());
                Constant::expr(ty, ConstExpr::Gep { source, flags, base, indices })
            }
            ConstExpr::Cast(op, operand) => match map(operand) {
                operand if operand.ty == ty => operand,
                operand => Constant::expr(ty, ConstExpr::Cast(*op, operand)),
            },
        },
        kind => Constant { ty, kind: kind.clone() },
    }
}
