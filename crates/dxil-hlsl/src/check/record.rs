//! Structs, instances of struct templates, and enums.

use dxil_hlsl_syntax::ast::{self, DeclKind, Modifiers};
use dxil_hlsl_syntax::{Diagnostic, Name, Place, Span};
use la_arena::{ArenaMap, Idx};
use rustc_hash::FxHashMap;

use super::attribute::Target;
use super::declare::{EnumDecl, RecordDecl};
use super::modifier::Declaration;
use super::scope::{ScopeId, ScopeKind, Symbol};
use super::specialisation::Specialisation;
use super::template::TemplateArg;
use super::{Checked, Checker, Env, Lazy, Qualified, Reported};
use crate::constant;
use crate::types::{BitField, Bits, Enum, Field, Scalar, Struct, Type};

type RecordId = Idx<RecordDecl<'static>>;

#[derive(Default)]
pub(super) struct Records<'a> {
    pub structs: ArenaMap<Idx<Struct>, StructInfo<'a>>,
    pub enum_scopes: ArenaMap<Idx<Enum>, ScopeId>,
    instances: FxHashMap<(RecordId, Vec<TemplateArg>), Checked<Idx<Struct>>>,
    pub predefined: FxHashMap<Name, Type>,
}

pub(super) struct StructInfo<'a> {
    pub name: Name,
    /// Holds the members.
    pub scope: ScopeId,
    pub template: Option<RecordId>,
    pub args: Vec<TemplateArg>,
    /// The values of its definition's parameters, which in a specialisation are not `args`.
    pub bound: Vec<TemplateArg>,
    /// The fields as written, without the base's.
    pub members: Vec<Member<'a>>,
    /// The field that it is, if it stands in another struct with neither a name nor a declarator.
    pub unnamed_member: Option<FieldRef>,
}

#[derive(Clone, Copy)]
pub(super) struct Member<'a> {
    pub field: FieldRef,
    pub declarator: &'a ast::Declarator,
    pub modifiers: Modifiers,
    pub at: Place,
}

#[derive(Clone, Copy)]
pub(super) struct FieldRef {
    pub owner: Idx<Struct>,
    /// Among the stored fields.
    pub index: usize,
    pub ty: Type,
    pub bits: Option<Bits>,
}

/// The stored fields of a struct under construction.
#[derive(Default)]
struct Fields {
    stored: Vec<Field>,
    bit_fields: Vec<BitField>,
    /// If the last one holds bit fields, how many bits it has and how many are taken.
    open_unit: Option<(u32, u32)>,
}

impl<'a> Checker<'a> {
    pub(super) fn record_type(
        &mut self,
        id: RecordId,
        args: Option<Vec<TemplateArg>>,
        span: Span,
    ) -> Checked<Type> {
        let at = self.at(span);
        let family = self.record_family(id);
        let primary = self.primary(&family);
        let args = match (primary.params, args) {
            (None, None) => Vec::new(),
            (None, Some(_)) => return self.fail(span, "this struct is not a template"),
            (Some(params), args) => {
                let given = args.unwrap_or_default().into_iter().map(Some).collect();
                self.bind_template(primary.env, params, given, at)?.1
            }
        };
        let key = (family[0], args);
        if let Some(&known) = self.records.instances.get(&key) {
            return known.map(Type::Struct);
        }
        let (syntax, env, bound) = self.record_definition(&family, &key.1, at)?;
        let own_name = syntax.path.as_ref().map(|path| path.last.ident.name).or(primary.alias);
        let name = own_name.unwrap_or(Name::new("anonymous"));
        let full_name = self.instance_name(name, &key.1, at)?;
        let template = primary.params.map(|_| family[0]);
        let id = self.new_struct(name, &full_name, env.scope, template, key.1.clone());
        self.records.structs[id].bound = bound;
        if own_name.is_none() {
            self.program.types.structs[id].reflected_name.clear();
        }
        self.records.instances.insert(key.clone(), Ok(id));
        let env = env.in_scope(self.records.structs[id].scope);
        let result = self.within(env, |this| this.define_members(id, syntax)).map(|()| id);
        match self.remember(result) {
            Lazy::Known(known) => self.records.instances.insert(key, known),
            _ => self.records.instances.remove(&key),
        };
        result.map(Type::Struct)
    }

    pub(super) fn new_struct(
        &mut self,
        name: Name,
        full_name: &str,
        outer: ScopeId,
        template: Option<RecordId>,
        args: Vec<TemplateArg>,
    ) -> Idx<Struct> {
        let qualified = self.qualified_name(outer, full_name);
        let reflected_name = self.clang_name(outer, name, &args);
        let declared = Struct { name: qualified, reflected_name, ..Struct::default() };
        let id = self.program.types.structs.alloc(declared);
        let scope = self.new_scope(outer, ScopeKind::Struct(id));
        self.scopes[scope].replace(name, Symbol::Type(Type::Struct(id).into()));
        let (bound, members, unnamed_member) = Default::default();
        let info = StructInfo { name, scope, template, args, bound, members, unnamed_member };
        self.records.structs.insert(id, info);
        id
    }

    /// All the declarations, definitions and specialisations of one name, in order.
    fn record_family(&self, id: RecordId) -> smallvec::SmallVec<[RecordId; 2]> {
        let record = self.decls.record(id);
        let Some(path) = &record.syntax.path else { return smallvec::smallvec![id] };
        let symbols = self.scopes[record.env.scope].all(path.last.ident.name);
        symbols.filter_map(|s| if let Symbol::Record(id) = s { Some(id) } else { None }).collect()
    }

    /// The declaration that gives the parameters their defaults, or else the first.
    fn primary(&self, family: &[RecordId]) -> RecordDecl<'a> {
        use ast::TemplateParamKind::{Type, Value};
        let has_default = |param: &ast::TemplateParam| {
            matches!(param.kind, Type { default: Some(_) } | Value { default: Some(_), .. })
        };
        let mut all = family.iter().map(|&id| self.decls.record(id));
        let with_defaults = all.find(|record| record.head().params.iter().any(has_default));
        with_defaults.unwrap_or(self.decls.record(family[0]))
    }

    /// The definition that serves for `args`: the most specific one that fits.
    fn record_definition(
        &mut self,
        family: &[RecordId],
        args: &[TemplateArg],
        at: Place,
    ) -> Checked<(&'a ast::Struct, Env, Vec<TemplateArg>)> {
        let mut general: Option<RecordDecl> = None;
        let mut special = Vec::new();
        for &id in family {
            let record = self.decls.record(id);
            let last = record.syntax.path.as_ref().map(|path| &path.last);
            match (last.and_then(|last| last.args.as_deref()), general) {
                _ if record.syntax.members.is_none() => {}
                (Some(patterns), _) => {
                    special.push(Specialisation {
                        head: record.head(),
                        patterns,
                        decl: record.syntax,
                    });
                }
                (None, Some(first)) if let Some(last) = last => {
                    let first = first.env.at(first.syntax.span);
                    return self
                        .within(record.env, |this| Err(this.redefinition(last.ident, first)));
                }
                (None, _) => general = Some(record),
            }
        }
        let primary = self.primary(family).head();
        if let Some(best) = self.best_specialisation(primary, special, args, at) {
            return Ok(best);
        }
        if general.is_none() {
            general = self.distant_record(self.decls.record(family[0]), at);
        }
        let Some(record) = general else {
            let first = self.decls.record(family[0]);
            let error = Diagnostic::error(at, "this struct is declared, but has no definition");
            let declared = Some(first.env.at(first.syntax.span));
            return Err(self.report(error.with_note(declared, "it is declared here")));
        };
        let Some(params) = record.params else {
            return Ok((record.syntax, record.env, Vec::new()));
        };
        let given = args.iter().copied().map(Some).collect();
        let (env, bound) = self.bind_template(record.env, params, given, at)?;
        Ok((record.syntax, env, bound))
    }

    /// The `template <class T> struct Outer<T>::Inner { ... }` that defines `declared`.
    fn distant_record(&mut self, declared: RecordDecl<'a>, at: Place) -> Option<RecordDecl<'a>> {
        let (name, home) = (declared.syntax.path.as_ref()?.last.ident.name, declared.env.scope);
        let ScopeKind::Struct(owner) = self.scopes[home].kind else { return None };
        let given: Vec<_> = self.records.structs[owner].bound.iter().copied().map(Some).collect();
        self.decls.distant_records.get(&name)?.clone().into_iter().find_map(
            |(decl, syntax, env)| {
                self.attempt(|this| {
                    let (outer, path) = (&decl.templates[0], syntax.path.as_ref().ok_or(Reported)?);
                    let around = this.bind_template(env, outer, given.clone(), at)?.0;
                    if this.within(around, |this| this.qualifier_scope(path))? != Some(home) {
                        return Err(Reported);
                    }
                    let env = this.bind_template(env.in_scope(home), outer, given.clone(), at)?.0;
                    let params = decl.templates.get(1).map(Vec::as_slice);
                    Ok(RecordDecl { syntax, params, env, alias: None })
                })
            },
        )
    }

    fn define_members(&mut self, id: Idx<Struct>, syntax: &'a ast::Struct) -> Checked<()> {
        self.check_attributes(&syntax.attributes, Target::OtherDecl);
        let mut fields = Fields::default();
        for base in &syntax.bases {
            self.inherit(id, base, &mut fields)?;
        }
        let has_base = !fields.stored.is_empty();
        let mut result = Ok(());
        for member in syntax.members.iter().flatten() {
            match &member.kind {
                DeclKind::Variables(ast::Declarators { ty, declarators })
                    if !ty.modifiers.contains(Modifiers::STATIC) =>
                {
                    self.check_attributes(&member.attributes, Target::OtherDecl);
                    for declarator in declarators {
                        result = result.and(self.define_field(id, ty, declarator, &mut fields));
                    }
                }
                DeclKind::Struct(inner) if inner.path.is_none() => {
                    result = result.and(self.define_unnamed_member(id, inner, &mut fields));
                }
                _ => self.declare(member, 0),
            }
        }
        self.program.types.structs[id].bit_fields = fields.bit_fields;
        self.program.types.complete_struct(id, fields.stored, has_base);
        let record = &mut self.program.types.structs[id];
        (record.is_interface, record.is_class) = (syntax.is_interface, syntax.is_class);
        result.and_then(|()| self.require_modest(Type::Struct(id), syntax.span))
    }

    /// Its fields are named as if they were the outer struct's own.
    fn define_unnamed_member(
        &mut self,
        owner: Idx<Struct>,
        syntax: &'a ast::Struct,
        fields: &mut Fields,
    ) -> Checked<()> {
        let record = self.declare_record(syntax, None, None);
        let ty @ Type::Struct(id) = self.record_type(record, None, syntax.span)? else {
            unreachable!("a record is a struct")
        };
        let mut members = syntax.members.iter().flatten();
        if let Some(method) = members.find(|it| matches!(it.kind, DeclKind::Function(_))) {
            return self.fail(method.span, "a member without a name cannot have methods");
        }
        let field = FieldRef { owner, index: fields.stored.len(), ty, bits: None };
        fields.stored.push(Field { name: Name::new(""), ty, qualifiers: Default::default() });
        fields.open_unit = None;
        self.records.structs[id].unnamed_member = Some(field);
        self.name_fields_of(id)
    }

    fn name_fields_of(&mut self, inner: Idx<Struct>) -> Checked<()> {
        for Member { field, declarator, .. } in self.records.structs[inner].members.clone() {
            self.name_field(declarator.ident, field)?;
        }
        let fields = self.program.types[inner].fields.clone();
        fields.into_iter().try_for_each(|field| match field.ty {
            Type::Struct(id) if self.records.structs[id].unnamed_member.is_some() => {
                self.name_fields_of(id)
            }
            _ => Ok(()),
        })
    }

    fn name_field(&mut self, ident: ast::Ident, field: FieldRef) -> Checked<()> {
        let earlier = self.scopes[self.env.scope].all(ident.name).find_map(|symbol| {
            let Symbol::Field(earlier) = symbol else { return None };
            let members = &self.records.structs[earlier.owner].members;
            members.iter().find(|it| it.declarator.ident.name == ident.name).map(|it| it.at)
        });
        if let Some(first) = earlier {
            return Err(self.redefinition(ident, first));
        }
        self.define(ident.name, Symbol::Field(field));
        Ok(())
    }

    fn inherit(
        &mut self,
        id: Idx<Struct>,
        syntax: &'a ast::Type,
        fields: &mut Fields,
    ) -> Checked<()> {
        let Qualified { ty, qualifiers } = self.ty(syntax)?;
        self.require_complete(ty, syntax.span)?;
        let Type::Struct(base) = ty else {
            return self.fail(syntax.span, format!("`{}` cannot be a base", self.display(ty)));
        };
        if self.program.types[base].is_interface {
            return Ok(());
        }
        if !fields.stored.is_empty() {
            return self.fail(syntax.span, "a struct has at most one base");
        }
        let StructInfo { name, scope, .. } = self.records.structs[base];
        fields.stored.push(Field { name, ty, qualifiers });
        let is_dependent = self.mentions_template_parameter(syntax.span);
        let own = &mut self.scopes[self.records.structs[id].scope];
        own.include(scope, self.env.item);
        own.has_dependent_base = is_dependent;
        Ok(())
    }

    fn mentions_template_parameter(&self, span: Span) -> bool {
        let tokens = &self.unit.items[self.env.item.0 as usize].tokens;
        let scopes = self.ancestors(self.env.scope).map(|scope| &self.scopes[scope]);
        scopes.filter(|scope| scope.kind == ScopeKind::Template).any(|scope| {
            let mut written = tokens[span.start as usize..span.end as usize].iter();
            written.any(|token| scope.all(token.text).next().is_some())
        })
    }

    fn require_complete(&mut self, ty: Type, span: Span) -> Checked<()> {
        match self.program.types.innermost(ty) {
            Type::Struct(id) if !self.program.types[id].is_complete => {
                self.fail(span, format!("`{}` cannot contain itself", self.program.types[id].name))
            }
            _ => Ok(()),
        }
    }

    fn define_field(
        &mut self,
        owner: Idx<Struct>,
        syntax: &'a ast::Type,
        declarator: &'a ast::Declarator,
        fields: &mut Fields,
    ) -> Checked<()> {
        let ast::Ident { name, span } = declarator.ident;
        let Qualified { ty, qualifiers } = self.declared_type(syntax, declarator)?;
        self.require_complete(ty, span)?;
        if self.is_unsized(ty) {
            return self.fail(span, "an array in a struct needs a length");
        }
        self.check_declarator(syntax, declarator, Declaration::Field);
        let bits = match &declarator.annotations.bit_width {
            Some(width) => {
                Some(self.allocate_bits(Field { name, ty, qualifiers }, width, fields)?)
            }
            None => {
                fields.stored.push(Field { name, ty, qualifiers });
                fields.open_unit = None;
                None
            }
        };
        if name.as_str().is_empty() {
            return Ok(());
        }
        let field = FieldRef { owner, index: fields.stored.len().saturating_sub(1), ty, bits };
        self.name_field(declarator.ident, field)?;
        let at = self.at(span);
        self.records.structs[owner].members.push(Member {
            field,
            declarator,
            modifiers: syntax.modifiers,
            at,
        });
        Ok(())
    }

    /// Neighbours share an integer if their types have one size and their bits fit.
    fn allocate_bits(
        &mut self,
        field: Field,
        width: &'a ast::Expr,
        fields: &mut Fields,
    ) -> Checked<Bits> {
        self.require_version(2021, width.span, "bit fields")?;
        let Some(scalar) = self.integer_scalar(field.ty) else {
            return self.fail(width.span, "a bit field is an integer or an enum");
        };
        let unit = if scalar == Scalar::Bool { Scalar::U32 } else { scalar };
        let size = unit.bits();
        let width = match u32::try_from(self.constant_int(width)?) {
            Ok(bits) if bits <= size && (bits > 0 || field.name.as_str().is_empty()) => bits,
            _ => return self.fail(width.span, format!("this bit field has from 1 to {size} bits")),
        };
        let offset = match fields.open_unit {
            _ if width == 0 => size,
            Some((open, taken)) if open == size && taken + width <= size => taken,
            _ => {
                fields.stored.push(Field { name: Name::new(""), ty: Type::scalar(unit), ..field });
                0
            }
        };
        fields.open_unit = Some((size, offset + width));
        let (bits, Field { name, ty, .. }) = (Bits { offset, width }, field);
        let unit = fields.stored.len().saturating_sub(1);
        fields.bit_fields.extend((width > 0).then_some(BitField { name, ty, unit, bits }));
        Ok(bits)
    }

    /// The scalar of an integer, a `bool` or an enum.
    pub(super) fn integer_scalar(&self, ty: Type) -> Option<Scalar> {
        let numeric = self.program.types.numeric(ty)?;
        (numeric.lanes() == 1 && !numeric.scalar.is_float()).then_some(numeric.scalar)
    }

    pub(super) fn enum_type(&mut self, id: Idx<EnumDecl<'static>>) -> Checked<Type> {
        let EnumDecl { syntax, env, .. } = self.decls.enumeration(id);
        let anonymous = || ast::Ident { name: Name::new("anonymous"), span: syntax.span };
        let ident = syntax.ident.unwrap_or_else(anonymous);
        let define = |this: &mut Self| this.define_enum(syntax, ident.name);
        self.lazily((env, ident), |this| &mut this.decls.enumeration_mut(id).ty, define)
    }

    fn define_enum(&mut self, syntax: &'a ast::Enum, name: Name) -> Checked<Type> {
        self.require_version(2017, syntax.span, "enums")?;
        let written = syntax.underlying.as_ref().map_or(Ok(Type::INT.into()), |ty| self.ty(ty))?;
        let Some(underlying) = self.integer_scalar(written.ty) else {
            return self.fail(syntax.span, "an enum's underlying type is an integer");
        };
        let name = self.qualified_name(self.env.scope, name.as_str());
        let is_scoped = syntax.is_scoped;
        let is_shown_unsigned = !is_scoped && syntax.underlying.is_none();
        let id =
            self.program.types.enums.alloc(Enum { name, underlying, is_scoped, is_shown_unsigned });
        let scope = self.new_scope(self.env.scope, ScopeKind::Plain);
        self.records.enum_scopes.insert(id, scope);
        self.env.scope = scope;
        let mut values = Vec::with_capacity(syntax.variants.len());
        let mut next = 0;
        for variant in &syntax.variants {
            let value =
                variant.value.as_ref().map_or(Ok(next), |value| self.constant_int(value))?;
            let bits = constant::int(value as u64, underlying);
            // Until the closing brace, a variant is a plain integer.
            self.define(variant.ident.name, Symbol::Value(bits, Type::scalar(underlying)));
            values.push(bits);
            self.program.types.enums[id].is_shown_unsigned &= value >= 0;
            next = value + 1;
        }
        for (variant, bits) in syntax.variants.iter().zip(values) {
            self.scopes[scope].replace(variant.ident.name, Symbol::Value(bits, Type::Enum(id)));
        }
        Ok(Type::Enum(id))
    }
}
