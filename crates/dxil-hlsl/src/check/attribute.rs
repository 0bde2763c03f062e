//! Reading `[attributes]`, and saying so where one doesn't apply.

use dxil_hlsl_syntax::Diagnostic;
use dxil_hlsl_syntax::ast::{self, StmtKind};
use dxil_spec::Stage::{self, *};

use super::{Checked, Checker, NO_EFFECT, Reported};
use crate::Loc;
use crate::names::{Env, suggest};

/// What an attribute can stand before.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Target {
    Loop,
    If,
    Switch,
    OtherStmt,
    Function,
    Param,
    /// After its keyword.
    Struct,
    /// A variable, a field or a type.
    OtherDecl,
}

#[derive(Clone, Copy)]
enum Applies {
    To(&'static [Target], &'static str),
    /// To functions, and among entries to those of these stages.
    ToEntry(&'static [Stage]),
}

const LOOP: Applies = Applies::To(&[Target::Loop], "a loop");
const BRANCH: Applies = Applies::To(&[Target::If, Target::Switch], "an `if` or a `switch`");
const SWITCH: Applies = Applies::To(&[Target::Switch], "a `switch`");
const FUNCTION: Applies = Applies::To(&[Target::Function], "a function");

const PARAM: Applies = Applies::To(&[Target::Param], "a parameter");
const STRUCT: Applies = Applies::To(&[Target::Struct], "a struct, after its keyword");

const KNOWN: &[(&str, Applies)] = &[
    ("allow_uav_condition", LOOP),
    ("fastopt", LOOP),
    ("loop", LOOP),
    ("unroll", LOOP),
    ("branch", BRANCH),
    ("flatten", BRANCH),
    ("call", SWITCH),
    ("forcecase", SWITCH),
    ("experimental", FUNCTION),
    ("noinline", FUNCTION),
    ("rootsignature", FUNCTION),
    ("shader", FUNCTION),
    ("waveopsincludehelperlanes", FUNCTION),
    ("wavesensitive", PARAM),
    ("allowsparsenodes", PARAM),
    ("maxrecords", PARAM),
    ("maxrecordssharedwith", PARAM),
    ("nodearraysize", PARAM),
    ("unboundedsparsenodes", PARAM),
    ("nodetrackrwinputsharing", STRUCT),
    ("raypayload", STRUCT),
    ("clipplanes", Applies::ToEntry(&[Vertex])),
    ("domain", Applies::ToEntry(&[Hull, Domain])),
    ("earlydepthstencil", Applies::ToEntry(&[Pixel])),
    ("instance", Applies::ToEntry(&[Geometry])),
    ("maxtessfactor", Applies::ToEntry(&[Hull])),
    ("maxvertexcount", Applies::ToEntry(&[Geometry])),
    ("numthreads", Applies::ToEntry(&[Compute, Mesh, Amplification, Node])),
    ("outputcontrolpoints", Applies::ToEntry(&[Hull])),
    ("outputtopology", Applies::ToEntry(&[Hull, Mesh])),
    ("partitioning", Applies::ToEntry(&[Hull])),
    ("patchconstantfunc", Applies::ToEntry(&[Hull])),
    ("wavesize", Applies::ToEntry(&[Compute, Node])),
    ("nodedispatchgrid", Applies::ToEntry(&[Node])),
    ("nodeid", Applies::ToEntry(&[Node])),
    ("nodeisprogramentry", Applies::ToEntry(&[Node])),
    ("nodelaunch", Applies::ToEntry(&[Node])),
    ("nodelocalrootargumentstableindex", Applies::ToEntry(&[Node])),
    ("nodemaxdispatchgrid", Applies::ToEntry(&[Node])),
    ("nodemaxrecursiondepth", Applies::ToEntry(&[Node])),
    ("nodeshareinputof", Applies::ToEntry(&[Node])),
];

const WITHOUT_EFFECT: &[&str] =
    &["allow_uav_condition", "call", "experimental", "fastopt", "wavesensitive"];

pub(super) fn names() -> impl Iterator<Item = &'static str> {
    KNOWN.iter().map(|it| it.0)
}

/// Pairs that contradict each other.
const OPPOSITES: [(&str, &str); 2] = [("branch", "flatten"), ("loop", "unroll")];

/// Those of all of a function's declarations up to its definition, the latest first.
pub(super) struct Attributes<'a>(pub Vec<(&'a ast::Attribute, Env)>);

pub(crate) fn find<'a>(attributes: &'a [ast::Attribute], name: &str) -> Option<&'a ast::Attribute> {
    attributes.iter().rfind(|it| is_named(it, name))
}

fn is_named(attribute: &ast::Attribute, name: &str) -> bool {
    attribute.namespace.is_none() && attribute.name.name.as_str() == name
}

fn applies(attribute: &ast::Attribute) -> Option<Applies> {
    KNOWN.iter().find(|(name, _)| is_named(attribute, name)).map(|&(_, applies)| applies)
}

pub(crate) fn is_for_entries(attribute: &ast::Attribute) -> bool {
    matches!(applies(attribute), Some(Applies::ToEntry(_)))
}

impl Target {
    pub fn of(stmt: &ast::Stmt) -> Target {
        match stmt.kind {
            StmtKind::For { .. } | StmtKind::While { .. } | StmtKind::DoWhile { .. } => Self::Loop,
            StmtKind::If { .. } => Self::If,
            StmtKind::Switch { .. } => Self::Switch,
            _ => Self::OtherStmt,
        }
    }
}

impl<'a> Attributes<'a> {
    pub fn has(&self, name: &str) -> bool {
        self.named(name).next().is_some()
    }
    pub fn named(&self, name: &str) -> impl Iterator<Item = (&'a ast::Attribute, Env)> {
        self.0.iter().copied().filter(move |(it, _)| is_named(it, name))
    }
}

impl<'a> Checker<'a> {
    /// Reports those that are unknown, or that don't apply to `target`.
    pub(super) fn check_attributes(&mut self, attributes: &[ast::Attribute], target: Target) {
        for attribute in attributes {
            let (name, at) = (attribute.name.name.as_str(), self.at(attribute.name.span));
            match applies(attribute) {
                Some(Applies::To(targets, _)) if targets.contains(&target) => {
                    if WITHOUT_EFFECT.contains(&name) {
                        self.warn(NO_EFFECT, at, format!("`{name}` has no effect on DXIL"));
                    }
                }
                Some(Applies::ToEntry(_))
                    if target == Target::Function
                        || (name, target) == ("nodeid", Target::Param) => {}
                Some(Applies::ToEntry(_) | Applies::To([Target::Function], _)) => {
                    self.error(at, format!("`{name}` applies only to a function"));
                }
                Some(Applies::To(targets, what)) => {
                    let is_of_param = matches!(targets, [Target::Param | Target::Struct]);
                    let flag =
                        if is_of_param { "ignored-attributes" } else { "attribute-statement" };
                    self.warn(flag, at, format!("`{name}` is ignored: it applies only to {what}"));
                }
                None if attribute.namespace.is_some_and(|it| it.as_str() == "vk") => {
                    let message = format!("`vk::{name}` is ignored: it is for SPIR-V");
                    self.warn("ignored-attributes", at, message);
                }
                None => _ = self.unknown_attribute(name, at),
            }
        }
        for (one, other) in OPPOSITES {
            if let (Some(_), Some(second)) = (find(attributes, one), find(attributes, other)) {
                self.error(self.at(second.span), format!("`{other}` contradicts `{one}`"));
            }
        }
    }

    fn unknown_attribute(&mut self, name: &str, at: Loc) -> Reported {
        let message = format!("unknown attribute `{name}` is ignored");
        let warning = Diagnostic::warning("unknown-attributes", at, message);
        self.report(suggest(warning, name, KNOWN.iter().map(|&(name, _)| name)))
    }

    /// Reports an entry's attributes that belong to another stage.
    pub(super) fn check_stage_attributes(&mut self, attributes: &Attributes<'a>, stage: Stage) {
        for &(attribute, env) in &attributes.0 {
            let (name, at) = (attribute.name.name.as_str(), self.at_in(env, attribute.name.span));
            let Some(Applies::ToEntry(stages)) = applies(attribute) else { continue };
            let message = || format!("`{name}` doesn't apply to a {stage} shader");
            match name {
                _ if stages.contains(&stage) => {}
                "outputtopology" | "partitioning" => self.warn("ignored-attributes", at, message()),
                _ => _ = self.error(at, message()),
            }
        }
    }

    /// Also moves to the declaration that has it, from where its spans count.
    pub(super) fn attribute(
        &mut self,
        attributes: &Attributes<'a>,
        name: &str,
    ) -> Option<&'a ast::Attribute> {
        let attribute;
        (attribute, self.env) = attributes.named(name).next()?;
        Some(attribute)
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
