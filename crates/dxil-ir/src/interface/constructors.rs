//! The global that lists the functions which give a library's statics their first values.

use crate::{Constant, Global, Linkage, Name, Type};

pub const GLOBAL: &str = "llvm.global_ctors";
const DEFAULT_PRIORITY: u32 = 65535;

/// `None` without functions. `data` is the type of a pointer to bytes.
pub fn write(addresses: impl Iterator<Item = Constant>, data: Type) -> Option<Global> {
    let records = Vec::from_iter(addresses.map(|address| {
        let ty = Type::tuple(&[Type::I32, address.ty, data]);
        Constant::aggregate(
            ty,
            vec![Constant::i32(DEFAULT_PRIORITY), address, Constant::zero(data)],
        )
    }));
    let ty = Type::array(records.first()?.ty, records.len() as u64);
    let initializer = Some(Constant::aggregate(ty, records));
    Some(Global { linkage: Linkage::Appending, initializer, ..Global::new(GLOBAL.into(), ty) })
}

pub fn read(list: &Global) -> Vec<Name> {
    let mut names = Vec::new();
    list.initializer.iter().for_each(|it| it.for_each_global(&mut |name| names.push(name.clone())));
    names
}
