//! Reading `[attributes]`.

use dxil_hlsl_syntax::{Diagnostic, ast};

use super::scope::most_similar;
use super::{Checked, Checker};

const KNOWN: &str = "allow_uav_condition branch call clipplanes domain earlydepthstencil experimental \
    fastopt flatten forcecase instance loop maxtessfactor maxvertexcount nodedispatchgrid nodeid \
    nodeisprogramentry nodelaunch nodelocalrootargumentstableindex nodemaxdispatchgrid \
    nodemaxrecursiondepth nodeshareinputof noinline numthreads outputcontrolpoints outputtopology \
    partitioning patchconstantfunc rootsignature shader unroll waveopsincludehelperlanes wavesensitive \
    wavesize";

pub(super) fn find<'a>(attributes: &'a [ast::Attribute], name: &str) -> Option<&'a ast::Attribute> {
    attributes.iter().find(|it| it.namespace.is_none() && it.name.name.as_str() == name)
}

impl<'a> Checker<'a> {
    pub(super) fn warn_of_unknown_attributes(&mut self, attributes: &[ast::Attribute]) {
        for attribute in attributes.iter().filter(|attribute| attribute.namespace.is_none()) {
            let name = attribute.name.name.as_str();
            if KNOWN.split(' ').any(|known| known == name) {
                continue;
            }
            let message = format!("unknown attribute `{name}` is ignored");
            let mut warning =
                Diagnostic::warning("unknown-attributes", self.at(attribute.name.span), message);
            if let Some(similar) = most_similar(name, KNOWN.split(' ')) {
                warning = warning.with_note(None, format!("did you mean `{similar}`?"));
            }
            self.report(warning);
        }
    }

    pub(super) fn attribute_number(&mut self, arg: &'a ast::Expr) -> Checked<u32> {
        let value = self.expr(arg)?;
        let value = self.whole_number(value);
        let number = self.as_constant_int(&value)?;
        u32::try_from(number)
            .or_else(|_| self.fail(arg.span, format!("{number} is out of range here")))
    }

    pub(super) fn attribute_string(&mut self, attribute: &ast::Attribute) -> Checked<&'static str> {
        match attribute.args[..] {
            [ast::Expr { kind: ast::ExprKind::Literal(ast::Literal::String(text)), .. }] => {
                Ok(text.as_str())
            }
            _ => self.fail(attribute.span, format!("`{}` takes one string", attribute.name.name)),
        }
    }
}
