//! Template arguments: reading them, deducing them, and putting them in scope.

use dxil_hlsl_syntax::Name;
use dxil_hlsl_syntax::ast::{self, TemplateParamKind};

use super::{Checked, Checker, Reported};
use crate::names::{Env, FunctionDecl, RecordDecl, ScopeKind, Symbol, Wanted};
use crate::types::{
    Numeric, ObjectKind, Qualified, Qualifiers, Shape, Template, TemplateArg, Type,
};
use crate::{Loc, constant};

/// Bounds the work on structs that hold one another, and the names of templates nested in templates.
const MAX_NAME_LEN: usize = 4096;

/// A template's parameters, and where it is declared.
#[derive(Clone, Copy)]
pub(super) struct Head<'a> {
    pub params: &'a [ast::TemplateParam],
    pub env: Env,
}

impl<'a> Head<'a> {
    pub fn of(record: RecordDecl<'a>) -> Head<'a> {
        Head { params: record.params.unwrap_or_default(), env: record.env }
    }
}

/// What is known so far of a template's arguments.
pub(super) struct Deduction<'a> {
    head: Head<'a>,
    /// How many are written out, and so take no part.
    explicit: usize,
    pub args: Vec<Option<TemplateArg>>,
    has_conflict: bool,
}

impl<'a> Deduction<'a> {
    pub fn new(head: Head<'a>, explicit: &[TemplateArg]) -> Deduction<'a> {
        let mut args: Vec<_> = explicit.iter().copied().map(Some).collect();
        args.resize(args.len().max(head.params.len()), None);
        Deduction { head, explicit: explicit.len(), args, has_conflict: false }
    }

    /// Returns whether `path` names one of the parameters.
    fn learn(&mut self, path: &ast::Path, arg: TemplateArg) -> bool {
        let is_named = |param: &ast::TemplateParam| Some(param.ident.name) == name_of(path);
        let Some(index) = self.head.params.iter().position(is_named) else { return false };
        if index >= self.explicit {
            self.has_conflict |= *self.args[index].get_or_insert(arg) != arg;
        }
        true
    }

    fn learn_value(&mut self, pattern: &ast::Expr, value: TemplateArg) {
        if let ast::ExprKind::Path(path) = &pattern.kind {
            self.learn(path, value);
        }
    }
}

/// Whether `ty` is just the name of one of the parameters.
pub(super) fn is_parameter(params: &[ast::TemplateParam], ty: &ast::Type) -> bool {
    let ast::TypeKind::Named(path) = &ty.kind else { return false };
    ty.dims.is_empty() && params.iter().any(|param| Some(param.ident.name) == name_of(path))
}

fn name_of(path: &ast::Path) -> Option<Name> {
    path.as_ident().map(|ident| ident.name)
}

impl<'a> Checker<'a> {
    pub(super) fn template_args(
        &mut self,
        args: &'a [ast::TemplateArg],
    ) -> Checked<Vec<TemplateArg>> {
        let defined = |arg: &'a ast::TemplateArg| {
            let value = self.template_arg(arg)?;
            if let (Some(ty), ast::TemplateArg::Type(syntax)) = (value.as_type(), arg) {
                self.define_deferred(ty, syntax.span)?;
            }
            Ok(value)
        };
        args.iter().map(defined).collect()
    }

    /// As in C++, a struct among them is defined only where its parameter is used. So it may be a
    /// mere tag, or the alternative that a `conditional` doesn't choose.
    pub(super) fn deferred_args(
        &mut self,
        args: &'a [ast::TemplateArg],
    ) -> Checked<Vec<TemplateArg>> {
        args.iter().map(|arg| self.template_arg(arg)).collect()
    }

    fn template_arg(&mut self, arg: &'a ast::TemplateArg) -> Checked<TemplateArg> {
        let syntax = match arg {
            ast::TemplateArg::Value(value) => {
                return self.constant_int(value).map(TemplateArg::Value);
            }
            ast::TemplateArg::Type(syntax) => syntax,
        };
        if let ast::TypeKind::Named(path) = &syntax.kind
            && self.names_value(path)?
        {
            let value = self.path_expr(path)?;
            return self.as_constant_int(&value).map(TemplateArg::Value);
        }
        self.type_arg(syntax)
    }

    /// The template that `syntax` names, if it has no arguments and is no type without them.
    fn bare_template(&mut self, syntax: &'a ast::Type) -> Checked<Option<Template>> {
        let ast::TypeKind::Named(path @ ast::Path { last: ast::Segment { args: None, ident }, .. }) =
            &syntax.kind
        else {
            return Ok(None);
        };
        let needs_element =
            |(kind, _): (ObjectKind, _)| kind.is_structured() || kind.is_constants();
        let symbol = self.lookup_path(path, Wanted::Type)?.first().copied();
        let declared = |name, symbol| Template { name, decl: Some(self.id_of(symbol)) };
        Ok(match symbol {
            Some(Symbol::Record(id))
                if let RecordDecl { params: Some(_), syntax, .. } = self.decls.record(id) =>
            {
                syntax.path.as_ref().map(|it| declared(it.last.ident.name, Symbol::Record(id)))
            }
            Some(Symbol::Alias(id)) if self.decls.alias(id).params.is_some() => {
                Some(declared(self.decls.alias(id).declarator.ident.name, Symbol::Alias(id)))
            }
            Some(Symbol::BuiltinTemplate(name)) => Some(Template { name, decl: None }),
            None if ObjectKind::named(ident.name.as_str()).is_some_and(needs_element) => {
                Some(Template { name: ident.name, decl: None })
            }
            _ => None,
        })
    }

    /// The template of which `ty` is an instance.
    fn template_of(&self, ty: Type) -> Option<Template> {
        let builtin = |name: &str| Some(Template { name: Name::new(name), decl: None });
        match ty {
            Type::Struct(id) => {
                let record = &self.defs.types[id];
                record.is_instance.then_some(Template { name: record.ident, decl: record.decl })
            }
            Type::Object(id) => builtin(&self.defs.types[id].name()),
            Type::Numeric(Numeric { shape: Shape::Vector(_), .. }) => builtin("vector"),
            Type::Numeric(Numeric { shape: Shape::Matrix(..), .. }) => builtin("matrix"),
            _ => None,
        }
    }

    fn type_arg(&mut self, syntax: &'a ast::Type) -> Checked<TemplateArg> {
        if let Some(template) = self.bare_template(syntax)? {
            return Ok(TemplateArg::Template(template));
        }
        let Qualified { ty, qualifiers } = match &syntax.kind {
            ast::TypeKind::Named(path)
                if syntax.modifiers.is_empty()
                    && syntax.dims.is_empty()
                    && let symbols @ [_, ..] = &self.lookup_path(path, Wanted::Type)?[..] =>
            {
                self.deferred_type(symbols, &path.last)?
            }
            _ => self.ty(syntax)?,
        };
        Ok(if qualifiers.is_const { TemplateArg::Const(ty) } else { TemplateArg::Type(ty) })
    }

    fn names_value(&mut self, path: &'a ast::Path) -> Checked<bool> {
        let symbols = self.lookup_path(path, Wanted::Anything)?;
        let name = path.last.ident.name;
        Ok(match symbols.is_empty() {
            _ if name_of(path).is_some_and(|name| self.variable(name).is_some()) => true,
            true => super::predefined::constant(name.as_str()).is_some(),
            false => !symbols.iter().any(|symbol| symbol.is_type()),
        })
    }

    /// Opens a scope around a template declared at `env`, in which its parameters have the `given`
    /// arguments or their defaults.
    pub(super) fn bind_template(
        &mut self,
        env: Env,
        params: &'a [ast::TemplateParam],
        given: Vec<Option<TemplateArg>>,
        at: Loc,
    ) -> Checked<(Env, Vec<TemplateArg>)> {
        if given.len() > params.len() {
            let message = format!("too many template arguments: it takes {}", params.len());
            return Err(self.error(at, message));
        }
        let env = env.in_scope(self.decls.new_scope(env.scope, ScopeKind::Template));
        let given = given.into_iter().chain(std::iter::repeat(None));
        let args = self.within(env, |this| {
            params.iter().zip(given).map(|(param, arg)| this.bind_param(param, arg, at)).collect()
        })?;
        Ok((env, args))
    }

    pub(super) fn instance_name(
        &mut self,
        name: Name,
        args: &[TemplateArg],
        at: Loc,
    ) -> Checked<String> {
        let name = format!("{name}{}", self.display_args(args));
        if name.len() > MAX_NAME_LEN {
            return Err(self.past_limit(at, "this template's arguments are nested too deeply"));
        }
        Ok(name)
    }

    fn bind_param(
        &mut self,
        param: &'a ast::TemplateParam,
        given: Option<TemplateArg>,
        at: Loc,
    ) -> Checked<TemplateArg> {
        let name = param.ident.name;
        let arg = match (given, &param.kind) {
            (Some(arg), _) => arg,
            (
                None,
                TemplateParamKind::Type { default: Some(ty) }
                | TemplateParamKind::Template { default: Some(ty) },
            ) => self.type_arg(ty)?,
            (None, TemplateParamKind::Value { default: Some(value), .. }) => {
                TemplateArg::Value(self.constant_int(value)?)
            }
            (None, _) => {
                return Err(self.error(at, format!("no argument for the template's `{name}`")));
            }
        };
        match (arg, &param.kind) {
            (TemplateArg::Type(ty) | TemplateArg::Const(ty), TemplateParamKind::Type { .. }) => {
                let qualifiers =
                    Qualifiers { is_const: arg == TemplateArg::Const(ty), ..Qualifiers::default() };
                self.define(name, Symbol::Type(Qualified { ty, qualifiers }));
                Ok(arg)
            }
            (TemplateArg::Value(value), TemplateParamKind::Value { ty: syntax, .. }) => {
                let ty = self.ty(syntax)?.ty;
                let Some(scalar) = self.integer_scalar(ty) else {
                    return self.fail(syntax.span, "a template's value is an integer or an enum");
                };
                let bits = constant::convert(value as u64, crate::types::Scalar::I64, scalar);
                self.define(name, Symbol::Value(bits, ty));
                Ok(TemplateArg::Value(constant::wide(bits, scalar)))
            }
            (_, TemplateParamKind::Template { .. }) => {
                let template = match arg {
                    TemplateArg::Template(template) => Some(template),
                    _ => arg.as_type().and_then(|ty| self.template_of(ty)),
                };
                let Some(template) = template else {
                    return Err(self.error(at, format!("`{name}` must be a template")));
                };
                let symbol = match template.decl {
                    Some(decl) => self.find(decl)?,
                    None => Symbol::BuiltinTemplate(template.name),
                };
                self.define(name, symbol);
                Ok(TemplateArg::Template(template))
            }
            (_, TemplateParamKind::Type { .. }) => {
                Err(self.error(at, format!("`{name}` must be a type")))
            }
            _ => Err(self.error(at, format!("`{name}` must be a number"))),
        }
    }

    /// Binds a function template's parameters for arguments of these `types`.
    pub(super) fn deduce_args_of(
        &mut self,
        decl: FunctionDecl<'a>,
        explicit: &[TemplateArg],
        types: &[Type],
        at: Loc,
    ) -> Checked<(Env, Vec<TemplateArg>)> {
        let params = decl.decl.templates.last().ok_or(Reported)?;
        let mut deduction = Deduction::new(Head { params, env: decl.env }, explicit);
        for (param, &ty) in decl.syntax.params.iter().zip(types) {
            self.deduce(&mut deduction, &param.ty, &param.declarator.dims, ty);
        }
        if deduction.has_conflict {
            return Err(Reported);
        }
        self.bind_template(decl.env, params, deduction.args, at)
    }

    /// Learns what it can from `pattern`, with `dims` after it, standing for `actual`.
    /// Whether they really match is for the caller to see, once the arguments are in.
    fn deduce(
        &mut self,
        deduction: &mut Deduction,
        pattern: &'a ast::Type,
        dims: &[Option<ast::Expr>],
        mut actual: Type,
    ) {
        for dim in dims.iter().chain(&pattern.dims) {
            let Type::Array(id) = actual else { return };
            let array = self.defs.types[id];
            if let Some(len) = dim {
                deduction.learn_value(len, TemplateArg::Value(array.len.into()));
            }
            actual = array.element;
        }
        let ast::TypeKind::Named(path) = &pattern.kind else { return };
        if !deduction.learn(path, TemplateArg::Type(actual))
            && let Some(patterns) = &path.last.args
        {
            let mut name = path.last.ident.name;
            if let Some(template) = self.template_of(actual)
                && deduction.learn(&path.last.ident.into(), TemplateArg::Template(template))
            {
                name = template.name;
            }
            let mut args = self.args_of(actual, name);
            if args.is_empty() {
                let env = deduction.head.env;
                let aliased =
                    |this: &mut Self| this.within(env, |this| this.alias_args(path, actual));
                args = self.attempt(aliased).unwrap_or_default();
            }
            self.deduce_args(deduction, patterns, &args);
        }
    }

    /// The arguments that make `ty` out of the alias template at `path`.
    fn alias_args(&mut self, path: &'a ast::Path, ty: Type) -> Checked<Vec<TemplateArg>> {
        let Some(&Symbol::Alias(id)) = self.lookup_path(path, Wanted::Type)?.first() else {
            return Err(Reported);
        };
        let alias = self.decls.alias(id);
        let head = Head { params: alias.params.ok_or(Reported)?, env: alias.env };
        let mut deduction = Deduction::new(head, &[]);
        self.deduce(&mut deduction, alias.syntax, &alias.declarator.dims, ty);
        Ok(deduction.args.into_iter().map_while(|arg| arg).collect())
    }

    pub(super) fn deduce_args(
        &mut self,
        deduction: &mut Deduction,
        patterns: &'a [ast::TemplateArg],
        actual: &[TemplateArg],
    ) {
        for (pattern, &arg) in patterns.iter().zip(actual) {
            match (pattern, arg) {
                (ast::TemplateArg::Value(pattern), _) => deduction.learn_value(pattern, arg),
                (ast::TemplateArg::Type(pattern), TemplateArg::Type(ty)) => {
                    self.deduce(deduction, pattern, &[], ty);
                }
                (ast::TemplateArg::Type(pattern), TemplateArg::Const(ty))
                    if pattern.modifiers.contains(ast::Modifiers::CONST)
                        || !pattern.dims.is_empty() =>
                {
                    self.deduce(deduction, pattern, &[], ty);
                }
                (ast::TemplateArg::Type(pattern), _) => {
                    if let ast::TypeKind::Named(path) = &pattern.kind {
                        deduction.learn(path, arg);
                    }
                }
            }
        }
    }

    /// The arguments that make `ty`, or a base of it, out of the template called `template`.
    fn args_of(&self, ty: Type, template: Name) -> Vec<TemplateArg> {
        let types = &self.defs.types;
        let value = |value: u16| TemplateArg::Value(value.into());
        match ty {
            Type::Numeric(numeric) => {
                let element = TemplateArg::Type(Type::scalar(numeric.scalar));
                match (numeric.shape, template.as_str()) {
                    (Shape::Vector(len), "vector") => vec![element, value(len)],
                    (Shape::Matrix(rows, columns), "matrix") => {
                        vec![element, value(rows.into()), value(columns.into())]
                    }
                    _ => Vec::new(),
                }
            }
            Type::Object(id) if types[id].kind == crate::types::ObjectKind::RayQuery => {
                let (ray, own) = types[id].query_flags();
                vec![TemplateArg::Value(ray.into()), TemplateArg::Value(own.into())]
            }
            Type::Object(id) => {
                vec![
                    TemplateArg::Type(types[id].element),
                    TemplateArg::Value(types[id].count.into()),
                ]
            }
            Type::Array(id) if template.as_str().ends_with("putPatch") => {
                vec![TemplateArg::Type(types[id].element), TemplateArg::Value(types[id].len.into())]
            }
            Type::Struct(id) => std::iter::successors(Some(id), |&id| types.base_of(id))
                .find(|&id| types[id].ident == template)
                .map_or_else(Vec::new, |id| types[id].args.clone()),
            _ => Vec::new(),
        }
    }

    /// `<float, 3>`, or nothing for no arguments.
    pub(super) fn display_args(&self, args: &[TemplateArg]) -> String {
        let text = |arg: &TemplateArg| match *arg {
            TemplateArg::Type(ty) => self.display(ty),
            TemplateArg::Const(ty) => format!("const {}", self.display(ty)),
            TemplateArg::Value(value) => value.to_string(),
            TemplateArg::Template(template) => template.name.to_string(),
        };
        match args {
            [] => String::new(),
            _ => format!("<{}>", args.iter().map(text).collect::<Vec<_>>().join(", ")),
        }
    }
}
