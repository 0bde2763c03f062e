//! Names for calls to intrinsics, which the IR knows only by kind and type.

use rustc_hash::FxHashMap;

use crate::{Body, Function, Name, Op, Signature, Type, TypeKind, Value};

pub(super) struct IntrinsicNames(FxHashMap<(Op, Type), Name>);

impl IntrinsicNames {
    /// Takes each name from a declaration that fits, and declares the intrinsics that have none.
    pub(super) fn new(functions: &[Function], declarations: &mut Vec<Signature>) -> IntrinsicNames {
        let declared =
            |it: &Signature| Some(((Op::from_intrinsic_name(&it.name)?, it.ty), it.name.clone()));
        let mut names: FxHashMap<_, _> = declarations.iter().rev().filter_map(declared).collect();
        for Function { body, .. } in functions {
            for inst in body.insts() {
                let Some(info) = body[inst].op.intrinsic() else { continue };
                let (op, ty) = key(body, inst);
                names.entry((op, ty)).or_insert_with(|| {
                    let name = unused_name(info.name, ty, declarations);
                    declarations.push(Signature::new(name.clone(), ty));
                    name
                });
            }
        }
        IntrinsicNames(names)
    }

    pub(super) fn of(&self, body: &Body, call: Value) -> &Name {
        &self.0[&key(body, call)]
    }
}

fn key(body: &Body, call: Value) -> (Op, Type) {
    let params: Vec<_> = body[call].call_args().iter().map(|&arg| body.ty(arg)).collect();
    (body[call].op, Type::function(body.ty(call), &params))
}

/// LLVM finds an intrinsic by prefix and corrects the rest, so the suffix need only be unique.
fn unused_name(base: &str, ty: Type, declarations: &[Signature]) -> Name {
    let mut name = base.to_owned();
    let overload = ty.children().find(|&it| it != Type::VOID && it != Type::TOKEN);
    name.extend(overload.map(|ty| format!(".{}", mangle(ty))));
    let is_free = |name: &String| declarations.iter().all(|it| it.name != name.as_str());
    let numbered = (1..).map(|number| format!("{name}.{number}"));
    std::iter::once(name.clone()).chain(numbered).find(is_free).unwrap_or_default().into()
}

fn mangle(ty: Type) -> String {
    match ty.kind() {
        TypeKind::Int(bits) => format!("i{bits}"),
        TypeKind::Vector(element, lanes) => format!("v{lanes}{}", mangle(element)),
        TypeKind::Ptr(space) | TypeKind::TypedPtr(_, space) => format!("p{space}"),
        _ => ty.bits().map_or("t".to_owned(), |bits| format!("f{bits}")),
    }
}
