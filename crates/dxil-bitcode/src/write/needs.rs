//! What function bodies need from the module's tables.

use std::hash::Hash;

use dxil_ir::{Attachment, Callee, ConstExpr, ConstKind, Constant, Function, Op, Type};
use rustc_hash::FxHashSet;

/// The types, callees and metadata that some bodies use, each once, in order of first use.
///
/// Merging is associative, so the layout doesn't depend on how functions were grouped.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Needs {
    pub(super) types: Box<[Type]>,
    pub(super) callees: Box<[Callee]>,
    pub(super) attachments: Box<[Attachment]>,
}

impl Needs {
    pub fn of(function: &Function) -> Needs {
        let body = &function.body;
        let mut types = Distinct::default();
        let mut attachments = Distinct::default();
        for (_, data) in body.values() {
            types.insert(&data.ty);
            match data.op {
                Op::Alloca { ty, .. } | Op::Gep(ty) => types.insert(&ty),
                Op::Const(constant) => insert_inner_types(&mut types, &body[constant]),
                _ => {}
            }
            data.attachments.iter().for_each(|attachment| attachments.insert(attachment));
        }
        let callees = body.callees().map(|(_, callee)| callee.clone()).collect();
        Needs { types: types.items.into(), callees, attachments: attachments.items.into() }
    }

    pub fn merge<'a>(parts: impl IntoIterator<Item = &'a Needs>) -> Needs {
        let (mut types, mut attachments) = (Distinct::default(), Distinct::default());
        let (mut callees, mut names) = (Vec::new(), FxHashSet::default());
        for part in parts {
            part.types.iter().for_each(|ty| types.insert(ty));
            part.attachments.iter().for_each(|attachment| attachments.insert(attachment));
            callees.extend(part.callees.iter().filter(|it| names.insert(&it.name)).cloned());
        }
        Needs {
            types: types.items.into(),
            callees: callees.into(),
            attachments: attachments.items.into(),
        }
    }
}

fn insert_inner_types(types: &mut Distinct<Type>, constant: &Constant) {
    if let ConstKind::Expr(expr) = &constant.kind
        && let ConstExpr::Gep { source, .. } = &**expr
    {
        types.insert(source);
    }
    for child in constant.children() {
        types.insert(&child.ty);
        insert_inner_types(types, child);
    }
}

/// A list without repeats. Most are short, and searching those is faster than hashing.
struct Distinct<T> {
    items: Vec<T>,
    /// All items but the first few.
    later: FxHashSet<T>,
}

impl<T> Default for Distinct<T> {
    fn default() -> Distinct<T> {
        Distinct { items: Vec::new(), later: FxHashSet::default() }
    }
}

impl<T: Clone + Eq + Hash> Distinct<T> {
    const SEARCHED: usize = 16;

    #[inline]
    fn insert(&mut self, item: &T) {
        let first = &self.items[..self.items.len().min(Self::SEARCHED)];
        if !first.contains(item)
            && (first.len() < Self::SEARCHED || self.later.insert(item.clone()))
        {
            self.items.push(item.clone());
        }
    }
}
