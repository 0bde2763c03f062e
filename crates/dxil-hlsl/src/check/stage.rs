//! Entries, and the attributes that each stage takes.

use std::sync::Arc;

use dxil_hlsl_syntax::{Diagnostic, ItemId, Name, ast};
use dxil_spec::{
    InputPrimitive, OutputPrimitive, Partitioning, SemanticKind, Stage, StageProperties,
    TessellatorDomain, WaveSize,
};

use super::attribute::Attributes;
use super::wrapper::{Interface, Role};
use super::{Checked, Checker};
use crate::Loc;
use crate::hir::{Entry, FunctionId};
use crate::names::{FunctionDeclId, Symbol, Wanted};
use crate::types::{Scalar, Type};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct EntryRequest {
    pub function: FunctionId,
    pub stage: Stage,
    /// Another hull shader has its patch constant function, and so the name for a wrapper of that.
    pub shares_patch_constants: bool,
}

/// What is written before an entry.
struct Properties<'a> {
    written: Attributes<'a>,
    stage: Stage,
    at: Loc,
}

impl<'a> Checker<'a> {
    pub(super) fn entry(
        &mut self,
        EntryRequest { function, stage, shares_patch_constants }: EntryRequest,
    ) -> Checked<Entry> {
        let (written, at) = (self.attributes_of(function)?, self.defs.functions[function].at);
        let role = self.role(stage, at)?;
        self.check_stage_attributes(&written, stage);
        for (attribute, env) in written.named("shader") {
            let other = self.within(env, |this| this.stage_in(attribute))?;
            if other != stage {
                let message = format!("this is a {stage} shader, and so no {other} shader");
                return Err(self.error(self.at_in(env, attribute.span), message));
            }
        }
        let name = self.instance_of(function)?.decl.syntax.path.last.ident.name.as_str();
        let mut interface = Interface { name, shares_patch_constants, ..Interface::default() };
        let wrapper = self.wrap(function, role, &mut interface)?;
        let properties = Properties { written, stage, at };
        let patch_constants = (role == Role::Hull).then(|| {
            let attribute = self.required(&properties, "patchconstantfunc")?;
            let function =
                self.patch_constant_function(attribute).and_then(|it| self.plain_function(it))?;
            self.wrap(function, Role::PatchConstants, &mut interface)
        });
        let patch_constants = patch_constants.transpose()?;
        let stage_properties = match (role, patch_constants) {
            (_, Some(function)) => self.hull_properties(&properties, function, &interface)?,
            (Role::Compute, _) => self.compute_properties(&properties)?,
            (Role::Geometry, _) => self.geometry_properties(&properties, &interface)?,
            (Role::Domain, _) => StageProperties::Domain {
                domain: self.domain(&properties, &interface)?,
                input_control_points: interface.input_points.unwrap_or(0),
            },
            (Role::Pixel, _) => StageProperties::Pixel {
                early_depth_stencil: properties.written.has("earlydepthstencil"),
            },
            _ => StageProperties::Vertex,
        };
        let root_signature = match self.attribute(&properties.written, "rootsignature") {
            Some(it) => Some((self.attribute_string(it)?, self.at(it.span))),
            None => None,
        };
        let Interface { signatures, streams, .. } = interface;
        let description = Arc::new(dxil_spec::Entry {
            name: name.into(),
            properties: stage_properties,
            signatures,
        });
        let streams = streams.into_iter().map(|(stream, _)| stream).collect();
        Ok(Entry { wrapper, patch_constants, description, streams, root_signature })
    }

    fn role(&mut self, stage: Stage, at: Loc) -> Checked<Role> {
        let message = match stage {
            Stage::Compute => return Ok(Role::Compute),
            Stage::Vertex => return Ok(Role::Vertex),
            Stage::Pixel => return Ok(Role::Pixel),
            Stage::Geometry => return Ok(Role::Geometry),
            Stage::Hull => return Ok(Role::Hull),
            Stage::Domain => return Ok(Role::Domain),
            Stage::Mesh | Stage::Amplification => format!("{stage} shaders are not supported"),
            Stage::Node => "node shaders: work graphs are not supported".to_owned(),
            _ => format!("{stage} shaders: ray tracing is not supported"),
        };
        Err(self.report(Diagnostic::unsupported(at, message)))
    }

    fn compute_properties(&mut self, properties: &Properties<'a>) -> Checked<StageProperties> {
        let threads =
            self.required(properties, "numthreads").and_then(|it| self.three_numbers(it, 3))?;
        let mut wave_size = None;
        for (attribute, env) in properties.written.named("wavesize") {
            let [min, max, preferred] =
                self.within(env, |this| this.three_numbers(attribute, 1))?;
            let size = WaveSize { min, max, preferred };
            if *wave_size.get_or_insert(size) != size {
                return Err(
                    self.error(self.at_in(env, attribute.span), "the wave size is given twice")
                );
            }
        }
        Ok(StageProperties::Compute { threads, wave_size })
    }

    fn required(&mut self, properties: &Properties<'a>, name: &str) -> Checked<&'a ast::Attribute> {
        let message =
            || format!("a {} shader needs the attribute `[{name}(...)]`", properties.stage);
        self.attribute(&properties.written, name)
            .ok_or_else(|| self.error(properties.at, message()))
    }

    /// With zeros for those left out.
    fn three_numbers(
        &mut self,
        attribute: &'a ast::Attribute,
        at_least: usize,
    ) -> Checked<[u32; 3]> {
        if !(at_least..=3).contains(&attribute.args.len()) {
            return self
                .fail(attribute.span, format!("`{}` takes three numbers", attribute.name.name));
        }
        let mut numbers = [0; 3];
        for (number, arg) in numbers.iter_mut().zip(&attribute.args) {
            *number = self.attribute_number(arg)?;
        }
        Ok(numbers)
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
        properties: &Properties<'a>,
        interface: &Interface,
    ) -> Checked<StageProperties> {
        let patch = interface.input_points.map(|points| InputPrimitive::Patch(points as u8));
        let max_vertices =
            self.required(properties, "maxvertexcount").and_then(|it| self.one_number(it))?;
        let Some(&(_, topology)) = interface.streams.first() else {
            return Err(
                self.error(properties.at, "a geometry shader needs a stream among its parameters")
            );
        };
        let instances = self.attribute(&properties.written, "instance");
        Ok(StageProperties::Geometry {
            input: interface.primitive.or(patch).unwrap_or_default(),
            max_vertices,
            stream_mask: (1 << interface.streams.len()) - 1,
            topology,
            instances: instances.map_or(Ok(1), |it| self.one_number(it))?,
        })
    }

    fn hull_properties(
        &mut self,
        properties: &Properties<'a>,
        patch_constants: FunctionId,
        interface: &Interface,
    ) -> Checked<StageProperties> {
        let domain = self.domain(properties, interface)?;
        let attribute = self.required(properties, "outputcontrolpoints")?;
        let points = self.one_number(attribute)?;
        if let Some(read) = interface.output_points.filter(|&read| read != points) {
            let message = format!(
                "the patch constant function's `OutputPatch` has {read} points, and not {points}"
            );
            return self.fail(attribute.span, message);
        }
        Ok(StageProperties::Hull {
            patch_constant_function: self.defs.functions[patch_constants].symbol.clone(),
            input_control_points: interface.input_points.unwrap_or(1),
            output_control_points: points,
            domain,
            partitioning: self.one_of(properties, "partitioning", Partitioning::ALL)?,
            output: self.one_of(properties, "outputtopology", OutputPrimitive::ALL)?,
            max_tess_factor: self.max_tess_factor(properties)?.to_bits(),
        })
    }

    fn max_tess_factor(&mut self, properties: &Properties<'a>) -> Checked<f32> {
        let Some(attribute) = self.attribute(&properties.written, "maxtessfactor") else {
            return Ok(64.0);
        };
        let factor = self.only_arg(attribute).and_then(|arg| self.expr(arg))?;
        let factor = self.coerce(factor, Type::scalar(Scalar::F64))?;
        match self.evaluate(&factor) {
            Some(&[bits]) => Ok(f64::from_bits(bits) as f32),
            _ => Err(self.error(factor.at, "this must be a constant")),
        }
    }

    /// The last function of that name that yields tessellation factors, even if it comes later.
    fn patch_constant_function(
        &mut self,
        attribute: &'a ast::Attribute,
    ) -> Checked<FunctionDeclId> {
        let name = Name::new(self.attribute_string(attribute)?);
        let symbols = self.decls.ancestors(self.env.scope).flat_map(|scope| {
            self.decls.lookup_in(scope, name, Wanted::Anything, ItemId(u32::MAX)).into_iter().rev()
        });
        let defined: Vec<_> = symbols
            .filter_map(Symbol::as_function)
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
        let fields = match self.plain_function(id).map(|it| self.defs.functions[it].result) {
            Ok(Type::Struct(id)) => &self.defs.types[id].fields[..],
            _ => &[],
        };
        let params = self.decls.function(id).syntax.params.iter();
        (fields.iter().filter_map(|it| Some(it.semantic?.0)))
            .chain(params.filter_map(|it| Some(it.declarator.annotations.semantic?.name)))
            .any(|it| SemanticKind::from_name(it.as_str()) == Some(SemanticKind::TessFactor))
    }

    /// Also checks that the tessellation factors fit it.
    fn domain(
        &mut self,
        properties: &Properties<'a>,
        interface: &Interface,
    ) -> Checked<TessellatorDomain> {
        let domain = self.one_of(properties, "domain", TessellatorDomain::ALL)?;
        let expected = match domain {
            TessellatorDomain::Isoline => [2, 0],
            TessellatorDomain::Triangle => [3, 1],
            TessellatorDomain::Quad => [4, 2],
        };
        for (kind, expected) in
            [SemanticKind::TessFactor, SemanticKind::InsideTessFactor].into_iter().zip(expected)
        {
            let rows = interface
                .signatures
                .patch_constants
                .iter()
                .find(|it| it.kind == kind)
                .map(|it| it.rows());
            let given = rows.unwrap_or(if properties.stage == Stage::Hull { 0 } else { expected });
            if given != expected {
                let message =
                    format!("the `{domain}` domain has {expected} of `{kind}`, and not {given}");
                return Err(self.error(properties.at, message));
            }
        }
        Ok(domain)
    }
}
