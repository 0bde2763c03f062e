//! Removes phis, selects and comparisons of pointers.
//!
//! Pointers that meet form a web. Within one, a pointer becomes numbers: which root it has, its
//! offset from there, and the operands from which a resource's pointer can be made again. An access
//! branches on the root.

use dxil_ir::{Body, Builder, Code, Diagnostic, IntPredicate, Op, Rewrite, Symbols, Type, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{
    Fallible,
    address::{BoundedOffset, TracedPointer, Tracer, gcd, points_nowhere},
    emit::Emit,
    parts::{Parts, Values},
    refuse, sweep,
};

/// The positions of a pointer's parts. Carried operands follow them.
const TAG: usize = 0;
const OFFSET: usize = 1;

pub(super) fn unmerge(body: &mut Body, symbols: &dyn Symbols) -> Fallible<bool> {
    sweep::hoist_allocas(body, Vec::new());
    body.rewrite(|b, inst| match &b.body[inst] {
        data if data.op == Op::Freeze && data.ty.is_ptr() => Rewrite::Replace(data.args[0]),
        _ => Rewrite::Keep,
    });
    let mut tracer = Tracer::new(symbols.data_layout());
    let webs = Webs::find(body, &mut tracer)?;
    let mut parts = Parts::default();
    body.try_rewrite(|b, inst| {
        let data = &b.body[inst];
        let Some(web) = webs.of(inst) else {
            if Tracer::is_step(data) {
                let is_merged = webs.of(tracer.trace(b.body, inst).root).is_some();
                return Ok(if is_merged { Rewrite::Remove } else { Rewrite::Keep });
            }
            return rewrite_user(b, inst, &webs, &parts, &mut tracer);
        };
        if data.op == Op::Phi {
            return Ok(parts.split_phi(b, inst, &web.types));
        }
        let (op, args) = (data.op, data.args.clone());
        let [lhs, rhs] = [2, 1].map(|back| {
            let address = tracer.trace(b.body, args[args.len() - back]);
            web.encode(b, &parts, address)
        });
        if let Op::ICmp(predicate) = op {
            return web.compare(b, predicate, &lhs, &rhs).map(Rewrite::Replace);
        }
        let choose = |(&x, &y)| if x == y { x } else { b.select(args[0], x, y) };
        let chosen: Values = lhs.iter().zip(&rhs).map(choose).collect();
        Ok(parts.define(inst, &chosen))
    })?;
    parts.close_phis(body, |b, phi, pointer| {
        let address = tracer.trace(b.body, pointer);
        Ok(webs.of(phi).expect("a split phi is in a web").encode(b, &parts, address))
    })?;
    sweep::remove_unused(body);
    Ok(true)
}

/// The pointers that an instruction merges or compares.
fn merged_pointers(body: &Body, inst: Value) -> Option<&[Value]> {
    let data = &body[inst];
    match data.op {
        Op::Phi if data.ty.is_ptr() => Some(&data.args),
        Op::Select if data.ty.is_ptr() => Some(&data.args[1..]),
        Op::ICmp(_) if body.ty(data.args[0]).is_ptr() => Some(&data.args),
        _ => None,
    }
}

struct Webs {
    webs: Vec<Web>,
    /// The web of each phi, select and comparison.
    members: FxHashMap<Value, usize>,
}

#[derive(Default)]
struct Web {
    sources: Vec<Source>,
    /// Each root's index into `sources`.
    tags: FxHashMap<Value, u32>,
    /// The bytes in which offsets count, or 0 if all are zero.
    unit: u64,
    /// The type of each part.
    types: Vec<Type>,
}

/// A root, or all the calls of one intrinsic with the same types.
struct Source {
    root: Value,
    /// Where the intrinsic's operands are, or `None` if the root itself can be used.
    operands: Option<SmallVec<[Slot; 2]>>,
}

#[derive(Clone, Copy)]
enum Slot {
    Shared(Value),
    Part(usize),
}

impl Webs {
    fn find(body: &Body, tracer: &mut Tracer) -> Fallible<Webs> {
        let merges = body.insts().filter(|&inst| merged_pointers(body, inst).is_some());
        let merges: Vec<Value> = merges.collect();
        let mut members: FxHashMap<Value, usize> = merges.iter().copied().zip(0..).collect();
        let mut leaders: Vec<usize> = (0..merges.len()).collect();
        let mut inputs = Vec::new();
        for (index, &merge) in merges.iter().enumerate() {
            for &pointer in merged_pointers(body, merge).into_iter().flatten() {
                let TracedPointer { root, offset } = tracer.trace(body, pointer);
                if let Some(&other) = members.get(&root) {
                    let (ours, theirs) = (leader(&mut leaders, index), leader(&mut leaders, other));
                    leaders[ours.max(theirs)] = ours.min(theirs);
                }
                inputs.push((index, root, offset.divisor()));
            }
        }
        let mut webs: Vec<Web> = merges.iter().map(|_| Web::default()).collect();
        let mut roots = vec![Vec::new(); merges.len()];
        for (index, root, divisor) in inputs {
            let index = leader(&mut leaders, index);
            webs[index].unit = gcd(webs[index].unit, divisor);
            if !members.contains_key(&root) && webs[index].tags.insert(root, 0).is_none() {
                roots[index].push(root);
            }
        }
        for ((web, roots), &merge) in webs.iter_mut().zip(roots).zip(&merges) {
            web.classify(body, &roots).ok_or_else(|| {
                let message = "cannot tell which variable or resource this pointer refers to";
                Diagnostic::unsupported(body[merge].origin, message)
            })?;
        }
        members.values_mut().for_each(|index| *index = leader(&mut leaders, *index));
        Ok(Webs { webs, members })
    }

    fn of(&self, merge: Value) -> Option<&Web> {
        Some(&self.webs[*self.members.get(&merge)?])
    }
}

fn leader(leaders: &mut [usize], mut index: usize) -> usize {
    while leaders[index] != index {
        leaders[index] = leaders[leaders[index]];
        index = leaders[index];
    }
    index
}

impl Web {
    /// Groups the roots into sources. Fails if one cannot be had at every access.
    fn classify(&mut self, body: &Body, roots: &[Value]) -> Option<()> {
        self.types = vec![Type::I32; 2];
        let signature = |root: Value| {
            let types = body[root].args.iter().map(|&arg| body.ty(arg));
            (body[root].op, body.ty(root), types.collect::<Vec<_>>())
        };
        let mut groups: Vec<Vec<Value>> = Vec::new();
        let mut intrinsics = FxHashMap::default();
        for &root in roots {
            let tag = match body[root].op {
                Op::Dx(_) => *intrinsics.entry(signature(root)).or_insert(groups.len()),
                _ => groups.len(),
            };
            groups.resize(groups.len().max(tag + 1), Vec::new());
            groups[tag].push(root);
            self.tags.insert(root, tag as u32);
        }
        // What every root of the web uses dominates the whole web.
        let is_alone = groups.len() == 1;
        for group in groups {
            let (root, data) = (group[0], &body[group[0]]);
            let is_everywhere = !data.op.is_instruction() || matches!(data.op, Op::Alloca { .. });
            if is_everywhere || roots.len() == 1 {
                self.sources.push(Source { root, operands: None });
                continue;
            }
            matches!(data.op, Op::Dx(_)).then_some(())?;
            let slot = |(index, &arg): (usize, &Value)| {
                let is_same = group.iter().all(|&other| body[other].args[index] == arg);
                if is_same && (is_alone || !body[arg].op.is_instruction()) {
                    return Some(Slot::Shared(arg));
                }
                self.types.push(body.ty(arg));
                (!body.ty(arg).is_ptr()).then_some(Slot::Part(self.types.len() - 1))
            };
            let operands = data.args.iter().enumerate().map(slot).collect::<Option<_>>()?;
            self.sources.push(Source { root, operands: Some(operands) });
        }
        Some(())
    }

    fn encode(&self, b: &mut Builder<'_>, parts: &Parts, mut address: TracedPointer) -> Values {
        let mut encoded = parts.get(address.root).map(Values::from_slice).unwrap_or_else(|| {
            let tag = self.tags[&address.root];
            let mut encoded: Values = self.types.iter().map(|&ty| b.undef(ty)).collect();
            (encoded[TAG], encoded[OFFSET]) = (b.i32(tag), b.i32(0));
            for (index, slot) in self.sources[tag as usize].operands.iter().flatten().enumerate() {
                if let Slot::Part(part) = *slot {
                    encoded[part] = b.body[address.root].args[index];
                }
            }
            encoded
        });
        if self.unit != 0 {
            let units = address.offset.take_elements(self.unit).emit(b);
            encoded[OFFSET] = b.add(encoded[OFFSET], units);
        }
        encoded
    }

    /// The pointer that `encoded` stands for if it has this source, moved by `offset`.
    fn decode(
        &self,
        b: &mut Builder<'_>,
        tag: usize,
        encoded: &[Value],
        offset: &BoundedOffset,
    ) -> Value {
        let Source { root, operands } = &self.sources[tag];
        let root = operands.as_ref().map_or(*root, |slots| {
            let operand = |slot: &Slot| match *slot {
                Slot::Shared(value) => value,
                Slot::Part(part) => encoded[part],
            };
            b.copy(*root, b.ty(*root), &slots.iter().map(operand).collect::<Values>())
        });
        let mut offset = offset.clone();
        offset.add_term(encoded[OFFSET], self.unit, None);
        offset.apply(b, root)
    }

    fn compare(
        &self,
        b: &mut Builder<'_>,
        predicate: IntPredicate,
        lhs: &[Value],
        rhs: &[Value],
    ) -> Fallible<Value> {
        use IntPredicate::*;
        // An offset may be negative on the way to an address. Different roots have no order.
        let signed = match predicate {
            Ugt => Sgt,
            Uge => Sge,
            Ult => Slt,
            Ule => Sle,
            other => other,
        };
        let offsets = b.icmp(signed, lhs[OFFSET], rhs[OFFSET]);
        if !matches!(predicate, Eq | Ne) || self.tags.len() == 1 {
            return Ok(offsets);
        } else if self.tags.len() != self.sources.len() {
            return refuse(
                b,
                Code::UNSUPPORTED,
                "cannot compare pointers to different elements of resources",
            );
        }
        let tags = b.icmp(predicate, lhs[TAG], rhs[TAG]);
        Ok(if predicate == Eq { b.and(tags, offsets) } else { b.or(tags, offsets) })
    }
}

/// Gives an instruction that uses merged pointers plain ones, copying it for each root.
fn rewrite_user(
    b: &mut Builder<'_>,
    inst: Value,
    webs: &Webs,
    parts: &Parts,
    tracer: &mut Tracer,
) -> Fallible<Rewrite> {
    let mut choice = None;
    for index in 0..b.body[inst].args.len() {
        let pointer = b.body[inst].args[index];
        if !b.ty(pointer).is_ptr() {
            continue;
        }
        let TracedPointer { root, offset } = tracer.trace(b.body, pointer);
        let (Some(web), Some(encoded)) = (webs.of(root), parts.get(root)) else { continue };
        let tags =
            (0..web.sources.len()).filter(|&it| !points_nowhere(b.body, web.sources[it].root));
        let tags: SmallVec<[usize; 4]> = tags.collect();
        let can_copy = choice.is_none() && !b.ty(inst).is_ptr() && !b.body[inst].op.is_terminator();
        match tags[..] {
            [] => b.body[inst].args[index] = b.undef(b.ty(pointer)),
            [tag] => b.body[inst].args[index] = web.decode(b, tag, encoded, &offset),
            _ if can_copy => choice = Some((index, web, encoded, offset, tags)),
            _ => {
                return refuse(
                    b,
                    Code::UNSUPPORTED,
                    "this pointer must always refer to the same variable",
                );
            }
        }
    }
    let Some((index, web, encoded, offset, tags)) = choice else { return Ok(Rewrite::Keep) };

    let (ty, after) = (b.ty(inst), b.body.add_block());
    let mut results = Vec::new();
    for (position, &tag) in tags.iter().enumerate() {
        let otherwise = (position + 1 < tags.len()).then(|| {
            let (then, otherwise) = (b.body.add_block(), b.body.add_block());
            let is_this = b.compare(IntPredicate::Eq, encoded[TAG], tag as u32);
            b.cond_br(is_this, then, otherwise);
            b.block = then;
            otherwise
        });
        let mut args = b.body[inst].args.clone();
        args[index] = web.decode(b, tag, encoded, &offset);
        results.push((b.block, b.copy(inst, ty, &args)));
        b.br(after);
        b.block = otherwise.unwrap_or(after);
    }
    Ok(if ty == Type::VOID { Rewrite::Remove } else { Rewrite::Replace(b.phi(ty, results)) })
}
