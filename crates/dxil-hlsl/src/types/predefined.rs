//! The types that every shader can name without declaring them.

use dxil_hlsl_syntax::Name;

use super::{Field, FieldRef, Members, Scalar, Type, Types};

impl Types {
    pub fn predefined(&self, name: Name) -> Option<Type> {
        let floats: &[(&str, usize)] = match name.as_str() {
            "RAY_FLAG"
            | "RAYQUERY_FLAG"
            | "COMMITTED_STATUS"
            | "CANDIDATE_TYPE"
            | "RAYTRACING_PIPELINE_FLAG"
            | "MEMORY_TYPE_FLAG"
            | "BARRIER_SEMANTIC_FLAG" => return Some(Type::UINT),
            "RayDesc" => &[("Origin", 3), ("TMin", 1), ("Direction", 3), ("TMax", 1)],
            "BuiltInTriangleIntersectionAttributes" => &[("barycentrics", 2)],
            _ => return None,
        };
        let (owner, mut members) = (self.predefined_struct(name), Members::default());
        for (index, &(name, lanes)) in floats.iter().enumerate() {
            let (name, ty) = (Name::new(name), Type::vector(Scalar::F32, lanes));
            members.names.insert(name, FieldRef { owner, index, ty, bits: None, at: None });
            members.fields.push(Field::new(name, ty.into()));
        }
        self.complete_struct(owner, members, false);
        Some(Type::Struct(owner))
    }
}
