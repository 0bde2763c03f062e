//! What a ray tracing library says beside its entries.

use dxil_spec::{Subobject, SubobjectField};

use crate::{Md, MdNode};

pub const SUBOBJECTS: &str = "dx.subobjects";
/// A 0, and then each struct with the qualifiers of its fields.
pub const PAYLOADS: &str = "dx.dxrPayloadAnnotations";

/// A node of [`SUBOBJECTS`]. `None` if `signature` makes nothing of its root signature.
pub fn write_subobject<S>(
    subobject: &Subobject<S>,
    mut signature: impl FnMut(&S) -> Option<MdNode>,
) -> Option<MdNode> {
    let (number, fields) = subobject.kind.write();
    let mut operands = vec![Md::string(&subobject.name), Md::i32(number)];
    for field in fields {
        operands.push(match field {
            SubobjectField::Number(number) => Md::i32(number),
            SubobjectField::Name(name) => Md::string(name),
            SubobjectField::Names(names) => Md::tuple(names.iter().map(|it| Md::string(it))),
            SubobjectField::RootSignature(it) => Md::Node(signature(it)?),
        });
    }
    Some(MdNode::tuple(operands))
}
