//! What a shader's source says of its resources, and reflection shows.

use std::sync::Arc;

use crate::{Binding, ElementType, ResourceClass};

/// A front end's account of the resources that its code names.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct ResourceTable {
    /// In the order in which they get their ids, and the registers that they lack.
    pub resources: Vec<DeclaredResource>,
    /// Registers that none of them may be given.
    pub reserved: Vec<(ResourceClass, Binding)>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct DeclaredResource {
    /// As its handles name it. A `#` and what follows tell it from its namesakes, and aren't shown.
    pub key: String,
    /// Its register, if its handles name none.
    pub register: Option<u32>,
    /// Of an array of resources, outermost first.
    pub lengths: Vec<u32>,
    /// Of a constant buffer, or the one of a structured buffer.
    pub members: Vec<Member>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Member {
    pub name: String,
    /// From the start of the struct or buffer around it.
    pub offset: u32,
    /// Of an array, outermost first.
    pub lengths: Vec<u32>,
    pub ty: MemberType,
    /// What the member holds, if it is an integer that is divided so.
    pub bit_fields: Vec<BitField>,
    /// Only a buffer's own members are ever known to be unused.
    pub is_used: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum MemberType {
    Numeric { element: ElementType, rows: u32, columns: u32, shape: Shape },
    Struct(Arc<Struct>),
}

numbered! {
    pub enum Shape {
        Scalar = 0 "scalar",
        Vector = 1 "vector",
        RowMajor = 2 "row_major",
        ColumnMajor = 3 "column_major",
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Struct {
    /// Empty if it has none.
    pub name: String,
    pub size: u32,
    pub members: Vec<Member>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct BitField {
    pub name: String,
    pub element: ElementType,
    pub first_bit: u32,
    pub width: u32,
}

impl DeclaredResource {
    /// The name that is shown for a [`key`](Self::key).
    pub fn name_of(key: &str) -> &str {
        key.split_once('#').map_or(key, |(name, _)| name)
    }
}
