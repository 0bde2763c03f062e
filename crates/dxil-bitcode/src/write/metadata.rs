//! Numbering and writing metadata: strings and values first, then each node after its operands.

use dxil_ir::{Attachment, Constant, Md, MdNode, MdTable, Name, NamedMetadata};
use rustc_hash::FxHashMap;

use super::{
    Layout,
    constants::ConstantPool,
    debug_info::DebugInfo,
    stream::{Abbreviation, BlockKind, Field::*, Stream},
};
use crate::codes::{block, metadata as code};

pub(super) const BLOCK: BlockKind = BlockKind {
    id: block::METADATA,
    abbreviations: &[
        Abbreviation(code::STRING, &[Array, Fixed(8)]),
        Abbreviation(code::VALUE, &[Vbr(6), Vbr(6)]),
        Abbreviation(code::NODE, &[Array, Vbr(6)]),
        Abbreviation(code::NAME, &[Array, Fixed(8)]),
    ],
};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct MetadataTable {
    leaves: Vec<Md>,
    leaf_numbers: FxHashMap<Md, u64>,
    nodes: MdTable,
    kinds: Vec<Name>,
}

impl MetadataTable {
    pub(super) fn new(attachments: &[Attachment], named: &[NamedMetadata]) -> MetadataTable {
        let mut table = MetadataTable::default();
        named.iter().flat_map(|it| &it.nodes).for_each(|node| table.nodes.insert(node));
        for Attachment { kind, node } in attachments {
            table.nodes.insert(node);
            table.kinds.extend((!table.kinds.contains(kind)).then(|| kind.clone()));
        }
        table.leaf_numbers.reserve(table.nodes.nodes().len());
        for operand in table.nodes.nodes().iter().flat_map(MdNode::operands) {
            if matches!(operand, Md::String(_) | Md::Value(_)) {
                table.leaf_numbers.entry(operand).or_insert_with_key(|leaf| {
                    table.leaves.push(leaf.clone());
                    table.leaves.len() as u64 - 1
                });
            }
        }
        table
    }

    pub(super) fn constants(&self) -> impl Iterator<Item = &Constant> {
        self.leaves.iter().filter_map(Md::as_constant)
    }

    pub(super) fn node(&self, node: &MdNode) -> u64 {
        let number = self.nodes.number(node).expect("the layout has every node");
        self.leaves.len() as u64 + u64::from(number)
    }

    pub(super) fn len(&self) -> u32 {
        (self.leaves.len() + self.nodes.nodes().len()) as u32
    }

    pub(super) fn kind(&self, kind: &Name) -> u64 {
        self.kinds.iter().position(|it| it == kind).expect("the layout has every kind") as u64
    }

    pub(super) fn write(
        &self,
        stream: &mut Stream<'_>,
        named: &[NamedMetadata],
        debug_info: &DebugInfo<'_>,
        constants: &ConstantPool<'_>,
        layout: &Layout,
    ) {
        let mut operands = Vec::new();
        stream.block(&BLOCK, |stream| {
            for leaf in &self.leaves {
                match leaf {
                    Md::Value(it) => {
                        stream.record(
                            code::VALUE,
                            &[layout.ty(it.ty), constants.number(it, layout).into()],
                        );
                    }
                    Md::String(bytes) => stream.text_record(code::STRING, &[], bytes),
                    _ => unreachable!("a leaf is a string or a value"),
                }
            }
            for node in self.nodes.nodes() {
                operands.clear();
                operands.extend(node.operands().map(|it| self.operand(&it)));
                stream.record(
                    if node.is_distinct() { code::DISTINCT_NODE } else { code::NODE },
                    &operands,
                );
            }
            debug_info.write(stream, constants, layout);
            for NamedMetadata { name, nodes } in named {
                stream.text_record(code::NAME, &[], name.as_bytes());
                let operands: Vec<_> = nodes.iter().map(|node| self.node(node)).collect();
                stream.record(code::NAMED_NODE, &operands);
            }
        });
        if !self.kinds.is_empty() {
            stream.block(&BLOCK, |stream| {
                for (number, kind) in (0..).zip(&self.kinds) {
                    stream.text_record(code::KIND, &[number], kind.as_bytes());
                }
            });
        }
    }

    /// The number plus one, or 0 for null.
    fn operand(&self, operand: &Md) -> u64 {
        match operand {
            Md::Null => 0,
            Md::Word(_) => panic!("only debug info has words, and it is no part of the IR here"),
            Md::Node(node) => self.node(node) + 1,
            leaf => self.leaf_numbers[leaf] + 1,
        }
    }
}
