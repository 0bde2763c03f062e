//! Numbering and writing the constants of a module or of a function.

use dxil_ir::{Body, ConstExpr, ConstKind, Constant, Flags, Table, Type, TypeKind, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{
    Layout,
    stream::{Abbreviation, BlockKind, Field::*, Stream, signed},
};
use crate::codes::{block, constant as code};

pub(super) const BLOCK: BlockKind = BlockKind {
    id: block::CONSTANTS,
    abbreviations: &[
        Abbreviation(code::SET_TYPE, &[Vbr(6)]),
        Abbreviation(code::NULL, &[]),
        Abbreviation(code::UNDEF, &[]),
        Abbreviation(code::INTEGER, &[Vbr(8)]),
        Abbreviation(code::FLOAT, &[Fixed(32)]),
        Abbreviation(code::AGGREGATE, &[Array, Vbr(6)]),
        Abbreviation(code::DATA, &[Array, Vbr(8)]),
    ],
};

/// Constants in the order of their numbers. None refers forward, which some readers can't take.
pub(super) struct ConstantPool<'a> {
    first: u32,
    order: Vec<&'a Constant>,
    numbers: FxHashMap<&'a Constant, u32>,
}

impl<'a> ConstantPool<'a> {
    pub(super) fn new(
        roots: impl IntoIterator<Item = &'a Constant>,
        first: u32,
        layout: &Layout,
    ) -> ConstantPool<'a> {
        let roots = roots.into_iter();
        let expected = roots.size_hint().0;
        let numbers = FxHashMap::with_capacity_and_hasher(expected, Default::default());
        let mut pool = ConstantPool { first, order: Vec::with_capacity(expected), numbers };
        roots.for_each(|root| pool.insert(root));
        pool.order.sort_by_cached_key(|it| rank(it, layout));
        pool.numbers.extend(pool.order.iter().copied().zip(first..));
        pool
    }

    /// A pool of the constant `values` of `body`, whose numbers it enters in `numbers`.
    pub(super) fn of_body(
        body: &'a Body,
        values: &[Value],
        first: u32,
        numbers: &mut Table<Value, u32>,
        layout: &Layout,
    ) -> ConstantPool<'a> {
        let constant = |value| body.as_constant(value).expect("a constant");
        if !values.iter().all(|&it| is_leaf(constant(it)) && constant(it).as_global().is_none()) {
            let pool = ConstantPool::new(values.iter().map(|&it| constant(it)), first, layout);
            values.iter().for_each(|&it| numbers[it] = pool.number(constant(it), layout));
            return pool;
        }
        // A body holds each constant once, and these refer to none, so no lookup is needed.
        let mut ranked: SmallVec<[_; 16]> =
            values.iter().map(|&it| (layout.ty(body.ty(it)), it)).collect();
        ranked.sort_by_key(|it| it.0);
        ranked.iter().zip(first..).for_each(|(it, number)| numbers[it.1] = number);
        let order = ranked.iter().map(|it| constant(it.1)).collect();
        ConstantPool { first, order, numbers: FxHashMap::default() }
    }

    fn insert(&mut self, constant: &'a Constant) {
        if constant.as_global().is_none() && self.numbers.insert(constant, 0).is_none() {
            if !is_leaf(constant) {
                constant.children().for_each(|child| self.insert(child));
            }
            self.order.push(constant);
        }
    }

    /// The number after the last constant's.
    pub(super) fn end(&self) -> u32 {
        self.first + self.order.len() as u32
    }

    pub(super) fn number(&self, constant: &Constant, layout: &Layout) -> u32 {
        constant.as_global().map_or_else(|| self.numbers[constant], |name| layout.symbol(name))
    }

    pub(super) fn write(&self, stream: &mut Stream<'_>, layout: &Layout) {
        if self.order.is_empty() {
            return;
        }
        stream.block(&BLOCK, |stream| {
            let mut current = None;
            let mut operands = SmallVec::new();
            for constant in &self.order {
                if current.replace(constant.ty) != Some(constant.ty) {
                    stream.record_in(&BLOCK, code::SET_TYPE, &[layout.ty(constant.ty)]);
                }
                operands.clear();
                let code = self.record(constant, &mut operands, layout);
                stream.record_in(&BLOCK, code, &operands);
            }
        });
    }

    fn record(&self, constant: &Constant, out: &mut SmallVec<[u64; 8]>, layout: &Layout) -> u32 {
        let number = |it: &Constant| u64::from(self.number(it, layout));
        let typed = |it: &Constant| [layout.ty(it.ty), number(it)];
        match &constant.kind {
            _ if constant.is_zero() => code::NULL,
            ConstKind::Int(_) => {
                out.push(signed(constant.as_signed().unwrap_or_default() as i64));
                code::INTEGER
            }
            ConstKind::Float(bits) => {
                out.push(*bits);
                code::FLOAT
            }
            ConstKind::Bytes(bytes) => {
                out.extend(bytes.iter().copied().map(u64::from));
                code::DATA
            }
            ConstKind::Aggregate(members) if is_leaf(constant) => {
                out.extend(members.iter().filter_map(Constant::as_bits).map(|bits| bits as u64));
                code::DATA
            }
            ConstKind::Aggregate(members) => {
                out.extend(members.iter().map(number));
                code::AGGREGATE
            }
            ConstKind::Expr(expr) => match &**expr {
                ConstExpr::Gep { source, flags, .. } => {
                    out.push(layout.ty(*source));
                    out.extend(constant.children().flat_map(typed));
                    if flags.contains(Flags::INBOUNDS) { code::INBOUNDS_GEP } else { code::GEP }
                }
                ConstExpr::Cast(op, operand) => {
                    out.push(*op as u64);
                    out.extend(typed(operand));
                    code::CAST
                }
            },
            ConstKind::Undef | ConstKind::Poison => code::UNDEF,
            ConstKind::Zero | ConstKind::Global(_) => unreachable!("handled above, or not pooled"),
        }
    }
}

/// Those that refer to no other come first, by type, since each change of type is a record.
fn rank(constant: &Constant, layout: &Layout) -> u64 {
    if is_leaf(constant) { layout.ty(constant.ty) } else { u64::MAX }
}

/// Whether its record holds no other constant's number.
fn is_leaf(constant: &Constant) -> bool {
    match (&constant.kind, constant.ty.kind()) {
        // LLVM 3.7 has no packed form for `half` or `i1`.
        (ConstKind::Aggregate(members), TypeKind::Array(element, _)) => {
            [Type::I16, Type::I32, Type::I64, Type::F32, Type::F64].contains(&element)
                && members.iter().all(|member| member.as_bits().is_some())
        }
        (kind, _) => !matches!(kind, ConstKind::Aggregate(_) | ConstKind::Expr(_)),
    }
}
