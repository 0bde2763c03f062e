//! Instances of variable templates, such as `is_same_v<T, U>`.

use dxil_hlsl_syntax::ast;

use super::specialisation::Specialisation;
use super::template::Head;
use super::{Checked, Checker};
use crate::Loc;
use crate::hir::{GlobalId, GlobalKey};
use crate::names::{Symbol, VariableId};

impl<'a> Checker<'a> {
    pub(super) fn variable_instance(
        &mut self,
        id: VariableId,
        args: &'a [ast::TemplateArg],
        at: Loc,
    ) -> Checked<GlobalId> {
        let named = self.decls.variable(id);
        let name = named.declarator.ident.name;
        let family: Vec<_> =
            self.decls[named.env.scope].all(name).filter_map(Symbol::as_variable).collect();
        let primary = self.decls.variable(family[0]);
        let Some(params) = primary.params else {
            return Err(self.error(at, format!("`{name}` is not a template")));
        };
        let given = self.deferred_args(args)?.into_iter().map(Some).collect();
        let (env, args) = self.bind_template(primary.env, params, given, at)?;
        let slot = (family[0], args.clone());
        self.lazily(
            (env, primary.declarator.ident),
            |known| known.globals.entry(slot.clone()).or_default(),
            |this| {
                let special = family.iter().map(|&id| this.decls.variable(id)).filter_map(|decl| {
                    let head = Head { params: decl.params?, env: decl.env };
                    Some(Specialisation { head, patterns: decl.declarator.args.as_deref()?, decl })
                });
                let (head, special) = (Head { params, env: primary.env }, special.collect());
                let (variable, env) = this
                    .best_specialisation(head, special, &args, at)
                    .map_or((primary, env), |(decl, env, _)| (decl, env));
                let name = this.instance_name(name, &args, at)?;
                let key = GlobalKey {
                    decl: this.id_of(Symbol::Variable(family[0])),
                    args,
                    is_companion: false,
                };
                this.env = env;
                this.define_static(variable, key, &name)
            },
        )
    }
}
