//! Numbering types and metadata nodes for writing them out. The order is that of insertion.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::{SmallVec, smallvec};

use crate::{ConstExpr, ConstKind, Constant, Function, Md, MdNode, Name, Op, Type};

/// Distinct types, each after the types that it is made of.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct TypeTable {
    types: Vec<Type>,
    numbers: FxHashMap<Type, u32>,
    names: FxHashSet<Name>,
    /// Structs whose own name an earlier struct has.
    renamed: FxHashMap<Type, Name>,
}

impl TypeTable {
    pub fn insert(&mut self, ty: Type) {
        if self.numbers.contains_key(&ty) {
            return;
        }
        ty.children().for_each(|child| self.insert(child));
        if let Some(name) = ty.struct_name()
            && !self.names.insert(name.into())
        {
            let mut candidates = (self.renamed.len()..).map(|n| Name::from(format!("{name}.{n}")));
            self.renamed
                .extend(candidates.find(|it| self.names.insert(it.clone())).map(|it| (ty, it)));
        }
        self.numbers.insert(ty, self.types.len() as u32);
        self.types.push(ty);
    }

    pub fn insert_constant(&mut self, constant: &Constant) {
        self.insert(constant.ty);
        if let ConstKind::Expr(expr) = &constant.kind
            && let ConstExpr::Gep { source, .. } = **expr
        {
            self.insert(source);
        }
        constant.children().for_each(|child| self.insert_constant(child));
    }

    /// Inserts every type that the function's signature and values mention.
    pub fn insert_function(&mut self, function: &Function) {
        self.insert(function.signature.ty);
        for (_, data) in function.body.values() {
            self.insert(data.ty);
            match data.op {
                Op::Alloca { ty, .. } | Op::Gep(ty) => self.insert(ty),
                Op::Const(constant) => self.insert_constant(&function.body[constant]),
                _ => {}
            }
        }
    }

    pub fn types(&self) -> &[Type] {
        &self.types
    }

    #[inline]
    pub fn number(&self, ty: Type) -> Option<u32> {
        self.numbers.get(&ty).copied()
    }

    /// A named struct's name, made unique in this table.
    pub fn name(&self, ty: Type) -> Option<&str> {
        self.renamed.get(&ty).map(Name::as_str).or(ty.struct_name())
    }
}

/// Metadata nodes, each after its operands where cycles allow. Nodes that LLVM would merge are one.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct MdTable {
    nodes: Vec<MdNode>,
    /// `None` while a node's operands are being inserted.
    numbers: FxHashMap<MdNode, Option<u32>>,
    by_content: FxHashMap<Vec<Result<u32, Md>>, u32>,
}

impl MdTable {
    pub fn insert(&mut self, root: &MdNode) {
        if self.numbers.contains_key(root) {
            return;
        }
        self.numbers.insert(root.clone(), None);
        let mut stack: SmallVec<[_; 8]> = smallvec![(root.clone(), 0..root.len())];
        while let Some((node, unvisited)) = stack.last_mut() {
            let next = unvisited.find_map(|index| match node.operand(index) {
                Some(Md::Node(operand)) if !self.numbers.contains_key(&operand) => Some(operand),
                _ => None,
            });
            if let Some(next) = next {
                self.numbers.insert(next.clone(), None);
                stack.push((next.clone(), 0..next.len()));
            } else if let Some((node, _)) = stack.pop() {
                self.assign(node);
            }
        }
    }

    fn assign(&mut self, node: MdNode) {
        let fresh = self.nodes.len() as u32;
        let number = match self.content(&node) {
            Some(content) => *self.by_content.entry(content).or_insert(fresh),
            None => fresh,
        };
        self.nodes.extend((number == fresh).then(|| node.clone()));
        self.numbers.insert(node, Some(number));
    }

    /// What makes a plain tuple outside any cycle equal to another.
    fn content(&self, node: &MdNode) -> Option<Vec<Result<u32, Md>>> {
        if node.is_distinct() || node.specialized().is_some() {
            return None;
        }
        let operand = |md| match md {
            Md::Node(node) => self.number(&node).map(Ok),
            other => Some(Err(other)),
        };
        let mut content = Vec::with_capacity(node.len());
        node.operands().try_for_each(|md| operand(md).map(|it| content.push(it)))?;
        Some(content)
    }

    pub fn nodes(&self) -> &[MdNode] {
        &self.nodes
    }

    pub fn number(&self, node: &MdNode) -> Option<u32> {
        *self.numbers.get(node)?
    }
}
