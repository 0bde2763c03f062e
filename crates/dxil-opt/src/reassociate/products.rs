//! `v * a * b` for each lane of `v`, as `v * (a * b)`.

use std::cmp::Reverse;

use dxil_ir::{BinOp, Block, Body, Builder, Value};
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::{MAX_GAP, Trees};

/// Every pair of them is counted.
const MAX_FACTORS: usize = 8;

type Factors = SmallVec<[Value; MAX_FACTORS]>;

/// The products that have a pair of factors.
struct Sharers {
    count: u32,
    /// The position of the last one.
    last: u32,
}

/// The factors of each product that is to change, in their new order.
pub(super) struct Products(FxHashMap<Value, Factors>);

impl Products {
    pub(super) fn new(body: &Body, trees: &Trees) -> Products {
        let key = |root: Value, x: Value, y: Value| (trees.homes[root], x.min(y), x.max(y));
        let is_scalar = |it: Value| trees.is_scalar(body, it);
        let mut sharers = FxHashMap::<(Block, Value, Value), Sharers>::default();
        let mut products = Vec::new();
        for root in body.insts().filter(|&inst| trees.is_root(body, inst, BinOp::FMul)) {
            let (factors, position) = (factors(body, trees, root), trees.lifetimes[root].start);
            if factors.len() <= 2 {
                continue;
            }
            for (x, y) in pairs(&factors) {
                let none = Sharers { count: 0, last: position };
                let sharers = sharers.entry(key(root, x, y)).or_insert(none);
                let is_far = position - sharers.last > MAX_GAP;
                if !(is_far && is_scalar(x) && is_scalar(y)) {
                    *sharers = Sharers { count: sharers.count + 1, last: position };
                }
            }
            products.push((root, factors));
        }
        products.retain_mut(|(root, factors)| {
            let is_invariant = |it: Value| trees.is_invariant(it, *root);
            let gain =
                |(x, y)| (is_invariant(x) && is_invariant(y), sharers[&key(*root, x, y)].count);
            let Some((x, y)) = pairs(factors).max_by_key(|&it| (gain(it), it)) else {
                return false;
            };
            if gain((x, y)) <= (false, 1) {
                // A driver fuses a product into each sum that uses it, and so keeps both of its operands.
                let has_scalar = |values: &[Value]| values.iter().any(|&it| is_scalar(it));
                factors.sort_by_key(|&it| is_scalar(it));
                let is_kept = trees.lifetimes[*root].len() > MAX_GAP as usize;
                return is_kept && has_scalar(factors) && !has_scalar(&body[*root].args);
            }
            factors.sort_by_key(|&it| match it == x || it == y {
                true => (Reverse((true, u32::MAX)), it),
                false => (Reverse(gain((x, it)).min(gain((y, it)))), it),
            });
            true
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
