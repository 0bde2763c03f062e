//! The globals that describe parts of a ray tracing state object.

use dxil_hlsl_syntax::ast;
use dxil_spec::{Subobject, SubobjectKind, SubobjectReader};

use super::{Checked, Checker};
use crate::hir::{Global, GlobalKind};
use crate::names::{Symbol, VariableDecl, Wanted};
use crate::types::{Qualified, SUBOBJECTS};

/// How many strings may name one another before one is a literal.
const MAX_INDIRECTION: u32 = 16;

enum Value {
    Number(u32),
    Text(&'static str),
}

impl<'a> Checker<'a> {
    pub(super) fn define_subobject(
        &mut self,
        variable: VariableDecl<'a>,
        declared: Qualified,
        type_name: &str,
    ) -> Checked<Global> {
        let (ident, &(_, number, form)) = (
            variable.declarator.ident,
            SUBOBJECTS.iter().find(|it| it.0 == type_name).expect("it names the kind"),
        );
        let written = match variable.declarator.init.as_ref().map(|it| &it.kind) {
            Some(ast::ExprKind::InitList(values)) => &values[..],
            _ => &[],
        };
        let mut values =
            written.iter().map(|it| self.subobject_value(it)).collect::<Checked<Vec<_>>>()?;
        match type_name {
            "TriangleHitGroup" => {
                values =
                    [Value::Number(0)].into_iter().chain(values).chain([Value::Text("")]).collect()
            }
            "ProceduralPrimitiveHitGroup" => values.insert(0, Value::Number(1)),
            _ => {}
        }
        let mut fields = Fields(values.into_iter());
        let problem = match SubobjectKind::read(number, &mut fields).filter(|_| fields.0.len() == 0)
        {
            None => format!("a `{type_name}` is initialized as `{{ {form} }}`"),
            Some(SubobjectKind::Association { subobject, .. }) if subobject.is_empty() => {
                "an association must name a subobject".into()
            }
            Some(SubobjectKind::RootSignature { signature: "", .. }) => {
                "a root signature cannot be empty".into()
            }
            Some(kind) => {
                let kind = GlobalKind::Subobject(Subobject { name: ident.name.to_string(), kind });
                return Ok(Global::new(
                    ident.name.to_string(),
                    declared,
                    kind,
                    self.at(ident.span),
                ));
            }
        };
        self.fail(ident.span, problem)
    }

    fn subobject_value(&mut self, value: &'a ast::Expr) -> Checked<Value> {
        match self.string(value, MAX_INDIRECTION) {
            Some(text) => Ok(Value::Text(text)),
            None => self.attribute_number(value).map(Value::Number),
        }
    }

    /// A literal, or a `string` variable that has one.
    fn string(&mut self, value: &'a ast::Expr, budget: u32) -> Option<&'static str> {
        let path = match &value.kind {
            ast::ExprKind::Literal(ast::Literal::String(text)) => return Some(text.as_str()),
            ast::ExprKind::Path(path) => path,
            _ => return None,
        };
        let symbols = self.attempt(|this| this.lookup_path(path, Wanted::Anything))?;
        let variable = self.decls.variable(symbols.into_iter().find_map(Symbol::as_variable)?);
        let (value, budget) = (variable.declarator.init.as_ref()?, budget.checked_sub(1)?);
        self.within(variable.env, |this| Ok(this.string(value, budget))).ok()?
    }
}

struct Fields(std::vec::IntoIter<Value>);

impl SubobjectReader<&'static str> for Fields {
    fn number(&mut self) -> Option<u32> {
        if let Value::Number(number) = self.0.next()? { Some(number) } else { None }
    }

    fn name(&mut self) -> Option<String> {
        self.root_signature(false).map(str::to_owned)
    }

    fn names(&mut self) -> Option<Vec<String>> {
        Some(self.name()?.split(';').filter(|it| !it.is_empty()).map(str::to_owned).collect())
    }

    fn root_signature(&mut self, _: bool) -> Option<&'static str> {
        if let Value::Text(text) = self.0.next()? { Some(text) } else { None }
    }
}
