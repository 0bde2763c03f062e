//! What a debugger is told of a program's source: its functions, scopes, variables and types.
//!
//! Each number is an index into the list of that name.

use dxil_ir::{self as ir};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::{Loc, Module, Places};

/// A second module of one program, in which a [`Dx::Watch`](ir::Dx::Watch) follows each assignment.
#[derive(Clone, Debug)]
pub struct Watched {
    pub module: Module,
    pub places: Places,
    pub symbols: Symbols,
    /// By the name of a function in the IR.
    pub code: FxHashMap<ir::Name, Code>,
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
    /// The scope of each place that is in an inner one.
    pub scopes: FxHashMap<Loc, u32>,
    /// The variable and the leaf that each watch's first operand stands for.
    pub watches: Vec<(u32, u32)>,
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
    pub is_const: bool,
    pub kind: VariableKind,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum VariableKind {
    /// `argument` counts from 1, and is 0 for any other local.
    Local { scope: u32, argument: u32 },
    /// With the bits that its leaves start with, if it is small enough to be watched.
    Static { initial: Vec<u64> },
    /// With its global's name in the IR.
    GroupShared { symbol: String },
    /// A uniform or a constant.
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
    pub offset: u64,
    /// If it is an integer that is divided so: each one's name, type, first bit and width.
    pub bit_fields: Vec<(String, u32, u32, u32)>,
}

impl Symbols {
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
