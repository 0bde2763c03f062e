//! The language of `[RootSignature("...")]` strings.

use dxil_spec::root_signature::{
    DescriptorFlags, Parameter, ParameterKind, Range, RootFlags, RootSignature, StaticSampler,
    Version, Visibility,
};
use dxil_spec::{Binding, ResourceClass};

type Parsed<T> = Result<T, String>;

/// Parses and checks a root signature. An error quotes the place in `text`.
pub fn parse_root_signature(text: &str, version: Version) -> Result<RootSignature, String> {
    parse(text, version, false)
}

/// The same, but it may be one for a ray tracing shader's own arguments.
pub fn parse_local_root_signature(text: &str, version: Version) -> Result<RootSignature, String> {
    parse(text, version, true)
}

fn parse(text: &str, version: Version, is_local: bool) -> Result<RootSignature, String> {
    let mut parser = Parser { rest: text, last: "", version, is_local };
    let signature = parser.signature().map_err(|message| {
        let read = text[..text.len() - parser.rest.len()].trim_end();
        let context = &read[read.floor_char_boundary(read.len().saturating_sub(40))..];
        format!("root signature error: {message}, at the end of `{context}`")
    })?;
    match signature.check_values().into_iter().find(|problem| problem.objection.dxc_rejects()) {
        Some(problem) => Err(format!("root signature error: {}", problem.message)),
        None => Ok(signature),
    }
}

struct Parser<'a> {
    rest: &'a str,
    /// The token that was read last.
    last: &'a str,
    version: Version,
    is_local: bool,
}

/// What most elements have in their parentheses.
#[derive(Default)]
struct Common {
    register: u32,
    space: u32,
    visibility: u32,
}

impl<'a> Parser<'a> {
    fn signature(&mut self) -> Parsed<RootSignature> {
        let (mut flags, mut parameters, mut samplers) = (None, Vec::new(), Vec::new());
        while !self.eat("") {
            match self.keyword().as_str() {
                "ROOTFLAGS" if flags.is_some() => return Err("`RootFlags` is given twice".into()),
                "ROOTFLAGS" => flags = Some(self.root_flags()?),
                "ROOTCONSTANTS" => parameters.push(self.constants()?),
                "CBV" => parameters.push(self.descriptor(ResourceClass::Cbv)?),
                "SRV" => parameters.push(self.descriptor(ResourceClass::Srv)?),
                "UAV" => parameters.push(self.descriptor(ResourceClass::Uav)?),
                "DESCRIPTORTABLE" => parameters.push(self.table()?),
                "STATICSAMPLER" => samplers.push(self.sampler()?),
                _ => return self.unexpected("a root parameter, `StaticSampler` or `RootFlags`"),
            }
            if !self.eat("") {
                self.expect(",")?;
            }
        }
        let (version, flags) = (self.version, flags.unwrap_or_default());
        Ok(RootSignature { version, flags, parameters, samplers })
    }

    fn root_flags(&mut self) -> Parsed<RootFlags> {
        self.expect("(")?;
        let flags: RootFlags = self.flags()?;
        if flags.contains(RootFlags::LOCAL_ROOT_SIGNATURE) && !self.is_local {
            return Err("a shader's root signature can't be a `LOCAL_ROOT_SIGNATURE`".into());
        }
        self.expect(")").map(|()| flags)
    }

    fn constants(&mut self) -> Parsed<Parameter> {
        let mut count = None;
        let Common { register, space, visibility } =
            self.arguments(ResourceClass::Cbv, true, |p, name| match name {
                "NUM32BITCONSTANTS" => Some(p.number().map(|it| count = Some(it))),
                _ => None,
            })?;
        let count = count.ok_or("`RootConstants` needs `num32BitConstants`")?;
        Ok(Parameter { visibility, kind: ParameterKind::Constants { register, space, count } })
    }

    fn descriptor(&mut self, class: ResourceClass) -> Parsed<Parameter> {
        let mut flags = self.default_flags(DescriptorFlags::ROOT_DESCRIPTOR_1_0);
        let Common { register, space, visibility } = self.arguments(class, true, |p, name| {
            (name == "FLAGS").then(|| p.descriptor_flags().map(|it| flags = it))
        })?;
        Ok(Parameter {
            visibility,
            kind: ParameterKind::Descriptor { class, register, space, flags },
        })
    }

    fn table(&mut self) -> Parsed<Parameter> {
        let (mut ranges, mut visibility) = (Vec::new(), None);
        self.expect("(")?;
        loop {
            match self.keyword().as_str() {
                "CBV" => ranges.push(self.range(ResourceClass::Cbv)?),
                "SRV" => ranges.push(self.range(ResourceClass::Srv)?),
                "UAV" => ranges.push(self.range(ResourceClass::Uav)?),
                "SAMPLER" => ranges.push(self.range(ResourceClass::Sampler)?),
                "VISIBILITY" if visibility.is_none() => {
                    self.expect("=")?;
                    visibility = Some(self.visibility()?);
                }
                _ => return self.unexpected("`CBV`, `SRV`, `UAV`, `Sampler` or one `visibility`"),
            }
            if !self.eat(",") {
                self.expect(")")?;
                let visibility = visibility.unwrap_or_default();
                return Ok(Parameter { visibility, kind: ParameterKind::Table(ranges) });
            }
        }
    }

    fn range(&mut self, class: ResourceClass) -> Parsed<Range> {
        let (mut size, mut offset) = (1, Range::APPEND);
        let mut flags = self.default_flags(DescriptorFlags::range_1_0(class));
        let common = self.arguments(class, false, |p, name| {
            Some(match name {
                "NUMDESCRIPTORS" => {
                    p.number_or("unbounded", Binding::UNBOUNDED).map(|it| size = it)
                }
                "OFFSET" => p
                    .number_or("DESCRIPTOR_RANGE_OFFSET_APPEND", Range::APPEND)
                    .map(|it| offset = it),
                "FLAGS" => p.descriptor_flags().map(|it| flags = it),
                _ => return None,
            })
        })?;
        let binding = Binding { space: common.space, lower: common.register, size };
        Ok(Range { class, binding, offset, flags })
    }

    fn sampler(&mut self) -> Parsed<StaticSampler> {
        let mut it = StaticSampler::default();
        let Common { register, space, visibility } =
            self.arguments(ResourceClass::Sampler, true, |p, name| {
                let (field, value) = match name {
                    "FILTER" => (&mut it.filter, p.filter()),
                    "ADDRESSU" => (&mut it.address[0], p.address_mode()),
                    "ADDRESSV" => (&mut it.address[1], p.address_mode()),
                    "ADDRESSW" => (&mut it.address[2], p.address_mode()),
                    "MIPLODBIAS" => (&mut it.mip_lod_bias, p.float()),
                    "MAXANISOTROPY" => (&mut it.max_anisotropy, p.number()),
                    "COMPARISONFUNC" => (&mut it.comparison, p.choice("COMPARISON_", &COMPARISONS)),
                    "BORDERCOLOR" => {
                        (&mut it.border_color, p.choice("STATIC_BORDER_COLOR_", &BORDERS))
                    }
                    "MINLOD" => (&mut it.min_lod, p.float()),
                    "MAXLOD" => (&mut it.max_lod, p.float()),
                    _ => return None,
                };
                Some(value.map(|value| *field = value))
            })?;
        Ok(StaticSampler { register, space, visibility, ..it })
    }

    /// Parses a register and `name = value` pairs in parentheses. `other` parses the value of a
    /// name that it knows, which comes in upper case.
    fn arguments(
        &mut self,
        class: ResourceClass,
        has_visibility: bool,
        mut other: impl FnMut(&mut Self, &str) -> Option<Parsed<()>>,
    ) -> Parsed<Common> {
        let letter = ['t', 'u', 'b', 's'][class as usize];
        let (mut common, mut register, mut seen) = (Common::default(), None, Vec::new());
        self.expect("(")?;
        loop {
            let (name, written) = (self.keyword(), self.last);
            if self.eat("=") {
                match name.as_str() {
                    _ if seen.contains(&name) => return Err(format!("`{written}` is given twice")),
                    "SPACE" => common.space = self.number()?,
                    "VISIBILITY" if has_visibility => common.visibility = self.visibility()?,
                    _ => other(self, &name)
                        .ok_or_else(|| format!("`{written}` is no argument here"))??,
                }
                seen.push(name);
            } else {
                let number = written.strip_prefix(letter).and_then(|digits| digits.parse().ok());
                if number.is_none() || register.is_some() {
                    return self
                        .unexpected(&format!("one register `{letter}#`, or `name = value`"));
                }
                register = number;
            }
            if !self.eat(",") {
                self.expect(")")?;
                common.register = register.ok_or(format!("a register `{letter}#` is missing"))?;
                return Ok(common);
            }
        }
    }

    /// From version 1.1 on, no flags stand for the defaults.
    fn default_flags(&self, implied_by_1_0: DescriptorFlags) -> DescriptorFlags {
        if self.version == Version::V1_0 { implied_by_1_0 } else { DescriptorFlags::empty() }
    }

    fn descriptor_flags(&mut self) -> Parsed<DescriptorFlags> {
        match self.version {
            Version::V1_0 => Err("`flags` needs version 1.1".into()),
            _ => self.flags(),
        }
    }

    fn flags<F: bitflags::Flags>(&mut self) -> Parsed<F> {
        let mut flags = F::empty();
        if self.eat("0") {
            return Ok(flags);
        }
        loop {
            let Some(flag) = F::from_name(&self.keyword()) else {
                return self.unexpected("a flag or `0`");
            };
            flags.insert(flag);
            if !self.eat("|") {
                return Ok(flags);
            }
        }
    }

    fn visibility(&mut self) -> Parsed<u32> {
        match Visibility::from_name(&self.keyword()) {
            Some(visibility) => Ok(visibility as u32),
            None => self.unexpected("`SHADER_VISIBILITY_` and a stage or `ALL`"),
        }
    }

    fn filter(&mut self) -> Parsed<u32> {
        let word = self.keyword();
        let filter = REDUCTIONS.iter().zip(0..).find_map(|(prefix, reduction)| {
            let name = word.strip_prefix("FILTER_")?.strip_prefix(prefix)?;
            FILTERS.iter().find(|filter| filter.0 == name).map(|filter| reduction << 7 | filter.1)
        });
        filter.map_or_else(|| self.unexpected("a filter such as `FILTER_MIN_MAG_MIP_LINEAR`"), Ok)
    }

    fn address_mode(&mut self) -> Parsed<u32> {
        let modes = ["WRAP", "MIRROR", "CLAMP", "BORDER", "MIRROR_ONCE"];
        self.choice("TEXTURE_ADDRESS_", &modes).map(|index| index + 1)
    }

    /// The index of the name that follows `prefix` in the next word.
    fn choice(&mut self, prefix: &str, names: &[&str]) -> Parsed<u32> {
        let word = self.keyword();
        match names.iter().position(|name| word.strip_prefix(prefix) == Some(name)) {
            Some(index) => Ok(index as u32),
            None => self.unexpected(&format!("`{prefix}` and one of {}", names.join(", "))),
        }
    }

    fn number(&mut self) -> Parsed<u32> {
        self.next().parse().or_else(|_| self.unexpected("a whole number that fits 32 bits"))
    }

    fn number_or(&mut self, keyword: &str, value: u32) -> Parsed<u32> {
        if self.eat(keyword) { Ok(value) } else { self.number() }
    }

    /// The bits of a float.
    fn float(&mut self) -> Parsed<u32> {
        match self.next().trim_end_matches(['f', 'F']).parse::<f64>() {
            Ok(value) if (value as f32).is_finite() => Ok((value as f32).to_bits()),
            _ => self.unexpected("a number"),
        }
    }

    fn keyword(&mut self) -> String {
        self.next().to_ascii_uppercase()
    }

    /// A word, a number or one other character, or nothing at the end.
    fn next(&mut self) -> &'a str {
        let rest = self.rest.trim_start();
        let ends_word = |c: char| c.is_whitespace() || "(),=|".contains(c);
        let len = rest.find(ends_word).map_or(rest.len(), |len| len.max(1));
        (self.last, self.rest) = rest.split_at(len);
        self.last
    }

    fn eat(&mut self, token: &str) -> bool {
        let before = (self.rest, self.last);
        let is_there = self.next().eq_ignore_ascii_case(token);
        if !is_there {
            (self.rest, self.last) = before;
        }
        is_there
    }

    fn expect(&mut self, token: &str) -> Parsed<()> {
        if self.next() == token { Ok(()) } else { self.unexpected(&format!("`{token}`")) }
    }

    fn unexpected<T>(&self, expected: &str) -> Parsed<T> {
        match self.last {
            "" => Err(format!("expected {expected}")),
            found => Err(format!("expected {expected}, found `{found}`")),
        }
    }
}

const REDUCTIONS: [&str; 4] = ["", "COMPARISON_", "MINIMUM_", "MAXIMUM_"];

const FILTERS: [(&str, u32); 9] = [
    ("MIN_MAG_MIP_POINT", 0),
    ("MIN_MAG_POINT_MIP_LINEAR", 0x1),
    ("MIN_POINT_MAG_LINEAR_MIP_POINT", 0x4),
    ("MIN_POINT_MAG_MIP_LINEAR", 0x5),
    ("MIN_LINEAR_MAG_MIP_POINT", 0x10),
    ("MIN_LINEAR_MAG_POINT_MIP_LINEAR", 0x11),
    ("MIN_MAG_LINEAR_MIP_POINT", 0x14),
    ("MIN_MAG_MIP_LINEAR", 0x15),
    ("ANISOTROPIC", 0x55),
];

const COMPARISONS: [&str; 9] = [
    "NONE",
    "NEVER",
    "LESS",
    "EQUAL",
    "LESS_EQUAL",
    "GREATER",
    "NOT_EQUAL",
    "GREATER_EQUAL",
    "ALWAYS",
];

const BORDERS: [&str; 5] =
    ["TRANSPARENT_BLACK", "OPAQUE_BLACK", "OPAQUE_WHITE", "OPAQUE_BLACK_UINT", "OPAQUE_WHITE_UINT"];
