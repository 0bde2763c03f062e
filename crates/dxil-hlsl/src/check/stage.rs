//! Entries, and the attributes that each stage takes.

use dxil_hlsl_syntax::{Diagnostic, Name, Place, ast};
use dxil_spec::{
    InputPrimitive, OutputPrimitive, Partitioning, SemanticKind, Signatures, Stage,
    TessellatorDomain,
};

use super::attribute::Attributes;
use super::function::FunctionDeclId;
use super::scope::{Symbol, Wanted};
use super::wrapper::{Interface, Role};
use super::{Checked, Checker};
use crate::hir::{Entry, FunctionId};
use crate::types::{Scalar, Type};

/// An entry's attributes: those that are written, and those that the IR gets.
struct Properties<'a> {
    written: Attributes<'a>,
    stage: &'a str,
    at: Place,
    list: Vec<(&'static str, String)>,
}

impl Properties<'_> {
    fn add(&mut self, key: &'static str, value: impl ToString) {
        self.list.push((key, value.to_string()));
    }
}

impl<'a> Checker<'a> {
    pub(super) fn entry(&mut self, id: FunctionDeclId, stage: &'a str) -> Checked<()> {
        let decl = self.decls.function(id);
        self.within(decl.env, |this| {
            let ident = decl.syntax.path.last.ident;
            let at = this.at(ident.span);
            let role = this.role(stage, at)?;
            let defined = this.plain_function(id)?;
            let written = this.attributes_of(defined);
            this.check_stage_attributes(&written, Stage::from_name(stage).expect("it has a role"));
            for (attribute, env) in written.named("shader") {
                let other = this.within(env, |this| this.attribute_string(attribute))?;
                if other != stage {
                    let message = format!("this is a {stage} shader, and so no {other} shader");
                    return Err(this.error(env.at(attribute.span), message));
                }
            }
            let mut wrappers = this.program.wrappers.iter().map(|&id| &this.program.functions[id]);
            if let Some(first) = wrappers.find(|it| it.symbol == ident.name.as_str()) {
                return Err(this.redefinition(ident, first.at));
            }
            let mut interface = Interface::default();
            let function = this.wrap(id, role, &mut interface)?;
            let wrapper = &mut this.program.functions[function];
            (wrapper.symbol, wrapper.is_external) = (ident.name.to_string(), true);
            let mut properties =
                Properties { written, stage, at, list: vec![("hlsl.shader", stage.to_owned())] };
            let patch_constants = this.stage_properties(role, &mut properties, &mut interface)?;
            let root_signature = match (
                &this.options.root_signature,
                this.attribute(&properties.written, "rootsignature"),
            ) {
                (Some(text), _) => Some((text.clone(), at)),
                (None, Some(it)) => Some((this.attribute_string(it)?.to_owned(), this.at(it.span))),
                (None, None) => None,
            };
            let (attributes, signatures) = (properties.list, interface.signatures);
            this.program.entries.push(Entry {
                function,
                patch_constants,
                attributes,
                signatures,
                root_signature,
            });
            Ok(())
        })
    }

    fn role(&mut self, stage: &str, at: Place) -> Checked<Role> {
        let message = match stage {
            "compute" => return Ok(Role::Compute),
            "vertex" => return Ok(Role::Vertex),
            "pixel" => return Ok(Role::Pixel),
            "geometry" => return Ok(Role::Geometry),
            "hull" => return Ok(Role::Hull),
            "domain" => return Ok(Role::Domain),
            "mesh" | "amplification" => format!("{stage} shaders are not supported"),
            "raygeneration" | "intersection" | "anyhit" | "closesthit" | "miss" | "callable" => {
                format!("{stage} shaders: ray tracing is not supported")
            }
            "node" => "node shaders: work graphs are not supported".to_owned(),
            _ => return Err(self.error(at, format!("unknown shader stage `{stage}`"))),
        };
        Err(self.report(Diagnostic::unsupported(at, message)))
    }

    /// Returns a hull shader's patch constant function.
    fn stage_properties(
        &mut self,
        role: Role,
        properties: &mut Properties<'a>,
        interface: &mut Interface,
    ) -> Checked<Option<FunctionId>> {
        if properties.written.has("waveopsincludehelperlanes") {
            properties.add("waveops-include-helper-lanes", "");
        }
        match role {
            Role::Compute => {
                let threads = self.required(properties, "numthreads")?;
                properties.add("hlsl.numthreads", self.three_numbers(threads, 3)?);
                let mut first = None;
                for (attribute, env) in properties.written.named("wavesize") {
                    let size = self.within(env, |this| this.three_numbers(attribute, 1))?;
                    if *first.get_or_insert(size.clone()) != size {
                        return Err(
                            self.error(env.at(attribute.span), "the wave size is given twice")
                        );
                    }
                }
                first.into_iter().for_each(|size| properties.add("hlsl.wavesize", size));
            }
            Role::Pixel if properties.written.has("earlydepthstencil") => {
                properties.add("hlsl.earlydepthstencil", "");
            }
            Role::Geometry => self.geometry_properties(properties, interface)?,
            Role::Hull => return self.hull_properties(properties, interface).map(Some),
            Role::Domain => self.tessellation_properties(properties, interface)?,
            Role::Vertex | Role::Pixel | Role::PatchConstants => {}
        }
        Ok(None)
    }

    fn required(&mut self, properties: &Properties<'a>, name: &str) -> Checked<&'a ast::Attribute> {
        let message =
            || format!("a {} shader needs the attribute `[{name}(...)]`", properties.stage);
        self.attribute(&properties.written, name)
            .ok_or_else(|| self.error(properties.at, message()))
    }

    /// `8,4,1`, with zeros for those left out.
    fn three_numbers(&mut self, attribute: &'a ast::Attribute, at_least: usize) -> Checked<String> {
        if !(at_least..=3).contains(&attribute.args.len()) {
            return self
                .fail(attribute.span, format!("`{}` takes three numbers", attribute.name.name));
        }
        let mut numbers = [0; 3];
        for (number, arg) in numbers.iter_mut().zip(&attribute.args) {
            *number = self.attribute_number(arg)?;
        }
        Ok(numbers.map(|number| number.to_string()).join(","))
    }

    fn only_arg(&mut self, attribute: &'a ast::Attribute) -> Checked<&'a ast::Expr> {
        match &attribute.args[..] {
            [only] => Ok(only),
            _ => self.fail(attribute.span, format!("`{}` takes one number", attribute.name.name)),
        }
    }

    fn one_number(&mut self, attribute: &'a ast::Attribute) -> Checked<u32> {
        self.only_arg(attribute).and_then(|arg| self.attribute_number(arg))
    }

    /// The one of `options` that a required attribute names.
    fn one_of<T: Copy + ToString>(
        &mut self,
        properties: &Properties<'a>,
        name: &str,
        options: &[T],
    ) -> Checked<T> {
        let attribute = self.required(properties, name)?;
        let text = self.attribute_string(attribute)?;
        let names: Vec<_> = options.iter().map(T::to_string).collect();
        match names.iter().position(|name| name.eq_ignore_ascii_case(text)) {
            Some(index) => Ok(options[index]),
            None => self.fail(attribute.span, format!("`{name}` is one of: {}", names.join(", "))),
        }
    }

    fn geometry_properties(
        &mut self,
        properties: &mut Properties<'a>,
        interface: &Interface,
    ) -> Checked<()> {
        let patch = interface.input_points.map(|points| InputPrimitive::Patch(points as u8));
        properties.add("hlsl.inputprimitive", interface.primitive.or(patch).unwrap_or_default());
        let count = self.required(properties, "maxvertexcount")?;
        properties.add("hlsl.maxvertexcount", self.one_number(count)?);
        if let Some(topology) = interface.streams.first() {
            properties.add("hlsl.outputtopology", topology);
        }
        properties.add("hlsl.streams", (1 << interface.streams.len()) - 1);
        if let Some(instances) = self.attribute(&properties.written, "instance") {
            properties.add("hlsl.instance", self.one_number(instances)?);
        }
        Ok(())
    }

    fn hull_properties(
        &mut self,
        properties: &mut Properties<'a>,
        interface: &mut Interface,
    ) -> Checked<FunctionId> {
        let attribute = self.required(properties, "patchconstantfunc")?;
        let id = self.patch_constant_function(attribute)?;
        let function = self.wrap(id, Role::PatchConstants, interface)?;
        properties.add("hlsl.patchconstantfunc", &self.program.functions[function].symbol);
        self.tessellation_properties(properties, interface)?;
        let attribute = self.required(properties, "outputcontrolpoints")?;
        let points = self.one_number(attribute)?;
        if let Some(read) = interface.output_points.filter(|&read| read != points) {
            let message = format!(
                "the patch constant function's `OutputPatch` has {read} points, and not {points}"
            );
            return self.fail(attribute.span, message);
        }
        properties.add("hlsl.outputcontrolpoints", points);
        properties
            .add("hlsl.partitioning", self.one_of(properties, "partitioning", Partitioning::ALL)?);
        properties.add(
            "hlsl.outputtopology",
            self.one_of(properties, "outputtopology", OutputPrimitive::ALL)?,
        );
        if let Some(attribute) = self.attribute(&properties.written, "maxtessfactor") {
            let factor = self.only_arg(attribute).and_then(|arg| self.expr(arg))?;
            let factor = self.coerce(factor, Type::scalar(Scalar::F64))?;
            let Some(&[bits]) = self.evaluate(&factor) else {
                return Err(self.error(factor.at, "this must be a constant"));
            };
            properties.add("hlsl.maxtessfactor", f64::from_bits(bits));
        }
        Ok(function)
    }

    /// The last function of that name that yields tessellation factors, even if it comes later.
    fn patch_constant_function(
        &mut self,
        attribute: &'a ast::Attribute,
    ) -> Checked<FunctionDeclId> {
        let name = Name::new(self.attribute_string(attribute)?);
        let symbols = self.ancestors(self.env.scope).flat_map(|scope| {
            self.lookup_in(scope, name, Wanted::Anything, dxil_hlsl_syntax::ItemId(u32::MAX))
                .into_iter()
                .rev()
        });
        let defined: Vec<_> = symbols
            .filter_map(|symbol| if let Symbol::Function(id) = symbol { Some(id) } else { None })
            .filter(|&id| {
                self.decls.function(id).syntax.body.is_some()
                    && self.decls.function(id).decl.templates.is_empty()
            })
            .collect();
        let chosen = defined
            .iter()
            .copied()
            .find(|&id| self.yields_tess_factors(id))
            .or(defined.first().copied());
        chosen.map_or_else(
            || self.fail(attribute.span, format!("no function `{name}` is defined")),
            Ok,
        )
    }

    fn yields_tess_factors(&mut self, id: FunctionDeclId) -> bool {
        let is_factor = |semantic: Option<ast::Ident>| {
            semantic.is_some_and(|it| {
                SemanticKind::from_name(it.name.as_str()) == Some(SemanticKind::TessFactor)
            })
        };
        let syntax = self.decls.function(id).syntax;
        let result =
            self.plain_function(id).map(|function| self.program.functions[function].result);
        let members = match result {
            Ok(Type::Struct(id)) => &self.records.structs[id].members[..],
            _ => &[],
        };
        let declarators = members
            .iter()
            .map(|it| it.declarator)
            .chain(syntax.params.iter().map(|it| &it.declarator));
        declarators.map(|it| it.annotations.semantic).any(is_factor)
    }

    fn tessellation_properties(
        &mut self,
        properties: &mut Properties<'a>,
        interface: &Interface,
    ) -> Checked<()> {
        let domain = self.one_of(properties, "domain", TessellatorDomain::ALL)?;
        properties.add("hlsl.domain", domain);
        let without_patch = u32::from(properties.stage == "hull");
        properties.add("hlsl.inputcontrolpoints", interface.input_points.unwrap_or(without_patch));
        let expected = match domain {
            TessellatorDomain::Isoline => [2, 0],
            TessellatorDomain::Triangle => [3, 1],
            TessellatorDomain::Quad => [4, 2],
        };
        let Signatures { patch_constants, .. } = &interface.signatures;
        for (kind, expected) in
            [SemanticKind::TessFactor, SemanticKind::InsideTessFactor].into_iter().zip(expected)
        {
            let rows = patch_constants
                .iter()
                .find(|element| element.kind == kind)
                .map(|element| element.rows());
            let given = rows.unwrap_or(if properties.stage == "hull" { 0 } else { expected });
            if given != expected {
                let message =
                    format!("the `{domain}` domain has {expected} of `{kind}`, and not {given}");
                return Err(self.error(properties.at, message));
            }
        }
        Ok(())
    }
}
