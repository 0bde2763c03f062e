//! What a value is or does.

use crate::{CalleeId, ConstId, Dx, IntrinsicInfo, Llvm, Type};

/// Each variant notes its operands: `args`, and after a semicolon `blocks`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    /// The function's n-th parameter. In no block.
    Param(u32),
    /// In no block.
    Const(ConstId),
    /// A replaced value: see [`Body::replace`](crate::Body::replace). `[replacement]`
    Alias,
    /// A `metadata` operand, in no block: the node in its one attachment, or else its `args`.
    Metadata,

    /// `[lhs, rhs]`
    Binary(BinOp),
    /// `[operand]`
    FNeg,
    /// `[operand]`
    Cast(CastOp),
    /// `[lhs, rhs]`
    ICmp(IntPredicate),
    /// `[lhs, rhs]`
    FCmp(FloatPredicate),
    /// `[condition, if_true, if_false]`
    Select,
    /// `[operand]`
    Freeze,
    /// `[incoming...; predecessor...]`, with one entry for each predecessor *block*, even where
    /// several edges come from it.
    Phi,
    /// `[vector, index]`
    ExtractElement,
    /// `[vector, element, index]`
    InsertElement,
    /// `[lhs, rhs, constant mask]`
    ShuffleVector,
    /// `[aggregate]`. Text with several indices becomes a chain.
    ExtractValue(u32),
    /// `[aggregate, member]`. Text with several indices becomes a chain.
    InsertValue(u32),

    /// One value of `ty`. An alignment of 0, here and below, means the type's own.
    Alloca {
        ty: Type,
        align: u32,
    },
    /// `[pointer]`
    Load {
        align: u32,
    },
    /// `[value, pointer]`
    Store {
        align: u32,
    },
    /// `[base, index...]`, with the source element type.
    Gep(Type),
    /// `[pointer, value]`
    AtomicRmw(AtomicOp, Ordering),
    /// `[pointer, expected, new]`, yielding `{old, i1 success}`. Orderings on success and failure.
    CmpXchg(Ordering, Ordering),
    Fence(Ordering),

    /// `[argument...]`
    Call(CalleeId),
    /// `[argument...]`: a call to a target-independent intrinsic.
    Llvm(Llvm),
    /// `[argument...]`: a call to a DirectX intrinsic.
    Dx(Dx),
    /// `[metadata...]`: `#dbg_value(...)` and the like. Only a module read for printing has them.
    Debug(DebugRecord),

    /// `[]` or `[value]`
    Ret,
    /// `[; target]`
    Br,
    /// `[condition; if_true, if_false]`
    CondBr,
    /// `[condition, constant case...; default, case target...]`
    Switch,
    Unreachable,
}

impl Op {
    #[inline]
    pub fn is_terminator(self) -> bool {
        matches!(self, Op::Ret | Op::Br | Op::CondBr | Op::Switch | Op::Unreachable)
    }

    /// Whether values of this kind stand in blocks.
    #[inline]
    pub fn is_instruction(self) -> bool {
        !matches!(self, Op::Param(_) | Op::Const(_) | Op::Alias | Op::Metadata)
    }

    /// The opcode in IR text.
    pub fn keyword(self) -> &'static str {
        match self {
            Op::Param(_) => "parameter",
            Op::Const(_) => "constant",
            Op::Alias => "alias",
            Op::Metadata => "metadata",
            Op::Binary(op) => op.keyword(),
            Op::FNeg => "fneg",
            Op::Cast(op) => op.keyword(),
            Op::ICmp(_) => "icmp",
            Op::FCmp(_) => "fcmp",
            Op::Select => "select",
            Op::Freeze => "freeze",
            Op::Phi => "phi",
            Op::ExtractElement => "extractelement",
            Op::InsertElement => "insertelement",
            Op::ShuffleVector => "shufflevector",
            Op::ExtractValue(_) => "extractvalue",
            Op::InsertValue(_) => "insertvalue",
            Op::Alloca { .. } => "alloca",
            Op::Load { .. } => "load",
            Op::Store { .. } => "store",
            Op::Gep(_) => "getelementptr",
            Op::AtomicRmw(..) => "atomicrmw",
            Op::CmpXchg(..) => "cmpxchg",
            Op::Fence(_) => "fence",
            Op::Call(_) | Op::Llvm(_) | Op::Dx(_) => "call",
            Op::Debug(record) => record.keyword(),
            Op::Ret => "ret",
            Op::Br | Op::CondBr => "br",
            Op::Switch => "switch",
            Op::Unreachable => "unreachable",
        }
    }

    #[inline]
    pub fn intrinsic(self) -> Option<&'static IntrinsicInfo> {
        match self {
            Op::Llvm(it) => Some(it.info()),
            Op::Dx(it) => Some(it.info()),
            _ => None,
        }
    }
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Flags: u16 {
        const NUW = 1;
        const NSW = 1 << 1;
        const EXACT = 1 << 2;
        /// `disjoint` on `or`, `nneg` on `zext` and `uitofp`, `samesign` on `icmp`, `nusw` on a GEP.
        const ASSUMED = 1 << 3;
        const INBOUNDS = 1 << 4;
        const VOLATILE = 1 << 5;
        const REASSOC = 1 << 6;
        const NNAN = 1 << 7;
        const NINF = 1 << 8;
        const NSZ = 1 << 9;
        const ARCP = 1 << 10;
        const CONTRACT = 1 << 11;
        const AFN = 1 << 12;
        /// HLSL's `precise`, written `precise` among the fast-math flags: neither this result nor
        /// what feeds it may be computed in another way. An extension of LLVM's IR.
        const PRECISE = 1 << 13;
        /// The call has a `"convergencectrl"` bundle, whose token is an extra last argument.
        const CONTROLLED = 1 << 14;

        const FAST = Self::REASSOC.bits() | Self::NNAN.bits() | Self::NINF.bits()
            | Self::NSZ.bits() | Self::ARCP.bits() | Self::CONTRACT.bits() | Self::AFN.bits();
    }
}

/// Defines an enum whose variants each have a spelling in IR text.
macro_rules! keywords {
    ($(#[$doc:meta])* $name:ident { $($variant:ident = $text:literal),* $(,)? }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum $name {
            $($variant),*
        }

        impl $name {
            pub const ALL: &[$name] = &[$($name::$variant),*];

            pub fn keyword(self) -> &'static str {
                match self {
                    $($name::$variant => $text),*
                }
            }

            #[inline]
            pub fn from_keyword(text: &str) -> Option<$name> {
                match text {
                    $($text => Some($name::$variant),)*
                    _ => None,
                }
            }
        }
    };
}
pub(crate) use keywords;

keywords!(BinOp {
    Add = "add", Sub = "sub", Mul = "mul", UDiv = "udiv", SDiv = "sdiv", URem = "urem",
    SRem = "srem", Shl = "shl", LShr = "lshr", AShr = "ashr", And = "and", Or = "or", Xor = "xor",
    FAdd = "fadd", FSub = "fsub", FMul = "fmul", FDiv = "fdiv", FRem = "frem",
});

keywords!(
    /// In the order of their bitcode numbers.
    CastOp {
        Trunc = "trunc", ZExt = "zext", SExt = "sext", FpToUi = "fptoui", FpToSi = "fptosi",
        UiToFp = "uitofp", SiToFp = "sitofp", FpTrunc = "fptrunc", FpExt = "fpext",
        PtrToInt = "ptrtoint", IntToPtr = "inttoptr", Bitcast = "bitcast",
        AddrSpaceCast = "addrspacecast",
    }
);

keywords!(
    /// In the order of their bitcode numbers, which start at 32.
    IntPredicate {
        Eq = "eq", Ne = "ne", Ugt = "ugt", Uge = "uge", Ult = "ult", Ule = "ule",
        Sgt = "sgt", Sge = "sge", Slt = "slt", Sle = "sle",
    }
);

keywords!(
    /// In the order of their bitcode numbers, whose bits mean equal, greater, less and unordered.
    FloatPredicate {
        False = "false", Oeq = "oeq", Ogt = "ogt", Oge = "oge", Olt = "olt", Ole = "ole",
        One = "one", Ord = "ord", Uno = "uno", Ueq = "ueq", Ugt = "ugt", Uge = "uge", Ult = "ult",
        Ule = "ule", Une = "une", True = "true",
    }
);

keywords!(
    /// In the order of their bitcode numbers. LLVM 3.7 ends at `umin`.
    AtomicOp {
        Xchg = "xchg", Add = "add", Sub = "sub", And = "and", Nand = "nand", Or = "or",
        Xor = "xor", Max = "max", Min = "min", UMax = "umax", UMin = "umin", FAdd = "fadd",
        FSub = "fsub", FMax = "fmax", FMin = "fmin",
    }
);

keywords!(
    /// In the order of their bitcode numbers, which start at 1.
    Ordering {
        Unordered = "unordered", Monotonic = "monotonic", Acquire = "acquire",
        Release = "release", AcqRel = "acq_rel", SeqCst = "seq_cst",
    }
);

keywords!(DebugRecord {
    Declare = "dbg_declare", DeclareValue = "dbg_declare_value", Value = "dbg_value",
    Assign = "dbg_assign", Label = "dbg_label",
});

impl BinOp {
    pub fn is_float(self) -> bool {
        self >= BinOp::FAdd
    }

    pub fn is_commutative(self) -> bool {
        use BinOp::*;
        matches!(self, Add | Mul | And | Or | Xor | FAdd | FMul)
    }
}

impl IntPredicate {
    /// The predicate that holds exactly when this one doesn't.
    pub fn inverse(self) -> IntPredicate {
        use IntPredicate::*;
        [Ne, Eq, Ule, Ult, Uge, Ugt, Sle, Slt, Sge, Sgt][self as usize]
    }

    /// The predicate that gives the same answer for exchanged operands.
    pub fn swapped(self) -> IntPredicate {
        use IntPredicate::*;
        [Eq, Ne, Ult, Ule, Ugt, Uge, Slt, Sle, Sgt, Sge][self as usize]
    }

    pub fn is_signed(self) -> bool {
        self >= IntPredicate::Sgt
    }
}

impl FloatPredicate {
    /// The predicate that holds exactly when this one doesn't.
    pub fn inverse(self) -> FloatPredicate {
        FloatPredicate::ALL[self as usize ^ 0b1111]
    }

    /// The predicate that gives the same answer for exchanged operands.
    pub fn swapped(self) -> FloatPredicate {
        let bits = self as usize;
        FloatPredicate::ALL[bits & 0b1001 | (bits & 0b0010) << 1 | (bits & 0b0100) >> 1]
    }
}
