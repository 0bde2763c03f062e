//! Members by the syntax of declarations alone, for a value that the checker cannot type: its struct
//! has an error, or depends on a template's parameter.

use dxil_hlsl_syntax::Name;
use dxil_hlsl_syntax::ast::{self, DeclKind, ExprKind};

use super::{Local, Walker};
use crate::ide::{Kind, Symbol};
use crate::names::{self, Env, RecordId, Wanted};

impl<'a> Walker<'_, 'a> {
    /// The struct that the declaration behind `value` names.
    pub(super) fn written_record(&mut self, value: &'a ast::Expr) -> Option<RecordId> {
        let (env, ty) = match &value.kind {
            ExprKind::Index { base, .. } => return self.written_record(base),
            ExprKind::Member { base, member, .. } => {
                let record = self.written_record(base)?;
                let (env, mut members) = self.written_members(record);
                (env, members.find(|it| it.ident.name == member.ident.name)?.ty?)
            }
            ExprKind::Path(path) => {
                let name = path.as_ident()?.name;
                match self.locals.iter().rfind(|it| it.ident.name == name) {
                    Some(local) => (self.checker.env, local.ty?),
                    None => {
                        let id =
                            self.checker.lookup(name, Wanted::Anything).first()?.as_variable()?;
                        let variable = self.checker.decls.variable(id);
                        (variable.env, variable.syntax)
                    }
                }
            }
            _ => return None,
        };
        self.named_record(env, ty)
    }

    pub(super) fn written_member(&mut self, record: RecordId, name: Name) -> Vec<Symbol> {
        let (env, members) = self.written_members(record);
        let outer = std::mem::replace(&mut self.checker.env, env);
        let symbols = members.filter(|it| it.ident.name == name).map(|it| self.local(it)).collect();
        self.checker.env = outer;
        symbols
    }

    pub(super) fn written_members(
        &self,
        record: RecordId,
    ) -> (Env, impl Iterator<Item = Local<'a>> + use<'a>) {
        let names::RecordDecl { syntax, env, .. } = self.checker.decls.record(record);
        let member = |ident, kind, ty| Local { ident, kind, ty: Some(ty), id: None };
        let members = syntax.members.iter().flatten().flat_map(move |it| match &it.kind {
            DeclKind::Variables(all) => {
                all.declarators.iter().map(|it| member(it.ident, Kind::Field, &all.ty)).collect()
            }
            DeclKind::Function(it) => vec![member(it.path.last.ident, Kind::Method, &it.result)],
            _ => Vec::new(),
        });
        (env, members)
    }

    /// For a buffer, that of its elements.
    fn named_record(&mut self, env: Env, ty: &'a ast::Type) -> Option<RecordId> {
        let ast::TypeKind::Named(path) = &ty.kind else { return None };
        self.checker.cx.keys.item(env.item);
        let found =
            self.checker.quietly(|it| it.apart(env, |it| it.lookup_path(path, Wanted::Type)))?;
        match (&found[..], path.last.args.as_deref()) {
            ([], Some([ast::TemplateArg::Type(element), ..])) => self.named_record(env, element),
            _ => {
                let mut records = found.into_iter().filter_map(names::Symbol::as_record);
                records.find(|&it| self.checker.decls.record(it).syntax.members.is_some())
            }
        }
    }
}
