//! The types and globals that stand for resources.

use dxil_ir::{ConstExpr, Constant, Global, Name, Type};
use dxil_spec::{
    Binding, Contents, ElementType, Resource, ResourceClass, ResourceType, ShaderModel,
};

use crate::{Config, ops};

/// A struct that starts with the element, which is where readers look for its number of components.
fn resource_type(ty: &ResourceType) -> Type {
    use ElementType as E;
    let words = |bytes: u32| Type::array(Type::I32, bytes.div_ceil(4).into());
    let (element, suffix) = match ty.contents {
        Contents::Typed { element, count, .. } => {
            let scalar = match element {
                E::I16 | E::U16 => Type::I16,
                E::F16 | E::UNormF16 | E::SNormF16 => Type::F16,
                E::F32 | E::UNormF32 | E::SNormF32 => Type::F32,
                _ => Type::I32,
            };
            let vector = if count == 1 { scalar } else { Type::vector(scalar, count.into()) };
            (vector, format!(".{element}x{count}"))
        }
        Contents::Structured { stride: bytes, .. } | Contents::Constants { size: bytes } => {
            (words(bytes), format!(".{bytes}"))
        }
        Contents::Opaque | Contents::Sampler(_) | Contents::Feedback(_) => {
            (Type::I32, String::new())
        }
    };
    let prefix = if ty.class == ResourceClass::Uav { "RW" } else { "" };
    Type::named_struct(&format!("resource.{prefix}{}{suffix}", ty.kind), &[element])
}

fn range_type(element: Type, count: u32) -> Type {
    match count {
        1 => element,
        Binding::UNBOUNDED => Type::array(element, 0),
        _ => Type::array(element, count.into()),
    }
}

/// The global from which a library loads a resource.
pub(crate) fn global(symbol: &Name, ty: &ResourceType, count: u32, config: &Config) -> Global {
    let element =
        if config.at_least(ShaderModel::V6_6) { ops::handle() } else { resource_type(ty) };
    Global {
        is_constant: true,
        align: 4,
        ..Global::new(symbol.clone(), range_type(element, count))
    }
}

/// What a resource's metadata points to.
pub(super) fn pointer(resource: &Resource, symbol: &Name, config: &Config) -> Constant {
    let ty = Type::typed_ptr(range_type(resource_type(&resource.ty), resource.binding.size), 0);
    if !config.target.is_library() {
        return Constant::undef(ty);
    }
    let global = global(symbol, &resource.ty, resource.binding.size, config);
    let address = Constant::global(Type::typed_ptr(global.ty, 0), global.name);
    if address.ty == ty {
        address
    } else {
        Constant::expr(ty, ConstExpr::Cast(dxil_ir::CastOp::Bitcast, address))
    }
}
