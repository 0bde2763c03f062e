//! Holding an entry's properties to their limits.

use std::{fmt::Display, ops::RangeInclusive};

use dxil_spec::{
    OutputPrimitive, ShaderModel, StageProperties, TessellatorDomain, Topology, WaveSize,
};

use crate::Config;

type Result<T> = std::result::Result<T, String>;

const MAX_THREADS: u32 = 1024;
const MAX_CONTROL_POINTS: u32 = 32;

pub(super) fn check(properties: &mut StageProperties, config: &Config) -> Result<()> {
    match *properties {
        StageProperties::Compute { threads, ref mut wave_size } => {
            check_threads(threads)?;
            *wave_size = wave_size.map(|it| normal_wave_size(it, config)).transpose()?;
            Ok(())
        }
        StageProperties::Geometry { max_vertices, stream_mask, topology, instances, .. } => {
            within("the mask of streams", stream_mask, 1..=15)?;
            if stream_mask != 1 && topology != Topology::PointList {
                return Err("a geometry shader with several streams must output points".into());
            }
            within("`maxvertexcount`", max_vertices, 0..=1024)?;
            within("`instance`", instances, 1..=32)
        }
        StageProperties::Hull {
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
        StageProperties::Domain { input_control_points, .. } => {
            within("the input's control points", input_control_points, 0..=MAX_CONTROL_POINTS)
        }
        _ => Ok(()),
    }
}

fn within<T: PartialOrd + Display>(what: &str, value: T, range: RangeInclusive<T>) -> Result<()> {
    let (least, most) = (range.start(), range.end());
    match range.contains(&value) {
        true => Ok(()),
        false => Err(format!("{what} cannot be {value}; it is a number from {least} to {most}")),
    }
}

fn check_threads(threads: [u32; 3]) -> Result<()> {
    let limits = [("X", MAX_THREADS), ("Y", MAX_THREADS), ("Z", 64)];
    for ((axis, most), count) in limits.into_iter().zip(threads) {
        if !(1..=most).contains(&count) {
            return Err(format!(
                "Declared Thread Group {axis} size {count} outside valid range [1..{most}]"
            ));
        }
    }
    match threads.iter().product() {
        ..=MAX_THREADS => Ok(()),
        total => Err(format!(
            "Declared Thread Group Count {total} (X*Y*Z) is beyond the valid maximum of {MAX_THREADS}"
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
