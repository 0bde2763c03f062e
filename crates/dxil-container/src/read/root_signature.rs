//! Reads the `RTS0` part. For version 1.0, flags come back as what that version implies.

use dxil_spec::root_signature::{
    DescriptorFlags, Parameter, ParameterKind, Range, RootFlags, RootSignature, StaticSampler,
    Version,
};
use dxil_spec::{Binding, ResourceClass};

use super::{Cursor, Result};

pub(super) fn read(mut part: Cursor<'_>) -> Result<RootSignature> {
    let [version, parameter_count, parameters, sampler_count, samplers, flags] = part.words()?;
    let version = part.known("version", version, Version::from_number)?;
    let parameters = part.at(parameters)?.repeat(parameter_count, |header| {
        let [kind, visibility, payload] = header.words()?;
        Ok(Parameter { visibility, kind: read_payload(part.at(payload)?, kind, version)? })
    })?;
    let samplers = part.at(samplers)?.repeat(sampler_count, |sampler| {
        let mut words = [0; 14];
        words[..13].copy_from_slice(&sampler.words::<13>()?);
        words[13] = if version >= Version::V1_2 { sampler.u32()? } else { 0 };
        Ok(StaticSampler::from_words(words))
    })?;
    Ok(RootSignature { version, flags: RootFlags::from_bits_retain(flags), parameters, samplers })
}

fn read_payload(mut payload: Cursor<'_>, kind: u32, version: Version) -> Result<ParameterKind> {
    let [first, second] = payload.words()?;
    let class = match kind {
        0 => {
            let ranges = payload.at(second)?.repeat(first, |range| read_range(range, version))?;
            return Ok(ParameterKind::Table(ranges));
        }
        1 => {
            return Ok(ParameterKind::Constants {
                register: first,
                space: second,
                count: payload.u32()?,
            });
        }
        2 => ResourceClass::Cbv,
        3 => ResourceClass::Srv,
        4 => ResourceClass::Uav,
        _ => return Err(payload.error(format!("{kind} is no known parameter type"))),
    };
    let flags = read_flags(&mut payload, version, DescriptorFlags::ROOT_DESCRIPTOR_1_0)?;
    Ok(ParameterKind::Descriptor { class, register: first, space: second, flags })
}

fn read_range(range: &mut Cursor<'_>, version: Version) -> Result<Range> {
    let [class, size, lower, space] = range.words()?;
    let class = range.known("range type", class, ResourceClass::from_number)?;
    let flags = read_flags(range, version, DescriptorFlags::range_1_0(class))?;
    Ok(Range { class, binding: Binding { space, lower, size }, offset: range.u32()?, flags })
}

fn read_flags(
    at: &mut Cursor<'_>,
    version: Version,
    implied: DescriptorFlags,
) -> Result<DescriptorFlags> {
    match version {
        Version::V1_0 => Ok(implied),
        _ => at.u32().map(DescriptorFlags::from_bits_retain),
    }
}
