//! Structs, and instances of struct templates.

use std::hash::BuildHasher;

use dxil_hlsl_syntax::ast::{self, DeclKind};
use dxil_hlsl_syntax::{Diagnostic, Name, Span};

use super::attribute::Target;
use super::item::are_fields;
use super::modifier::Declaration;
use super::specialisation::Specialisation;
use super::template::Head;
use super::{Checked, Checker, Lazy, Rank, Reported};
use crate::Loc;
use crate::identity::{DeclId, Parent};
use crate::names::{Env, RecordDecl, RecordId, ScopeId, ScopeKind, Symbol};
use crate::types::{
    BitField, Bits, Field, FieldRef, Members, Qualified, Scalar, Struct, StructId, TemplateArg,
    Type,
};

/// The members of a struct under construction.
#[derive(Default)]
struct Fields {
    members: Members,
    /// If the last stored field holds bit fields, how many bits it has and how many are taken.
    open_unit: Option<(u32, u32)>,
}

impl<'a> Checker<'a> {
    pub(super) fn record_type(
        &mut self,
        id: RecordId,
        args: Option<Vec<TemplateArg>>,
        span: Span,
    ) -> Checked<Type> {
        let ty = self.deferred_record(id, args, span)?;
        self.define_deferred(ty, span).map(|()| ty)
    }

    /// Leaves an instance, or a struct that is only declared, to [`Self::define_deferred`].
    pub(super) fn deferred_record(
        &mut self,
        id: RecordId,
        args: Option<Vec<TemplateArg>>,
        span: Span,
    ) -> Checked<Type> {
        let (at, family) = (self.at(span), self.record_family(id));
        let primary = self.primary(&family);
        let args = match (primary.params, args) {
            (None, None) => Vec::new(),
            (None, Some(_)) => return self.fail(span, "this struct is not a template"),
            (Some(params), args) => {
                let given = args.unwrap_or_default().into_iter().map(Some).collect();
                self.bind_template(primary.env, params, given, at)?.1
            }
        };
        let key = (self.id_of(Symbol::Record(family[0])), args);
        let id = match self.defs.types.find_struct(&key) {
            Some(id) => id,
            None => {
                let declared = self.declared_struct(primary, &key, at)?;
                self.defs.types.declare_struct(key, declared)
            }
        };
        match self.known.structs.get(&id) {
            Some(&Lazy::Known(known)) => known?,
            Some(Lazy::Busy) => {}
            _ if primary.params.is_some()
                || family.iter().all(|&it| self.decls.record(it).syntax.members.is_none()) => {}
            _ if self.is_shared(primary.env, Rank::Type) => {
                self.ask(primary.env, |cx| cx.struct_def(id))?;
                self.known.structs.insert(id, Lazy::Known(Ok(())));
            }
            _ => self.define_struct(id, at)?,
        }
        Ok(Type::Struct(id))
    }

    pub(super) fn define_deferred(&mut self, ty: Type, span: Span) -> Checked<()> {
        let Type::Struct(id) = ty else { return Ok(()) };
        let record = &self.defs.types[id];
        match self.known.structs.get(&id) {
            Some(&Lazy::Known(known)) => known,
            Some(Lazy::Busy) => Ok(()),
            _ if record.is_complete && !record.is_instance => Ok(()),
            _ => self.define_struct(id, self.at(span)),
        }
    }

    /// All that is known of a struct before its members are.
    fn declared_struct(
        &mut self,
        RecordDecl { syntax, params, env, alias }: RecordDecl,
        (decl, args): &(DeclId, Vec<TemplateArg>),
        at: Loc,
    ) -> Checked<Struct> {
        let own_name = syntax.path.as_ref().map(|path| path.last.ident.name).or(alias);
        let ident = own_name.unwrap_or(Name::new("anonymous"));
        let name = self.instance_name(ident, args, at)?;
        Ok(Struct {
            name: self.qualified_name(env.scope, &name),
            reflected_name: own_name
                .map(|it| self.clang_name(env.scope, it, args))
                .unwrap_or_default(),
            outer: self.outer_path(env.scope),
            decl: Some(*decl),
            is_instance: params.is_some(),
            args: args.clone(),
            tag: self
                .tag(*decl, own_name.is_none(), args)
                .wrapping_add(self.hidden_depth(env.scope)),
            is_interface: syntax.is_interface,
            is_class: syntax.is_class,
            ..Struct::named(ident)
        })
    }

    /// The [tag](Struct::tag) of a type with this declaration.
    pub(super) fn tag(&self, decl: DeclId, is_unnamed: bool, args: &[TemplateArg]) -> u64 {
        let (types, key) = (&self.defs.types, self.defs.decls[decl]);
        let own = match key.parent {
            Parent::Body(body) => rustc_hash::FxBuildHasher
                .hash_one((key.at, &self.defs.functions[body.function].symbol)),
            Parent::Struct(outer) if !is_unnamed => types[outer].tag,
            _ if is_unnamed => rustc_hash::FxBuildHasher.hash_one(key.at),
            _ => 0,
        };
        types.tag_of(args.iter().filter_map(|it| it.as_type())).wrapping_add(own)
    }

    /// Works out the struct's fields. `at` is a place that needs it.
    pub(super) fn define_struct(&mut self, id: StructId, at: Loc) -> Checked<()> {
        self.known.structs.insert(id, Lazy::Busy);
        let result = self
            .enter_struct(id, at)
            .and_then(|(syntax, env)| self.apart(env, |this| this.define_members(id, syntax)));
        let known = self.remember(result);
        if matches!(known, Lazy::Unknown) {
            self.known.struct_scopes.remove(&id);
        }
        self.known.structs.insert(id, known);
        result
    }

    /// Finds the struct's definition, and opens an empty scope for its members.
    fn enter_struct(&mut self, id: StructId, at: Loc) -> Checked<(&'a ast::Struct, Env)> {
        let declared = &self.defs.types[id];
        let record = self.find(declared.decl.ok_or(Reported)?)?.as_record().ok_or(Reported)?;
        let (syntax, env, bound) =
            self.record_definition(&self.record_family(record), &declared.args, at)?;
        let scope = self.open_struct_scope(id, env.scope);
        self.decls[scope].bound = bound;
        Ok((syntax, env.in_scope(scope)))
    }

    fn open_struct_scope(&mut self, id: StructId, outer: ScopeId) -> ScopeId {
        let scope = self.decls.new_scope(outer, ScopeKind::Struct(id));
        self.decls[scope].replace(self.defs.types[id].ident, Symbol::Type(Type::Struct(id).into()));
        self.known.struct_scopes.insert(id, scope);
        scope
    }

    /// The scope of a struct's members, which may have been defined by another query.
    pub(super) fn struct_scope(&mut self, id: StructId) -> Checked<ScopeId> {
        let record = &self.defs.types[id];
        if let Some(&scope) = self.known.struct_scopes.get(&id) {
            return Ok(scope);
        }
        let scope = match record.decl.map(|it| self.defs.decls[it].at) {
            None => self.open_struct_scope(id, self.root),
            Some(at) if !record.is_complete => {
                return self.define_struct(id, at).map(|()| self.known.struct_scopes[&id]);
            }
            Some(at) => {
                let (syntax, env) = self.enter_struct(id, at)?;
                self.known.structs.insert(id, Lazy::Known(Ok(())));
                self.apart(env, |this| this.declare_members(id, syntax))?;
                env.scope
            }
        };
        for (&name, &field) in &record.names {
            self.decls[scope].replace(name, Symbol::Field(field));
        }
        Ok(scope)
    }

    /// All of [`define_members`](Self::define_members) but for the fields.
    fn declare_members(&mut self, id: StructId, syntax: &'a ast::Struct) -> Checked<()> {
        if let Some(base) = self.defs.types.base_of(id) {
            self.include_base(base, syntax)?;
        }
        for member in syntax.members.iter().flatten() {
            match &member.kind {
                DeclKind::Variables(it) if are_fields(it) => {
                    self.decls.declare_inline_type(self.env, &it.ty, None)
                }
                DeclKind::Struct(inner) if inner.path.is_none() => _ = self.declare_unnamed(inner),
                _ => self.declare(member),
            }
        }
        self.declare_distant_members(id);
        Ok(())
    }

    /// Those such as `struct Outer::Inner { ... };`.
    fn declare_distant_members(&mut self, id: StructId) {
        let distant = self.cx.decls.file().distant_members.get(&self.defs.types[id].ident);
        for &(decl, env) in distant.into_iter().flatten() {
            let (name, owner) = match &decl.kind {
                DeclKind::Struct(it) => (it.path.as_ref().map(|it| it.last.ident.name), None),
                DeclKind::Variables(it) => {
                    let first = &it.declarators[0];
                    (Some(first.ident.name), first.owner.as_deref())
                }
                _ => continue,
            };
            if name.is_none_or(|name| self.decls[self.env.scope].all(name).next().is_none()) {
                continue;
            }
            let home = self.attempt(|this| {
                this.within(env, |this| match (&decl.kind, owner) {
                    (DeclKind::Struct(it), _) => {
                        this.qualifier_scope(it.path.as_ref().ok_or(Reported)?)
                    }
                    (_, owner) => this.path_scope(owner.ok_or(Reported)?).map(Some),
                })
            });
            if home == Some(Some(self.env.scope)) {
                self.decls.declare(env.in_scope(self.env.scope), decl);
                self.report_declarations();
            }
        }
    }

    /// All the declarations, definitions and specialisations of one name, in order.
    fn record_family(&self, id: RecordId) -> smallvec::SmallVec<[RecordId; 2]> {
        let record = self.decls.record(id);
        let Some(path) = &record.syntax.path else { return smallvec::smallvec![id] };
        let symbols = self.decls[record.env.scope].all(path.last.ident.name);
        symbols.filter_map(Symbol::as_record).collect()
    }

    /// The declaration that gives the parameters their defaults, or else the first.
    fn primary(&self, family: &[RecordId]) -> RecordDecl<'a> {
        use ast::TemplateParamKind::{Type, Value};
        let has_default = |param: &ast::TemplateParam| {
            matches!(param.kind, Type { default: Some(_) } | Value { default: Some(_), .. })
        };
        let mut all = family.iter().map(|&id| self.decls.record(id));
        let with_defaults =
            all.find(|record| record.params.unwrap_or_default().iter().any(has_default));
        with_defaults.unwrap_or(self.decls.record(family[0]))
    }

    /// The definition that serves for `args`: the most specific one that fits.
    fn record_definition(
        &mut self,
        family: &[RecordId],
        args: &[TemplateArg],
        at: Loc,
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
                        head: Head::of(record),
                        patterns,
                        decl: record.syntax,
                    });
                }
                (None, _) => general = general.or(Some(record)),
            }
        }
        let primary = Head::of(self.primary(family));
        if let Some(best) = self.best_specialisation(primary, special, args, at) {
            return Ok(best);
        }
        if general.is_none() {
            general = self.distant_record(self.decls.record(family[0]), at);
        }
        let Some(record) = general else {
            let first = self.decls.record(family[0]);
            let error = Diagnostic::error(at, "this struct is declared, but has no definition");
            let declared = Some(self.at_in(first.env, first.syntax.span));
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
    fn distant_record(&mut self, declared: RecordDecl<'a>, at: Loc) -> Option<RecordDecl<'a>> {
        let (name, home) = (declared.syntax.path.as_ref()?.last.ident.name, declared.env.scope);
        let given: Vec<_> = self.decls[home].bound.iter().copied().map(Some).collect();
        self.cx.decls.file().distant_records.get(&name)?.iter().find_map(|&(decl, syntax, env)| {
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
        })
    }

    fn define_members(&mut self, id: StructId, syntax: &'a ast::Struct) -> Checked<()> {
        self.check_attributes(&syntax.attributes, Target::Struct);
        let mut fields = Fields::default();
        for base in &syntax.bases {
            self.inherit(base, syntax, &mut fields.members)?;
        }
        let mut result = Ok(());
        for member in syntax.members.iter().flatten() {
            match &member.kind {
                DeclKind::Variables(it) if are_fields(it) => {
                    self.check_attributes(&member.attributes, Target::OtherDecl);
                    self.decls.declare_inline_type(self.env, &it.ty, None);
                    for declarator in &it.declarators {
                        result = result.and(self.define_field(id, &it.ty, declarator, &mut fields));
                    }
                }
                DeclKind::Struct(inner) if inner.path.is_none() => {
                    result = result.and(self.define_unnamed_member(inner, &mut fields));
                }
                _ => {
                    self.declare(member);
                    self.check_use(member);
                }
            }
        }
        self.declare_distant_members(id);
        result?;
        self.qualify_members(syntax, &mut fields.members);
        self.defs.types.complete_struct(id, fields.members, self.options.row_major);
        self.require_modest(Type::Struct(id), syntax.span)
    }

    fn declare_unnamed(&mut self, syntax: &'a ast::Struct) -> RecordId {
        self.decls.declare_record(RecordDecl { syntax, params: None, env: self.env, alias: None })
    }

    /// Its fields are named as if they were the outer struct's own.
    fn define_unnamed_member(
        &mut self,
        syntax: &'a ast::Struct,
        fields: &mut Fields,
    ) -> Checked<()> {
        let record = self.declare_unnamed(syntax);
        let ty @ Type::Struct(id) = self.record_type(record, None, syntax.span)? else {
            unreachable!("a record is a struct")
        };
        let mut members = syntax.members.iter().flatten();
        if let Some(method) = members.find(|it| matches!(it.kind, DeclKind::Function(_))) {
            return self.fail(method.span, "a member without a name cannot have methods");
        }
        fields.members.fields.push(Field::new(Name::new(""), ty.into()));
        fields.open_unit = None;
        let mut named =
            Vec::from_iter(self.defs.types[id].names.iter().map(|(&name, &it)| (name, it)));
        named.sort_by_key(|(name, _)| name.as_str());
        named.into_iter().try_for_each(|(name, field)| self.name_field(name, field, fields))
    }

    fn name_field(&mut self, name: Name, field: FieldRef, fields: &mut Fields) -> Checked<()> {
        if let Some((first, again)) =
            fields.members.names.insert(name, field).and_then(|it| it.at).zip(field.at)
        {
            return Err(self.report(crate::names::redefinition(name, again, first)));
        }
        self.define(name, Symbol::Field(field));
        Ok(())
    }

    fn inherit(
        &mut self,
        syntax: &'a ast::Type,
        derived: &ast::Struct,
        members: &mut Members,
    ) -> Checked<()> {
        let declared = self.ty(syntax)?;
        self.require_complete(declared.ty, syntax.span)?;
        let Type::Struct(base) = declared.ty else {
            return self
                .fail(syntax.span, format!("`{}` cannot be a base", self.display(declared.ty)));
        };
        if self.defs.types[base].is_interface {
            return Ok(());
        }
        if std::mem::replace(&mut members.has_base, true) {
            return self.fail(syntax.span, "a struct has at most one base");
        }
        members.fields.push(Field::new(self.defs.types[base].ident, declared));
        self.include_base(base, derived)
    }

    fn include_base(&mut self, base: StructId, derived: &ast::Struct) -> Checked<()> {
        let scope = self.struct_scope(base)?;
        let is_dependent = derived.bases.iter().any(|it| self.mentions_template_parameter(it.span));
        let own = &mut self.decls[self.env.scope];
        own.include(scope, self.env.item);
        own.has_dependent_base = is_dependent;
        Ok(())
    }

    fn mentions_template_parameter(&self, span: Span) -> bool {
        let tokens = &self.cx.unit.items[self.env.item.0 as usize].tokens;
        let scopes = self.decls.ancestors(self.env.scope).map(|scope| &self.decls[scope]);
        scopes.filter(|scope| scope.kind == ScopeKind::Template).any(|scope| {
            let mut written = tokens[span.start as usize..span.end as usize].iter();
            written.any(|token| scope.all(token.text).next().is_some())
        })
    }

    pub(super) fn is_under_way(&self, id: StructId) -> bool {
        matches!(self.known.structs.get(&id), Some(Lazy::Busy))
    }

    pub(super) fn require_complete(&mut self, ty: Type, span: Span) -> Checked<()> {
        match self.defs.types.innermost(ty) {
            Type::Struct(id) if self.is_under_way(id) => {
                self.fail(span, format!("`{}` cannot contain itself", self.defs.types[id].name))
            }
            _ => Ok(()),
        }
    }

    fn define_field(
        &mut self,
        owner: StructId,
        syntax: &'a ast::Type,
        declarator: &'a ast::Declarator,
        fields: &mut Fields,
    ) -> Checked<()> {
        let ast::Ident { name, span } = declarator.ident;
        let declared @ Qualified { ty, .. } = self.declared_type(syntax, declarator)?;
        self.require_complete(ty, span)?;
        if self.is_unsized(ty) {
            return self.fail(span, "an array in a struct needs a length");
        }
        self.check_declarator(syntax, declarator, Declaration::Field);
        let at = Some(self.at(span));
        let semantic = declarator.annotations.semantic.map(|it| (it.name, self.at(it.span)));
        let access = self.payload_access(&declarator.annotations);
        let stored = Field {
            modifiers: syntax.modifiers,
            semantic,
            access,
            at,
            ..Field::new(name, declared)
        };
        let bits = match &declarator.annotations.bit_width {
            Some(width) => Some(self.allocate_bits(stored, width, fields)?),
            None => {
                fields.members.fields.push(stored);
                fields.open_unit = None;
                None
            }
        };
        if name.as_str().is_empty() {
            return Ok(());
        }
        let index = fields.members.fields.len().saturating_sub(1);
        self.name_field(name, FieldRef { owner, index, ty, bits, at }, fields)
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
                fields.members.fields.push(Field {
                    name: Name::new(""),
                    ty: Type::scalar(unit),
                    ..field
                });
                0
            }
        };
        fields.open_unit = Some((size, offset + width));
        let (bits, Field { name, ty, .. }) = (Bits { offset, width }, field);
        let unit = fields.members.fields.len().saturating_sub(1);
        fields.members.bit_fields.extend((width > 0).then_some(BitField { name, ty, unit, bits }));
        Ok(bits)
    }

    /// The scalar of an integer, a `bool` or an enum.
    pub(super) fn integer_scalar(&self, ty: Type) -> Option<Scalar> {
        let numeric = self.defs.types.numeric(ty)?;
        (numeric.lanes() == 1 && !numeric.scalar.is_float()).then_some(numeric.scalar)
    }
}
