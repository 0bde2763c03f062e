//! Instances of variable templates, such as `is_same_v<T, U>`.

use dxil_hlsl_syntax::{Place, ast};
use la_arena::Idx;

use super::declare::VariableDecl;
use super::scope::Symbol;
use super::specialisation::Specialisation;
use super::template::Head;
use super::{Checked, Checker, Lazy};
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
        let special = family.iter().map(|&id| self.decls.variable(id)).filter_map(|decl| {
            let head = Head { params: decl.params?, env: decl.env };
            Some(Specialisation { head, patterns: decl.declarator.args.as_deref()?, decl })
        });
        let (head, special) = (Head { params, env: primary.env }, special.collect());
        let (variable, env) = self
            .best_specialisation(head, special, &key.1, at)
            .map_or((primary, env), |(decl, env, _)| (decl, env));
        let name = self.instance_name(name, &key.1, at)?;
        let global = self.within(env, |this| this.define_static(variable, &name));
        if let Lazy::Known(known) = self.remember(global) {
            self.variable_instances.insert(key, known);
        }
        global
    }
}
