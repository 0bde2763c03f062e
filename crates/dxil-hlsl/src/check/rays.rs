//! The entries of ray tracing, and their payloads.

use dxil_hlsl_syntax::ast;
use dxil_spec::{Stage, StageProperties};

use super::{Checked, Checker, NO_EFFECT, attribute};
use crate::Loc;
use crate::hir::{Expr, ExprKind, FunctionId, Stmt};
use crate::types::{Field, Members, Packing, Passing, PayloadAccess, Type};

impl<'a> Checker<'a> {
    /// The wrapper has the entry's own parameters, and lends them on.
    pub(super) fn ray_wrapper_body(
        &mut self,
        id: FunctionId,
        syntax: &ast::Function,
        stage: Stage,
    ) -> Checked<Vec<Stmt>> {
        let function = &self.defs.functions[id];
        let (wanted, description): (&[_], _) = match stage {
            Stage::AnyHit | Stage::ClosestHit => {
                (&[Passing::InOut, Passing::In], "an `inout` payload and the hit's attributes")
            }
            Stage::Miss | Stage::Callable => (&[Passing::InOut], "one `inout` struct"),
            _ => (&[], "no parameters"),
        };
        if function.result != Type::Void || !function.params.iter().map(|it| &it.passing).eq(wanted)
        {
            return Err(self.error(
                function.at,
                format!("a {stage} shader takes {description}, and returns `void`"),
            ));
        }
        let mut args = Vec::new();
        for (param, written) in function.params.iter().zip(&syntax.params) {
            let at = self.at(written.span);
            if !self.defs.types.is_payload(param.ty) {
                let message = format!(
                    "this must be a struct of numbers and short vectors, and not `{}`",
                    self.display(param.ty)
                );
                return Err(self.error(at, message));
            }
            let local = self.add_local(param.ty.into(), None);
            if param.passing == Passing::InOut {
                self.frame.body.writes.push(local);
                self.use_payload(param.ty, stage != Stage::Callable, at)?;
            }
            args.push(Expr::new(ExprKind::Local(local), param.ty, at));
        }
        Ok(vec![Stmt::Expr(Expr::new(ExprKind::Call(id, args), Type::Void, function.at))])
    }

    pub(super) fn ray_properties(&self, function: FunctionId, stage: Stage) -> StageProperties {
        let params = &self.defs.functions[function].params;
        let size = |index: usize| {
            params.get(index).map_or(0, |it| self.defs.types.size(it.ty, false, Packing::Natural))
        };
        StageProperties::for_rays(stage, size(0), size(1)).expect("the role is that of rays")
    }

    /// `is_of_ray` is false for a callable shader's parameter, which needs no qualifiers.
    pub(super) fn use_payload(&mut self, ty: Type, is_of_ray: bool, at: Loc) -> Checked<()> {
        let (Type::Struct(id), true) = (ty, self.options.has_payload_qualifiers) else {
            return Ok(());
        };
        if self.defs.types[id].is_ray_payload {
            self.uses.ray_payloads.push(id);
        } else if is_of_ray {
            let message = format!(
                "a payload needs `[raypayload]` and access qualifiers, which `{}` lacks",
                self.display(ty)
            );
            let error = dxil_hlsl_syntax::Diagnostic::error(at, message);
            return Err(
                self.report(error.with_note(None, "`-disable-payload-qualifiers` lifts this"))
            );
        }
        Ok(())
    }

    /// What a field's `read(...)` and `write(...)` say.
    pub(super) fn payload_access(
        &mut self,
        annotations: &ast::Annotations,
    ) -> Option<PayloadAccess> {
        let first = annotations.payload_access.first()?;
        if !self.options.has_payload_qualifiers {
            let message = "access qualifiers are ignored before Shader Model 6.7, or under `-disable-payload-qualifiers`";
            self.warn(NO_EFFECT, self.at(first.keyword.span), message);
            return None;
        }
        let mut access = PayloadAccess::default();
        for qualifier in &annotations.payload_access {
            for stage in &qualifier.stages {
                match PayloadAccess::STAGES.iter().position(|it| *it == stage.name.as_str()) {
                    Some(index) => access.allow(index, qualifier.keyword.name.as_str() == "write"),
                    None => {
                        _ = self.error(
                            self.at(stage.span),
                            "this is `caller`, `closesthit`, `miss` or `anyhit`",
                        )
                    }
                }
            }
        }
        Some(access)
    }

    /// Reads the struct's attributes, and holds its fields to them.
    pub(super) fn qualify_members(&mut self, syntax: &ast::Struct, members: &mut Members) {
        members.tracks_sharing =
            attribute::find(&syntax.attributes, "nodetrackrwinputsharing").is_some();
        members.is_ray_payload = self.options.has_payload_qualifiers
            && attribute::find(&syntax.attributes, "raypayload").is_some();
        for &Field { name, ty, access, at, .. } in &members.fields {
            let is_nested = matches!(ty, Type::Struct(id) if self.defs.types[id].is_ray_payload);
            let problem = match (members.is_ray_payload, is_nested, access) {
                (false, _, Some(_)) => {
                    "has access qualifiers, so its struct needs `[raypayload]`".into()
                }
                (true, true, Some(_)) => {
                    "is a payload itself, so only its own fields have access qualifiers".into()
                }
                (true, false, None) => "needs access qualifiers: `: read(...) : write(...)`".into(),
                (true, false, Some(access)) if let Some(problem) = access.problem() => problem,
                _ => continue,
            };
            at.into_iter().for_each(|at| _ = self.error(at, format!("`{name}` {problem}")));
        }
    }

    /// Warns where a hit or miss shader names a field of its payload that it has no right to.
    pub(super) fn check_payload_access(&mut self, field: &Expr, is_write: bool) {
        let (Some((payload, stage)), ExprKind::Field(whole, index)) =
            (self.frame.payload, &field.kind)
        else {
            return;
        };
        let (Type::Struct(id), true) =
            (whole.ty, matches!(whole.root().kind, ExprKind::Local(it) if it == payload))
        else {
            return;
        };
        let Field { name, access: Some(access), .. } = self.defs.types[id].fields[*index] else {
            return;
        };
        let message = match (access.allows(stage, false), access.allows(stage, true)) {
            (true, false) if is_write => {
                "has no `write` for this stage, so what is written is lost"
            }
            (false, false) if !is_write => {
                "has no access qualifier for this stage, so it is undefined here"
            }
            _ => return,
        };
        self.warn("payload-access-shader", field.at, format!("`{name}` {message}"));
    }

    /// Notes the payload of an entry, whose parameters have just become locals.
    pub(super) fn note_payload(&mut self, attributes: &[ast::Attribute]) {
        let named = attribute::find(attributes, "shader").and_then(|it| match it.args[..] {
            [ast::Expr { kind: ast::ExprKind::Literal(ast::Literal::String(text)), .. }] => {
                Some(text)
            }
            _ => None,
        });
        let stage =
            named.and_then(|name| PayloadAccess::STAGES.iter().position(|it| *it == name.as_str()));
        self.frame.payload = self.frame.body.locals.iter().next().map(|it| it.0).zip(stage);
    }
}
