//! `v * a * b` for each lane of `v`, as `v * (a * b)`.

use std::cmp::Reverse;

use dxil_ir::{BinOp, Block, Body, Builder, Value};
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::Trees;

/// Every pair of them is counted.
const MAX_FACTORS: usize = 8;

type Factors = SmallVec<[Value; MAX_FACTORS]>;

/// The factors of each product that is to change, in their new order.
pub(super) struct Products(FxHashMap<Value, Factors>);

impl Products {
    pub(super) fn new(body: &Body, trees: &Trees) -> Products {
        let roots = body.insts().filter(|&inst| trees.is_root(body, inst, BinOp::FMul));
        let mut products: Vec<_> = roots
            .map(|root| (root, factors(body, trees, root)))
            .filter(|it| it.1.len() > 2)
            .collect();
        let mut counts = FxHashMap::<(Block, Value, Value), u32>::default();
        let key = |root: Value, x: Value, y: Value| (trees.homes[root], x.min(y), x.max(y));
        for (root, factors) in &products {
            pairs(factors).for_each(|(x, y)| *counts.entry(key(*root, x, y)).or_default() += 1);
        }
        products.retain_mut(|(root, factors)| {
            let is_invariant = |it: Value| trees.is_invariant(it, *root);
            let gain = |(x, y)| (is_invariant(x) && is_invariant(y), counts[&key(*root, x, y)]);
            let Some((x, y)) = pairs(factors).max_by_key(|&it| (gain(it), it)) else {
                return false;
            };
            factors.sort_by_key(|&it| match it == x || it == y {
                true => (Reverse((true, u32::MAX)), it),
                false => (Reverse(gain((x, it)).min(gain((y, it)))), it),
            });
            gain((x, y)) > (false, 1)
        });
        Products(products.into_iter().collect())
    }

    pub(super) fn regroup(&self, b: &mut Builder<'_>, root: Value) -> Option<Value> {
        let factors: Factors = self.0.get(&root)?.iter().map(|&it| b.body.resolve(it)).collect();
        factors.into_iter().reduce(|product, factor| b.binary(BinOp::FMul, product, factor))
    }
}

fn factors(body: &Body, trees: &Trees, root: Value) -> Factors {
    let (mut factors, mut next): (Factors, _) =
        (smallvec![body[root].args[0], body[root].args[1]], 0);
    while let Some(&factor) = factors.get(next).filter(|_| factors.len() < MAX_FACTORS) {
        if trees.is_inner(body, factor, BinOp::FMul) {
            factors[next] = body[factor].args[0];
            factors.push(body[factor].args[1]);
        } else {
            next += 1;
        }
    }
    factors
}

fn pairs(factors: &[Value]) -> impl Iterator<Item = (Value, Value)> {
    (1..factors.len()).flat_map(move |end| factors[..end].iter().map(move |&it| (it, factors[end])))
}
