//! LLVM IR, as every stage of dxil-incr sees it.
//!
//! A [`Function`] is a self-contained value. It names globals and callees by [`Name`], holds its
//! constants and metadata by content, and knows no source position, so two functions that mean the
//! same compare equal whatever else changed in their file.
//!
//! Parameters, constants and instructions are all [`Value`]s in one arena of the [`Body`]: an
//! [`Op`], a [`Type`] and operands. Blocks list their instructions, so a pass edits order without
//! moving storage:
//!
//! - [`Body::rewrite`] visits each instruction with a [`Builder`] placed before it;
//! - [`Body::replace`] turns a value into an alias of another, with no use lists to maintain;
//! - [`Body::compact`] drops what is dead and renumbers the rest, which makes `==` meaningful.

#![deny(clippy::disallowed_methods)]

mod attributes;
mod body;
mod call_graph;
mod constant;
mod data_layout;
mod diagnostic;
mod dominators;
mod gep;
pub mod interface;
mod intrinsic;
mod loop_forest;
mod metadata;
mod module;
mod name;
mod op;
mod print;
mod stored;
mod table;
mod tables;
pub mod text;
mod types;
mod verify;

pub use attributes::{Attribute, Attributes, Effects};
pub use body::{
    Assigned, Attachment, Block, BlockData, Body, Builder, Callee, CalleeId, ConstId, DebugValue,
    Operands, Origin, Predecessors, Rewrite, Validity, Value, ValueData,
};
pub use call_graph::postorder;
pub use constant::{ConstExpr, ConstKind, Constant, IntBits};
pub use data_layout::DataLayout;
pub use diagnostic::{Diagnostic, Place};
pub use dominators::Dominators;
pub use dxil_diagnostic::Code;
pub use gep::GepStep;
pub use intrinsic::{Dx, HandleFlags, IntrinsicInfo, Llvm, Shape};
pub use loop_forest::LoopForest;
pub use metadata::{Md, MdGraphBuilder, MdId, MdNode, MdSlot, NamedMetadata};
pub use module::{Function, Global, Linkage, Module, Signature, Symbols, Visibility};
pub use name::Name;
pub use op::{
    AtomicOp, BinOp, CastOp, DebugRecord, Flags, FloatPredicate, IntPredicate, Op, Ordering,
};
pub use print::{Dialect, print_function, print_module};
pub use stored::StoredFunction;
pub use table::Table;
pub use tables::{MdTable, TypeTable};
pub use text::{FunctionText, parse_module, read_module};
pub use types::{FunctionType, StructType, TargetType, Type, TypeKind};
pub use verify::{gep as verify_gep, verify, verify_structure};
