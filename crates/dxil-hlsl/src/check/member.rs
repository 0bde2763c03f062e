//! Parts of values: fields, swizzles and subscripts.

use dxil_hlsl_syntax::{Diagnostic, Name, ast};
use smallvec::SmallVec;

use super::overload::Site;
use super::{Checked, Checker};
use crate::hir::{Expr, ExprKind};
use crate::names::{ScopeId, Symbol, Wanted};
use crate::types::{
    FieldRef, Numeric, Object, ObjectKind, Qualifiers, Scalar, Shape, StructId, Type,
};
use crate::{Loc, builtins, constant};

type Lanes = SmallVec<[u8; 4]>;

impl<'a> Checker<'a> {
    pub(super) fn member(
        &mut self,
        base: &'a ast::Expr,
        owner: Option<&'a ast::Path>,
        ident: ast::Ident,
        at: Loc,
    ) -> Checked<Expr> {
        let base = self.expr(base)?;
        self.member_of(self.contents(base), owner, ident, at)
    }

    pub(super) fn member_of(
        &mut self,
        base: Expr,
        owner: Option<&'a ast::Path>,
        ident: ast::Ident,
        at: Loc,
    ) -> Checked<Expr> {
        match base.ty {
            Type::Numeric(numeric) => self.swizzle(base, numeric, ident, at),
            Type::Array(id)
                if ident.name.as_str() == "Length"
                    && (self.qualifiers(&base).patch.is_some() || !self.is_at_least(2017)) =>
            {
                Ok(Expr::constant(self.defs.types[id].len.into(), Type::UINT, at))
            }
            // Most names are these, and need no scope.
            Type::Struct(id)
                if let (Some(field), None) = (self.defs.types.own_field(id, ident.name), owner) =>
            {
                self.field_of(base, field, ident, at)
            }
            Type::Struct(id) => {
                let scope = self.member_scope(id, owner)?;
                let symbols =
                    self.decls.lookup_in(scope, ident.name, Wanted::Anything, self.env.item);
                match symbols.iter().find(|symbol| !symbol.is_type()) {
                    Some(&Symbol::Field(field)) => self.field_of(base, field, ident, at),
                    Some(&symbol) => self.symbol_expr(symbol, ident, at),
                    None => {
                        let what = format!("member of `{}`:", self.display(base.ty));
                        Err(self.unknown(&what, ident, Some(scope), Vec::new()))
                    }
                }
            }
            ty => self
                .fail(ident.span, format!("`{}` has no field `{}`", self.display(ty), ident.name)),
        }
    }

    /// Where the `m` of `value.m` or `value.Base::m` is sought.
    pub(super) fn member_scope(
        &mut self,
        own: StructId,
        owner: Option<&'a ast::Path>,
    ) -> Checked<ScopeId> {
        match owner {
            Some(owner) => self.path_scope(owner),
            None => self.struct_scope(own),
        }
    }

    pub(super) fn field_of(
        &mut self,
        base: Expr,
        field: FieldRef,
        ident: ast::Ident,
        at: Loc,
    ) -> Checked<Expr> {
        field.at.into_iter().for_each(|name| self.refer(ident.span, name));
        let path = if let Type::Struct(id) = base.ty {
            self.defs.types.path_to(id, field.owner)
        } else {
            None
        };
        let Some(path) = path else {
            return Err(self.cannot_convert(base.ty, Type::Struct(field.owner), at));
        };
        let owner = path.into_iter().fold(base, |whole, index| self.field(whole, index));
        let stored = Expr { at, ..self.field(owner, field.index) };
        self.check_payload_access(&stored, false);
        Ok(match field.bits {
            Some(bits) => Expr::new(ExprKind::Bits(Box::new(stored), bits), field.ty, at),
            None => stored,
        })
    }

    pub(super) fn field(&self, whole: Expr, index: usize) -> Expr {
        let Type::Struct(id) = whole.ty else { unreachable!("only structs have fields") };
        let at = whole.at;
        Expr::new(ExprKind::Field(Box::new(whole), index), self.defs.types[id].fields[index].ty, at)
    }

    fn swizzle(
        &mut self,
        base: Expr,
        numeric: Numeric,
        ident: ast::Ident,
        at: Loc,
    ) -> Checked<Expr> {
        let text = ident.name.as_str();
        let (lanes, forms) = match numeric.shape {
            Shape::Matrix(rows, columns) => (
                matrix_lanes(text, rows, columns),
                "`_m00` counts rows and columns from 0, and `_11` from 1",
            ),
            Shape::Vector(5..) => (None, "a vector of more than four lanes has no swizzles"),
            shape => {
                (vector_lanes(text, shape.lanes()), "a swizzle is made of `xyzw` or of `rgba`")
            }
        };
        let Some(lanes) = lanes.filter(|lanes| (1..=4).contains(&lanes.len())) else {
            let error =
                Diagnostic::error(self.at(ident.span), format!("`{numeric}` has no `{text}`"));
            return Err(self.report(error.with_note(None, forms)));
        };
        let ty = Type::vector(numeric.scalar, lanes.len());
        let kind = match self.evaluate(&base) {
            Some(bits) => {
                ExprKind::Constant(lanes.iter().map(|&lane| bits[usize::from(lane)]).collect())
            }
            None => ExprKind::Swizzle(Box::new(base), lanes),
        };
        Ok(Expr::new(kind, ty, at))
    }

    pub(super) fn index(
        &mut self,
        base: &'a ast::Expr,
        index: &'a ast::Expr,
        at: Loc,
    ) -> Checked<Expr> {
        if let Some(kind) = self.descriptor_heap(base) {
            return self.heap_element(kind, index, at);
        }
        let base = match level_subscript(base) {
            Some((texture, ident, level)) => {
                let (texture, level) = self.pair(texture, level)?;
                if let Some(object) = self.defs.types.as_object(texture.ty) {
                    let coordinates = self.expr(index)?;
                    return self.texel(texture, object, coordinates, Some((ident, level)), at);
                }
                let field = self.member_of(self.contents(texture), None, ident, at)?;
                self.subscript(field, level, at)?
            }
            None => self.expr(base)?.into_characters(),
        };
        let index = self.expr(index)?;
        self.subscript(base, index, at)
    }

    pub(super) fn subscript(&mut self, base: Expr, index: Expr, at: Loc) -> Checked<Expr> {
        let types = &self.defs.types;
        let (element, len) = match base.ty {
            Type::Array(id) => (types[id].element, types[id].len),
            Type::Numeric(Numeric { scalar, shape: Shape::Vector(len) }) => {
                (Type::scalar(scalar), len.into())
            }
            Type::Numeric(Numeric { scalar, shape: Shape::Matrix(rows, columns) }) => {
                (Numeric::new(scalar, Shape::Vector(columns.into())).into(), rows.into())
            }
            Type::Struct(_) => return self.overloaded_operator("[]", base, vec![index], at),
            Type::Object(id) if types[id].kind == ObjectKind::StructuredBuffer => {
                let (element, index) = (types[id].element, self.coerce(index, Type::UINT)?);
                return Ok(Expr::new(
                    ExprKind::Record(Box::new(base), Box::new(index)),
                    element,
                    at,
                ));
            }
            Type::Object(id) if types[id].is_node_records() && types[id].element != Type::Void => {
                return self.node_record_at(base, types[id], Some(index), at);
            }
            Type::Object(id)
                if builtins::exists(Some(types[id]), Name::new(builtins::SUBSCRIPT)) =>
            {
                let name = Name::new(builtins::SUBSCRIPT);
                return self.builtin_method(
                    types[id],
                    Site {
                        name,
                        name_at: None,
                        explicit: None,
                        object: Some(base),
                        args: vec![index],
                        at,
                    },
                );
            }
            Type::Object(id) => return self.texel(base, types[id], index, None, at),
            ty => return Err(self.error(at, format!("`{}` has no elements", self.display(ty)))),
        };
        let Some(given) = types.numeric(index.ty).filter(|given| given.lanes() == 1) else {
            let message = format!("an index is a scalar, and not `{}`", self.display(index.ty));
            return Err(self.error(index.at, message));
        };
        // An array's index counts only in code that can run, which the emitter knows.
        let is_checked = given.scalar.is_int() && !base.ty.is_aggregate();
        if let (Some(&[bits]), true) = (self.evaluate(&index), is_checked) {
            let value = constant::wide(bits, given.scalar);
            if !(0..i128::from(len)).contains(&value) {
                let message = format!("index {value} is outside `{}`", self.display(base.ty));
                return Err(self.error(index.at, message));
            }
        }
        let index = self.convert(index, Type::UINT);
        let index = match self.evaluate(&index) {
            Some(&[bits]) => Expr::constant(bits, index.ty, index.at),
            _ => index,
        };
        Ok(Expr::new(ExprKind::Element(Box::new(base), Box::new(index)), element, at))
    }

    fn texel(
        &mut self,
        resource: Expr,
        object: Object,
        coordinates: Expr,
        level: Option<(ast::Ident, Expr)>,
        at: Loc,
    ) -> Checked<Expr> {
        let kind = object.kind;
        if !kind.is_typed() || kind.is_cube() {
            return Err(self.error(at, format!("`{}` has no `[]`", object.name())));
        }
        let has_mips =
            !kind.is_multisampled() && kind != ObjectKind::Buffer && !object.is_writable();
        let level = match level {
            Some((ident, level)) => {
                if !if ident.name.as_str() == "mips" { has_mips } else { kind.is_multisampled() } {
                    return self
                        .fail(ident.span, format!("`{}` has no `{}`", object.name(), ident.name));
                }
                Some(Box::new(self.coerce(level, Type::UINT)?))
            }
            None => None,
        };
        let coordinates =
            Box::new(self.coerce(coordinates, Type::vector(Scalar::U32, kind.coordinates()))?);
        let resource = Box::new(resource);
        Ok(Expr::new(ExprKind::Texel { resource, coordinates, level }, object.element, at))
    }

    fn descriptor_heap(&self, base: &ast::Expr) -> Option<ObjectKind> {
        let ast::ExprKind::Path(path) = &base.kind else { return None };
        let name = path.last.ident.name;
        let kind = match name.as_str() {
            "ResourceDescriptorHeap" => ObjectKind::HeapResource,
            "SamplerDescriptorHeap" => ObjectKind::HeapSampler,
            _ => return None,
        };
        let is_shadowed =
            self.variable(name).is_some() || !self.lookup(name, Wanted::Anything).is_empty();
        (!is_shadowed).then_some(kind)
    }

    fn heap_element(&mut self, kind: ObjectKind, index: &'a ast::Expr, at: Loc) -> Checked<Expr> {
        if self.options.shader_model < dxil_spec::ShaderModel::V6_6 {
            return Err(self.error(at, "descriptor heaps need Shader Model 6.6"));
        }
        let index = self.expr(index)?;
        let index = Box::new(self.coerce(index, Type::UINT)?);
        let object = Object::plain(kind);
        Ok(Expr::new(
            ExprKind::Heap(index, Qualifiers::default()),
            self.defs.types.object(object),
            at,
        ))
    }
}

/// The parts of `texture.mips[level]` or `texture.sample[level]`.
fn level_subscript(expr: &ast::Expr) -> Option<(&ast::Expr, ast::Ident, &ast::Expr)> {
    let ast::ExprKind::Index { base, index } = &expr.kind else { return None };
    let ast::ExprKind::Member { base, owner: None, member } = &base.kind else { return None };
    matches!(member.ident.name.as_str(), "mips" | "sample").then_some((base, member.ident, index))
}

fn vector_lanes(text: &str, len: usize) -> Option<Lanes> {
    let within =
        |set: &str| text.chars().map(|letter| Some(set[..len].find(letter)? as u8)).collect();
    ["xyzw", "rgba"].into_iter().find_map(within)
}

fn matrix_lanes(text: &str, rows: u8, columns: u8) -> Option<Lanes> {
    let (separator, first) = if text.starts_with("_m") { ("_m", b'0') } else { ("_", b'1') };
    let lane = |digits: &str| {
        let &[row, column] = digits.as_bytes() else { return None };
        let (row, column) = (row.checked_sub(first)?, column.checked_sub(first)?);
        (row < rows && column < columns).then(|| row * columns + column)
    };
    text.strip_prefix(separator)?.split(separator).map(lane).collect()
}
