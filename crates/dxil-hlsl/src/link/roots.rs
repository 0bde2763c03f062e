//! The items that a compile starts from. Their syntax alone tells them.

use dxil_hlsl_syntax::ast::{self, DeclKind, Modifiers};
use dxil_hlsl_syntax::{Diagnostic, ItemId, ItemSpan, Name};

use crate::check::{find_attribute, is_for_entries};
use crate::db::Context;
use crate::names::{FunctionDecl, Symbol, VariableDecl, most_similar};

/// Each list is in the order of the source.
#[derive(Default)]
pub(super) struct Roots {
    /// The name of the function that `-E` picks.
    pub entry: Option<ItemSpan>,
    /// Those that may have a library's entries, exports and ray-tracing subobjects.
    pub library: Vec<ItemId>,
    /// A static's initializer runs even if nothing reads the variable, and a call in it may write.
    pub statics: Vec<ItemId>,
    /// For `-flegacy-resource-reservation`.
    pub reserved: Vec<ItemId>,
    /// Those that are checked whether or not the program reaches them.
    pub checked: Vec<ItemId>,
    pub diagnostics: Vec<Diagnostic<ItemSpan>>,
}

impl Roots {
    pub fn find(cx: Context) -> Roots {
        let mut roots = Roots { diagnostics: cx.decls.diagnostics.clone(), ..Roots::default() };
        match cx.options.dialect.is_library {
            true => roots.find_library(cx),
            false => roots.find_entry(cx),
        }
        for variable in cx.decls.variables().iter().filter(|it| it.params.is_none()) {
            let (modifiers, item) = (variable.syntax.modifiers, variable.env.item);
            if variable.uniform.is_some() && cx.options.legacy_resource_reservation {
                roots.reserved.push(item);
            } else if modifiers & (Modifiers::STATIC | Modifiers::CONST) == Modifiers::STATIC
                && variable.declarator.init.as_ref().is_some_and(may_write)
            {
                roots.statics.push(item);
            }
        }
        let is_before_templates = cx.options.dialect.hlsl_version < 2021;
        roots.checked.extend((0..).map(ItemId).zip(&cx.unit.items).filter_map(|(id, item)| {
            let is_checked = cx.options.check_all
                || cx.unit.is_in_main_file(id)
                || matches!(
                    item.decl.kind,
                    DeclKind::StaticAssert { .. } | DeclKind::Instantiation(_)
                )
                || is_before_templates && !item.decl.templates.is_empty();
            is_checked.then_some(id)
        }));
        [&mut roots.library, &mut roots.statics, &mut roots.reserved]
            .into_iter()
            .for_each(Vec::dedup);
        roots
    }

    pub fn has_errors(&self) -> bool {
        super::has_errors(&self.diagnostics)
    }

    /// Those that decide the module.
    pub fn program_items(&self) -> Vec<ItemId> {
        [
            &Vec::from_iter(self.entry.map(|it| it.item)),
            &self.library,
            &self.statics,
            &self.reserved,
        ]
        .into_iter()
        .flatten()
        .copied()
        .collect()
    }

    pub fn all_items(&self) -> Vec<ItemId> {
        [&self.program_items()[..], &self.checked].concat()
    }

    fn find_entry(&mut self, cx: Context) {
        let name = Name::new(&cx.options.entry);
        let functions = cx.decls[cx.decls.root()].all(name).filter_map(Symbol::as_function);
        let defined =
            functions.map(|id| cx.decls.function(id)).filter(|it| it.syntax.body.is_some());
        let place = |it: FunctionDecl| it.env.place(it.syntax.path.span);
        self.diagnostics.push(match Vec::from_iter(defined)[..] {
            [only] if only.decl.templates.is_empty() => return self.entry = Some(place(only)),
            [only] => Diagnostic::error(place(only), "the entry point cannot be a template"),
            [first, second, ..] => {
                Diagnostic::error(place(second), format!("two entry points are called `{name}`"))
                    .with_note(Some(place(first)), "the other is here")
            }
            [] if cx.unit.is_named_in_broken_item(name) => return,
            [] => {
                let error = Diagnostic::unplaced(format!(
                    "missing entry point: no function `{name}` is defined"
                ));
                let (all, name_of) = (cx.decls.functions(), |it: &FunctionDecl| {
                    it.syntax.path.last.ident.name.as_str()
                });
                let compute = all
                    .iter()
                    .find(|it| find_attribute(&it.decl.attributes, "numthreads").is_some());
                match most_similar(name.as_str(), all.iter().map(name_of)).or(compute.map(name_of))
                {
                    Some(similar) => error.with_note(None, format!("did you mean `-E {similar}`?")),
                    None => error,
                }
            }
        });
    }

    fn find_library(&mut self, cx: Context) {
        let has_stage = |it: &FunctionDecl| find_attribute(&it.decl.attributes, "shader").is_some();
        for function @ FunctionDecl { decl, syntax, env } in cx.decls.functions() {
            let (modifiers, name) = (syntax.result.modifiers, syntax.path.last.ident.name);
            let is_listed =
                cx.options.dialect.exported.iter().flatten().any(|it| it == name.as_str());
            let by_default = (cx.options.dialect.export_all || is_listed)
                && syntax.body.is_some()
                && !modifiers.contains(Modifiers::STATIC);
            if decl.templates.is_empty()
                && (by_default || modifiers.contains(Modifiers::EXPORT) || has_stage(function))
            {
                self.library.push(env.item);
            }
            let overloads = || {
                cx.decls[env.scope]
                    .all(name)
                    .filter_map(Symbol::as_function)
                    .map(|it| cx.decls.function(it))
            };
            if let Some(attribute) = decl.attributes.iter().find(|it| is_for_entries(it))
                && syntax.body.is_some()
                && !has_stage(function)
                && !overloads().any(|it| it.syntax.body.is_none() && has_stage(&it))
            {
                let message =
                    format!("`{}` is ignored without `[shader(...)]`", attribute.name.name);
                self.diagnostics.push(Diagnostic::warning(
                    "misplaced-attributes",
                    env.place(attribute.span),
                    message,
                ));
            }
        }
        let is_listed = |it: &&VariableDecl| {
            it.params.is_none()
                && !it.syntax.modifiers.contains(Modifiers::STATIC)
                && it
                    .declarator
                    .init
                    .as_ref()
                    .is_some_and(|it| matches!(it.kind, ast::ExprKind::InitList(_)))
        };
        self.library.extend(cx.decls.variables().iter().filter(is_listed).map(|it| it.env.item));
        self.library.sort_unstable();
    }
}

fn may_write(expr: &ast::Expr) -> bool {
    use ast::ExprKind::*;
    use ast::UnaryOp::{BitNot, Neg, Not, Plus};
    match &expr.kind {
        Literal(_) | Path(_) | This | SizeofType(_) | SizeofValue(_) | Error => false,
        Unary(Plus | Neg | Not | BitNot, value) | Cast { value, .. } => may_write(value),
        Member { base, .. } => may_write(base),
        Binary(_, a, b) | Comma(a, b) | Index { base: a, index: b } => may_write(a) || may_write(b),
        Construct { args, .. } | InitList(args) => args.iter().any(may_write),
        Conditional { condition, then, otherwise } => {
            [condition, then, otherwise].into_iter().any(|part| may_write(part))
        }
        Unary(..) | Assign { .. } | Call { .. } => true,
    }
}
