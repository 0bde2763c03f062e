//! Turning local arrays that only ever hold constants into constant globals.

use dxil_ir::{Body, Constant, DataLayout, Function, Global, Linkage, Op, Type, TypeKind, Value};
use la_arena::ArenaMap;

use super::{
    address::{Address, Root},
    split::MAX_MEMBERS,
};

/// The constant that each element is given, if any.
type Table = Vec<Option<Constant>>;

/// If every store to an element is of one constant, a load finds that or nothing defined.
pub(crate) fn extract_tables(function: &mut Function, layout: DataLayout) -> Vec<Global> {
    let body = &mut function.body;
    let mut tables: ArenaMap<Value, Table> = body
        .insts()
        .filter_map(|inst| Some((inst, vec![None; flat_array(body, inst)?.1])))
        .collect();
    if tables.values().next().is_none() {
        return Vec::new();
    }
    body.insts().for_each(|inst| note_uses(body, layout, inst, &mut tables));

    let mut globals = Vec::new();
    let mut addresses = ArenaMap::new();
    for (alloca, table) in tables {
        let (element, len) = flat_array(body, alloca).expect("it was found that way");
        let ty = Type::array(element, len as u64);
        let elements = table.into_iter().map(|it| it.unwrap_or(Constant::zero(element)));
        let global = Global {
            linkage: Linkage::Internal,
            is_constant: true,
            unnamed_addr: true,
            initializer: Some(Constant::aggregate(ty, elements.collect())),
            ..Global::new(format!("table{}.{}", globals.len(), function.signature.name).into(), ty)
        };
        addresses.insert(alloca, body.add_constant(global.address()));
        globals.push(global);
    }
    if !globals.is_empty() {
        replace_allocas(body, layout, &addresses);
    }
    globals
}

/// The element type and length of an alloca of an array of scalar numbers.
fn flat_array(body: &Body, inst: Value) -> Option<(Type, usize)> {
    let Op::Alloca { ty, .. } = body[inst].op else { return None };
    let TypeKind::Array(element, len @ 1..=MAX_MEMBERS) = ty.kind() else { return None };
    (element.is_int() || element.is_float()).then_some((element, len as usize))
}

/// Drops the tables that `inst` uses for more than loading or storing a constant.
fn note_uses(body: &Body, layout: DataLayout, inst: Value, tables: &mut ArenaMap<Value, Table>) {
    let data = &body[inst];
    for (position, &arg) in data.args.iter().enumerate().filter(|(_, it)| body.ty(**it).is_ptr()) {
        let Address { root: Root::Alloca(alloca), base, offset, .. } =
            Address::of(body, layout, arg)
        else {
            continue;
        };
        let Some(table) = tables.get_mut(alloca) else { continue };
        let mut store = || {
            let (element, _) = flat_array(body, alloca)?;
            let value = body.as_constant(data.args[0]).filter(|it| it.ty == element)?;
            let offset = u64::try_from(offset).ok().filter(|_| base.is_none())?;
            let index = offset
                .is_multiple_of(layout.size(element))
                .then(|| offset / layout.size(element))?;
            Some(table.get_mut(index as usize)?.get_or_insert_with(|| value.clone()) == value)
        };
        let is_harmless = match (data.op, position) {
            (Op::Load { .. }, _) => true,
            (Op::Gep(_), _) => arg == alloca,
            (Op::Store { .. }, 1) => store() == Some(true),
            _ => false,
        };
        if !is_harmless {
            tables.remove(alloca);
        }
    }
}

fn replace_allocas(body: &mut Body, layout: DataLayout, addresses: &ArenaMap<Value, Value>) {
    let fills_table = |body: &Body, inst: Value| {
        matches!(body[inst].op, Op::Store { .. })
            && matches!(Address::of(body, layout, body[inst].args[1]).root, Root::Alloca(it) if addresses.contains_idx(it))
    };
    body.rewrite(|b, inst| match fills_table(b.body, inst) {
        true => dxil_ir::Rewrite::Remove,
        false => dxil_ir::Rewrite::Keep,
    });
    addresses.iter().for_each(|(alloca, &address)| body.replace(alloca, address));
    body.resolve_aliases();
    crate::dead_code::remove_dead_code(body);
}
