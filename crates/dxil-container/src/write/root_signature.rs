//! The `RTS0` part.

use dxil_spec::root_signature::{ParameterKind, RootSignature, Version};

use super::Bytes;
use crate::{Part, PartName};

const HEADER_SIZE: usize = 24;
const PARAMETER_HEADER_SIZE: usize = 12;
const TABLE_HEADER_SIZE: usize = 8;

/// The `RTS0` part. A container with this part alone is a root signature by itself.
pub fn root_signature(signature: &RootSignature) -> Part {
    let RootSignature { version, flags, ref parameters, ref samplers } = *signature;
    let payloads_start = HEADER_SIZE + parameters.len() * PARAMETER_HEADER_SIZE;
    let (mut headers, mut payloads) = (Bytes::default(), Bytes::default());
    for parameter in parameters {
        let offset = payloads_start + payloads.len();
        headers.u32(parameter.kind.number()).u32(parameter.visibility).size(offset);
        write_payload(&mut payloads, &parameter.kind, offset, version);
    }

    let mut out = Bytes::default();
    out.u32(version as u32).size(parameters.len()).size(HEADER_SIZE);
    out.size(samplers.len()).size(payloads_start + payloads.len()).u32(flags.bits());
    out.raw(&headers.finish()).raw(&payloads.finish());
    let sampler_words = if version >= Version::V1_2 { 14 } else { 13 };
    for sampler in samplers {
        out.words(&sampler.to_words()[..sampler_words]);
    }
    out.into_part(PartName::ROOT_SIGNATURE)
}

fn write_payload(out: &mut Bytes, kind: &ParameterKind, offset: usize, version: Version) {
    let stored = |flags: u32| (version >= Version::V1_1).then_some(flags);
    match *kind {
        ParameterKind::Constants { register, space, count } => {
            out.words(&[register, space, count]);
        }
        ParameterKind::Descriptor { register, space, flags, .. } => {
            out.words(&[register, space]).words(stored(flags.bits()).as_slice());
        }
        ParameterKind::Table(ref ranges) => {
            out.size(ranges.len()).size(offset + TABLE_HEADER_SIZE);
            for range in ranges {
                let binding = range.binding;
                out.words(&[range.class as u32, binding.size, binding.lower, binding.space]);
                out.words(stored(range.flags.bits()).as_slice()).u32(range.offset);
            }
        }
    }
}
