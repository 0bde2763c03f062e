//! Expressions: literals, names, assignment, and which expressions can be written to.

use dxil_hlsl_syntax::ast::{self, FloatSuffix, IntSuffix, Literal};
use dxil_hlsl_syntax::{Diagnostic, Name, Span};

use super::stmt::Variable;
use super::{Checked, Checker, Reported, predefined};
use crate::hir::{Expr, ExprKind, GlobalId, GlobalKind};
use crate::names::{Symbol, Wanted};
use crate::types::{ObjectKind, Qualified, Qualifiers, Scalar, Type};
use crate::{Loc, constant};

impl<'a> Checker<'a> {
    pub(super) fn expr(&mut self, syntax: &'a ast::Expr) -> Checked<Expr> {
        self.depth += 1;
        let checked = self.expr_by_kind(syntax);
        self.depth -= 1;
        checked
    }

    fn expr_by_kind(&mut self, syntax: &'a ast::Expr) -> Checked<Expr> {
        use ast::ExprKind::*;
        let at = self.at(syntax.span);
        match &syntax.kind {
            Literal(literal) => Ok(self.literal(*literal, at)),
            Path(path) => self.path_expr(path),
            This => self.this(syntax.span),
            Unary(op, operand) => self.unary(*op, operand, at),
            Binary(op, left, right) => self.binary(*op, left, right, at),
            Assign { op: None, target, value } => self.assign(target, value, at),
            Assign { op: Some(op), target, value } => self.compound_assign(*op, target, value, at),
            Conditional { condition, then, otherwise } => {
                self.conditional([condition, then, otherwise], at)
            }
            Comma(first, last) => self.comma(first, last, at),
            Call { callee, args } => self.call(callee, args, at),
            Construct { ty, args } => self.ty(ty).and_then(|ty| self.construct(ty, args, at)),
            Cast { ty, value } => self.written_cast(ty, value, at),
            Member { base, owner, member } => self.member(base, owner.as_deref(), member.ident, at),
            Index { base, index } => self.index(base, index, at),
            InitList(_) => Err(self.error(at, "braces can only stand in a variable's initializer")),
            SizeofType(ty) => self.ty(ty).and_then(|ty| self.size_of(ty.ty, at)),
            SizeofValue(value) => {
                self.unevaluated(value).and_then(|value| self.size_of(value.ty, at))
            }
            Error => Err(Reported),
        }
    }

    /// An operand that is there only for its type, so that what it calls needs no body.
    pub(super) fn unevaluated(&mut self, syntax: &'a ast::Expr) -> Checked<Expr> {
        let outer = std::mem::take(&mut self.uses);
        let value = self.expr(syntax);
        let inner = std::mem::replace(&mut self.uses, outer);
        self.uses.references.extend(inner.references);
        value
    }

    /// Checks both, so that each gets its errors.
    pub(super) fn pair(
        &mut self,
        left: &'a ast::Expr,
        right: &'a ast::Expr,
    ) -> Checked<(Expr, Expr)> {
        let (left, right) = (self.expr(left), self.expr(right));
        Ok((left?, right?))
    }

    fn comma(&mut self, first: &'a ast::Expr, last: &'a ast::Expr, at: Loc) -> Checked<Expr> {
        let (first, last) = self.pair(first, last)?;
        let ty = last.ty;
        if !self.methods(first.ty, Name::new("operator,"))?.is_empty() {
            return self.overloaded_operator(",", first, vec![last], at);
        }
        if self.evaluate(&first).is_some() {
            return Ok(last);
        }
        Ok(Expr::new(ExprKind::Comma(Box::new(first), Box::new(last)), ty, at))
    }

    fn written_cast(&mut self, ty: &'a ast::Type, value: &'a ast::Expr, at: Loc) -> Checked<Expr> {
        let (ty, value) = (self.ty(ty), self.expr(value));
        self.cast(value?, ty?, at)
    }

    fn literal(&self, literal: Literal, at: Loc) -> Expr {
        let conforms = self.is_at_least(2029);
        let (bits, scalar) = match literal {
            Literal::String(text) => {
                let code = |byte: u8| constant::int(byte.cast_signed() as u64, Scalar::I32);
                let codes =
                    ExprKind::Constant(text.as_str().bytes().chain([0]).map(code).collect());
                let ty = self.defs.types.array(Type::INT, text.as_str().len() as u32 + 1);
                let characters = vec![Expr::new(codes, ty, at)];
                return Expr::new(ExprKind::Compose(characters), Type::String, at);
            }
            Literal::Bool(value) => (value.into(), Scalar::Bool),
            Literal::Int { value, suffix, is_decimal } => {
                (value, int_literal_type(value, suffix, is_decimal, conforms))
            }
            Literal::Float { bits, suffix } => {
                let scalar = match suffix {
                    FloatSuffix::None if !conforms => Scalar::LitFloat,
                    FloatSuffix::Half if self.options.native_16bit => Scalar::F16,
                    FloatSuffix::Double => Scalar::F64,
                    _ => Scalar::F32,
                };
                (constant::float(f64::from_bits(bits), scalar), scalar)
            }
        };
        Expr::constant(bits, Type::scalar(scalar), at)
    }

    pub(super) fn this(&mut self, span: Span) -> Checked<Expr> {
        match self.frame.this {
            Some(this) => {
                Ok(Expr::new(ExprKind::Local(this), self.frame.body.locals[this].ty, self.at(span)))
            }
            None => {
                self.fail(span, "this needs an object, which only a method that isn't `static` has")
            }
        }
    }

    pub(super) fn path_expr(&mut self, path: &'a ast::Path) -> Checked<Expr> {
        let (ident, at) = (path.last.ident, self.at(path.span));
        match path.as_ident().and_then(|ident| self.variable(ident.name)).transpose()? {
            Some(Variable::Static(global)) => return self.global_expr(global, ident, at),
            Some(Variable::Local(local)) => {
                self.uses
                    .references
                    .extend(self.frame.body.locals[local].name.map(|(_, name)| (at, name)));
                return Ok(Expr::new(ExprKind::Local(local), self.frame.body.locals[local].ty, at));
            }
            None => {}
        }
        let symbols = self.lookup_path(path, Wanted::Anything)?;
        match symbols.iter().find(|symbol| !symbol.is_type()) {
            Some(&Symbol::Field(field)) => {
                let this = self.this(path.span)?;
                self.field_of(this, field, ident, at)
            }
            Some(&Symbol::Variable(id)) if let Some(args) = &path.last.args => self
                .variable_instance(id, args, at)
                .and_then(|global| self.global_expr(global, ident, at)),
            Some(&symbol) => self.symbol_expr(symbol, ident, at),
            None if !symbols.is_empty() => {
                self.fail(path.span, format!("`{}` is not a value", ident.name))
            }
            None => match predefined::constant(ident.name.as_str()) {
                Some(value) => Ok(Expr::constant(value.into(), Type::UINT, at)),
                None => {
                    let scope = self.qualifier_scope(path)?;
                    Err(self.unknown("name", ident, scope, Vec::new()))
                }
            },
        }
    }

    /// The value of anything but a field.
    pub(super) fn symbol_expr(
        &mut self,
        symbol: Symbol,
        ident: ast::Ident,
        at: Loc,
    ) -> Checked<Expr> {
        match symbol {
            Symbol::Value(bits, ty) => {
                if let Type::Enum(id) = ty
                    && let Some(variant) = self.defs.types[id].variants.get(&ident.name)
                {
                    self.refer(ident.span, variant.at);
                }
                Ok(Expr::constant(bits, ty, at))
            }
            Symbol::Variable(id) if self.decls.variable(id).params.is_some() => {
                Err(self.error(at, format!("`{}` is a template: give it arguments", ident.name)))
            }
            Symbol::Variable(id) => {
                self.global(id).and_then(|global| self.global_expr(global, ident, at))
            }
            Symbol::Local(Some(global)) => self.global_expr(global, ident, at),
            Symbol::Local(None) => {
                Err(self
                    .error(at, format!("a local type cannot use the variable `{}`", ident.name)))
            }
            Symbol::Variant(id) => {
                let id = self.enum_type(id)?;
                let bits = self.defs.types[id].variants[&ident.name].bits;
                self.symbol_expr(Symbol::Value(bits, Type::Enum(id)), ident, at)
            }
            Symbol::Function(_) => {
                Err(self.error(at, format!("`{}` is a function: call it", ident.name)))
            }
            _ => Err(self.error(at, format!("`{}` is not a value", ident.name))),
        }
    }

    fn global_expr(&mut self, global: GlobalId, ident: ast::Ident, at: Loc) -> Checked<Expr> {
        self.refer(ident.span, self.defs.globals[global].at);
        self.uses.globals.push(global);
        let ty = self.defs.globals[global].ty;
        self.require_supported(ty, at)?;
        Ok(Expr::new(ExprKind::Global(global), ty, at))
    }

    /// Refuses the types that a shader can name, and that we cannot compile yet.
    pub(super) fn require_supported(&mut self, ty: Type, at: Loc) -> Checked<()> {
        let types = &self.defs.types;
        let message = match types.innermost(ty) {
            Type::Struct(id) if types[id].contents.object_fields > 0 => {
                return types[id]
                    .fields
                    .iter()
                    .try_for_each(|field| self.require_supported(field.ty, at));
            }
            Type::Object(id) => match types[id].kind {
                ObjectKind::Unsupported(it) => {
                    let message = format!("`{}`: {} is not supported", it.name, it.feature);
                    return Err(self.report(Diagnostic::unsupported(at, message)));
                }
                ObjectKind::Subobject(name) => format!("a `{name}` is a global that no code uses"),
                ObjectKind::HeapResource | ObjectKind::HeapSampler => {
                    "an element of a descriptor heap must be given a resource's type".to_owned()
                }
                _ => return Ok(()),
            },
            _ => return Ok(()),
        };
        Err(self.error(at, message))
    }

    fn size_of(&mut self, ty: Type, at: Loc) -> Checked<Expr> {
        let types = &self.defs.types;
        let size = match ty {
            Type::Numeric(numeric) if numeric.scalar.is_literal() => None,
            Type::Void | Type::String => None,
            _ if matches!(types.innermost(ty), Type::Struct(id) if self.is_under_way(id)) => None,
            _ if types.contents(ty).object_fields > 0 || self.is_unsized(ty) => None,
            _ => Some(types.size_of(ty)),
        };
        match size {
            Some(size) => Ok(Expr::constant(size.into(), Type::UINT, at)),
            None => Err(self.error(at, format!("`{}` has no size", self.display(ty)))),
        }
    }

    fn assign(&mut self, target: &'a ast::Expr, value: &'a ast::Expr, at: Loc) -> Checked<Expr> {
        let (target, value) = self.pair(target, value)?;
        let target = target.into_target();
        self.write_to(&target)?;
        let (ty, qualifiers) = (target.ty, self.qualifiers(&target));
        let value = self.coerce_declared(value, Qualified { ty, qualifiers })?;
        Ok(Expr::new(ExprKind::Assign(Box::new(target), Box::new(value)), ty, at))
    }

    pub(super) fn qualifiers(&self, value: &Expr) -> Qualifiers {
        self.defs.qualifiers(value, &self.frame.body)
    }

    /// Checks that `target` can be changed, and notes that it is.
    pub(super) fn write_to(&mut self, target: &Expr) -> Checked<()> {
        std::iter::successors(Some(target), |it| it.whole())
            .for_each(|part| self.check_payload_access(part, true));
        if let Some(reason) = self.why_read_only(target) {
            let error = Diagnostic::error(target.at, "this cannot be changed");
            return Err(self.report(error.with_note(None, reason)));
        }
        match &target.root().kind {
            &ExprKind::Local(local) => self.frame.body.writes.push(local),
            &ExprKind::Global(global) => self.uses.written.push(global),
            ExprKind::Comma(_, last) => self.write_to(last)?,
            _ => {}
        }
        Ok(())
    }

    pub(super) fn why_read_only(&self, target: &Expr) -> Option<&'static str> {
        let is_writable = |resource: &Expr| {
            self.defs.types.as_object(resource.ty).is_some_and(|object| object.is_writable())
        };
        match &target.kind {
            ExprKind::Swizzle(_, lanes)
                if (1..lanes.len()).any(|i| lanes[..i].contains(&lanes[i])) =>
            {
                Some("the swizzle names a component twice")
            }
            ExprKind::Cast(whole)
                if self.defs.types.leaf_count(whole.ty) < self.defs.types.leaf_count(target.ty) =>
            {
                Some("the cast repeats one number")
            }
            _ if let Some(whole) = target.whole() => self.why_read_only(whole),
            ExprKind::Comma(first, last)
                if matches!(first.kind, ExprKind::Assign(..) | ExprKind::Update { .. }) =>
            {
                self.why_read_only(last)
            }
            &ExprKind::Local(local) => {
                self.frame.body.locals[local].qualifiers.is_const.then_some("it is `const`")
            }
            &ExprKind::Global(global) => match &self.defs.globals[global] {
                global if matches!(global.kind, GlobalKind::Uniform { .. }) => {
                    Some("a global that is neither `static` nor `groupshared` is read-only")
                }
                global => global.qualifiers.is_const.then_some("it is `const`"),
            },
            ExprKind::Record(resource, _) | ExprKind::Texel { resource, .. } => {
                (!is_writable(resource)).then_some("the resource is read-only: its `RW` form isn't")
            }
            ExprKind::Contents(_) => Some("a constant buffer is read-only"),
            _ => Some("it is a value, and not a variable or a part of one"),
        }
    }
}

/// The first of the types that the suffix allows which holds the value.
fn int_literal_type(value: u64, suffix: IntSuffix, is_decimal: bool, conforms: bool) -> Scalar {
    use Scalar::*;
    let candidates: &[Scalar] = match (suffix, conforms) {
        (IntSuffix::None, false) => return LitInt,
        (IntSuffix::Ll, _) | (IntSuffix::L, true) => &[I64],
        (IntSuffix::Ull, _) | (IntSuffix::Ul, true) => &[],
        (IntSuffix::U | IntSuffix::Ul, _) => &[U32],
        _ if is_decimal => &[I32, I64],
        _ => &[I32, U32, I64],
    };
    candidates.iter().copied().find(|&it| constant::holds(it, value.into())).unwrap_or(U64)
}
