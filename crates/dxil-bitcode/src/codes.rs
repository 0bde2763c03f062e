//! The numbers of LLVM 3.7's bitcode format.

use dxil_ir::{BinOp, Linkage};

pub(crate) const MAGIC: [u8; 4] = *b"BC\xC0\xDE";

/// Abbreviation ids that every block has.
pub(crate) mod abbrev {
    pub(crate) const END_BLOCK: u32 = 0;
    pub(crate) const ENTER_BLOCK: u32 = 1;
    pub(crate) const DEFINE: u32 = 2;
    pub(crate) const UNABBREVIATED: u32 = 3;
    pub(crate) const FIRST_DEFINED: u32 = 4;
}

pub(crate) mod block {
    pub(crate) const INFO: u32 = 0;
    pub(crate) const MODULE: u32 = 8;
    pub(crate) const ATTRIBUTE_LISTS: u32 = 9;
    pub(crate) const ATTRIBUTE_GROUPS: u32 = 10;
    pub(crate) const CONSTANTS: u32 = 11;
    pub(crate) const FUNCTION: u32 = 12;
    pub(crate) const SYMBOLS: u32 = 14;
    pub(crate) const METADATA: u32 = 15;
    pub(crate) const ATTACHMENTS: u32 = 16;
    pub(crate) const TYPES: u32 = 17;
    /// What every LLVM since 3.8 starts a file with.
    pub(crate) const LATER_LLVM_IDENTIFICATION: u32 = 13;
}

pub(crate) mod info {
    pub(crate) const SET_BLOCK: u32 = 1;
}

pub(crate) mod module {
    pub(crate) const VERSION: u32 = 1;
    pub(crate) const TRIPLE: u32 = 2;
    pub(crate) const DATA_LAYOUT: u32 = 3;
    pub(crate) const SECTION_NAME: u32 = 5;
    pub(crate) const GLOBAL: u32 = 7;
    pub(crate) const FUNCTION: u32 = 8;
}

pub(crate) mod attribute {
    pub(crate) const LIST: u32 = 2;
    pub(crate) const GROUP: u32 = 3;
    /// The slot of a function's own attributes; 0 is the result, and n the n-th parameter.
    pub(crate) const FUNCTION_SLOT: u32 = u32::MAX;
    pub(crate) const WORD: u64 = 0;
    pub(crate) const WORD_AND_NUMBER: u64 = 1;
    pub(crate) const KEY: u64 = 3;
    pub(crate) const KEY_AND_VALUE: u64 = 4;

    /// The keywords without an argument that DXIL has a use for.
    pub(crate) const WORDS: [(&str, u64); 17] = [
        ("alwaysinline", 2),
        ("byval", 3),
        ("inlinehint", 4),
        ("noalias", 9),
        ("nocapture", 11),
        ("noduplicate", 12),
        ("noinline", 14),
        ("noreturn", 17),
        ("nounwind", 18),
        ("readnone", 20),
        ("readonly", 21),
        ("signext", 24),
        ("sret", 29),
        ("zeroext", 34),
        ("optnone", 37),
        ("nonnull", 39),
        ("argmemonly", 45),
    ];
}

pub(crate) mod ty {
    pub(crate) const COUNT: u32 = 1;
    pub(crate) const VOID: u32 = 2;
    pub(crate) const FLOAT: u32 = 3;
    pub(crate) const DOUBLE: u32 = 4;
    pub(crate) const LABEL: u32 = 5;
    pub(crate) const OPAQUE: u32 = 6;
    pub(crate) const INTEGER: u32 = 7;
    pub(crate) const POINTER: u32 = 8;
    pub(crate) const HALF: u32 = 10;
    pub(crate) const ARRAY: u32 = 11;
    pub(crate) const VECTOR: u32 = 12;
    pub(crate) const METADATA: u32 = 16;
    pub(crate) const LITERAL_STRUCT: u32 = 18;
    pub(crate) const NAME: u32 = 19;
    pub(crate) const NAMED_STRUCT: u32 = 20;
    pub(crate) const FUNCTION: u32 = 21;
}

pub(crate) mod constant {
    pub(crate) const SET_TYPE: u32 = 1;
    pub(crate) const NULL: u32 = 2;
    pub(crate) const UNDEF: u32 = 3;
    pub(crate) const INTEGER: u32 = 4;
    pub(crate) const FLOAT: u32 = 6;
    pub(crate) const AGGREGATE: u32 = 7;
    pub(crate) const STRING: u32 = 8;
    pub(crate) const C_STRING: u32 = 9;
    pub(crate) const BINARY: u32 = 10;
    pub(crate) const CAST: u32 = 11;
    pub(crate) const GEP: u32 = 12;
    pub(crate) const INBOUNDS_GEP: u32 = 20;
    pub(crate) const DATA: u32 = 22;
}

pub(crate) mod metadata {
    pub(crate) const STRING: u32 = 1;
    pub(crate) const VALUE: u32 = 2;
    pub(crate) const NODE: u32 = 3;
    pub(crate) const NAME: u32 = 4;
    pub(crate) const DISTINCT_NODE: u32 = 5;
    pub(crate) const KIND: u32 = 6;
    pub(crate) const NAMED_NODE: u32 = 10;
    pub(crate) const ATTACHMENT: u32 = 11;
}

pub(crate) mod symbol {
    pub(crate) const ENTRY: u32 = 1;
}

pub(crate) mod inst {
    pub(crate) const BLOCK_COUNT: u32 = 1;
    pub(crate) const BINARY: u32 = 2;
    pub(crate) const CAST: u32 = 3;
    pub(crate) const EXTRACT_ELEMENT: u32 = 6;
    pub(crate) const INSERT_ELEMENT: u32 = 7;
    pub(crate) const SHUFFLE_VECTOR: u32 = 8;
    pub(crate) const RET: u32 = 10;
    pub(crate) const BR: u32 = 11;
    pub(crate) const SWITCH: u32 = 12;
    pub(crate) const UNREACHABLE: u32 = 15;
    pub(crate) const PHI: u32 = 16;
    pub(crate) const ALLOCA: u32 = 19;
    pub(crate) const LOAD: u32 = 20;
    pub(crate) const EXTRACT_VALUE: u32 = 26;
    pub(crate) const INSERT_VALUE: u32 = 27;
    pub(crate) const COMPARE: u32 = 28;
    pub(crate) const SELECT: u32 = 29;
    pub(crate) const SAME_LOCATION: u32 = 33;
    pub(crate) const CALL: u32 = 34;
    pub(crate) const LOCATION: u32 = 35;
    pub(crate) const FENCE: u32 = 36;
    pub(crate) const ATOMIC_RMW: u32 = 38;
    pub(crate) const GEP: u32 = 43;
    pub(crate) const STORE: u32 = 44;
    pub(crate) const CMPXCHG: u32 = 46;

    /// Marks a call that names its function type.
    pub(crate) const CALL_EXPLICIT_TYPE: u64 = 1 << 15;
    /// Marks an alloca that names the type it holds rather than the pointer's.
    pub(crate) const ALLOCA_EXPLICIT_TYPE: u64 = 1 << 6;
    pub(crate) const FIRST_INT_PREDICATE: u64 = 32;
    pub(crate) const CROSS_THREAD_SCOPE: u64 = 1;
}

/// A float operation shares its number with the signed integer one.
pub(crate) fn binary_op(op: BinOp) -> u64 {
    match op {
        BinOp::Add | BinOp::FAdd => 0,
        BinOp::Sub | BinOp::FSub => 1,
        BinOp::Mul | BinOp::FMul => 2,
        BinOp::UDiv => 3,
        BinOp::SDiv | BinOp::FDiv => 4,
        BinOp::URem => 5,
        BinOp::SRem | BinOp::FRem => 6,
        BinOp::Shl => 7,
        BinOp::LShr => 8,
        BinOp::AShr => 9,
        BinOp::And => 10,
        BinOp::Or => 11,
        BinOp::Xor => 12,
    }
}

pub(crate) fn linkage(linkage: Linkage) -> u64 {
    match linkage {
        Linkage::External => 0,
        Linkage::Appending => 2,
        Linkage::Internal => 3,
        Linkage::ExternWeak => 7,
        Linkage::Common => 8,
        Linkage::Private => 9,
        Linkage::AvailableExternally => 12,
        Linkage::Weak => 16,
        Linkage::WeakOdr => 17,
        Linkage::LinkOnce => 18,
        Linkage::LinkOnceOdr => 19,
    }
}
