//! From types as written to types.

use dxil_hlsl_syntax::ast::{self, Modifiers, Orientation};
use dxil_hlsl_syntax::{ItemId, Name, Span};

use super::modifier::Declaration;
use super::{Checked, Checker, Reported};
use crate::hir::ExprKind;
use crate::names::{AliasDecl, AliasId, Symbol, Symbols, Wanted, record_name};
use crate::types::{
    Access, Norm, Numeric, Object, ObjectKind, Packing, Patch, Qualified, Qualifiers, Scalar,
    Shape, TemplateArg, Type,
};

/// The most scalars that a type may hold.
const MAX_LEAVES: usize = 1 << 24;
const MAX_NESTING: u32 = 64;
/// From Shader Model 6.9.
const MAX_LANES: i128 = 1024;

impl<'a> Checker<'a> {
    pub(super) fn ty(&mut self, syntax: &'a ast::Type) -> Checked<Qualified> {
        let base = match &syntax.kind {
            ast::TypeKind::Named(path) => match self.later_struct(syntax, path) {
                Some(symbols) => self.named_type(&symbols, &path.last)?,
                None => self.type_at(path)?,
            },
            ast::TypeKind::Decltype(value) => self.type_of(value)?,
            ast::TypeKind::Auto => return self.fail(syntax.span, "`auto` needs an initializer"),
            ast::TypeKind::Struct(_) | ast::TypeKind::Enum(_) => match self.inline_type(syntax) {
                Some(Symbol::Record(id)) => self.record_type(id, None, syntax.span)?.into(),
                Some(Symbol::Enum(id)) => Type::Enum(self.enum_type(id)?).into(),
                _ => return self.fail(syntax.span, "a type cannot be defined here"),
            },
        };
        let modified = self.apply_modifiers(base, syntax)?;
        self.with_dimensions(modified, &syntax.dims, syntax.span)
    }

    /// The struct or enum that a declaration's type defines in place.
    fn inline_type(&self, syntax: &ast::Type) -> Option<Symbol> {
        self.declared_at(match &syntax.kind {
            ast::TypeKind::Struct(record) => record_name(record),
            ast::TypeKind::Enum(it) => it.ident.map_or(it.span, |it| it.span),
            _ => return None,
        })
    }

    pub(super) fn type_of(&mut self, value: &'a ast::Expr) -> Checked<Qualified> {
        let value = self.unevaluated(value)?.into_characters();
        let is_const = match value.kind {
            ExprKind::Local(local) => self.frame.body.locals[local].qualifiers.is_const,
            ExprKind::Global(global) => self.defs.globals[global].qualifiers.is_const,
            _ => false,
        };
        Ok(Qualified { ty: value.ty, qualifiers: Qualifiers { is_const, ..Qualifiers::default() } })
    }

    /// What `struct S` names where no `S` is declared yet.
    fn later_struct(&self, syntax: &ast::Type, path: &ast::Path) -> Option<Symbols> {
        let name =
            path.as_ident().filter(|_| syntax.modifiers.contains(Modifiers::ELABORATED))?.name;
        self.lookup(name, Wanted::Type).is_empty().then_some(())?;
        self.decls
            .ancestors(self.env.scope)
            .map(|scope| self.decls.lookup_in(scope, name, Wanted::Type, ItemId(u32::MAX)))
            .find(|found| !found.is_empty())
    }

    /// The type of one variable, field or parameter.
    pub(super) fn declared_type(
        &mut self,
        syntax: &'a ast::Type,
        declarator: &'a ast::Declarator,
    ) -> Checked<Qualified> {
        let element = self.ty(syntax)?;
        if element.ty == Type::Void {
            return self.fail(syntax.span, "only a function's result can be `void`");
        }
        let mut declared =
            self.with_dimensions(element, &declarator.dims, declarator.ident.span)?;
        declared.qualifiers.row_major.get_or_insert(self.options.row_major);
        Ok(declared)
    }

    pub(super) fn with_dimensions(
        &mut self,
        mut element: Qualified,
        dims: &'a [Option<ast::Expr>],
        span: Span,
    ) -> Checked<Qualified> {
        for dim in dims.iter().rev() {
            if self.is_unsized(element.ty) {
                return self.fail(span, "only an array's first length can be left out");
            }
            let len = dim.as_ref().map_or(Ok(0), |len| self.array_length(len))?;
            element.ty = self.defs.types.array(element.ty, len);
            self.require_modest(element.ty, span)?;
        }
        Ok(element)
    }

    pub(super) fn require_modest(&mut self, ty: Type, span: Span) -> Checked<()> {
        let contents = self.defs.types.contents(ty);
        if contents.depth > MAX_NESTING {
            return Err(self.past_limit(
                self.at(span),
                format!("types are nested more than {MAX_NESTING} deep"),
            ));
        }
        if contents.has_number && contents.leaves > MAX_LEAVES {
            let name = self.display(ty);
            return Err(self.past_limit(
                self.at(span),
                format!("`{name}` holds more than {MAX_LEAVES} scalars"),
            ));
        }
        Ok(())
    }

    pub(super) fn is_unsized(&self, ty: Type) -> bool {
        matches!(ty, Type::Array(id) if self.defs.types[id].len == 0)
    }

    fn array_length(&mut self, len: &'a ast::Expr) -> Checked<u32> {
        let value = self.constant_int(len)?;
        match u32::try_from(value) {
            Ok(len @ 1..) => Ok(len),
            _ => self.fail(len.span, format!("an array cannot have {value} elements")),
        }
    }

    pub(super) fn apply_modifiers(
        &mut self,
        base: Qualified,
        syntax: &ast::Type,
    ) -> Checked<Qualified> {
        let Qualified { mut ty, mut qualifiers } = base;
        self.check_modified_type(ty, syntax)?;
        let has = |modifier| syntax.modifiers.contains(modifier);
        qualifiers.is_const |= has(Modifiers::CONST);
        qualifiers.precise |= has(Modifiers::PRECISE);
        qualifiers.coherent |= has(Modifiers::GLOBALLYCOHERENT);
        qualifiers.reorder_coherent |= has(Modifiers::REORDERCOHERENT);
        if has(Modifiers::REORDERCOHERENT)
            && self.options.shader_model < dxil_spec::ShaderModel::V6_9
        {
            return self.fail(syntax.span, "`reordercoherent` needs Shader Model 6.9");
        }
        if has(Modifiers::ROW_MAJOR) || has(Modifiers::COLUMN_MAJOR) {
            qualifiers.row_major = Some(has(Modifiers::ROW_MAJOR));
        } else if qualifiers.row_major.is_none() {
            qualifiers.row_major = syntax.pack_matrix.map(|order| order == Orientation::RowMajor);
        }
        if has(Modifiers::UNORM) || has(Modifiers::SNORM) {
            qualifiers.norm = Some(if has(Modifiers::UNORM) { Norm::Unorm } else { Norm::Snorm });
        }
        if let (true, Type::Numeric(numeric)) = (has(Modifiers::UNSIGNED), ty) {
            ty = numeric.with_scalar(unsigned(numeric.scalar)).into();
        }
        Ok(Qualified { ty, qualifiers })
    }

    pub(super) fn type_at(&mut self, path: &'a ast::Path) -> Checked<Qualified> {
        let symbols = self.lookup_path(path, Wanted::Type)?;
        if !symbols.is_empty() {
            return self.named_type(&symbols, &path.last);
        }
        let scope = self.qualifier_scope(path)?.filter(|&scope| scope != self.root);
        if scope.is_none()
            && let Some(builtin) = self.builtin_type(path.last.ident.name, &path.last)
        {
            return builtin;
        }
        let ast::Ident { name, span } = path.last.ident;
        if Numeric::named(name.as_str(), true).is_some() {
            return self.fail(span, format!("`{name}` needs `-enable-16bit-types`"));
        }
        let common = ["float", "float2", "float3", "float4", "float4x4", "uint", "int", "bool"];
        let names = ObjectKind::names().chain(common).collect();
        Err(self.unknown("type", path.last.ident, scope, names))
    }

    /// The type that `segment` names, given the symbols that its name has.
    pub(super) fn named_type(
        &mut self,
        symbols: &[Symbol],
        segment: &'a ast::Segment,
    ) -> Checked<Qualified> {
        let named = self.deferred_type(symbols, segment)?;
        self.define_deferred(named.ty, segment.ident.span).map(|()| named)
    }

    /// As [`Self::named_type`], but a struct may still lack its members.
    pub(super) fn deferred_type(
        &mut self,
        symbols: &[Symbol],
        segment: &'a ast::Segment,
    ) -> Checked<Qualified> {
        let ast::Ident { name, span } = segment.ident;
        if let Symbol::BuiltinTemplate(name) = symbols[0] {
            return self.builtin_type(name, segment).unwrap_or(Err(Reported));
        }
        let args = segment.args.as_deref().map(|args| self.deferred_args(args)).transpose()?;
        // In `typedef struct S {} S;` the struct serves, and the alias might be under way.
        let record = symbols.iter().find(|symbol| matches!(symbol, Symbol::Record(_)));
        let symbol = *record.unwrap_or(&symbols[0]);
        if let Some((env, name)) = self.decls.name_of(symbol) {
            self.refer(span, self.at_in(env, name));
        }
        match (symbol, args) {
            (Symbol::Record(id), args) => Ok(self.deferred_record(id, args, span)?.into()),
            (Symbol::Type(own), None) => Ok(own),
            (Symbol::Type(Qualified { ty: Type::Struct(id), .. }), args)
                if let (true, Some(decl)) =
                    (self.defs.types[id].is_instance, self.defs.types[id].decl) =>
            {
                let template = self.find(decl)?.as_record().ok_or(Reported)?;
                Ok(self.deferred_record(template, args, span)?.into())
            }
            (Symbol::Enum(id), None) => Ok(Type::Enum(self.enum_type(id)?).into()),
            (Symbol::Alias(id), args)
                if let alias @ AliasDecl { params: Some(params), .. } = self.decls.alias(id) =>
            {
                let given = args.unwrap_or_default().into_iter().map(Some).collect();
                let (env, _) = self.bind_template(alias.env, params, given, self.at(span))?;
                self.apart(env, |this| this.aliased_type(alias))
            }
            (Symbol::Alias(id), None) => self.alias(id),
            (Symbol::Namespace(_), _) => self.fail(span, format!("`{name}` is a namespace")),
            _ => self.fail(span, format!("`{name}` is not a template")),
        }
    }

    /// One that is no template.
    pub(super) fn alias(&mut self, id: AliasId) -> Checked<Qualified> {
        let alias = self.decls.alias(id);
        let origin = (alias.env, alias.declarator.ident);
        self.lazily(
            origin,
            |known| known.aliases.entry(id).or_default(),
            |this| this.aliased_type(alias),
        )
    }

    pub(super) fn aliased_type(&mut self, alias: AliasDecl<'a>) -> Checked<Qualified> {
        self.check_declarator(alias.syntax, alias.declarator, Declaration::Alias);
        let mut element = self.ty(alias.syntax)?;
        if alias.params.is_none()
            && alias.declarator.dims.is_empty()
            && !matches!(element.ty, Type::Array(_))
        {
            element.qualifiers.alias = Some(alias.declarator.ident.name);
        }
        self.with_dimensions(element, &alias.declarator.dims, alias.syntax.span)
    }

    /// `None` if the language has no type of this name.
    pub(super) fn builtin_type(
        &mut self,
        name: Name,
        segment: &'a ast::Segment,
    ) -> Option<Checked<Qualified>> {
        let name = name.as_str();
        if let Some(numeric) = Numeric::named(name, self.options.native_16bit) {
            let wider = numeric.scalar.plain();
            if wider != numeric.scalar && wider.is_spelt_minimum() {
                let message =
                    format!("`{}` is promoted to `{}`", numeric.scalar.name(), wider.name());
                self.warn("conversion", self.at(segment.ident.span), message);
            }
            return Some(Ok(Type::from(numeric).into()));
        }
        Some(match name {
            "void" => Ok(Type::Void.into()),
            "string" => Ok(Type::String.into()),
            "vector" | "matrix" => self.shaped_type(segment, name == "matrix"),
            "HitObject" if self.options.shader_model >= dxil_spec::ShaderModel::V6_9 => {
                Ok(self.defs.types.object(Object::plain(ObjectKind::HitObject)).into())
            }
            "InputPatch" => self.patch_type(segment, Patch::Input),
            "OutputPatch" => self.patch_type(segment, Patch::Output),
            _ => match ObjectKind::named(name) {
                Some((kind, access)) => self.object_type(segment, kind, access),
                None => Ok(self.defs.types.predefined(segment.ident.name)?.into()),
            },
        })
    }

    /// The element type in front of a built-in template's arguments, and the numbers after it.
    fn builtin_args(
        &mut self,
        segment: &'a ast::Segment,
    ) -> Checked<(Option<Qualified>, Vec<i128>)> {
        let mut args = segment.args.as_deref().unwrap_or_default();
        let mut element = None;
        if let [ast::TemplateArg::Type(first), rest @ ..] = args {
            (element, args) = (Some(self.ty(first)?), rest);
        }
        let numbers = self.template_args(args)?.into_iter().map(|arg| match arg {
            TemplateArg::Value(value) => Ok(value),
            _ => self.fail(segment.ident.span, "expected a number, not a type"),
        });
        Ok((element, numbers.collect::<Checked<_>>()?))
    }

    fn shaped_type(&mut self, segment: &'a ast::Segment, is_matrix: bool) -> Checked<Qualified> {
        let ast::Ident { name, span } = segment.ident;
        let (element, sizes) = self.builtin_args(segment)?;
        let element = element.unwrap_or(Type::FLOAT.into());
        let Type::Numeric(Numeric { scalar, shape: Shape::Scalar }) = element.ty else {
            let element = self.display(element.ty);
            return self.fail(span, format!("a {name} holds scalars, which `{element}` is not"));
        };
        if sizes.len() > 1 + usize::from(is_matrix) {
            return self.fail(span, format!("too many template arguments for `{name}`"));
        }
        let has_long_vectors =
            !is_matrix && self.options.shader_model >= dxil_spec::ShaderModel::V6_9;
        let most = if has_long_vectors { MAX_LANES } else { 4 };
        if let Some(size) = sizes.iter().find(|size| !(1..=most).contains(*size)) {
            return self.fail(span, format!("a {name}'s size is from 1 to {most}, and not {size}"));
        }
        let size = |index: usize| sizes.get(index).map_or(4, |&size| size as u16);
        let shape = if is_matrix {
            Shape::Matrix(size(0) as u8, size(1) as u8)
        } else {
            Shape::Vector(size(0))
        };
        let qualifiers = Qualifiers { norm: element.qualifiers.norm, ..Qualifiers::default() };
        Ok(Qualified { ty: Numeric::new(scalar, shape).into(), qualifiers })
    }

    fn patch_type(&mut self, segment: &'a ast::Segment, patch: Patch) -> Checked<Qualified> {
        let ast::Ident { name, span } = segment.ident;
        let (element, numbers) = self.builtin_args(segment)?;
        let (Some(element), &[points @ 1..=32]) = (element, &numbers[..]) else {
            return self
                .fail(span, format!("`{name}` takes a type, and from 1 to 32 control points"));
        };
        let qualifiers = Qualifiers { patch: Some(patch), ..element.qualifiers };
        Ok(Qualified { ty: self.defs.types.array(element.ty, points as u32), qualifiers })
    }

    fn object_type(
        &mut self,
        segment: &'a ast::Segment,
        kind: ObjectKind,
        access: Access,
    ) -> Checked<Qualified> {
        let mut object = Object { kind, access, element: Type::Void, count: 0 };
        let mut qualifiers = Qualifiers::default();
        if kind.is_feedback() {
            let args = self.template_args(segment.args.as_deref().unwrap_or_default())?;
            object.count = u32::from(args == [TemplateArg::Value(1)]);
        } else if kind == ObjectKind::RayQuery {
            object.count = self.query_flags(segment)?;
        } else if !matches!(kind, ObjectKind::Unsupported(_) | ObjectKind::Subobject(_)) {
            let (element, numbers) = self.builtin_args(segment)?;
            object.element =
                self.object_element(object, element.map(|e| e.ty), segment.ident.span)?;
            if numbers.len() > usize::from(kind.is_multisampled()) {
                let message = format!("too many template arguments for `{}`", object.name());
                return self.fail(segment.ident.span, message);
            }
            object.count = numbers.first().map_or(0, |&count| count.max(0) as u32);
            self.require_expandable(object.element, self.at(segment.ident.span))?;
            qualifiers.norm = element.and_then(|element| element.qualifiers.norm);
            let scalar = self.defs.types.numeric(object.element).map(|it| it.scalar);
            if kind.is_typed()
                && qualifiers.norm.is_some()
                && scalar.is_some_and(|it| it.bits() == 16)
            {
                return self
                    .fail(segment.ident.span, "a `unorm` or `snorm` element has 32-bit floats");
            }
        }
        Ok(Qualified { ty: self.defs.types.object(object), qualifiers })
    }

    /// As [`Object::query_flags`] reads them.
    fn query_flags(&mut self, segment: &'a ast::Segment) -> Checked<u32> {
        const FORCE_OMM_2_STATE: i128 = 0x400;
        let (ray, own) = match self.template_args(segment.args.as_deref().unwrap_or_default())?[..]
        {
            [] => (0, 0),
            [TemplateArg::Value(ray @ 0..0x10000)] => (ray, 0),
            [TemplateArg::Value(ray @ 0..0x10000), TemplateArg::Value(own @ 0..0x10000)] => {
                (ray, own)
            }
            _ => {
                return self.fail(
                    segment.ident.span,
                    "`RayQuery` takes the flags of its rays, and perhaps its own",
                );
            }
        };
        let problem = match self.options.shader_model >= dxil_spec::ShaderModel::V6_9 {
            false if own != 0 => "a query's own flags need Shader Model 6.9",
            true if ray & FORCE_OMM_2_STATE != 0 && own & 1 == 0 => {
                "`RAY_FLAG_FORCE_OMM_2_STATE` needs `RAYQUERY_FLAG_ALLOW_OPACITY_MICROMAPS`"
            }
            _ => return Ok((own << 16 | ray) as u32),
        };
        self.fail(segment.ident.span, problem)
    }

    fn object_element(
        &mut self,
        object: Object,
        element: Option<Type>,
        span: Span,
    ) -> Checked<Type> {
        let (kind, types) = (object.kind, &self.defs.types);
        let has_none = kind.is_sampler()
            || matches!(kind, ObjectKind::ByteAddressBuffer | ObjectKind::AccelerationStructure)
            || object.node_flags().is_some_and(|it| it.contains(dxil_spec::NodeFlags::EMPTY));
        let problem = match element {
            None if has_none => return Ok(Type::Void),
            None if kind.is_typed() => return Ok(Type::vector(Scalar::F32, 4)),
            None => "needs an element type",
            Some(_) if has_none => "takes no element type",
            Some(Type::Void | Type::String) => "needs an element that holds numbers",
            Some(ty) if types.contents(ty).object_fields > 0 => "cannot hold resources",
            Some(ty)
                if object.node_flags().is_some()
                    && !(types.is_payload(ty) && types.contents(ty).has_number) =>
            {
                "holds a struct of numbers and short vectors"
            }
            Some(ty) if !kind.is_structured() && types.contents(ty).has_long_vector => {
                "cannot hold a vector of more than four lanes"
            }
            Some(ty) if kind.is_constants() && !matches!(ty, Type::Struct(_)) => "holds a struct",
            Some(ty) if kind == ObjectKind::Buffer && !self.is_texel(ty) => {
                "holds up to four numbers of one type, in at most 16 bytes"
            }
            Some(ty)
                if kind.is_typed() && kind != ObjectKind::Buffer && !self.is_vector_texel(ty) =>
            {
                "holds a scalar or a vector of at most 16 bytes"
            }
            Some(ty) => return Ok(ty),
        };
        self.fail(span, format!("`{}` {problem}", object.name()))
    }

    fn is_texel(&self, ty: Type) -> bool {
        let types = &self.defs.types;
        let leaves = if types.leaf_count(ty) <= 4 { types.leaves(ty) } else { Vec::new() };
        leaves.first().is_some_and(|&first| leaves.iter().all(|&leaf| leaf == first))
            && types.size(ty, false, Packing::Natural) <= 16
    }

    fn is_vector_texel(&self, ty: Type) -> bool {
        let numeric = self.defs.types.numeric(ty);
        numeric.is_some_and(|it| !matches!(it.shape, Shape::Matrix(..))) && self.is_texel(ty)
    }
}

fn unsigned(scalar: Scalar) -> Scalar {
    match scalar {
        Scalar::Min16Int => Scalar::Min16Uint,
        Scalar::ExactMin16Int => Scalar::ExactMin16Uint,
        Scalar::I16 => Scalar::U16,
        Scalar::I32 => Scalar::U32,
        Scalar::I64 => Scalar::U64,
        other => other,
    }
}
