//! A module's debug info, held apart from its IR and close to the records that it becomes.

use std::ops::Range;
use std::sync::LazyLock;

use dxil_ir::{Attribute, Body, Callee, Constant, Type, Value};
use rustc_hash::FxHashMap;

use super::constants::ConstantPool;
use super::stream::{Stream, signed};
use super::{Layout, Needs};
use crate::codes::metadata as code;
use crate::debug_info::layout;

#[derive(Default)]
pub struct DebugInfo<'a> {
    leaves: Vec<Leaf<'a>>,
    names: FxHashMap<Box<str>, u32>,
    /// Each record's code, and its share of `operands`.
    nodes: Vec<(u32, Range<usize>)>,
    operands: Vec<Operand>,
    named: Vec<(&'static str, Vec<DebugNode>)>,
    /// For each definition, in order.
    pub(super) functions: Vec<DebugCode>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct DebugNode(u32);

/// An operand of a node.
#[derive(Clone)]
pub enum DebugField<'a> {
    Null,
    Number(u64),
    Signed(i64),
    Name(&'a str),
    Value(Constant),
    Node(DebugNode),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct DebugLocation {
    pub line: u32,
    pub column: u32,
    pub scope: DebugNode,
    pub inlined_at: Option<DebugNode>,
}

/// A call of `llvm.dbg.value`.
pub struct DebugCall {
    /// The position of the instruction that follows it.
    pub before: u32,
    pub value: Value,
    pub variable: DebugNode,
    pub expression: DebugNode,
    pub location: DebugLocation,
}

pub(super) struct DebugCode {
    /// By the instruction's position.
    pub locations: Vec<Option<DebugLocation>>,
    pub calls: Vec<DebugCall>,
    /// The offset that each call has.
    pub zero: Value,
}

enum Leaf<'a> {
    Name(Box<str>),
    Text(&'a str),
    Value(Constant),
}

#[derive(Clone, Copy)]
enum Operand {
    Number(u64),
    Leaf(u32),
    Node(DebugNode),
    /// It cannot be null, and so is stored without the 1 added.
    Required(DebugNode),
}

/// Where a module's debug info lies among its metadata.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct DebugNumbers {
    first_leaf: u32,
    first_node: u32,
    pub end: u32,
}

/// Each class with its record's code, and its fields' names and whether they are required.
type Class = (&'static str, u32, Vec<(&'static str, bool)>);

static CLASSES: LazyLock<Vec<Class>> = LazyLock::new(|| {
    let field =
        |it: &'static str| (it.trim_start_matches(['!', '?', '-', '=']), it.starts_with('='));
    let class = |code| {
        layout(code).map(|(name, it)| (name, code, it.split_whitespace().map(field).collect()))
    };
    (0..32).filter_map(class).collect()
});

pub(super) static VALUE_FUNCTION: LazyLock<Callee> = LazyLock::new(|| {
    let params = [Type::METADATA, Type::I64, Type::METADATA, Type::METADATA];
    let attributes = ["nounwind", "readnone"].map(Attribute::word).into_iter().collect();
    Callee::new("llvm.dbg.value".into(), Type::function(Type::VOID, &params), attributes)
});

impl<'a> DebugInfo<'a> {
    /// A node to be defined later, so that others can refer to it.
    pub fn reserve(&mut self) -> DebugNode {
        self.nodes.push((code::NODE, 0..0));
        DebugNode(self.nodes.len() as u32 - 1)
    }

    /// Fields that are left out are zero or null. One without a name follows the others.
    pub fn define<'f>(
        &mut self,
        node: DebugNode,
        class: &str,
        fields: impl IntoIterator<Item = (&'f str, DebugField<'f>)>,
    ) -> DebugNode {
        let (_, code, layout) =
            CLASSES.iter().find(|it| it.0 == class).expect("LLVM 3.7 has the class");
        let start = self.operands.len();
        let is_distinct = matches!(class, "DICompileUnit" | "DILexicalBlock" | "DILocation");
        self.operands.push(Operand::Number(is_distinct.into()));
        self.operands.resize(start + 1 + layout.len(), Operand::Number(0));
        for (name, field) in fields {
            let operand = self.operand(field);
            if name.is_empty() {
                self.operands.push(operand);
                continue;
            }
            let at = layout.iter().position(|it| it.0 == name).expect("the class has the field");
            self.operands[start + 1 + at] = match operand {
                Operand::Node(node) if layout[at].1 => Operand::Required(node),
                _ => operand,
            };
        }
        self.nodes[node.0 as usize] = (*code, start..self.operands.len());
        node
    }

    pub fn node<'f>(
        &mut self,
        class: &str,
        fields: impl IntoIterator<Item = (&'f str, DebugField<'f>)>,
    ) -> DebugNode {
        let node = self.reserve();
        self.define(node, class, fields)
    }

    pub fn list<'f>(&mut self, items: impl IntoIterator<Item: Into<DebugField<'f>>>) -> DebugNode {
        let node = self.reserve();
        self.define_list(node, items)
    }

    pub fn define_list<'f>(
        &mut self,
        node: DebugNode,
        items: impl IntoIterator<Item: Into<DebugField<'f>>>,
    ) -> DebugNode {
        self.tuple(node, items, |this, item| this.operand(item.into()))
    }

    /// A list of strings that are too long to copy or compare.
    pub fn texts(&mut self, texts: impl IntoIterator<Item = &'a str>) -> DebugNode {
        let node = self.reserve();
        self.tuple(node, texts, |this, text| Operand::Leaf(this.add_leaf(Leaf::Text(text))))
    }

    pub fn add_named(&mut self, name: &'static str, nodes: Vec<DebugNode>) {
        self.named.push((name, nodes));
    }

    /// Describes the module's next definition. `calls` are in order.
    pub fn add_function(
        &mut self,
        body: &mut Body,
        locations: Vec<Option<DebugLocation>>,
        calls: Vec<DebugCall>,
    ) {
        let zero = body.add_constant(Constant::zero(Type::I64));
        self.functions.push(DebugCode { locations, calls, zero });
    }

    fn tuple<T>(
        &mut self,
        node: DebugNode,
        items: impl IntoIterator<Item = T>,
        operand: impl Fn(&mut Self, T) -> Operand,
    ) -> DebugNode {
        let start = self.operands.len();
        for item in items {
            let operand = operand(self, item);
            self.operands.push(operand);
        }
        self.nodes[node.0 as usize].1 = start..self.operands.len();
        node
    }

    fn operand(&mut self, field: DebugField<'_>) -> Operand {
        match field {
            DebugField::Null | DebugField::Name("") => Operand::Number(0),
            DebugField::Number(number) => Operand::Number(number),
            DebugField::Signed(number) => Operand::Number(signed(number)),
            DebugField::Name(name) => Operand::Leaf(match self.names.get(name) {
                Some(&known) => known,
                None => {
                    let leaf = self.add_leaf(Leaf::Name(name.into()));
                    *self.names.entry(name.into()).or_insert(leaf)
                }
            }),
            DebugField::Value(constant) => Operand::Leaf(self.add_leaf(Leaf::Value(constant))),
            DebugField::Node(node) => Operand::Node(node),
        }
    }

    fn add_leaf(&mut self, leaf: Leaf<'a>) -> u32 {
        self.leaves.push(leaf);
        self.leaves.len() as u32 - 1
    }

    pub(super) fn constants(&self) -> impl Iterator<Item = &Constant> {
        self.leaves.iter().filter_map(|it| if let Leaf::Value(it) = it { Some(it) } else { None })
    }

    /// What the calls in these bodies need.
    pub(super) fn needs<'b>(&self, bodies: impl Iterator<Item = &'b Body>) -> Needs {
        let mut types = Vec::new();
        for (code, body) in self.functions.iter().zip(bodies) {
            for ty in code.calls.iter().map(|it| body.ty(it.value)) {
                types.extend((!types.contains(&ty)).then_some(ty));
            }
        }
        let callees = types.first().map(|_| VALUE_FUNCTION.clone()).into_iter().collect();
        Needs { types: types.into(), callees, attachments: Box::default() }
    }

    pub(super) fn numbers(&self, first_leaf: u32) -> DebugNumbers {
        let first_node = first_leaf + self.leaves.len() as u32;
        DebugNumbers { first_leaf, first_node, end: first_node + self.nodes.len() as u32 }
    }

    /// Within the block of metadata, after the module's other nodes.
    pub(super) fn write(&self, stream: &mut Stream<'_>, pool: &ConstantPool<'_>, layout: &Layout) {
        for leaf in &self.leaves {
            match leaf {
                Leaf::Name(name) => stream.text_record(code::STRING, &[], name.as_bytes()),
                Leaf::Text(text) => stream.text_record(code::STRING, &[], text.as_bytes()),
                Leaf::Value(it) => {
                    stream.record(code::VALUE, &[layout.ty(it.ty), pool.number(it, layout).into()])
                }
            }
        }
        let (numbers, mut record) = (layout.debug, Vec::new());
        for (code, operands) in &self.nodes {
            record.clear();
            record.extend(self.operands[operands.clone()].iter().map(|&it| match it {
                Operand::Number(number) => number,
                Operand::Leaf(leaf) => u64::from(numbers.first_leaf + leaf) + 1,
                Operand::Node(node) => u64::from(numbers.node(node)) + 1,
                Operand::Required(node) => numbers.node(node).into(),
            }));
            stream.record(*code, &record);
        }
        for (name, nodes) in &self.named {
            stream.text_record(code::NAME, &[], name.as_bytes());
            let nodes = Vec::from_iter(nodes.iter().map(|&it| numbers.node(it).into()));
            stream.record(code::NAMED_NODE, &nodes);
        }
    }
}

impl DebugNumbers {
    pub fn node(self, node: DebugNode) -> u32 {
        self.first_node + node.0
    }

    /// The operands of its record.
    pub fn location(self, it: DebugLocation) -> [u64; 4] {
        let inlined_at = it.inlined_at.map_or(0, |it| self.node(it) + 1);
        [it.line, it.column, self.node(it.scope) + 1, inlined_at].map(u64::from)
    }
}

macro_rules! field_from {
    ($($ty:ty => $variant:ident,)*) => {$(
        impl<'a> From<$ty> for DebugField<'a> {
            fn from(it: $ty) -> DebugField<'a> {
                DebugField::$variant(it.into())
            }
        }
    )*};
}

field_from! {
    bool => Number,
    u32 => Number,
    u64 => Number,
    i64 => Signed,
    &'a str => Name,
    Constant => Value,
    DebugNode => Node,
}

impl<'a, T: Into<DebugField<'a>>> From<Option<T>> for DebugField<'a> {
    fn from(it: Option<T>) -> DebugField<'a> {
        it.map_or(DebugField::Null, T::into)
    }
}
