//! The least and greatest value of an `i32`: from its operands, from the tests that lead to its use,
//! and for a counter from its loop's test.

use dxil_ir::{BinOp, Block, CastOp, IntPredicate, Llvm, Op, Type, Value};
use la_arena::ArenaMap;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Simplifier;
use crate::fold::integer::compare;

/// How many `&&` or `||` deep a condition is taken apart.
const MAX_LOGIC_DEPTH: u32 = 3;

/// How many blocks before a loop's latch are searched for tests of its counter.
const MAX_TESTS: usize = 6;

/// Each arm of a switch searches all the cases.
const MAX_CASES: usize = 256;

const MIN: i64 = i32::MIN as i64;
const MAX: i64 = i32::MAX as i64;

/// Signed, with both ends included. It is empty if they cross.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Range {
    pub(super) low: i64,
    pub(super) high: i64,
}

#[derive(Default)]
pub(super) struct Ranges {
    /// They hold wherever the value is used.
    defined: ArenaMap<Value, Range>,
    /// They hold wherever the block dominates. Each block dominates the next.
    tested: FxHashMap<Value, SmallVec<[(Block, Range); 2]>>,
    /// The last test of two variables against each other, which likewise holds below its block.
    related: FxHashMap<(Value, Value), (Block, IntPredicate)>,
}

/// `lhs predicate rhs` holds.
type Test = (Value, IntPredicate, Value);
type Tests = SmallVec<[Test; 4]>;

impl Range {
    const ALL: Range = Range { low: MIN, high: MAX };
    const EMPTY: Range = Range { low: MAX, high: MIN };

    /// All, if a value between these may have wrapped.
    fn between(low: i64, high: i64) -> Range {
        if MIN <= low && high <= MAX { Range { low, high } } else { Range::ALL }
    }

    fn is_empty(self) -> bool {
        self.low > self.high
    }

    fn single(self) -> Option<i64> {
        (self.low == self.high).then_some(self.low)
    }

    fn union(self, other: Range) -> Range {
        match (self.is_empty(), other.is_empty()) {
            (true, _) => other,
            (_, true) => self,
            _ => Range { low: self.low.min(other.low), high: self.high.max(other.high) },
        }
    }

    fn within(self, low: i64, high: i64) -> Range {
        Range { low: self.low.max(low), high: self.high.min(high) }
    }

    /// It keeps each value `x` for which `x predicate y` can hold, with `y` in `other`.
    fn such_that(self, predicate: IntPredicate, other: Range) -> Range {
        use IntPredicate::*;
        let Range { low, high } = other;
        match predicate {
            Eq => self.within(low, high),
            Ne if other.single() == Some(self.low) => self.within(low + 1, MAX),
            Ne if other.single() == Some(self.high) => self.within(MIN, high - 1),
            Slt => self.within(MIN, high - 1),
            Sle => self.within(MIN, high),
            Sgt => self.within(low + 1, MAX),
            Sge => self.within(low, MAX),
            Ult if low >= 0 => self.within(0, high - 1),
            Ule if low >= 0 => self.within(0, high),
            Ugt if low >= 0 && self.low >= 0 => self.within(low + 1, MAX),
            Uge if low >= 0 && self.low >= 0 => self.within(low, MAX),
            _ => self,
        }
    }

    fn of_binary(op: BinOp, x: Range, y: Range) -> Range {
        let count = y.single().filter(|it| (0..32).contains(it));
        let are_natural = x.low >= 0 && y.low >= 0;
        let (low, high) = match (op, count) {
            (BinOp::Add, _) => (x.low + y.low, x.high + y.high),
            (BinOp::Sub, _) => (x.low - y.high, x.high - y.low),
            (BinOp::Mul, _) => {
                let corners = [x.low * y.low, x.low * y.high, x.high * y.low, x.high * y.high];
                corners
                    .into_iter()
                    .fold((i64::MAX, i64::MIN), |(low, high), it| (low.min(it), high.max(it)))
            }
            (BinOp::Shl, Some(count)) => (x.low << count, x.high << count),
            (BinOp::LShr, Some(count)) if x.low < 0 => (0, i64::from(u32::MAX) >> count),
            (BinOp::LShr | BinOp::AShr, Some(count)) => (x.low >> count, x.high >> count),
            (BinOp::UDiv, _) if are_natural && y.low > 0 => (x.low / y.high, x.high / y.low),
            (BinOp::URem, _) if y.low > 0 => (0, y.high - 1),
            (BinOp::And, _) if are_natural => (0, x.high.min(y.high)),
            (BinOp::And, _) if y.low >= 0 => (0, y.high),
            (BinOp::Or, _) if are_natural => (x.low.max(y.low), x.high + y.high),
            (BinOp::Xor, _) if are_natural => (0, x.high + y.high),
            _ => return Range::ALL,
        };
        Range::between(low, high)
    }
}

/// What `asked` gives for any two numbers for which `known` holds, if that is always the same.
fn implication(known: IntPredicate, asked: IntPredicate) -> Option<bool> {
    // Between them, these are in every signed and unsigned order.
    let pairs = [(0, 0), (0, 1), (1, 0), (0, 3), (3, 0)].into_iter();
    let mut answers =
        pairs.filter(|&(x, y)| compare(known, 2, x, y)).map(|(x, y)| compare(asked, 2, x, y));
    let first = answers.next()?;
    answers.all(|it| it == first).then_some(first)
}

impl Simplifier<'_> {
    /// The range of an `i32` in the block being visited. It is never empty.
    pub(super) fn range(&self, value: Value) -> Range {
        self.range_in(self.block, value)
    }

    fn range_in(&self, block: Block, value: Value) -> Range {
        if let Some(bits) = self.body.as_int(value) {
            return Range::between((bits as i32).into(), (bits as i32).into());
        }
        let Some(flow) = &self.flow else { return Range::ALL };
        let tested = flow.ranges.tested.get(&value).and_then(|tests| {
            tests[..tests.partition_point(|it| flow.dominates(it.0, block))].last()
        });
        tested.map(|it| it.1).or(flow.ranges.defined.get(value).copied()).unwrap_or(Range::ALL)
    }

    pub(super) fn decided_by_ranges(
        &self,
        predicate: IntPredicate,
        lhs: Value,
        rhs: Value,
    ) -> Option<bool> {
        let flow = self.flow.as_ref()?;
        let known =
            flow.ranges.related.get(&(lhs, rhs)).filter(|it| flow.dominates(it.0, self.block));
        if let Some(always) = known.and_then(|it| implication(it.1, predicate)) {
            return Some(always);
        }
        let (x, y) = (self.range(lhs), self.range(rhs));
        let is_impossible = |it: IntPredicate| {
            x.such_that(it, y).is_empty() || y.such_that(it.swapped(), x).is_empty()
        };
        is_impossible(predicate)
            .then_some(false)
            .or_else(|| is_impossible(predicate.inverse()).then_some(true))
    }

    pub(super) fn note_range(&mut self, inst: Value) {
        let data = &self.body[inst];
        let of = |index: usize| self.range(data.args[index]);
        let range = match data.op {
            Op::Binary(op) => Range::of_binary(op, of(0), of(1)),
            Op::Select => of(1).union(of(2)),
            Op::Cast(CastOp::ZExt) => match self.body.ty(data.args[0]).int_bits() {
                Some(width) => Range::between(0, (1 << width) - 1),
                None => return,
            },
            Op::Llvm(it @ (Llvm::SMin | Llvm::SMax | Llvm::UMin | Llvm::UMax)) => {
                let (x, y) = (of(0), of(1));
                match it {
                    Llvm::UMin if x.low < 0 && y.low >= 0 => Range::between(0, y.high),
                    Llvm::UMin | Llvm::UMax if x.low < 0 || y.low < 0 => return,
                    Llvm::SMin | Llvm::UMin => Range::between(x.low.min(y.low), x.high.min(y.high)),
                    _ => Range::between(x.low.max(y.low), x.high.max(y.high)),
                }
            }
            Op::Phi => self.range_of_phi(inst),
            _ => return,
        };
        if let Some(flow) = self.flow.as_mut().filter(|_| range != Range::ALL && !range.is_empty())
        {
            flow.ranges.defined.insert(inst, range);
        }
    }

    /// Learns from the branch that is the only way into the block being visited.
    pub(super) fn note_tests(&mut self, from: Block) {
        let block = self.block;
        for (value, predicate, other) in self.tests_on_edge(from, block) {
            if !self.is_constant(other)
                && let Some(flow) = &mut self.flow
            {
                flow.ranges.related.insert((value, other), (block, predicate));
            }
            let known = self.range(value);
            let range = known.such_that(predicate, self.range(other));
            if let Some(flow) = self.flow.as_mut().filter(|_| range != known && !range.is_empty()) {
                let mut tests = flow.ranges.tested.remove(&value).unwrap_or_default();
                tests.truncate(tests.partition_point(|it| flow.dominates(it.0, block)));
                tests.push((block, range));
                flow.ranges.tested.insert(value, tests);
            }
        }
    }

    /// Each comes once for each of its variables, with that on the left.
    fn tests_on_edge(&self, from: Block, to: Block) -> Tests {
        let mut tests = Tests::new();
        let branch = if from == self.block { self.terminator } else { self.body.terminator(from) };
        let Some(branch) = branch.map(|it| &self.body[it]) else { return tests };
        match branch.op {
            Op::CondBr if branch.blocks[0] != branch.blocks[1] => {
                self.gather_tests(
                    branch.args[0],
                    branch.blocks[0] == to,
                    MAX_LOGIC_DEPTH,
                    &mut tests,
                );
            }
            Op::Switch if branch.blocks[0] != to && branch.args.len() <= MAX_CASES => {
                let selector = self.body.resolve(branch.args[0]);
                let cases = branch.args.iter().zip(&branch.blocks).filter(|it| *it.1 == to);
                let cases = cases.map(|(&case, _)| case);
                let order = |&case: &Value| self.range(case).low;
                let ends = cases.clone().min_by_key(order).zip(cases.max_by_key(order));
                if let Some((low, high)) = ends.filter(|_| self.body.ty(selector) == Type::I32) {
                    tests.push((selector, IntPredicate::Sge, low));
                    tests.push((selector, IntPredicate::Sle, high));
                }
            }
            _ => {}
        }
        tests
    }

    /// A value of the selector that leads where all of its range does.
    pub(super) fn selector_by_range(&self, switch: Value) -> Option<u128> {
        let (&selector, cases) = self.body[switch].args.split_first()?;
        let range = (self.body.ty(selector) == Type::I32).then(|| self.range(selector))?;
        let is_possible = |&case: &Value| (range.low..=range.high).contains(&self.range(case).low);
        (range.single().is_some() || !cases.iter().any(is_possible))
            .then_some(u128::from(range.low as u32))
    }

    fn gather_tests(&self, condition: Value, holds: bool, depth: u32, tests: &mut Tests) {
        let data = &self.body[self.body.resolve(condition)];
        match (data.op, holds) {
            (Op::ICmp(predicate), _) if self.body.ty(data.args[0]) == Type::I32 => {
                let predicate = if holds { predicate } else { predicate.inverse() };
                let [x, y] = [0, 1].map(|it| self.body.resolve(data.args[it]));
                let both = [(x, predicate, y), (y, predicate.swapped(), x)];
                tests.extend(both.into_iter().filter(|it| !self.is_constant(it.0)));
            }
            (Op::Binary(BinOp::And), true) | (Op::Binary(BinOp::Or), false) if depth > 0 => {
                data.args.iter().for_each(|&it| self.gather_tests(it, holds, depth - 1, tests));
            }
            _ => {}
        }
    }

    fn range_of_phi(&self, phi: Value) -> Range {
        let Some(flow) = &self.flow else { return Range::ALL };
        let (mut start, mut back) = (Range::EMPTY, None);
        for (from, value) in self.body[phi].incoming().filter(|&(_, it)| it != phi) {
            if flow.is_visited(from) {
                let tests = self.tests_on_edge(from, self.block);
                start = start.union(self.narrowed(value, self.range_in(from, value), &tests));
            } else if back.replace((from, value)).is_some() {
                return Range::ALL;
            }
            if start == Range::ALL {
                return start;
            }
        }
        let Some((latch, next)) = back.filter(|_| !start.is_empty()) else {
            return if back.is_some() { Range::ALL } else { start };
        };
        let mut tests = self.tests_on_edge(latch, self.block);
        let above =
            std::iter::successors(Some(latch), |&it| flow.dominators.immediate_dominator(it));
        for block in above.take_while(|&it| it != self.block).take(MAX_TESTS) {
            if let &[from] = flow.predecessors.of(block) {
                tests.extend(self.tests_on_edge(from, block));
            }
        }
        self.range_of_counter(phi, start, next, &tests)
            .unwrap_or_else(|| start.union(self.narrowed(next, self.range(next), &tests)))
    }

    /// Supposes that the counter never wraps, and then checks that its tests stop it in time.
    fn range_of_counter(
        &self,
        phi: Value,
        start: Range,
        next: Value,
        tests: &[Test],
    ) -> Option<Range> {
        let (counter, step) = self.as_with_int(BinOp::Add, next)?;
        let step = Some(i64::from(step as i32)).filter(|&it| it != 0 && counter == phi)?;
        let supposed =
            if step > 0 { Range { high: MAX, ..start } } else { Range { low: MIN, ..start } };
        let Range { low, high } = self.narrowed(phi, supposed, tests);
        let mut later = self.narrowed(next, Range::ALL.within(low + step, high + step), tests);
        // A counter that moves by one cannot pass the value that ends the loop.
        for &(_, _, end) in tests.iter().filter(|it| (it.0, it.1) == (next, IntPredicate::Ne)) {
            match (self.range(end).single(), step) {
                (Some(end), 1) if start.high < end => later = later.within(MIN, end - 1),
                (Some(end), -1) if start.low > end => later = later.within(end + 1, MAX),
                _ => {}
            }
        }
        Some(start.union(later)).filter(|it| MIN <= it.low + step && it.high + step <= MAX)
    }

    fn narrowed(&self, value: Value, range: Range, tests: &[Test]) -> Range {
        let own = tests.iter().filter(|it| it.0 == value);
        own.fold(range, |range, &(_, predicate, other)| match range.is_empty() {
            true => range,
            false => range.such_that(predicate, self.range(other)),
        })
    }
}
