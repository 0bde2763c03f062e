//! The intrinsic functions, and the methods of buffers and textures.
//!
//! Each is a row in [`functions`] or [`methods`]: a [`pattern`] that calls are matched against, and
//! the way to emit it.

mod atomic;
mod buffer;
mod call;
mod fold;
mod functions;
mod geometry;
pub(crate) mod ide;
mod math;
mod mesh;
mod methods;
mod nodes;
mod ops;
mod pattern;
mod rays;
mod resolve;
mod tessellation;
mod texture;
mod wave;

use std::sync::LazyLock;

use dxil_hlsl_syntax::Name;
use dxil_ir::Value;
use rustc_hash::FxHashMap;

use self::call::Call;
pub(crate) use self::call::emit;
pub(crate) use self::fold::fold;
pub(crate) use self::math::discard;
pub(crate) use self::nodes::{SUBSCRIPT, port_handle, record as node_record};
use self::ops::Ir;
use self::pattern::Class;
pub(crate) use self::rays::{STATIC_METHODS, construct};
pub(crate) use self::resolve::resolve;
pub(crate) use self::texture::{load_texel, store_texel};
use crate::Dialect;
use crate::builder::Lanes;
use crate::types::Param;
use crate::types::{Object, Scalar, Type, Types};

pub(crate) const NOT_SHARED: &str =
    "an atomic operation works on `groupshared` memory, or on an element of a writable resource";

/// A call that fits. The checker converts each argument to its parameter.
#[derive(Clone, Debug)]
pub(crate) struct Signature {
    pub params: Vec<Param>,
    pub result: Type,
    row: &'static Row,
    /// What the pattern's `T` stands for. A literal type stays here, if not in `params`.
    scalar: Scalar,
    param_names: Vec<&'static str>,
    payload: Option<u8>,
}

impl Signature {
    pub fn name(&self) -> &'static str {
        self.row.name
    }

    /// The index of the parameter that is a struct for another shader.
    pub fn payload(&self) -> Option<usize> {
        self.payload.map(usize::from)
    }
}

/// A call as it is written.
pub(crate) struct Request<'a> {
    pub types: &'a Types,
    pub options: &'a Dialect,
    pub name: Name,
    /// For a method.
    pub object: Option<Object>,
    pub template_args: &'a [Type],
    /// They may be literals. An unscoped enum comes as its integer.
    pub args: &'a [Type],
}

/// Why a call doesn't fit, or is refused.
pub(crate) struct Mismatch {
    pub message: String,
    pub notes: Vec<String>,
    /// DXC would take the call.
    pub is_unsupported: bool,
}

/// One form of an intrinsic or a method. Of the rows of one name, the first that fits is taken.
#[derive(Debug)]
struct Row {
    name: &'static str,
    /// For a method, the objects that have it.
    on: Option<fn(Object) -> bool>,
    pattern: &'static str,
    class: Class,
    how: How,
}

#[derive(Debug)]
enum How {
    /// One IR intrinsic on each lane: that for floats, for signed or for unsigned integers.
    Intrinsic([dxil_ir::Op; 3]),
    /// A formula for each lane, given `T`.
    Lanewise(fn(&mut Ir, Scalar, &[Value]) -> Value),
    Whole(fn(&mut Call) -> Lanes),
    /// It belongs to this feature, which we lack.
    Refused(&'static str),
}

/// The rows of one name stand together, in one table.
const FUNCTION_TABLES: &[&[Row]] = &[functions::ROWS, rays::FUNCTIONS];
const METHOD_TABLES: &[&[Row]] =
    &[methods::ROWS, rays::QUERY_METHODS, rays::HIT_METHODS, nodes::METHODS];

/// Whether `name` is an intrinsic function or, given an object, one of its methods.
pub(crate) fn exists(object: Option<Object>, name: Name) -> bool {
    rows(object, name.as_str()).next().is_some()
}

/// All the names for which [`exists`] holds, to suggest one.
pub(crate) fn names(object: Option<Object>) -> Vec<&'static str> {
    let tables = if object.is_some() { METHOD_TABLES } else { FUNCTION_TABLES };
    let mut names: Vec<_> = tables
        .iter()
        .copied()
        .flatten()
        .filter(|row| row.is_on(object))
        .map(|row| row.name)
        .collect();
    names.dedup();
    names
}

fn rows(object: Option<Object>, name: &str) -> impl Iterator<Item = &'static Row> + use<> {
    type Index = FxHashMap<&'static str, &'static [Row]>;
    fn index(tables: &[&'static [Row]]) -> Index {
        let mut index = Index::with_capacity_and_hasher(
            tables.iter().map(|it| it.len()).sum(),
            Default::default(),
        );
        let groups = tables.iter().flat_map(|table| table.chunk_by(|a, b| a.name == b.name));
        index.extend(groups.map(|rows| (rows[0].name, rows)));
        index
    }
    static FUNCTIONS: LazyLock<Index> = LazyLock::new(|| index(FUNCTION_TABLES));
    static METHODS: LazyLock<Index> = LazyLock::new(|| index(METHOD_TABLES));
    let index = if object.is_some() { &METHODS } else { &FUNCTIONS };
    index.get(name).copied().unwrap_or_default().iter().filter(move |row| row.is_on(object))
}

impl Row {
    fn is_on(&self, object: Option<Object>) -> bool {
        self.on.zip(object).is_none_or(|(has_method, object)| has_method(object))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_pattern_parses_and_the_rows_of_a_name_stand_together() {
        for table in [functions::ROWS, methods::ROWS] {
            let mut seen = std::collections::HashSet::new();
            for rows in table.chunk_by(|a, b| a.name == b.name) {
                assert!(seen.insert(rows[0].name), "the rows of {} are apart", rows[0].name);
                rows.iter().for_each(|row| _ = pattern::Pattern::parse(row.pattern));
            }
        }
    }
}
