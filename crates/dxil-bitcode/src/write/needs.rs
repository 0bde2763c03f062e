//! What function bodies need from the module's tables.

use std::{borrow::Borrow, hash::Hash, mem};

use dxil_ir::{Attachment, Body, Callee, ConstExpr, ConstKind, Constant, Op, Type};
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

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
    /// Only what is in blocks counts, so a body need not be compact.
    pub fn of(bodies: impl IntoIterator<Item = impl Borrow<Body>>) -> Needs {
        let (mut types, mut attachments) = (Distinct::default(), Distinct::default());
        let mut callees = Distinct::default();
        for body in bodies {
            let body = body.borrow();
            body.params().for_each(|param| types.insert(&body.ty(param)));
            let (mut is_seen, mut last_type) = (body.value_table(false), None);
            let mut is_called = SmallVec::<[bool; 32]>::from_elem(false, body.callees().len());
            for inst in body.insts() {
                let data = &body[inst];
                if last_type.replace(data.ty) != Some(data.ty) {
                    types.insert(&data.ty);
                }
                if let Op::Alloca { ty, .. } | Op::Gep(ty) = data.op {
                    types.insert(&ty);
                }
                is_seen[inst] = true;
                for &arg in data.args.iter().filter(|&&arg| !mem::replace(&mut is_seen[arg], true))
                {
                    body.as_constant(arg)
                        .into_iter()
                        .for_each(|it| insert_constant(&mut types, it));
                }
                data.attachments.iter().for_each(|attachment| attachments.insert(attachment));
                if let Op::Call(callee) = data.op
                    && !mem::replace(&mut is_called[callee.into_raw().into_u32() as usize], true)
                {
                    callees.insert(&body[callee]);
                }
            }
        }
        Needs::new(types, callees, attachments)
    }

    pub fn merge<'a>(parts: impl IntoIterator<Item = &'a Needs>) -> Needs {
        let (mut types, mut attachments) = (Distinct::default(), Distinct::default());
        let mut callees = Distinct::default();
        for part in parts {
            part.types.iter().for_each(|ty| types.insert(ty));
            part.attachments.iter().for_each(|attachment| attachments.insert(attachment));
            part.callees.iter().for_each(|callee| callees.insert(callee));
        }
        Needs::new(types, callees, attachments)
    }

    fn new(
        types: Distinct<Type>,
        callees: Distinct<Callee>,
        attachments: Distinct<Attachment>,
    ) -> Needs {
        let (callees, attachments) = (callees.items.into(), attachments.items.into());
        Needs { types: types.items.into(), callees, attachments }
    }
}

#[inline]
fn insert_constant(types: &mut Distinct<Type>, constant: &Constant) {
    types.insert(&constant.ty);
    if matches!(constant.kind, ConstKind::Aggregate(_) | ConstKind::Expr(_)) {
        insert_inner_types(types, constant);
    }
}

fn insert_inner_types(types: &mut Distinct<Type>, constant: &Constant) {
    if let ConstKind::Expr(expr) = &constant.kind
        && let ConstExpr::Gep { source, .. } = &**expr
    {
        types.insert(source);
    }
    constant.children().for_each(|child| insert_constant(types, child));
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
        if !self.items.iter().take(Self::SEARCHED).any(|it| it == item) {
            self.insert_beyond_search(item);
        }
    }

    fn insert_beyond_search(&mut self, item: &T) {
        if self.items.len() < Self::SEARCHED || !self.later.contains(item) {
            self.later.extend((self.items.len() >= Self::SEARCHED).then(|| item.clone()));
            self.items.push(item.clone());
        }
    }
}
