//! The text of LLVM's `print<dxil-root-signature>`, with numbers for the enumerations.

use std::fmt::{self, Display, Formatter};

use dxil_spec::root_signature::{
    DescriptorFlags, Parameter, ParameterKind, RootSignature, Version,
};

/// Displays one definition. Static samplers are counted, not listed.
pub(super) struct Text<'a>(pub(super) &'a RootSignature);

impl Display for Text<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let RootSignature { version, flags, parameters, samplers } = self.0;
        writeln!(f, "Flags: {:#08x}", flags.bits())?;
        writeln!(f, "Version: {}", *version as u32)?;
        writeln!(f, "RootParametersOffset: 24")?;
        writeln!(f, "NumParameters: {}", parameters.len())?;
        for parameter in parameters {
            self.parameter(f, parameter)?;
        }
        writeln!(f, "NumStaticSamplers: {}", samplers.len())?;
        // LLVM prints this before it lays the part out.
        writeln!(f, "StaticSamplersOffset: 0")
    }
}

impl Text<'_> {
    fn parameter(&self, f: &mut Formatter<'_>, parameter: &Parameter) -> fmt::Result {
        writeln!(f, "- Parameter Type: {}", parameter.kind.number())?;
        writeln!(f, "  Shader Visibility: {}", parameter.visibility)?;
        match parameter.kind {
            ParameterKind::Constants { register, space, count } => {
                writeln!(f, "  Register Space: {space}\n  Shader Register: {register}")?;
                writeln!(f, "  Num 32 Bit Values: {count}")
            }
            ParameterKind::Descriptor { register, space, flags, .. } => {
                writeln!(f, "  Register Space: {space}\n  Shader Register: {register}")?;
                self.flags(f, "  ", flags)
            }
            ParameterKind::Table(ref ranges) => {
                writeln!(f, "  NumRanges: {}", ranges.len())?;
                ranges.iter().try_for_each(|range| {
                    writeln!(f, "  - Range Type: {}", range.class as u32)?;
                    writeln!(f, "    Register Space: {}", range.binding.space)?;
                    writeln!(f, "    Base Shader Register: {}", range.binding.lower)?;
                    writeln!(f, "    Num Descriptors: {}", range.binding.size)?;
                    writeln!(f, "    Offset In Descriptors From Table Start: {}", range.offset)?;
                    self.flags(f, "    ", range.flags)
                })
            }
        }
    }

    fn flags(&self, f: &mut Formatter<'_>, indent: &str, flags: DescriptorFlags) -> fmt::Result {
        match self.0.version {
            Version::V1_0 => Ok(()),
            _ => writeln!(f, "{indent}Flags: {}", flags.bits()),
        }
    }
}
