//! The module's metadata: strings, values, nodes, names and the kinds of attachment.

use dxil_ir::{
    Attachment, Constant, Md, MdGraphBuilder, MdId, MdNode, MdSlot, Name, NamedMetadata,
};
use rustc_hash::FxHashMap;

use super::stream::{Block, Record};
use super::{Result, error, lookup, unrotate};
use crate::codes::{block, metadata as code};
use crate::debug_info;

pub(super) struct Metadata {
    /// By id.
    pub(super) entries: Vec<Md>,
    pub(super) named: Vec<NamedMetadata>,
    kinds: FxHashMap<u64, Name>,
}

impl Metadata {
    pub(super) fn read(module: &Block, values: &[Constant]) -> Result<Self> {
        // Nodes refer forward, so every id gets its slot before any node is filled in.
        let mut graph = MdGraphBuilder::default();
        let (mut slots, mut nodes, mut names) = (Vec::new(), Vec::new(), Vec::new());
        let (mut kinds, mut name) = (FxHashMap::default(), Name::default());
        for mut record in module.records_in(block::METADATA) {
            match record.code {
                code::STRING => slots.push(MdSlot::Md(Md::String(record.bytes().into()))),
                code::VALUE => {
                    let [_ty, id] = record.take()?;
                    slots.push(MdSlot::Md(Md::Value(lookup(values, id, "constant")?.clone())));
                }
                code::NAME => name = record.text(),
                code::NAMED_NODE => names.push((std::mem::take(&mut name), record.rest)),
                code::KIND => drop(kinds.insert(record.next()?, record.text())),
                _ => {
                    let id = graph.reserve();
                    slots.push(MdSlot::Sibling(id));
                    nodes.push((id, record));
                }
            }
        }
        for (id, record) in nodes {
            define(&mut graph, id, record, &slots)?;
        }

        let node = graph.finish();
        let entries = slots.into_iter().map(|slot| match slot {
            MdSlot::Md(md) => md,
            MdSlot::Sibling(id) => Md::Node(node(id)),
        });
        let mut metadata = Self { entries: entries.collect(), named: Vec::new(), kinds };
        for (name, ids) in names {
            let nodes = ids.iter().map(|&id| metadata.node(id)).collect::<Result<_>>()?;
            metadata.named.push(NamedMetadata { name, nodes });
        }
        Ok(metadata)
    }

    pub(super) fn node(&self, id: u64) -> Result<MdNode> {
        let node = lookup(&self.entries, id, "metadata")?.as_node();
        node.cloned().ok_or_else(|| error(format!("metadata {id} is no node")))
    }

    pub(super) fn attachment(&self, kind: u64, node: u64) -> Result<Attachment> {
        let kind = self.kinds.get(&kind).ok_or_else(|| error("a kind of metadata has no name"))?;
        Ok(Attachment { kind: kind.clone(), node: self.node(node)? })
    }

    /// The `!dbg` of an instruction, from its line, column, scope and the place it was inlined at.
    pub(super) fn location(
        &self,
        [line, column, scope, inlined_at]: [u64; 4],
    ) -> Result<Attachment> {
        let mut fields = vec![("line", word(line)), ("column", word(column))];
        for (field, stored) in [("scope", scope), ("inlinedAt", inlined_at)] {
            if let Some(id) = stored.checked_sub(1) {
                fields.push((field, MdSlot::Md(Md::Node(self.node(id)?))));
            }
        }
        let mut graph = MdGraphBuilder::default();
        let id = graph.reserve();
        specialize(&mut graph, id, false, "DILocation", fields);
        Ok(Attachment { kind: "dbg".into(), node: graph.finish()(id) })
    }
}

fn define(
    graph: &mut MdGraphBuilder,
    id: MdId,
    mut record: Record<'_>,
    slots: &[MdSlot],
) -> Result<()> {
    let slot = |id| lookup(slots, id, "metadata").cloned();
    let nullable = |stored: u64| stored.checked_sub(1).map_or(Ok(MdSlot::Md(Md::Null)), slot);
    if matches!(record.code, code::NODE | code::DISTINCT_NODE) {
        let operands = record.rest.iter().map(|&it| nullable(it)).collect::<Result<_>>()?;
        graph.define(id, record.code == code::DISTINCT_NODE, operands);
        return Ok(());
    }

    let (class, layout) = debug_info::layout(record.code)
        .ok_or_else(|| error(format!("DXIL has no metadata with code {}", record.code)))?;
    let is_distinct = record.next()? & 1 != 0;
    if !layout.is_empty() && layout.split_whitespace().count() != record.rest.len() {
        return Err(error(format!("a `{class}` has {} operands", record.rest.len())));
    }
    // Those of an expression have no name.
    let layout = layout.split_whitespace().chain(std::iter::repeat(""));
    let mut fields = Vec::new();
    for (field, &stored) in layout.zip(record.rest) {
        let value = match field.chars().next() {
            Some('!' | '-' | 'a'..='z') if stored == 0 => continue,
            Some('!') => nullable(stored)?,
            Some('=') => slot(stored)?,
            Some('?') => word(stored != 0),
            Some('-') => word(unrotate(stored)),
            _ => word(stored),
        };
        fields.push((field.trim_start_matches(['!', '=', '?', '-']), value));
    }
    specialize(graph, id, is_distinct, class, fields);
    Ok(())
}

fn specialize(
    graph: &mut MdGraphBuilder,
    id: MdId,
    is_distinct: bool,
    class: &str,
    fields: Vec<(&str, MdSlot)>,
) {
    let (names, slots) = fields.into_iter().map(|(name, slot)| (Name::from(name), slot)).unzip();
    graph.define(id, is_distinct, slots);
    graph.specialize(id, class.into(), names);
}

fn word(value: impl ToString) -> MdSlot {
    MdSlot::Md(Md::Word(value.to_string().into()))
}
