//! Entries, and the attributes that each stage takes.

use std::sync::Arc;

use dxil_hlsl_syntax::{ItemId, Name, ast};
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
pub(super) struct Properties<'a> {
    pub written: Attributes<'a>,
    stage: Stage,
    pub at: Loc,
}

fn role(stage: Stage) -> Role {
    match stage {
        Stage::Compute => Role::Compute,
        Stage::Vertex => Role::Vertex,
        Stage::Pixel => Role::Pixel,
        Stage::Geometry => Role::Geometry,
        Stage::Hull => Role::Hull,
        Stage::Domain => Role::Domain,
        Stage::Mesh => Role::Mesh,
        Stage::Amplification => Role::Amplification,
        Stage::Node => Role::Node,
        Stage::RayGeneration
        | Stage::Intersection
        | Stage::AnyHit
        | Stage::ClosestHit
        | Stage::Miss
        | Stage::Callable => Role::Rays(stage),
        Stage::Library => unreachable!("no entry has it"),
    }
}

impl<'a> Checker<'a> {
    pub(super) fn entry(
        &mut self,
        EntryRequest { function, stage, shares_patch_constants }: EntryRequest,
    ) -> Checked<Entry> {
        let (written, at) = (self.attributes_of(function)?, self.defs.functions[function].at);
        let role = role(stage);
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
            (Role::Compute, _) => StageProperties::Compute {
                threads: self.threads(&properties)?,
                wave_size: self.wave_size(&properties)?,
            },
            (Role::Mesh, _) => self.mesh_properties(&properties, &interface.mesh)?,
            (Role::Amplification, _) => StageProperties::Amplification {
                threads: self.threads(&properties)?,
                payload_bytes: 0,
            },
            (Role::Node, _) => {
                self.node_properties(&properties, name, std::mem::take(&mut interface.node))?
            }
            (Role::Rays(stage), _) => self.ray_properties(function, stage),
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
            Some(it) if stage.is_ray_tracing() => {
                return self.fail(
                    it.span,
                    "a ray tracing shader gets its root signature from a subobject",
                );
            }
            Some(it) => Some((self.attribute_string(it)?, self.at(it.span))),
            None => None,
        };
        let Interface { signatures, streams, .. } = interface;
        let description = Arc::new(dxil_spec::Entry {
            name: self.defs.functions[wrapper].symbol.clone(),
            properties: stage_properties,
            signatures,
        });
        let streams = streams.into_iter().map(|(stream, _)| stream).collect();
        Ok(Entry { wrapper, patch_constants, description, streams, root_signature })
    }

    pub(super) fn threads(&mut self, properties: &Properties<'a>) -> Checked<[u32; 3]> {
        self.required(properties, "numthreads").and_then(|it| self.three_numbers(it, 3))
    }

    pub(super) fn wave_size(&mut self, properties: &Properties<'a>) -> Checked<Option<WaveSize>> {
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
        Ok(wave_size)
    }

    fn required(&mut self, properties: &Properties<'a>, name: &str) -> Checked<&'a ast::Attribute> {
        let message =
            || format!("a {} shader needs the attribute `[{name}(...)]`", properties.stage);
        self.attribute(&properties.written, name)
            .ok_or_else(|| self.error(properties.at, message()))
    }

    /// With zeros for those left out.
    pub(super) fn three_numbers(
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

    pub(super) fn one_number(&mut self, attribute: &'a ast::Attribute) -> Checked<u32> {
        self.only_arg(attribute).and_then(|arg| self.attribute_number(arg))
    }

    /// The one of `options` that a required attribute names.
    pub(super) fn one_of<T: Copy + ToString>(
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
        for (kind, expected) in domain.factors() {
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
