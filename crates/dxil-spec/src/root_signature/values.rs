//! The rules on a root signature's own values.

use std::fmt::Display;

use super::Objection::{BothReject, OnlyDxcRejects, OnlyLlvmRejects};
use super::{
    DescriptorFlags, Objection, ParameterKind, Piece, Problem, Range, RootFlags, RootSignature,
    StaticSampler, Version, Visibility,
};
use crate::ResourceClass;

/// The spaces from here on belong to the system.
const FIRST_RESERVED_SPACE: u32 = 0xFFFF_FFF0;

/// A root flag that DXC knows and LLVM doesn't.
const ALLOW_LOW_TIER_RESERVED_HW_CB_LIMIT: u32 = 0x8000_0000;

const DATA_FLAGS: DescriptorFlags = DescriptorFlags::DATA_VOLATILE
    .union(DescriptorFlags::DATA_STATIC_WHILE_SET_AT_EXECUTE)
    .union(DescriptorFlags::DATA_STATIC);

impl RootSignature {
    /// Every fault in the signature's values, in the order written.
    pub fn check_values(&self) -> Vec<Problem> {
        let mut checker = Checker { version: self.version, piece: Piece::Flags, found: Vec::new() };
        let unknown = self.flags.bits() & !RootFlags::all().bits();
        let objection = llvm_only_if(unknown == ALLOW_LOW_TIER_RESERVED_HW_CB_LIMIT);
        checker.require_for(objection, unknown == 0, "RootFlags", self.flags.bits());

        let mut tables = 0;
        for (index, parameter) in self.parameters.iter().enumerate() {
            checker.piece = Piece::Parameter(index);
            checker.visibility(parameter.visibility);
            match parameter.kind {
                ParameterKind::Constants { space, .. } => checker.space(OnlyDxcRejects, space),
                ParameterKind::Descriptor { register, space, flags, .. } => {
                    checker.root_descriptor(register, space, flags);
                }
                ParameterKind::Table(ref ranges) => {
                    checker.table(index, tables, ranges);
                    tables += 1;
                }
            }
        }
        for (index, sampler) in self.samplers.iter().enumerate() {
            checker.piece = Piece::Sampler(index);
            checker.sampler(sampler);
        }
        checker.found
    }
}

struct Checker {
    version: Version,
    piece: Piece,
    found: Vec<Problem>,
}

impl Checker {
    fn report(&mut self, objection: Objection, message: String) {
        self.found.push(Problem::new(objection, self.piece, message));
    }

    fn require_for(&mut self, objection: Objection, holds: bool, name: &str, value: impl Display) {
        if !holds {
            self.report(objection, format!("Invalid value for {name}: {value}"));
        }
    }

    fn require(&mut self, holds: bool, name: &str, value: impl Display) {
        self.require_for(BothReject, holds, name, value);
    }

    fn visibility(&mut self, visibility: u32) {
        self.require(Visibility::from_number(visibility).is_some(), "ShaderVisibility", visibility);
    }

    fn register(&mut self, register: u32) {
        self.require_for(OnlyLlvmRejects, register != u32::MAX, "ShaderRegister", register);
    }

    fn space(&mut self, objection: Objection, space: u32) {
        self.require_for(objection, space < FIRST_RESERVED_SPACE, "RegisterSpace", space);
    }

    fn root_descriptor(&mut self, register: u32, space: u32, flags: DescriptorFlags) {
        self.register(register);
        self.space(BothReject, space);
        let valid = match self.version {
            Version::V1_0 => flags == DescriptorFlags::ROOT_DESCRIPTOR_1_0,
            _ => DATA_FLAGS.contains(flags) && flags.bits().count_ones() <= 1,
        };
        self.require(valid, "RootDescriptorFlag", flags.bits());
    }

    /// `location` counts tables only.
    fn table(&mut self, parameter: usize, location: usize, ranges: &[Range]) {
        let mut next_offset = Some(0);
        for (index, range) in ranges.iter().enumerate() {
            self.piece = Piece::Range { parameter, range: index };
            self.space(BothReject, range.binding.space);
            self.require(range.binding.size != 0, "NumDescriptors", range.binding.size);
            self.range_flags(range);
            next_offset = self.range_bounds(range, next_offset);
        }
        self.piece = Piece::Parameter(parameter);
        self.samplers_apart(location, ranges);
    }

    fn range_flags(&mut self, range: &Range) {
        use DescriptorFlags as F;
        let (flags, version) = (range.flags, self.version);
        let mut require = |objection, holds| {
            self.require_for(objection, holds, "DescriptorFlag", flags.bits());
        };
        let data_allowed = usize::from(range.class != ResourceClass::Sampler);
        let both_descriptor_flags =
            F::DESCRIPTORS_VOLATILE | F::DESCRIPTORS_STATIC_KEEPING_BUFFER_BOUNDS_CHECKS;
        let coherent = F::all().contains(flags)
            && (flags & DATA_FLAGS).iter().count() <= data_allowed
            && !flags.contains(F::DESCRIPTORS_VOLATILE | F::DATA_STATIC);
        match version {
            Version::V1_0 => require(BothReject, flags == F::range_1_0(range.class)),
            _ if coherent => require(OnlyLlvmRejects, !flags.contains(both_descriptor_flags)),
            _ => require(BothReject, false),
        }
    }

    /// Takes and returns the offset of an appended range: `None` after an unbounded one.
    fn range_bounds(&mut self, range: &Range, appended_at: Option<u64>) -> Option<u64> {
        let Range { class, binding, offset, .. } = *range;
        let name = || format!("{class}(register={}, space={})", binding.lower, binding.space);
        let start = if offset == Range::APPEND { appended_at } else { Some(offset.into()) };
        if start.is_none() {
            let message = format!("Range {} cannot be appended after an unbounded range", name());
            self.report(BothReject, message);
        }
        if binding.is_unbounded() {
            return None;
        }
        let overflows = |first: u64| first + u64::from(binding.size) > 1 << 32;
        if overflows(binding.lower.into()) {
            self.report(BothReject, format!("Overflow for shader register range: {}", name()));
        }
        if start.is_some_and(overflows) {
            self.report(BothReject, format!("Offset overflow for descriptor range: {}.", name()));
        }
        start.map(|start| start + u64::from(binding.size))
    }

    /// LLVM notices only a sampler that comes after another class.
    fn samplers_apart(&mut self, location: usize, ranges: &[Range]) {
        let is_sampler = |range: &Range| range.class == ResourceClass::Sampler;
        let Some(other) = ranges.iter().position(|range| !is_sampler(range)) else { return };
        let Some(sampler) = ranges.iter().rposition(is_sampler) else { return };
        let message = format!(
            "Samplers cannot be mixed with other resource types in a descriptor table, \
             {}(location={location})",
            ranges[other].class
        );
        self.report(if sampler > other { BothReject } else { OnlyDxcRejects }, message);
    }

    fn sampler(&mut self, sampler: &StaticSampler) {
        let StaticSampler { filter, max_anisotropy, comparison, border_color, flags, .. } =
            *sampler;
        let (linear_bits, reduction) = (filter & 0x7F, filter >> 7);
        let known = (linear_bits & !0x15 == 0 || linear_bits == 0x55) && reduction <= 3;
        self.require(known, "Filter", filter);
        for (name, mode) in ["AddressU", "AddressV", "AddressW"].into_iter().zip(sampler.address) {
            self.require((1..=5).contains(&mode), name, mode);
        }
        let bias = f32::from_bits(sampler.mip_lod_bias);
        self.require((-16.0..=15.99).contains(&bias), "MipLODBias", exponent_form(bias));
        self.require(max_anisotropy <= 16, "MaxAnisotropy", max_anisotropy);
        let objection = llvm_only_if(comparison == 0 && reduction != 1);
        self.require_for(objection, (1..=8).contains(&comparison), "ComparisonFunc", comparison);
        self.require_for(OnlyLlvmRejects, border_color <= 4, "BorderColor", border_color);
        self.require(!f32::from_bits(sampler.min_lod).is_nan(), "MinLOD", "nan");
        self.require(!f32::from_bits(sampler.max_lod).is_nan(), "MaxLOD", "nan");
        self.register(sampler.register);
        self.space(BothReject, sampler.space);
        let most_flags = if self.version >= Version::V1_2 { 3 } else { 0 };
        self.require(flags <= most_flags, "Static Sampler Flag", flags);
        self.visibility(sampler.visibility);
    }
}

fn llvm_only_if(dxc_accepts: bool) -> Objection {
    if dxc_accepts { OnlyLlvmRejects } else { BothReject }
}

/// As C's `%e`, which LLVM's message uses.
fn exponent_form(value: f32) -> String {
    let text = format!("{value:.6e}");
    let parts = text.split_once('e').and_then(|(m, e)| Some((m, e.parse::<i32>().ok()?)));
    parts.map_or(text.to_lowercase(), |(mantissa, exponent)| format!("{mantissa}e{exponent:+03}"))
}
