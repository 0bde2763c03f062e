//! Instances of variable templates, such as `is_same_v<T, U>`.

use dxil_hlsl_syntax::ast::{self, Modifiers};
use dxil_hlsl_syntax::{Diagnostic, Place};
use la_arena::Idx;

use super::declare::VariableDecl;
use super::scope::Symbol;
use super::template::{TemplateArg, specificity};
use super::{Checked, Checker, Env, Lazy};
use crate::hir::GlobalId;

pub(super) type VariableId = Idx<VariableDecl<'static>>;

impl<'a> Checker<'a> {
    pub(super) fn variable_instance(
        &mut self,
        id: VariableId,
        args: &'a [ast::TemplateArg],
        at: Place,
    ) -> Checked<GlobalId> {
        let named = self.decls.variable(id);
        let name = named.declarator.ident.name;
        let as_variable = |symbol| if let Symbol::Variable(id) = symbol { Some(id) } else { None };
        let family: Vec<_> =
            self.scopes[named.env.scope].all(name).filter_map(as_variable).collect();
        let primary = self.decls.variable(family[0]);
        let Some(params) = primary.params else {
            return Err(self.error(at, format!("`{name}` is not a template")));
        };
        let given = self.template_args(args)?.into_iter().map(Some).collect();
        let (env, args) = self.bind_template(primary.env, params, given, at)?;
        let key = (family[0], args);
        if let Some(&known) = self.variable_instances.get(&key) {
            return known;
        }
        let (variable, env) = self.specialisation(&family, &key.1, at).unwrap_or((primary, env));
        if !variable.syntax.modifiers.contains(Modifiers::STATIC) {
            let message = "a variable template that is not `static` is not supported";
            return Err(self.report(Diagnostic::unsupported(at, message)));
        }
        let name = self.instance_name(name, &key.1, at)?;
        let global = self.within(env, |this| this.define_static(variable, &name));
        if let Lazy::Known(known) = self.remember(global) {
            self.variable_instances.insert(key, known);
        }
        global
    }

    /// The most specific one that fits `args`.
    fn specialisation(
        &mut self,
        family: &[VariableId],
        args: &[TemplateArg],
        at: Place,
    ) -> Option<(VariableDecl<'a>, Env)> {
        let fitting = family.iter().filter_map(|&id| {
            let variable = self.decls.variable(id);
            let (params, patterns) = (variable.params?, variable.declarator.args.as_deref()?);
            let env =
                self.attempt(|this| this.specialise(variable.env, params, patterns, args, at))?;
            Some((specificity(params, patterns), variable, env))
        });
        fitting.max_by_key(|&(rank, ..)| rank).map(|(_, variable, env)| (variable, env))
    }
}
