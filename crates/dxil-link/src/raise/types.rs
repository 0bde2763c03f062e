//! Today's types for LLVM 3.7's.

use std::cell::RefCell;

use dxil_ir::interface::handle::Opaque;
use dxil_ir::{Constant, FunctionType, StructType, Type, TypeKind};
use rustc_hash::FxHashMap;

use crate::symbols::map_constant;

/// Types share their members, so each is worked out once.
#[derive(Default)]
pub struct Types(RefCell<FxHashMap<Type, Type>>);

impl Types {
    pub fn get(&self, ty: Type) -> Type {
        if let Some(&known) = self.0.borrow().get(&ty) {
            return known;
        }
        let all = |types: &[Type]| Vec::from_iter(types.iter().map(|&it| self.get(it)));
        let raised = match ty.kind() {
            TypeKind::TypedPtr(_, space) => Type::ptr(space),
            TypeKind::Array(element, length) => Type::array(self.get(element), length),
            TypeKind::Struct(it) => match it.name {
                Some("dx.types.HitObject") => Opaque::HitObject.to_type(),
                Some("dx.types.NodeHandle") => Opaque::Node.to_type(),
                Some("dx.types.NodeRecordHandle") => Opaque::NodeRecord.to_type(),
                _ => Type::new(TypeKind::Struct(StructType { fields: &all(it.fields), ..it })),
            },
            TypeKind::Function(it) => {
                let (ret, params) = (self.get(it.ret), &all(it.params));
                Type::new(TypeKind::Function(FunctionType { ret, params, ..it }))
            }
            _ => ty,
        };
        self.0.borrow_mut().insert(ty, raised);
        raised
    }

    pub fn constant(&self, constant: &Constant) -> Constant {
        map_constant(constant, &|ty| self.get(ty), &Clone::clone)
    }
}
