//! Lists of tags, each followed by its value, which is how DXIL says what is optional.

use crate::{Constant, Md, MdNode};

#[derive(Clone, Default)]
pub struct Tags(Option<MdNode>);

impl Tags {
    /// More than DXIL has.
    const MOST: usize = 64;

    pub fn new(list: Option<Md>) -> Tags {
        Tags(list.and_then(|it| it.as_node().cloned()))
    }

    pub fn get(&self, tag: u32) -> Option<Md> {
        let node = self.0.as_ref()?;
        let mut places = (0..node.len()).step_by(2).take(Tags::MOST);
        node.operand(places.find(|&at| node.number(at) == Some(tag))? + 1)
    }

    pub fn number(&self, tag: u32) -> Option<u32> {
        self.get(tag)?.as_u32()
    }

    pub fn node(&self, tag: u32) -> Option<MdNode> {
        self.get(tag)?.as_node().cloned()
    }

    /// The first operands of a node. What is missing or no number reads as 0.
    pub fn numbers<const N: usize>(&self, tag: u32) -> Option<[u32; N]> {
        let node = self.node(tag)?;
        Some(std::array::from_fn(|at| node.number(at).unwrap_or(0)))
    }
}

/// The operands of a list that has the values which are present.
pub fn tagged<const N: usize>(pairs: [(u32, Option<Md>); N]) -> Vec<Md> {
    pairs.into_iter().filter_map(|(tag, value)| Some([Md::i32(tag), value?])).flatten().collect()
}

pub fn positive(number: u32) -> Option<Md> {
    (number > 0).then(|| Md::i32(number))
}

pub fn flag(is_set: bool) -> Option<Md> {
    is_set.then(|| Md::Value(Constant::bool(true)))
}

/// A tuple, or `null` in place of an empty one.
pub fn optional(operands: Vec<Md>) -> Md {
    if operands.is_empty() { Md::Null } else { Md::tuple(operands) }
}
