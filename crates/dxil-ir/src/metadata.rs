//! Metadata, held by content: a node owns whatever it reaches and has no number.

use std::{
    fmt,
    hash::{BuildHasher, Hash, Hasher},
    sync::Arc,
};

use la_arena::{Arena, Idx};
use rustc_hash::FxBuildHasher;

use crate::{Constant, Name};

/// An operand of a node.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Md {
    Null,
    String(Arc<[u8]>),
    Value(Constant),
    Node(MdNode),
    /// A number, flag set or enumerator in a specialized node such as `!DIFile(...)`, as written.
    Word(Name),
}

/// `!name = !{...}`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct NamedMetadata {
    pub name: Name,
    pub nodes: Vec<MdNode>,
}

/// A node, and a share in the graph that holds it. Graphs exist because nodes can form cycles.
#[derive(Clone)]
pub struct MdNode {
    graph: Arc<Graph>,
    id: MdId,
}

pub type MdId = Idx<NodeData>;

/// An operand as a graph stores it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum MdSlot {
    Md(Md),
    /// A node of the same graph.
    Sibling(MdId),
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct NodeData {
    distinct: bool,
    /// The class of a specialized node, and a field name for each slot (empty if positional).
    specialized: Option<Box<(Name, Vec<Name>)>>,
    slots: Box<[MdSlot]>,
}

#[derive(PartialEq, Eq)]
struct Graph {
    hash: u64,
    nodes: Arena<NodeData>,
}

impl Graph {
    fn new(nodes: Arena<NodeData>) -> Arc<Graph> {
        Arc::new(Graph { hash: FxBuildHasher.hash_one(&nodes), nodes })
    }
}

/// Builds nodes that may refer to each other in any order.
#[derive(Default)]
pub struct MdGraphBuilder {
    nodes: Arena<NodeData>,
}

impl MdGraphBuilder {
    /// Adds an empty tuple, to be filled in later.
    pub fn reserve(&mut self) -> MdId {
        self.nodes.alloc(NodeData::default())
    }

    pub fn define(&mut self, id: MdId, distinct: bool, slots: Vec<MdSlot>) {
        let node = &mut self.nodes[id];
        (node.distinct, node.slots) = (distinct, slots.into());
    }

    /// Makes a node print as `!class(field: operand, ...)`.
    pub fn specialize(&mut self, id: MdId, class: Name, fields: Vec<Name>) {
        self.nodes[id].specialized = Some(Box::new((class, fields)));
    }

    /// Ends building, and returns the way to get each node.
    pub fn finish(mut self) -> impl Fn(MdId) -> MdNode {
        self.nodes.shrink_to_fit();
        let graph = Graph::new(self.nodes);
        move |id| MdNode { graph: graph.clone(), id }
    }
}

impl MdNode {
    /// `!{operands}`.
    pub fn tuple(operands: impl IntoIterator<Item = Md>) -> MdNode {
        let slots = operands.into_iter().map(MdSlot::Md).collect();
        let mut nodes = Arena::with_capacity(1);
        let id = nodes.alloc(NodeData { distinct: false, specialized: None, slots });
        MdNode { graph: Graph::new(nodes), id }
    }

    /// `distinct !{self, operands}`, the form of loop and control flow hints.
    pub fn self_referring(operands: impl IntoIterator<Item = Md>) -> MdNode {
        let mut graph = MdGraphBuilder::default();
        let id = graph.reserve();
        let rest = operands.into_iter().map(MdSlot::Md);
        graph.define(id, true, std::iter::once(MdSlot::Sibling(id)).chain(rest).collect());
        graph.finish()(id)
    }

    pub fn is_distinct(&self) -> bool {
        self.data().distinct
    }

    /// The class and field names of a specialized node such as `!DIFile(...)`.
    pub fn specialized(&self) -> Option<(&Name, &[Name])> {
        self.data().specialized.as_deref().map(|(class, fields)| (class, &fields[..]))
    }

    /// A field of a specialized node.
    pub fn field(&self, name: &str) -> Option<Md> {
        self.operand(self.specialized()?.1.iter().position(|field| field == name)?)
    }

    pub fn len(&self) -> usize {
        self.data().slots.len()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn operand(&self, index: usize) -> Option<Md> {
        self.data().slots.get(index).map(|slot| self.read(slot))
    }

    pub fn operands(&self) -> impl ExactSizeIterator<Item = Md> + DoubleEndedIterator {
        self.data().slots.iter().map(|slot| self.read(slot))
    }

    /// An operand that is no node of this graph, and so can be lent.
    fn leaf(&self, index: usize) -> Option<&Md> {
        match self.data().slots.get(index)? {
            MdSlot::Md(md) => Some(md),
            MdSlot::Sibling(_) => None,
        }
    }

    pub fn constant(&self, index: usize) -> Option<&Constant> {
        self.leaf(index)?.as_constant()
    }

    pub fn number(&self, index: usize) -> Option<u32> {
        self.leaf(index)?.as_u32()
    }

    pub fn str(&self, index: usize) -> Option<&str> {
        self.leaf(index)?.as_str()
    }

    /// A string, even if it is not UTF-8.
    pub fn text(&self, index: usize) -> Option<String> {
        let Md::String(bytes) = self.leaf(index)? else { return None };
        Some(String::from_utf8_lossy(bytes).into_owned())
    }

    pub fn child(&self, index: usize) -> Option<MdNode> {
        self.operand(index)?.as_node().cloned()
    }

    /// `None` unless every operand is a number.
    pub fn numbers(&self) -> Option<Vec<u32>> {
        (0..self.len()).map(|index| self.number(index)).collect()
    }

    fn read(&self, slot: &MdSlot) -> Md {
        match slot {
            MdSlot::Md(md) => md.clone(),
            &MdSlot::Sibling(id) => Md::Node(MdNode { graph: self.graph.clone(), id }),
        }
    }

    fn data(&self) -> &NodeData {
        &self.graph.nodes[self.id]
    }
}

impl Md {
    pub fn string(text: &str) -> Md {
        Md::String(text.as_bytes().into())
    }

    pub fn i32(value: u32) -> Md {
        Md::Value(Constant::i32(value))
    }

    pub fn tuple(operands: impl IntoIterator<Item = Md>) -> Md {
        Md::Node(MdNode::tuple(operands))
    }

    pub fn numbers(numbers: impl IntoIterator<Item = u32>) -> Md {
        Md::tuple(numbers.into_iter().map(Md::i32))
    }

    /// A string, if it is UTF-8.
    pub fn as_str(&self) -> Option<&str> {
        match self {
            Md::String(bytes) => str::from_utf8(bytes).ok(),
            _ => None,
        }
    }

    pub fn as_constant(&self) -> Option<&Constant> {
        match self {
            Md::Value(constant) => Some(constant),
            _ => None,
        }
    }

    /// An integer that fits 32 bits, read as unsigned.
    pub fn as_u32(&self) -> Option<u32> {
        self.as_constant()?.as_int()?.try_into().ok()
    }

    pub fn as_node(&self) -> Option<&MdNode> {
        match self {
            Md::Node(node) => Some(node),
            _ => None,
        }
    }
}

/// The same place in equal graphs. Nodes that merely print alike may differ.
impl PartialEq for MdNode {
    fn eq(&self, other: &MdNode) -> bool {
        self.id == other.id && self.graph == other.graph
    }
}

impl Eq for MdNode {}

impl Hash for MdNode {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.graph.hash, self.id).hash(state);
    }
}

impl fmt::Debug for MdNode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("MdNode").field(&self.id).field(&self.data().slots).finish()
    }
}
