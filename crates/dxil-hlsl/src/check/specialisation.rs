//! Choosing among the specialisations of a struct or a variable.

use dxil_hlsl_syntax::ast;

use super::template::{Deduction, Head};
use super::{Checked, Checker, Reported};
use crate::Loc;
use crate::names::Env;
use crate::types::{Shape, TemplateArg, Type};

/// `template <head> struct S<patterns>`.
pub(super) struct Specialisation<'a, T> {
    pub head: Head<'a>,
    pub patterns: &'a [ast::TemplateArg],
    pub decl: T,
}

impl<'a> Checker<'a> {
    /// The most specific one that fits `args`, the scope that binds its parameters, and their values.
    pub(super) fn best_specialisation<T>(
        &mut self,
        primary: Head<'a>,
        all: Vec<Specialisation<'a, T>>,
        args: &[TemplateArg],
        at: Loc,
    ) -> Option<(T, Env, Vec<TemplateArg>)> {
        let fitting = all.into_iter().filter_map(|it| {
            let (env, deduced) = self.attempt(|this| this.specialise(primary, &it, args, at))?;
            Some((self.freedom(&deduced), (it.decl, env, deduced)))
        });
        fitting.min_by_key(|&(freedom, _)| freedom).map(|(_, best)| best)
    }

    fn specialise<T>(
        &mut self,
        primary: Head<'a>,
        &Specialisation { head, patterns, .. }: &Specialisation<'a, T>,
        args: &[TemplateArg],
        at: Loc,
    ) -> Checked<(Env, Vec<TemplateArg>)> {
        let mut deduction = Deduction::new(head, &[]);
        self.deduce_args(&mut deduction, patterns, args);
        let (env, deduced) = self.bind_template(head.env, head.params, deduction.args, at)?;
        let written = self.within(env, |this| this.deferred_args(patterns))?;
        let written = written.into_iter().map(Some).collect();
        let (_, with_defaults) = self.bind_template(primary.env, primary.params, written, at)?;
        if with_defaults == args { Ok((env, deduced)) } else { Err(Reported) }
    }

    /// How much a template left to its parameters. Of two that fit the same arguments, the more
    /// specialised spells more of them out, and so leaves less.
    fn freedom(&self, deduced: &[TemplateArg]) -> usize {
        let parts = |arg: &TemplateArg| match *arg {
            TemplateArg::Value(_) | TemplateArg::Template(_) => 1,
            TemplateArg::Type(ty) => self.parts(ty),
            TemplateArg::Const(ty) => 1 + self.parts(ty),
        };
        deduced.iter().map(parts).sum()
    }

    fn parts(&self, ty: Type) -> usize {
        let types = &self.defs.types;
        1 + match ty {
            Type::Numeric(numeric) => match numeric.shape {
                Shape::Scalar => 0,
                Shape::Vector(_) => 2,
                Shape::Matrix(..) => 3,
            },
            Type::Array(id) => 1 + self.parts(types[id].element),
            Type::Object(id) => 1 + self.parts(types[id].element),
            Type::Struct(id) => self.freedom(&types[id].args),
            Type::Void | Type::String | Type::Enum(_) => 0,
        }
    }
}
