//! Reading an entry's `hlsl.*` attributes, and holding them to their limits.

use std::{fmt::Display, ops::RangeInclusive, str::FromStr};

use dxil_ir::Attributes;
use dxil_spec::{
    InputPrimitive, OutputPrimitive, Partitioning, ShaderModel, Stage, StageProperties,
    TessellatorDomain, Topology, WaveSize,
};

use crate::Config;

type Result<T> = std::result::Result<T, String>;

const MAX_THREADS: u32 = 1024;
const MAX_CONTROL_POINTS: u32 = 32;

struct Reader<'a>(&'a Attributes);

pub(super) fn read(attributes: &Attributes, config: &Config) -> Result<StageProperties> {
    let reader = Reader(attributes);
    Ok(match reader.keyword("hlsl.shader", Stage::from_name)? {
        Stage::Pixel => StageProperties::Pixel,
        Stage::Vertex => StageProperties::Vertex,
        Stage::Compute => StageProperties::Compute {
            threads: reader.threads()?,
            wave_size: reader.wave_size(config)?,
        },
        Stage::Geometry => reader.geometry()?,
        Stage::Hull => reader.hull()?,
        Stage::Domain => StageProperties::Domain {
            domain: reader.keyword("hlsl.domain", TessellatorDomain::from_name)?,
            input_control_points: reader.number(
                "hlsl.inputcontrolpoints",
                0..=MAX_CONTROL_POINTS,
                Some(0),
            )?,
        },
        Stage::Library => return Err("`library` is no stage of an entry".into()),
        stage => return Err(format!("{stage} shaders are not supported yet")),
    })
}

impl Reader<'_> {
    fn text(&self, key: &str) -> Result<&str> {
        self.0
            .string(key)
            .map(|it| it.as_str())
            .ok_or_else(|| format!("the entry needs the attribute \"{key}\""))
    }

    fn keyword<T>(&self, key: &str, parse: impl Fn(&str) -> Option<T>) -> Result<T> {
        let text = self.text(key)?;
        parse(text).ok_or_else(|| format!("\"{key}\" cannot be \"{text}\""))
    }

    fn number<T: FromStr + PartialOrd + Display>(
        &self,
        key: &str,
        range: RangeInclusive<T>,
        default: Option<T>,
    ) -> Result<T> {
        if let (None, Some(default)) = (self.0.string(key), default) {
            return Ok(default);
        }
        self.keyword(key, |it| it.trim().parse().ok().filter(|it| range.contains(it))).map_err(
            |problem| {
                format!("{problem}; it is a number from {} to {}", range.start(), range.end())
            },
        )
    }

    /// Three numbers, of which the last two may be left out for `rest`.
    fn triple(&self, key: &str, rest: Option<u32>) -> Result<[u32; 3]> {
        self.keyword(key, |text| {
            let mut numbers: Vec<u32> =
                text.split(',').map(|it| it.trim().parse().ok()).collect::<Option<_>>()?;
            numbers.extend(rest.into_iter().cycle().take(3usize.saturating_sub(numbers.len())));
            numbers.try_into().ok()
        })
    }

    fn threads(&self) -> Result<[u32; 3]> {
        let threads = self.triple("hlsl.numthreads", None)?;
        for ((axis, most), count) in
            [("X", MAX_THREADS), ("Y", MAX_THREADS), ("Z", 64)].into_iter().zip(threads)
        {
            if !(1..=most).contains(&count) {
                return Err(format!(
                    "Declared Thread Group {axis} size {count} outside valid range [1..{most}]"
                ));
            }
        }
        match threads.iter().product() {
            ..=MAX_THREADS => Ok(threads),
            total => Err(format!(
                "Declared Thread Group Count {total} (X*Y*Z) is beyond the valid maximum of {MAX_THREADS}"
            )),
        }
    }

    fn wave_size(&self, config: &Config) -> Result<Option<WaveSize>> {
        const KEY: &str = "hlsl.wavesize";
        if self.0.string(KEY).is_none() {
            return Ok(None);
        }
        let [min, max, preferred] = self.triple(KEY, Some(0))?;
        let size = if max == min || max == 0 {
            WaveSize { min, max: 0, preferred: 0 }
        } else {
            WaveSize { min, max, preferred }
        };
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
            Ok(Some(size))
        }
    }

    fn geometry(&self) -> Result<StageProperties> {
        let topology = self.keyword("hlsl.outputtopology", Topology::from_name)?;
        let stream_mask = self.number("hlsl.streams", 1..=15, Some(1))?;
        if stream_mask != 1 && topology != Topology::PointList {
            return Err("a geometry shader with several streams must output points".into());
        }
        Ok(StageProperties::Geometry {
            input: self.keyword("hlsl.inputprimitive", InputPrimitive::from_name)?,
            max_vertices: self.number("hlsl.maxvertexcount", 0..=1024, None)?,
            stream_mask,
            topology,
            instances: self.number("hlsl.instance", 1..=32, Some(1))?,
        })
    }

    fn hull(&self) -> Result<StageProperties> {
        let domain = self.keyword("hlsl.domain", TessellatorDomain::from_name)?;
        let output = self.keyword("hlsl.outputtopology", OutputPrimitive::from_name)?;
        if output != OutputPrimitive::Point
            && (output == OutputPrimitive::Line) != (domain == TessellatorDomain::Isoline)
        {
            return Err(format!("the {domain} domain cannot output the topology {output}"));
        }
        Ok(StageProperties::Hull {
            patch_constant_function: self.text("hlsl.patchconstantfunc")?.into(),
            input_control_points: self.number(
                "hlsl.inputcontrolpoints",
                0..=MAX_CONTROL_POINTS,
                Some(0),
            )?,
            output_control_points: self.number(
                "hlsl.outputcontrolpoints",
                1..=MAX_CONTROL_POINTS,
                None,
            )?,
            domain,
            partitioning: self.keyword("hlsl.partitioning", Partitioning::from_name)?,
            output,
            max_tess_factor: self
                .number("hlsl.maxtessfactor", 1.0..=64.0f32, Some(64.0))?
                .to_bits(),
        })
    }
}
