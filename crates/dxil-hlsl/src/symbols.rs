//! What a debugger is told of a program's source: its functions, scopes, variables and types.
//!
//! Each number is an index into the list of that name.

use std::sync::Arc;

use dxil_ir::{self as ir};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::Loc;

/// How a module leads back to its source.
#[derive(Clone, Debug, Default)]
pub struct Source {
    pub symbols: Symbols,
    /// By the name of a function in the IR.
    pub code: FxHashMap<ir::Name, Arc<Code>>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Symbols {
    /// Each comes after those that it is made of.
    pub types: Vec<Type>,
    pub functions: Vec<Function>,
    /// Each comes after its parent.
    pub scopes: Vec<Scope>,
    pub variables: Vec<Variable>,
}

/// How the IR of a function leads to the symbols.
#[derive(Clone, Debug)]
pub struct Code {
    /// The scope of its parameters.
    pub scope: u32,
    /// The source doesn't spell it out, so it is no frame of a call stack.
    pub is_synthetic: bool,
    /// By ordinal, as are their scopes.
    pub places: Arc<[Loc]>,
    pub scopes: Vec<u32>,
    /// By the first operand of a [`Dx::Watch`](ir::Dx::Watch), or the number of a [`DebugValue`](ir::DebugValue).
    pub watches: Vec<Watch>,
}

/// An assignment to one leaf of a variable. Places are given by their ordinals.
#[derive(Clone, Copy, Debug)]
pub struct Watch {
    pub variable: u32,
    pub leaf: u32,
    /// For a debug value, the first place at which the leaf holds it, and the first at which it may not.
    pub from: u32,
    pub until: u32,
    /// The first place at which the leaf may have any value, and the first at which the variable is gone.
    pub scope_start: u32,
    pub scope_end: u32,
}

impl Watch {
    /// The place that follows all of a function's own.
    pub const RETURN: u32 = u32::MAX - 1;
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Function {
    pub name: String,
    pub at: Loc,
    pub result: Option<u32>,
    pub params: Vec<u32>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum Scope {
    Function(u32),
    Block { parent: u32, at: Loc },
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Variable {
    pub name: String,
    pub at: Loc,
    pub ty: u32,
    /// The `typedef` by which its declaration names the type, or an array's elements.
    pub alias: Option<String>,
    pub is_const: bool,
    pub kind: VariableKind,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum VariableKind {
    /// `argument` counts from 1, and is 0 for any other local.
    Local { scope: u32, argument: u32 },
    /// With the bits that its leaves start with, if it is small enough to be watched.
    Static { initial: Vec<u64> },
    /// With the bits of its leaves, if it is small enough to be watched.
    Constant { bits: Vec<u64> },
    /// With its global's name in the IR.
    GroupShared { symbol: String },
    /// A uniform or a subobject.
    Fixed,
}

/// Sizes and offsets are in bits.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Type {
    pub name: String,
    pub size: u64,
    pub align: u64,
    /// How many scalars and objects it flattens to.
    pub leaves: u64,
    pub kind: TypeKind,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum TypeKind {
    /// A value of minimum precision has fewer `bits` than it takes.
    Scalar {
        encoding: Encoding,
        bits: u32,
    },
    Vector {
        element: u32,
        lanes: u32,
    },
    Matrix {
        element: u32,
        rows: u32,
        columns: u32,
        is_row_major: bool,
    },
    Array {
        element: u32,
        length: u32,
    },
    Struct {
        fields: Vec<Field>,
    },
    Enum {
        underlying: u32,
        variants: Vec<(String, i64)>,
    },
    Object,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Encoding {
    Bool,
    Float,
    Signed,
    Unsigned,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Field {
    /// `None` for a base.
    pub name: Option<String>,
    pub ty: u32,
    /// As a variable's.
    pub alias: Option<String>,
    pub offset: u64,
    /// If it is an integer that is divided so: each one's name, type, first bit and width.
    pub bit_fields: Vec<(String, u32, u32, u32)>,
}

impl Symbols {
    /// `None` for an object.
    pub fn leaf_type(&self, ty: u32, leaf: u32) -> Option<ir::Type> {
        Some(match self.leaf(ty, leaf.into())?.1.kind {
            TypeKind::Scalar { encoding: Encoding::Float, bits: 16 } => ir::Type::F16,
            TypeKind::Scalar { encoding: Encoding::Float, bits: 32 } => ir::Type::F32,
            TypeKind::Scalar { encoding: Encoding::Float, .. } => ir::Type::F64,
            TypeKind::Scalar { bits, .. } => ir::Type::int(bits),
            _ => return None,
        })
    }
    /// Where a leaf lies in a value of type `ty`, and its type. Leaves count a matrix by rows.
    pub fn leaf(&self, ty: u32, leaf: u64) -> Option<(u64, &Type)> {
        let whole = &self.types[ty as usize];
        let element_at = |element: u32, index: u64, rest| {
            let (offset, found) = self.leaf(element, rest)?;
            Some((index * self.types[element as usize].size + offset, found))
        };
        match whole.kind {
            TypeKind::Scalar { .. } | TypeKind::Object => Some((0, whole)),
            TypeKind::Enum { underlying, .. } => self.leaf(underlying, 0),
            TypeKind::Matrix { element, rows, columns, is_row_major: false } => {
                let (row, column) = (leaf / u64::from(columns), leaf % u64::from(columns));
                element_at(element, column * u64::from(rows) + row, 0)
            }
            TypeKind::Vector { element, .. }
            | TypeKind::Matrix { element, .. }
            | TypeKind::Array { element, .. } => {
                let each = self.types[element as usize].leaves;
                element_at(element, leaf.checked_div(each)?, leaf % each)
            }
            TypeKind::Struct { ref fields } => {
                let mut rest = leaf;
                let field = fields.iter().find(|field| {
                    let after = rest.checked_sub(self.types[field.ty as usize].leaves);
                    after.map(|after| rest = after).is_none()
                })?;
                self.leaf(field.ty, rest).map(|(offset, found)| (field.offset + offset, found))
            }
        }
    }
}
