//! Calls of functions, methods, operators and intrinsics.

use dxil_hlsl_syntax::{Diagnostic, ItemId, Name, ast};

use super::overload::Site;
use super::{Checked, Checker, Reported};
use crate::Loc;
use crate::builtins::{self, Mismatch, Request, Signature};
use crate::hir::{Expr, ExprKind, GlobalKind, Needs};
use crate::names::{FunctionDeclId, ScopeKind, Symbol, Wanted, suggest};
use crate::types::{Numeric, Object, ObjectKind, Param, Passing, Shape, Type};

impl<'a> Checker<'a> {
    pub(super) fn call(
        &mut self,
        callee: &'a ast::Expr,
        args: &'a [ast::Expr],
        at: Loc,
    ) -> Checked<Expr> {
        match &callee.kind {
            ast::ExprKind::Path(path)
                if path.as_ident().and_then(|it| self.variable(it.name)).is_none() =>
            {
                self.call_path(path, args, at)
            }
            ast::ExprKind::Member { base, owner, member } => {
                let (object, args) = (self.expr(base), self.args(args));
                self.call_method(self.contents(object?), owner.as_deref(), member, args?, at)
            }
            _ => {
                let (object, args) = (self.expr(callee), self.args(args));
                self.overloaded_operator("()", object?, args?, at)
            }
        }
    }

    /// Checks all of them, so that each gets its errors.
    fn args(&mut self, args: &'a [ast::Expr]) -> Checked<Vec<Expr>> {
        let checked: Vec<_> = args.iter().filter_map(|arg| self.expr(arg).ok()).collect();
        if checked.len() == args.len() { Ok(checked) } else { Err(Reported) }
    }

    fn site(&mut self, segment: &'a ast::Segment, args: Vec<Expr>, at: Loc) -> Checked<Site> {
        let explicit = segment.args.as_deref().map(|args| self.template_args(args)).transpose()?;
        Ok(Site {
            name: segment.ident.name,
            name_at: Some(self.at(segment.ident.span)),
            explicit,
            object: None,
            args,
            at,
        })
    }

    fn call_path(&mut self, path: &'a ast::Path, args: &'a [ast::Expr], at: Loc) -> Checked<Expr> {
        let name = path.last.ident.name;
        if builtins::STATIC_METHODS.contains(&name.as_str()) && self.names_hit_object(path) {
            let site = self.args(args).and_then(|args| self.site(&path.last, args, at))?;
            return self.builtin_method(Object::plain(ObjectKind::HitObject), site);
        }
        let symbols = self.lookup_path(path, Wanted::Anything)?;
        let mut candidates = functions(&symbols);
        let scope = self.qualifier_scope(path)?;
        let may_be_builtin = scope.is_none_or(|scope| scope == self.root);
        // It is in the namespace `dx`, so a plain call is of the source's own function, if one may fit.
        let is_shadowed = name.as_str() == "MaybeReorderThread"
            && candidates
                .iter()
                .any(|&it| self.decls.function(it).syntax.params.len() == args.len());
        let is_builtin = may_be_builtin && builtins::exists(None, name) && !is_shadowed;
        if candidates.is_empty() && symbols.iter().any(|symbol| !symbol.is_type()) {
            let (object, args) = (self.path_expr(path), self.args(args));
            return self.overloaded_operator("()", object?, args?, at);
        }
        if candidates.is_empty()
            && !is_builtin
            && (!symbols.is_empty() || self.builtin_type(name, &path.last).is_some())
        {
            return self.type_at(path).and_then(|ty| self.construct(ty, args, at));
        }
        let args = self.args(args)?;
        let mut site = self.site(&path.last, args, at)?;
        let is_member = candidates.first().is_some_and(|&id| {
            matches!(self.decls[self.decls.function(id).env.scope].kind, ScopeKind::Struct(_))
        });
        if is_member {
            site.object = self.frame.this.and_then(|_| self.this(path.span).ok());
            return self.call_best(&candidates, site);
        }
        if scope.is_none() {
            self.add_associated(&site, &mut candidates);
        }
        // An intrinsic that fits wins even over a function that fits better.
        match is_builtin.then(|| self.resolve_builtin(None, &site)) {
            Some(Ok(signature)) => self.call_builtin(signature, site),
            Some(Err(mismatch)) if candidates.is_empty() => Err(self.mismatch(mismatch, at)),
            None if candidates.is_empty() => {
                Err(self.unknown("function", path.last.ident, scope, builtins::names(None)))
            }
            _ => self.call_best(&candidates, site),
        }
    }

    /// A call of an intrinsic that the source doesn't spell out.
    pub(super) fn intrinsic(&mut self, name: &str, args: Vec<Expr>, at: Loc) -> Checked<Expr> {
        let site =
            Site { name: Name::new(name), name_at: None, explicit: None, object: None, args, at };
        let signature = self.resolve_builtin(None, &site).map_err(|it| self.mismatch(it, at))?;
        self.call_builtin(signature, site)
    }

    /// Adds the functions that stand beside the structs and enums among the arguments. A template
    /// finds even those that are declared after it.
    fn add_associated(&self, site: &Site, candidates: &mut Vec<FunctionDeclId>) {
        for arg in &site.args {
            let namespace = match self.defs.types.innermost(arg.ty) {
                Type::Struct(id) => self.namespace_of(&self.defs.types[id].outer),
                Type::Enum(id) => self.namespace_of(&self.defs.types[id].outer),
                _ => continue,
            };
            let item = if self.is_in_template() { ItemId(u32::MAX) } else { self.env.item };
            let found =
                functions(&self.decls.lookup_in(namespace, site.name, Wanted::Anything, item));
            if found != *candidates {
                candidates.extend(found);
                candidates.sort_unstable();
                candidates.dedup();
            }
        }
    }

    fn call_method(
        &mut self,
        object: Expr,
        owner: Option<&'a ast::Path>,
        segment: &'a ast::Segment,
        args: Vec<Expr>,
        at: Loc,
    ) -> Checked<Expr> {
        let (ident, ty) = (segment.ident, object.ty);
        let mut site = self.site(segment, args, at)?;
        if let Type::Struct(id) = ty {
            let scope = self.member_scope(id, owner)?;
            let candidates = functions(&self.decls.lookup_in(
                scope,
                ident.name,
                Wanted::Anything,
                self.env.item,
            ));
            if candidates.is_empty() {
                let field = self.member_of(object, owner, ident, at)?;
                return self.overloaded_operator("()", field, site.args, at);
            }
            site.object = Some(object);
            return self.call_best(&candidates, site);
        }
        self.require_supported(ty, at)?;
        let resource = self.defs.types.as_object(ty);
        if let Some(stream) = resource.filter(|object| object.kind.is_stream()) {
            return self.stream_method(object, stream.element, site);
        }
        if let Some(records) =
            resource.filter(|it| it.is_node_records() && it.element != Type::Void)
            && ident.name.as_str() == "Get"
            && site.args.len() < 2
        {
            return self.node_record_at(object, records, site.args.pop(), at);
        }
        let Some(resource) = resource.filter(|&it| builtins::exists(Some(it), ident.name)) else {
            return Err(self.no_method(ty, ident));
        };
        let is_static = resource.kind == ObjectKind::HitObject
            && builtins::STATIC_METHODS.contains(&ident.name.as_str());
        // The op yields a new hit object.
        let changed = (ident.name.as_str() == "SetShaderTableIndex").then(|| object.clone());
        site.object = (!is_static).then_some(object);
        if ident.name.as_str() == "Store" && site.explicit.is_none() {
            let value = site.args.pop().map(|value| self.in_declared_order(value));
            site.args.extend(value);
        }
        let call = self.builtin_method(resource, site)?;
        let Some(target) = changed else { return Ok(call) };
        self.write_to(&target)?;
        self.cast(
            Expr::new(ExprKind::Assign(Box::new(target), Box::new(call)), ty, at),
            Type::Void.into(),
            at,
        )
    }

    pub(super) fn builtin_method(&mut self, object: Object, site: Site) -> Checked<Expr> {
        let is_untracked =
            !self.defs.types.node_flags(object).contains(dxil_spec::NodeFlags::TRACKS_SHARING);
        if is_untracked && site.name.as_str() == "FinishedCrossGroupSharing" {
            return Err(self
                .error(site.at, "this needs `[NodeTrackRWInputSharing]` on the record's struct"));
        }
        match self.resolve_builtin(Some(object), &site) {
            Ok(signature) => self.call_builtin(signature, site),
            Err(mismatch) => Err(self.mismatch(mismatch, site.at)),
        }
    }

    fn no_method(&mut self, ty: Type, ident: ast::Ident) -> Reported {
        let message = format!("`{}` has no method `{}`", self.display(ty), ident.name);
        let error = Diagnostic::error(self.at(ident.span), message);
        let names =
            self.defs.types.as_object(ty).map(|it| builtins::names(Some(it))).unwrap_or_default();
        self.report(suggest(error, ident.name.as_str(), names))
    }
    /// `Store` writes a matrix variable in the order of its declaration: where that isn't the
    /// default, this is its transpose.
    fn in_declared_order(&self, value: Expr) -> Expr {
        let is_other = self.qualifiers(&value).row_major == Some(!self.options.row_major);
        let (true, Type::Numeric(Numeric { scalar, shape: Shape::Matrix(rows, columns) })) =
            (is_other, value.ty)
        else {
            return value;
        };
        let lanes =
            (0..columns).flat_map(|column| (0..rows).map(move |row| row * columns + column));
        let (ty, at) = (Numeric::new(scalar, Shape::Matrix(columns, rows)).into(), value.at);
        Expr::new(ExprKind::Swizzle(Box::new(value), lanes.collect()), ty, at)
    }

    fn stream_method(&mut self, stream: Expr, element: Type, mut site: Site) -> Checked<Expr> {
        let vertex = match (site.name.as_str(), site.args.pop(), &site.args[..]) {
            ("Append", Some(vertex), []) => Some(Box::new(self.coerce(vertex, element)?)),
            ("RestartStrip", None, _) => None,
            _ => {
                return Err(
                    self.error(site.at, "a stream has `Append(vertex)` and `RestartStrip()`")
                );
            }
        };
        self.uses.needs |= Needs::STREAMS;
        Ok(Expr::new(ExprKind::Append(Box::new(stream), vertex), Type::Void, site.at))
    }

    pub(super) fn overloaded_operator(
        &mut self,
        spelling: &str,
        object: Expr,
        args: Vec<Expr>,
        at: Loc,
    ) -> Checked<Expr> {
        let name = Name::new(&format!("operator{spelling}"));
        let candidates = self.methods(object.ty, name)?;
        if candidates.is_empty() {
            return Err(self.error(at, format!("`{}` has no `{name}`", self.display(object.ty))));
        }
        self.call_best(
            &candidates,
            Site { name, name_at: None, explicit: None, object: Some(object), args, at },
        )
    }

    /// Empty unless `ty` is a struct.
    pub(super) fn methods(&mut self, ty: Type, name: Name) -> Checked<Vec<FunctionDeclId>> {
        let Type::Struct(id) = ty else { return Ok(Vec::new()) };
        let scope = self.struct_scope(id)?;
        Ok(functions(&self.decls.lookup_in(scope, name, Wanted::Anything, self.env.item)))
    }

    fn resolve_builtin(&self, object: Option<Object>, site: &Site) -> Result<Signature, Mismatch> {
        let types = &self.defs.types;
        let template_args: Vec<_> =
            site.explicit.iter().flatten().filter_map(|arg| arg.as_type()).collect();
        let arg_type = |arg: &Expr| match arg.ty {
            Type::Enum(id) if !types[id].is_scoped => Type::scalar(types[id].underlying),
            ty => ty,
        };
        let mut args: Vec<_> = site.args.iter().map(arg_type).collect();
        let is_literal =
            |ty: &Type| ty.as_numeric().is_some_and(|numeric| numeric.scalar.is_literal());
        if args.iter().all(is_literal) && site.args.iter().any(|arg| self.evaluate(arg).is_none()) {
            let concrete =
                |ty: &Type| ty.as_numeric().map(|n| n.with_scalar(n.scalar.concrete()).into());
            args = args.iter().filter_map(concrete).collect();
        }
        let (options, name, template_args, args) = (self.options, site.name, &template_args, &args);
        builtins::resolve(&Request { types, options, name, object, template_args, args })
    }

    fn mismatch(&mut self, mismatch: Mismatch, at: Loc) -> Reported {
        let error = match mismatch.is_unsupported {
            true => Diagnostic::unsupported(at, mismatch.message),
            false => Diagnostic::error(at, mismatch.message),
        };
        self.report(
            mismatch.notes.into_iter().fold(error, |error, note| error.with_note(None, note)),
        )
    }

    fn call_builtin(&mut self, signature: Signature, site: Site) -> Checked<Expr> {
        self.require_expandable(signature.result, site.at)?;
        self.uses.needs |= match site.name.as_str() {
            "IsHelperLane" => Needs::HELPER_LANE,
            "clip" => Needs::DISCARD,
            name if name.contains("TessFactors") => Needs::PARTITIONING,
            _ => Needs::empty(),
        };
        let mut args = Vec::with_capacity(site.args.len());
        for (arg, &param) in site.args.into_iter().zip(&signature.params) {
            self.require_expandable(param.ty, arg.at)?;
            if param.passing == Passing::Reference {
                self.require_shared(&arg)?;
            }
            args.push(self.pass(arg, param)?);
        }
        match (signature.payload().map(|it| &args[it]), site.name.as_str()) {
            (Some(payload), "DispatchMesh") => match payload.root().kind {
                ExprKind::Global(id)
                    if matches!(self.defs.globals[id].kind, GlobalKind::GroupShared) =>
                {
                    self.uses.mesh_payloads.push(id)
                }
                _ => {}
            },
            (Some(payload), "TraceRay" | "Invoke") => {
                self.use_payload(payload.ty, true, payload.at)?
            }
            _ => {}
        }
        let values: Option<smallvec::SmallVec<[_; 4]>> =
            args.iter().map(|arg| self.evaluate(arg)).collect();
        let ty = signature.result;
        let folded = values
            .filter(|_| site.object.is_none())
            .and_then(|it| builtins::fold(&signature, &it, self.options.hlsl_version));
        let kind = folded.map_or_else(
            || ExprKind::Builtin {
                signature: Box::new(signature),
                object: site.object.map(Box::new),
                args,
            },
            ExprKind::Constant,
        );
        Ok(Expr::new(kind, ty, site.at))
    }

    /// The target of an atomic operation. Whether a reference leads to such memory shows later.
    fn require_shared(&mut self, target: &Expr) -> Checked<()> {
        match target.root().kind {
            ExprKind::Record(..) | ExprKind::Texel { .. } | ExprKind::Local(_) => Ok(()),
            ExprKind::Global(id)
                if matches!(self.defs.globals[id].kind, GlobalKind::GroupShared) =>
            {
                Ok(())
            }
            _ => Err(self.error(target.at, builtins::NOT_SHARED)),
        }
    }

    /// Makes an argument fit its parameter.
    pub(super) fn pass(&mut self, arg: Expr, param: Param) -> Checked<Expr> {
        if param.passing == Passing::In {
            return if self.fits_unsized(arg.ty, param.ty) {
                Ok(arg)
            } else {
                self.coerce(arg, param.ty)
            };
        }
        let arg = arg.into_target();
        self.write_to(&arg)?;
        match (arg.ty, param.ty) {
            (Type::Struct(derived), Type::Struct(base))
                if self.defs.types.base_distance(derived, base).is_some() =>
            {
                self.coerce(arg, param.ty)
            }
            (from, to) if self.fits_unsized(from, to) => Ok(arg),
            (Type::Numeric(from), Type::Numeric(to))
                if to.lanes() < from.lanes() && param.passing != Passing::Reference =>
            {
                Err(self.error(arg.at, format!("a `{from}` cannot be written as a `{to}`")))
            }
            (from, to) if self.implicit_conversion(to, from).is_none() => {
                Err(self.cannot_convert(to, from, arg.at))
            }
            _ => Ok(arg),
        }
    }

    /// Arrays fit each other if either has no length.
    pub(super) fn fits_unsized(&self, arg: Type, param: Type) -> bool {
        let types = &self.defs.types;
        let (Type::Array(arg), Type::Array(id)) = (arg, param) else { return false };
        (types[id].len == 0 || types[arg].len == 0) && types[arg].element == types[id].element
    }
}

fn functions(symbols: &[Symbol]) -> Vec<FunctionDeclId> {
    symbols.iter().filter_map(|it| it.as_function()).collect()
}
