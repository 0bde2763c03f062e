//! Holding an entry's properties to their limits.

use std::{fmt::Display, ops::RangeInclusive};

use dxil_ir::{Type, TypeKind};
use dxil_spec::{
    OutputPrimitive, ShaderModel, StageProperties, StageProperties as P, TessellatorDomain,
    Topology, WaveSize,
};

use crate::Config;

type Result<T> = std::result::Result<T, String>;

const MAX_THREADS: u32 = 1024;
const MAX_CONTROL_POINTS: u32 = 32;

const MAX_MESH_THREADS: u32 = 128;
const MAX_MESH_PAYLOAD_BYTES: u32 = 16 << 10;
const MAX_ATTRIBUTE_BYTES: u32 = 32;

pub(super) fn check(properties: &mut StageProperties, config: &Config) -> Result<()> {
    let (stage, first) = (properties.stage(), properties.stage().first_model());
    if !config.at_least(first) {
        return Err(format!("a {stage} shader needs Shader Model {first} or later"));
    }
    match *properties {
        P::Mesh { threads, max_vertices, max_primitives, payload_bytes, .. } => {
            check_threads(threads, MAX_MESH_THREADS)?;
            within("the number of vertices", max_vertices, 0..=256)?;
            within("the number of primitives", max_primitives, 0..=256)?;
            within("the payload's bytes", payload_bytes, 0..=MAX_MESH_PAYLOAD_BYTES)
        }
        P::Amplification { threads, payload_bytes } => {
            check_threads(threads, MAX_MESH_THREADS)?;
            within("the payload's bytes", payload_bytes, 0..=MAX_MESH_PAYLOAD_BYTES)
        }
        P::Node(ref mut node) => {
            check_threads(node.threads, MAX_THREADS)?;
            node.wave_size = node.wave_size.map(|it| normal_wave_size(it, config)).transpose()?;
            super::node::check(node)
        }
        P::AnyHit { attribute_bytes, .. } | P::ClosestHit { attribute_bytes, .. } => {
            within("the bytes of a hit's attributes", attribute_bytes, 0..=MAX_ATTRIBUTE_BYTES)
        }
        P::Compute { threads, ref mut wave_size } => {
            check_threads(threads, MAX_THREADS)?;
            *wave_size = wave_size.map(|it| normal_wave_size(it, config)).transpose()?;
            Ok(())
        }
        P::Geometry { max_vertices, stream_mask, topology, instances, .. } => {
            within("the mask of streams", stream_mask, 1..=15)?;
            if stream_mask != 1 && topology != Topology::PointList {
                return Err("a geometry shader with several streams must output points".into());
            }
            within("`maxvertexcount`", max_vertices, 0..=1024)?;
            within("`instance`", instances, 1..=32)
        }
        P::Hull {
            input_control_points,
            output_control_points,
            domain,
            output,
            max_tess_factor,
            ..
        } => {
            if output != OutputPrimitive::Point
                && (output == OutputPrimitive::Line) != (domain == TessellatorDomain::Isoline)
            {
                return Err(format!("the {domain} domain cannot output the topology {output}"));
            }
            within("the input's control points", input_control_points, 0..=MAX_CONTROL_POINTS)?;
            within("`outputcontrolpoints`", output_control_points, 1..=MAX_CONTROL_POINTS)?;
            within("`maxtessfactor`", f32::from_bits(max_tess_factor), 1.0..=64.0)
        }
        P::Domain { input_control_points, .. } => {
            within("the input's control points", input_control_points, 0..=MAX_CONTROL_POINTS)
        }
        P::Vertex | P::Pixel { .. } | P::RayGeneration | P::Intersection => Ok(()),
        P::Miss { .. } | P::Callable { .. } => Ok(()),
    }
}

/// Only ray tracing shaders have any: their payload and attributes.
pub(super) fn check_parameters(
    properties: &StageProperties,
    function: Type,
    config: &Config,
) -> Result<()> {
    let sizes = Vec::from_iter(properties.ray_sizes().into_iter().flatten());
    let params = function.as_function().map_or(&[][..], |it| it.params);
    let fits = |(param, &size): (&Type, &u32)| {
        matches!(param.kind(), TypeKind::TypedPtr(record, 0) if record.struct_name().is_some()
            && crate::program::stored_size(record, config.has_native_low_precision()) <= size.into())
    };
    match sizes.len() {
        count if count == params.len() && params.iter().zip(&sizes).all(fits) => Ok(()),
        0 => Err("an entry point must take no parameters and return `void`".into()),
        count => Err(format!(
            "a {} shader takes {count} pointers to structs of the declared sizes",
            properties.stage()
        )),
    }
}

fn within<T: PartialOrd + Display>(what: &str, value: T, range: RangeInclusive<T>) -> Result<()> {
    let (least, most) = (range.start(), range.end());
    match range.contains(&value) {
        true => Ok(()),
        false => Err(format!("{what} cannot be {value}; it is a number from {least} to {most}")),
    }
}

fn check_threads(threads: [u32; 3], limit: u32) -> Result<()> {
    let limits = [("X", limit), ("Y", limit), ("Z", if limit == MAX_THREADS { 64 } else { limit })];
    for ((axis, most), count) in limits.into_iter().zip(threads) {
        if !(1..=most).contains(&count) {
            return Err(format!(
                "Declared Thread Group {axis} size {count} outside valid range [1..{most}]"
            ));
        }
    }
    match threads.iter().product::<u32>() {
        total if total <= limit => Ok(()),
        total => Err(format!(
            "Declared Thread Group Count {total} (X*Y*Z) is beyond the valid maximum of {limit}"
        )),
    }
}

/// A range of one size becomes that size.
fn normal_wave_size(written: WaveSize, config: &Config) -> Result<WaveSize> {
    let WaveSize { min, max, preferred } = written;
    let size =
        if max == min || max == 0 { WaveSize { min, max: 0, preferred: 0 } } else { written };
    let is_size = |lanes: u32| lanes.is_power_of_two() && (4..=128).contains(&lanes);
    let [fewest, most] = size.bounds();
    let needed = if size.is_range() { ShaderModel::V6_8 } else { ShaderModel::V6_6 };
    if !is_size(fewest) || !is_size(most) || fewest > most {
        Err("a wave size is a power of two from 4 to 128, and a range of them rises".into())
    } else if preferred != 0 && !(is_size(preferred) && (fewest..=most).contains(&preferred)) {
        Err(format!("the preferred wave size {preferred} is not among those allowed"))
    } else if !config.at_least(needed) {
        Err(format!("this wave size needs Shader Model {needed} or later"))
    } else {
        Ok(size)
    }
}
