//! What one name means in one position.

use dxil_hlsl_syntax::{Name, ast};
use dxil_spec::SemanticKind;

use super::{Goal, Position, Walker};
use crate::builtins::{self, Request};
use crate::check::{Reported, attribute, predefined};
use crate::hir::{Expr, ExprKind};
use crate::ide::{Kind, Symbol};
use crate::names::{self, ScopeId, Wanted};
use crate::types::{Numeric, Object, ObjectKind, Type};

/// The types that are neither numbers nor [objects](ObjectKind).
pub(super) const OTHER_TYPES: [&str; 8] = [
    "void",
    "HitObject",
    "vector",
    "matrix",
    "InputPatch",
    "OutputPatch",
    "RayDesc",
    "BuiltInTriangleIntersectionAttributes",
];

pub(super) const HEAPS: [&str; 2] = ["ResourceDescriptorHeap", "SamplerDescriptorHeap"];

impl<'a> Walker<'_, 'a> {
    /// More than one only for a function with overloads.
    pub(super) fn meanings(&mut self, name: Name, position: &Position) -> Vec<Symbol> {
        let keyword = |label| Symbol::new(name, Kind::Keyword, label);
        match position {
            &Position::Path(scope, wanted) => self.in_scope(name, scope, wanted),
            Position::Member(base) => self.members(name, base),
            &Position::Written(record) => self.written_member(record, name),
            Position::Attribute => {
                let is_known = attribute::names().any(|it| it == name.as_str());
                Vec::from_iter(is_known.then(|| keyword(format!("[{name}]"))))
            }
            Position::Semantic => {
                let stem = name.as_str().trim_end_matches(|it: char| it.is_ascii_digit());
                let kind =
                    SemanticKind::of_semantic(stem).filter(|&it| it != SemanticKind::Arbitrary);
                Vec::from_iter(kind.map(|it| keyword(it.name().to_owned())))
            }
        }
    }

    /// The overload that `call` chooses. If it has an error, those that might be meant.
    pub(super) fn callees(
        &mut self,
        name: Name,
        position: &Position,
        call: &'a ast::Expr,
    ) -> Vec<Symbol> {
        let ast::ExprKind::Call { args, .. } = &call.kind else { unreachable!("it is a call") };
        let mut all = self.meanings(name, position);
        let checked = self.checker.quietly(|it| it.expr(call));
        let mut kind = checked.as_ref().map(|it| &it.kind);
        // A static method's object is evaluated first.
        if let Some(ExprKind::Comma(_, last)) = kind {
            kind = Some(&last.kind);
        }
        let is_function = |it: &Symbol| matches!(it.kind, Kind::Function | Kind::Method);
        let chosen = match kind.filter(|_| all.iter().all(is_function)) {
            Some(&ExprKind::Call(id, _)) => self.instance(name, id),
            Some(_) => {
                all.retain(|it| it.declaration.is_none());
                None
            }
            None => None,
        };
        all.sort_by_key(|it| it.params.len().checked_sub(args.len()).unwrap_or(usize::MAX));
        all.retain(|it| chosen.as_ref().is_none_or(|chosen| chosen.declaration != it.declaration));
        if self.goal == Goal::Overloads {
            return chosen.into_iter().chain(all).collect();
        }
        if let (Some(checked), Some(first), None) = (&checked, all.first_mut(), &chosen) {
            first.facts.push(format!("This call gives `{}`", self.checker.display(checked.ty)));
            all.truncate(1);
        }
        chosen.map_or(all, |it| vec![it])
    }

    fn in_scope(&mut self, name: Name, scope: Option<ScopeId>, wanted: Wanted) -> Vec<Symbol> {
        let fits = |kind| {
            wanted == Wanted::Anything
                || matches!(kind, Kind::Type | Kind::Enum | Kind::TemplateParameter)
        };
        let local = self.locals.iter().rev().find(|it| it.ident.name == name && fits(it.kind));
        if let (Some(&local), None) = (local, scope) {
            return vec![self.local(local)];
        }
        let found = self.checker.decls.lookup_under(self.checker.env, scope, name, wanted);
        let mut symbols = self.describe_all(name, &found);
        let is_hidden = found.iter().any(|it| it.as_function().is_none());
        if !is_hidden && scope.is_none_or(|it| it == self.checker.root) {
            symbols.extend(self.builtin(name, wanted));
        }
        symbols
    }

    fn describe_all(&mut self, name: Name, found: &[names::Symbol]) -> Vec<Symbol> {
        // As in the checker, a value hides a type, and a struct serves for its alias.
        let has_value = found.iter().any(|it| !it.is_type());
        let mut symbols: Vec<Symbol> = Vec::new();
        for &symbol in found.iter().filter(|it| !has_value || !it.is_type()) {
            let is_new = |new: &Symbol| symbols.iter().all(|it| it.declaration != new.declaration);
            symbols.extend(self.describe(name, symbol).filter(is_new));
        }
        symbols
    }

    fn members(&mut self, name: Name, base: &Expr) -> Vec<Symbol> {
        let checker = &mut *self.checker;
        if let Some(object) = checker.defs.types.as_object(base.ty) {
            return self.forms(name, Some(object));
        }
        let Type::Struct(id) = base.ty else {
            let ident = ast::Ident { name, span: self.syntax().decl.span };
            let value = self.checker.quietly(|it| it.member_of(base.clone(), None, ident, base.at));
            let label = value.map(|it| format!("{} {name}", self.checker.display(it.ty)));
            return Vec::from_iter(label.map(|it| Symbol::new(name, Kind::Field, it)));
        };
        let found = checker.quietly(|it| {
            let scope = it.struct_scope(id)?;
            Ok(it.decls.lookup_in(scope, name, Wanted::Anything, it.env.item))
        });
        let mut found = found.unwrap_or_default();
        found.retain(|it| !it.is_type());
        let mut symbols = self.describe_all(name, &found);
        if let ([names::Symbol::Field(field)], [symbol]) = (&found[..], &mut symbols[..]) {
            let ident = ast::Ident { name, span: self.syntax().decl.span };
            let is_brief = self.is_brief();
            let value = self.checker.quietly(|it| match is_brief {
                true => Err(Reported),
                false => it.field_of(base.clone(), *field, ident, base.at),
            });
            if let Some(offset) = value.and_then(|it| self.offset_in_cbuffer(&it)) {
                symbol.facts.insert(
                    0,
                    format!("Offset {} in its constant buffer", super::describe::offset(offset)),
                );
            }
        }
        symbols
    }

    fn builtin(&mut self, name: Name, wanted: Wanted) -> Vec<Symbol> {
        let text = name.as_str();
        let numeric = Numeric::named(text, self.checker.options.native_16bit);
        if numeric.is_some() || ObjectKind::named(text).is_some() || OTHER_TYPES.contains(&text) {
            return vec![Symbol::new(name, Kind::Type, text.to_owned())];
        }
        match predefined::constant(text) {
            _ if wanted == Wanted::Type => Vec::new(),
            Some(value) => {
                vec![Symbol::new(name, Kind::Constant, format!("uint {name} = {value}"))]
            }
            None if HEAPS.contains(&text) => {
                vec![Symbol::new(name, Kind::Variable, format!("{name}[]"))]
            }
            None => self.forms(name, None),
        }
    }

    fn forms(&self, name: Name, object: Option<Object>) -> Vec<Symbol> {
        let (types, options) = (&self.checker.defs.types, self.checker.options);
        let request = Request { types, options, name, object, template_args: &[], args: &[] };
        let kind = if object.is_some() { Kind::Method } else { Kind::Function };
        let symbol = |(head, params, class): (String, _, _)| Symbol {
            facts: Vec::from_iter(class),
            ..Symbol::function(name, kind, &head, params)
        };
        builtins::ide::forms(&request).into_iter().map(symbol).collect()
    }
}
