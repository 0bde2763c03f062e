//! Reads one definition, in the form of any LLVM release. Operand counts tell the forms apart.

use dxil_ir::{Code, Diagnostic, Md, MdNode, Name, Place, Type};
use dxil_spec::root_signature::{
    DescriptorFlags, Parameter, ParameterKind, Range, RootFlags, RootSignature, StaticSampler,
    Version,
};
use dxil_spec::{Binding, ResourceClass};

use super::{Definition, METADATA, Nodes};

/// The operand of a definition that lists its elements.
pub(super) const ELEMENTS: u32 = 1;
/// The operand of a table at which its ranges start.
pub(super) const FIRST_RANGE: u32 = 2;

const SAMPLER_FIELDS: [&str; 14] = [
    "Filter",
    "AddressU",
    "AddressV",
    "AddressW",
    "MipLODBias",
    "MaxAnisotropy",
    "ComparisonFunc",
    "BorderColor",
    "MinLOD",
    "MaxLOD",
    "ShaderRegister",
    "RegisterSpace",
    "ShaderVisibility",
    "Static Sampler Flags",
];

/// The newest form puts `!{i1 strip}` ahead of the definitions.
pub(super) fn strip_flag(node: &MdNode) -> Option<bool> {
    node.constant(0).filter(|it| it.ty == Type::I1 && node.len() == 1).map(|it| !it.is_zero())
}

/// Reports what is malformed, and returns the elements that are not.
pub(super) fn definition(
    node: &MdNode,
    index: u32,
    is_function: &dyn Fn(&Name) -> bool,
    diagnostics: &mut Vec<Diagnostic>,
) -> Option<Definition> {
    let mut reader = Reader { path: vec![index], diagnostics };
    if !(2..=3).contains(&node.len()) {
        return reader
            .fail("Invalid Root Signature metadata - expected function, signature, and version.");
    }
    let function = match node.operand(0)? {
        Md::Null => None,
        Md::Value(value) => match value.as_global().filter(|name| is_function(name)) {
            Some(name) => Some(name.clone()),
            None => return reader.fail("First element of root signature is not a Function"),
        },
        _ => return reader.fail("First element of root signature is not a Value"),
    };
    let elements = match node.operand(ELEMENTS as usize)? {
        Md::Node(elements) => elements,
        Md::Null => return reader.fail("Root Element mdnode is null."),
        _ => return reader.fail("Root Element is not a metadata node."),
    };
    let version = reader.version(node)?;

    let signature =
        RootSignature { version, flags: RootFlags::empty(), parameters: vec![], samplers: vec![] };
    let nodes = Nodes { definition: index, ..Nodes::default() };
    let mut definition = Definition { function, signature, nodes };
    reader.path.push(ELEMENTS);
    for (position, element) in (0..).zip(elements.operands()) {
        reader.within(position, &element, |reader, node| {
            reader.element(node, position, &mut definition)
        });
    }
    Some(definition)
}

struct Reader<'a> {
    /// From the named metadata to the node being read.
    path: Vec<u32>,
    diagnostics: &'a mut Vec<Diagnostic>,
}

impl Reader<'_> {
    fn fail<T>(&mut self, message: impl Into<String>) -> Option<T> {
        let place = Place::Metadata { name: METADATA.into(), path: self.path.clone() };
        self.diagnostics.push(Code::ROOT_SIGNATURE.error(message).at(place));
        None
    }

    /// Reads `operand`, which must be a node, at `position` in the current node.
    fn within<T>(
        &mut self,
        position: u32,
        operand: &Md,
        read: impl FnOnce(&mut Self, &MdNode) -> Option<T>,
    ) -> Option<T> {
        let Some(node) = operand.as_node() else {
            return self.fail("Missing Root Element Metadata Node.");
        };
        self.path.push(position);
        let result = read(self, node);
        self.path.pop();
        result
    }

    /// The oldest form has no version, and means 1.1.
    fn version(&mut self, definition: &MdNode) -> Option<Version> {
        let Some(operand) = definition.operand(2) else { return Some(Version::V1_1) };
        let number = operand
            .as_u32()
            .or_else(|| self.fail("Invalid RSDefNode value, expected constant int"))?;
        Version::from_number(number)
            .or_else(|| self.fail(format!("Invalid value for Version: {number}")))
    }

    fn element(&mut self, node: &MdNode, position: u32, into: &mut Definition) -> Option<()> {
        let Definition { signature, nodes, .. } = into;
        let parameter =
            match node.str(0).or_else(|| self.fail("Invalid format for Root Element"))? {
                "RootFlags" => {
                    let [flags] = self.fields(node, "RootFlags Element", ["RootFlags"])?;
                    (signature.flags, nodes.flags) =
                        (RootFlags::from_bits_retain(flags), Some(position));
                    return Some(());
                }
                "StaticSampler" => {
                    signature.samplers.push(self.sampler(node)?);
                    nodes.samplers.push(position);
                    return Some(());
                }
                "RootConstants" => self.constants(node),
                "RootCBV" => self.descriptor(node, ResourceClass::Cbv),
                "RootSRV" => self.descriptor(node, ResourceClass::Srv),
                "RootUAV" => self.descriptor(node, ResourceClass::Uav),
                "DescriptorTable" => self.table(node),
                unknown => self.fail(format!("Invalid Root Signature Element: {unknown}")),
            };
        signature.parameters.push(parameter?);
        nodes.parameters.push(position);
        Some(())
    }

    fn constants(&mut self, node: &MdNode) -> Option<Parameter> {
        let names = ["ShaderVisibility", "ShaderRegister", "RegisterSpace", "Num32BitValues"];
        let [visibility, register, space, count] =
            self.fields(node, "RootConstants Element", names)?;
        Some(Parameter { visibility, kind: ParameterKind::Constants { register, space, count } })
    }

    fn descriptor(&mut self, node: &MdNode, class: ResourceClass) -> Option<Parameter> {
        let names =
            ["ShaderVisibility", "ShaderRegister", "RegisterSpace", "Root Descriptor Flags"];
        let [visibility, register, space, flags] =
            self.fields(node, "Root Descriptor Element", names)?;
        let flags = DescriptorFlags::from_bits_retain(flags);
        Some(Parameter {
            visibility,
            kind: ParameterKind::Descriptor { class, register, space, flags },
        })
    }

    fn table(&mut self, node: &MdNode) -> Option<Parameter> {
        let visibility =
            node.operand(1).or_else(|| self.fail("Invalid format for Descriptor Table"))?;
        let visibility = self.number(&visibility, "ShaderVisibility");
        let ranges: Vec<Option<Range>> = ((0..).zip(node.operands()).skip(FIRST_RANGE as usize))
            .map(|(position, range)| self.within(position, &range, Self::range))
            .collect();
        let kind = ParameterKind::Table(ranges.into_iter().collect::<Option<_>>()?);
        Some(Parameter { visibility: visibility?, kind })
    }

    fn range(&mut self, node: &MdNode) -> Option<Range> {
        let names = [
            "Number of Descriptor in Range",
            "BaseShaderRegister",
            "RegisterSpace",
            "OffsetInDescriptorsFromTableStart",
            "Descriptor Range Flags",
        ];
        let [size, lower, space, offset, flags] = self.fields(node, "Descriptor Range", names)?;
        let name = node.str(0).or_else(|| self.fail("Invalid format for Descriptor Range"))?;
        let class = (ResourceClass::ALL.iter().copied().find(|class| class.name() == name))
            .or_else(|| self.fail(format!("Invalid Descriptor Range type: {name}")))?;
        let flags = DescriptorFlags::from_bits_retain(flags);
        Some(Range { class, binding: Binding { space, lower, size }, offset, flags })
    }

    /// Before version 1.2 existed, a sampler had no flags.
    fn sampler(&mut self, node: &MdNode) -> Option<StaticSampler> {
        let lacks_flags = node.len() == SAMPLER_FIELDS.len();
        let node = MdNode::tuple(node.operands().chain(lacks_flags.then(|| Md::i32(0))));
        self.fields(&node, "Static Sampler", SAMPLER_FIELDS).map(StaticSampler::from_words)
    }

    /// The numbers that follow the string with which `node` starts.
    fn fields<const N: usize>(
        &mut self,
        node: &MdNode,
        what: &str,
        names: [&str; N],
    ) -> Option<[u32; N]> {
        if node.len() != N + 1 {
            return self.fail(format!("Invalid format for {what}"));
        }
        let numbers: Vec<Option<u32>> =
            node.operands().skip(1).zip(names).map(|(it, name)| self.number(&it, name)).collect();
        numbers.into_iter().collect::<Option<Vec<u32>>>()?.try_into().ok()
    }

    /// A level of detail is a float, and comes back as its bits.
    fn number(&mut self, operand: &Md, name: &str) -> Option<u32> {
        let number = if name.contains("LOD") {
            operand.as_constant().and_then(|it| it.as_float()).map(|it| (it as f32).to_bits())
        } else {
            operand.as_u32()
        };
        number.or_else(|| self.fail(format!("Invalid value for {name}")))
    }
}
