//! Initializers, braced lists and constructors.

use dxil_hlsl_syntax::Diagnostic;
use dxil_hlsl_syntax::ast::{self, BinaryOp};

use super::{Checked, Checker};
use crate::Loc;
use crate::constant::{self, Constant};
use crate::hir::{Expr, ExprKind};
use crate::types::{self, Bits, Numeric, Qualified, Shape, Type};

/// The most scalars in a value that is built or converted one scalar at a time.
const MAX_EXPANDED_LEAVES: usize = 1 << 18;

#[derive(Clone, Copy, PartialEq)]
struct BitField {
    bits: Bits,
    /// Among those with a name in its integer.
    is_first: bool,
}

fn named_bit_fields(record: &types::Struct, unit: usize) -> impl Iterator<Item = &types::BitField> {
    record.bit_fields(unit).iter().filter(|it| !it.name.as_str().is_empty())
}

impl<'a> Checker<'a> {
    /// A variable's type, which its initializer may complete, and its first value.
    pub(super) fn declaration(
        &mut self,
        syntax: &'a ast::Type,
        declarator: &'a ast::Declarator,
    ) -> Checked<(Qualified, Option<Expr>)> {
        let (ast::TypeKind::Auto, Some(init)) = (&syntax.kind, &declarator.init) else {
            let declared = self.declared_type(syntax, declarator)?;
            return self.initialize(declared, declarator);
        };
        let value = self.expr(init)?;
        let value = self.concrete(value);
        if value.ty == Type::Void {
            return self.fail(init.span, "this has no value");
        }
        Ok((self.apply_modifiers(value.ty.into(), syntax)?, Some(value)))
    }

    pub(super) fn initialize(
        &mut self,
        mut declared: Qualified,
        declarator: &'a ast::Declarator,
    ) -> Checked<(Qualified, Option<Expr>)> {
        let value =
            declarator.init.as_ref().map(|init| self.initializer(init, declared)).transpose()?;
        declared.ty = value.as_ref().map_or(declared.ty, |value| value.ty);
        if self.is_unsized(declared.ty) && value.is_none() {
            return self.fail(declarator.ident.span, "this array needs a length or an initializer");
        }
        Ok((declared, value))
    }

    pub(super) fn initializer(&mut self, init: &'a ast::Expr, to: Qualified) -> Checked<Expr> {
        let ast::ExprKind::InitList(items) = &init.kind else {
            let value = self.expr(init)?;
            return self.coerce_declared(value, to);
        };
        let mut parts = Vec::with_capacity(items.len());
        self.list_parts(items, &mut parts)?;
        let mut ty = to.ty;
        if let (Type::Array(id), true) = (ty, self.is_unsized(ty)) {
            let element = self.defs.types[id].element;
            let each = self.initializer_leaves(element).len().max(1);
            let len = self.total_leaves(&parts).div_ceil(each).clamp(1, u32::MAX as usize);
            ty = self.defs.types.array(element, len as u32);
        }
        self.compose(parts, ty, self.at(init.span))
    }

    /// Inner braces mean nothing.
    pub(super) fn list_parts(
        &mut self,
        items: &'a [ast::Expr],
        parts: &mut Vec<Expr>,
    ) -> Checked<()> {
        for item in items {
            match &item.kind {
                ast::ExprKind::InitList(inner) => self.list_parts(inner, parts)?,
                _ => {
                    let part = self.expr(item)?;
                    parts.push(self.contents(part));
                }
            }
        }
        Ok(())
    }

    fn total_leaves(&self, parts: &[Expr]) -> usize {
        let count = |part: &Expr| match self.defs.types.contents(part.ty) {
            contents if contents.has_bit_field && contents.leaves <= MAX_EXPANDED_LEAVES => {
                self.initializer_leaves(part.ty).len()
            }
            contents => contents.leaves,
        };
        parts.iter().map(count).fold(0, usize::saturating_add)
    }

    pub(super) fn require_expandable(&mut self, ty: Type, at: Loc) -> Checked<()> {
        if self.defs.types.leaf_count(ty) <= MAX_EXPANDED_LEAVES {
            return Ok(());
        }
        let name = self.display(ty);
        let message =
            format!("`{name}` is too large to build: it has over {MAX_EXPANDED_LEAVES} scalars");
        Err(self.past_limit(at, message))
    }

    /// Fills a value of `ty` with the leaves of the parts.
    pub(super) fn compose(&mut self, mut parts: Vec<Expr>, ty: Type, at: Loc) -> Checked<Expr> {
        self.require_expandable(ty, at)?;
        if parts.len() == 1 && parts[0].ty == ty {
            return Ok(parts.remove(0));
        }
        let leaves = self.initializer_leaves(ty);
        let given = self.total_leaves(&parts);
        if given != leaves.len() {
            let (name, count) = (self.display(ty), leaves.len());
            let message = format!("`{name}` takes {count} elements, but there are {given}");
            let mut error = Diagnostic::error(at, message);
            if given == 1 {
                error =
                    error.with_note(None, format!("a cast fills all with one value: `({name})x`"));
            }
            return Err(self.report(error));
        }
        let mut filled = Vec::with_capacity(parts.len());
        self.push_parts(parts, &leaves, &mut filled)?;
        let kind = match self.fold_parts(&filled, ty) {
            Some(constant) => ExprKind::Constant(constant),
            None => ExprKind::Compose(filled),
        };
        Ok(Expr::new(kind, ty, at))
    }

    /// As `Types::leaves`, but each bit field counts, and not the integer that holds it.
    fn initializer_leaves(&self, ty: Type) -> Vec<(Type, Option<BitField>)> {
        let types = &self.defs.types;
        match ty {
            _ if types.leaf_count(ty) == 0 => Vec::new(),
            Type::Array(id) => {
                self.initializer_leaves(types[id].element).repeat(types[id].len as usize)
            }
            Type::Struct(id) => {
                let mut leaves = Vec::new();
                for (index, field) in types[id].fields.iter().enumerate() {
                    let before = leaves.len();
                    for it in named_bit_fields(&types[id], index) {
                        let is_first = leaves.len() == before;
                        leaves.push((field.ty, Some(BitField { bits: it.bits, is_first })));
                    }
                    if leaves.len() == before {
                        leaves.extend(self.initializer_leaves(field.ty));
                    }
                }
                leaves
            }
            _ => types.leaves(ty).into_iter().map(|leaf| (leaf, None)).collect(),
        }
    }

    fn push_parts(
        &mut self,
        parts: Vec<Expr>,
        mut leaves: &[(Type, Option<BitField>)],
        filled: &mut Vec<Expr>,
    ) -> Checked<()> {
        parts.into_iter().try_for_each(|part| {
            let count = self.total_leaves(std::slice::from_ref(&part));
            let own = leaves.split_off(..count).expect("they were counted");
            let ends_unit = leaves.first().is_none_or(|(_, it)| it.is_none_or(|it| it.is_first));
            if part.ty.is_aggregate() && ends_unit && self.initializer_leaves(part.ty) == own {
                filled.push(part);
                return Ok(());
            }
            self.push_part(part, own, filled)
        })
    }

    /// The elements, or the fields as they are written. The value is evaluated for each.
    fn split(&mut self, whole: Expr) -> Checked<Vec<Expr>> {
        let (types, at) = (&self.defs.types, whole.at);
        if whole.has_effects() {
            let message = "bit fields are filled one by one: put this value in a variable first";
            return Err(self.report(Diagnostic::unsupported(at, message)));
        }
        let len = match whole.ty {
            Type::Struct(id) => {
                let mut parts = Vec::new();
                for index in 0..types[id].fields.len() {
                    let (stored, before) = (self.field(whole.clone(), index), parts.len());
                    parts.extend(named_bit_fields(&types[id], index).map(|it| {
                        Expr::new(ExprKind::Bits(Box::new(stored.clone()), it.bits), it.ty, at)
                    }));
                    parts.extend((parts.len() == before).then_some(stored));
                }
                return Ok(parts);
            }
            Type::Array(id) => types[id].len as usize,
            Type::Numeric(Numeric { shape: Shape::Matrix(rows, _), .. }) => rows.into(),
            ty => types.leaf_count(ty),
        };
        let index = |index| Expr::constant(index as u64, Type::UINT, at);
        (0..len).map(|it| self.subscript(whole.clone(), index(it), at)).collect()
    }

    fn push_part(
        &mut self,
        part: Expr,
        leaves: &[(Type, Option<BitField>)],
        filled: &mut Vec<Expr>,
    ) -> Checked<()> {
        let is_number = self.defs.types.numeric(part.ty).is_some();
        match *leaves {
            _ if matches!(part.ty, Type::Void | Type::String) => {
                return Err(self.error(part.at, "this has no value to fill anything with"));
            }
            [(unit, Some(bits))] if is_number => self.push_bit_field(part, unit, bits, filled),
            [(leaf @ Type::Object(_), _)] if !part.ty.is_aggregate() => {
                filled.push(self.coerce(part, leaf)?);
            }
            [(leaf @ Type::Numeric(numeric), None), ..]
                if is_number && leaves.iter().all(|&other| other == (leaf, None)) =>
            {
                filled.push(self.with_scalar(part, numeric.scalar));
            }
            _ if leaves.iter().any(|(_, bits)| bits.is_some())
                || self.defs.types.contents(part.ty).has_bit_field =>
            {
                let parts = self.split(part)?;
                self.push_parts(parts, leaves, filled)?;
            }
            _ => {
                for (from, &(to, _)) in self.defs.types.leaves(part.ty).into_iter().zip(leaves) {
                    if self.implicit_conversion(from, to).is_none() {
                        return Err(self.cannot_convert(from, to, part.at));
                    }
                }
                filled.push(if self.evaluate(&part).is_some() {
                    part
                } else {
                    self.concrete(part)
                });
            }
        }
        Ok(())
    }

    /// Adds the bits to the integer that the last part began, or begins one.
    fn push_bit_field(
        &mut self,
        part: Expr,
        unit: Type,
        BitField { bits, is_first }: BitField,
        filled: &mut Vec<Expr>,
    ) {
        let at = part.at;
        let number =
            |value: u64| Expr::constant(value, Type::scalar(crate::types::Scalar::U64), at);
        let mask = self.convert(number(bits.mask()), unit);
        let offset = self.convert(number(bits.offset.into()), unit);
        let masked = self.operation(BinaryOp::BitAnd, self.convert(part, unit), mask, at);
        let mut value = self.operation(BinaryOp::Shl, masked, offset, at);
        if !is_first && let Some(begun) = filled.pop() {
            value = self.operation(BinaryOp::BitOr, begun, value, at);
        }
        filled.push(value);
    }

    fn fold_parts(&self, parts: &[Expr], ty: Type) -> Option<Constant> {
        let types = &self.defs.types;
        parts.iter().try_for_each(|part| self.evaluate(part).map(drop))?;
        let mut targets = types.leaves(ty).into_iter();
        let mut constant = Constant::with_capacity(targets.len());
        for part in parts {
            for (&bits, from) in self.evaluate(part)?.iter().zip(types.leaves(part.ty)) {
                let (from, to) = (from.as_numeric()?, targets.next()?.as_numeric()?);
                constant.push(constant::convert(bits, from.scalar, to.scalar));
            }
        }
        Some(constant)
    }

    /// `float3(a, b)`, or with one argument a cast in another spelling.
    pub(super) fn construct(
        &mut self,
        to: Qualified,
        args: &'a [ast::Expr],
        at: Loc,
    ) -> Checked<Expr> {
        let mut parts = Vec::with_capacity(args.len());
        self.list_parts(args, &mut parts)?;
        match to.ty {
            Type::Numeric(numeric) if numeric.lanes() > 1 || parts.len() != 1 => {
                self.compose(parts, to.ty, at)
            }
            _ if parts.len() == 1 => self.cast(parts.remove(0), to, at),
            Type::Object(_) if let (Some(new), []) = (self.initial_value(to.ty, at), args) => {
                Ok(new)
            }
            _ => {
                let error =
                    Diagnostic::error(at, format!("`{}` has no constructor", self.display(to.ty)));
                Err(self.report(error.with_note(None, "braces fill it: `T x = { a, b };`")))
            }
        }
    }
}
