//! Reading an array where it was copied from, if nothing can change either.
//!
//! A copy is known by its stores, so it may have come through any number of calls and variables.

use dxil_ir::interface::handle::Handle;
use dxil_ir::{
    Block, Body, Builder, Dominators, Dx, Effects, Flags, LoopForest, Op, Rewrite, Symbols, Table,
    Type, Value, ValueData,
};
use la_arena::ArenaMap;
use smallvec::SmallVec;

use super::parts::{Access, Part};
use crate::{
    legalize::{
        address::{TracedPointer, Tracer},
        emit::Emit,
    },
    memory::address::is_read_only,
};

const CONSTANT_BUFFER: u32 = 2;

/// How many conversions may lie between a load and its store.
const MAX_STEPS: usize = 6;

/// How an element was got: a load, and then instructions whose other operands are constants.
struct Fetch {
    pointer: TracedPointer,
    /// The load comes last.
    steps: SmallVec<[Value; MAX_STEPS]>,
}

/// Every element is fetched as the first is, from this many bytes further for each index.
struct Source {
    first: Fetch,
    strides: SmallVec<[u64; 2]>,
    align: u32,
}

struct Finder<'a> {
    body: &'a Body,
    symbols: &'a dyn Symbols,
    tracer: Tracer,
    flow: Option<(Table<Value, Block>, Dominators, LoopForest)>,
}

/// Leaves the stores, which nothing reads afterwards.
pub(super) fn read_in_place<'a>(
    body: &mut Body,
    symbols: &dyn Symbols,
    parts: impl Iterator<Item = &'a Part>,
) -> bool {
    let mut finder =
        Finder { body, symbols, tracer: Tracer::new(symbols.data_layout()), flow: None };
    let copies: Vec<_> = parts.filter_map(|part| Some((part, finder.source(part)?))).collect();
    let mut loads = ArenaMap::new();
    for (part, source) in &copies {
        let reads = part.accesses.iter().filter(|it| matches!(body[it.inst].op, Op::Load { .. }));
        loads.extend(reads.map(|access| (access.inst, (access, source))));
    }
    if !copies.is_empty() {
        body.rewrite(|b, inst| match loads.get(inst) {
            Some((access, source)) => Rewrite::Replace(source.read(b, access)),
            None => Rewrite::Keep,
        });
    }
    !copies.is_empty()
}

impl Finder<'_> {
    fn source(&mut self, part: &Part) -> Option<Source> {
        let body = self.body;
        let is_store = |it: &&Access| matches!(body[it.inst].op, Op::Store { .. });
        let (stores, loads) =
            part.accesses.split_at(part.accesses.iter().take_while(is_store).count());
        let is_load = |it: &Access| matches!(body[it.inst].op, Op::Load { .. });
        (!part.dimensions.is_empty()
            && stores.len() as u64 >= part.len()
            && loads.iter().all(is_load))
        .then_some(())?;

        // The last stores must fill the array, and so hide any before them.
        let stores = &stores[stores.len() - part.len() as usize..];
        let mut fetches: Vec<Option<Fetch>> = stores.iter().map(|_| None).collect();
        for store in stores {
            let element =
                store.indices.iter().zip(&part.dimensions).try_fold(0, |outer, (index, it)| {
                    let is_inside =
                        index.terms.is_empty() && (0..it.len as i64).contains(&index.constant);
                    is_inside.then(|| outer * it.len + index.constant as u64)
                });
            fetches[element? as usize] = Some(self.fetch(body[store.inst].args[0])?);
        }
        let mut fetches: Vec<Fetch> = fetches.into_iter().collect::<Option<_>>()?;

        let start = fetches[0].pointer.offset.constant;
        let distance = |element: u64| {
            u64::try_from(fetches[element as usize].pointer.offset.constant - start).ok()
        };
        let (mut strides, mut inner) = (SmallVec::<[u64; 2]>::new(), part.len());
        for dimension in &part.dimensions {
            inner /= dimension.len;
            strides.push(if dimension.len == 1 { 0 } else { distance(inner)? });
        }
        let is_regular = |(element, it): (u64, &Fetch)| {
            distance(element) == Some(part.distance(element, &strides))
                && it.is_like(body, &fetches[0])
        };
        ((0..).zip(&fetches).all(is_regular) && self.come_first(stores, loads)).then_some(())?;

        let align = |it: &Fetch| match body[*it.steps.last()?].op {
            Op::Load { align: align @ 1.. } => Some(align),
            _ => None,
        };
        let align = fetches.iter().filter_map(align).min().unwrap_or(0);
        Some(Source { first: fetches.swap_remove(0), strides, align })
    }

    fn fetch(&mut self, mut value: Value) -> Option<Fetch> {
        let (body, mut steps) = (self.body, SmallVec::new());
        while steps.len() < MAX_STEPS {
            let data = &body[value];
            steps.push(value);
            match data.op {
                Op::Load { .. } if body.effects(value) == Effects::READS => {
                    let pointer = self.tracer.trace(body, data.args[0]);
                    return self.never_changes(pointer.root).then_some(Fetch { pointer, steps });
                }
                Op::Cast(_) => {}
                Op::ExtractElement | Op::ICmp(_) if body.as_constant(data.args[1]).is_some() => {}
                _ => return None,
            }
            value = data.args[0];
        }
        None
    }

    /// And can be read at any offset, which an element of a typed buffer cannot.
    fn never_changes(&self, root: Value) -> bool {
        let (body, data) = (self.body, &self.body[root]);
        match (data.op, body.as_constant(root).and_then(|it| it.as_global())) {
            (Op::Dx(_), _) if data.ty.address_space() == Some(CONSTANT_BUFFER) => true,
            (Op::Dx(Dx::GetPointer), _) => {
                let handle = body.ty(data.args[0]);
                is_read_only(handle) && matches!(Handle::of(handle), Some(Handle::RawBuffer { .. }))
            }
            (_, Some(name)) => self.symbols.global(name).is_some_and(|it| it.is_constant),
            _ => false,
        }
    }

    /// Whether the stores run together, before each load. The loads must be in the same loop, or a
    /// descriptor's index might no longer be uniform.
    fn come_first(&mut self, stores: &[Access], loads: &[Access]) -> bool {
        let body = self.body;
        let (homes, dominators, loops) = self.flow.get_or_insert_with(|| {
            let predecessors = body.predecessors();
            (
                crate::flow::homes(body),
                Dominators::new(body, &predecessors),
                LoopForest::new(body, &predecessors),
            )
        });
        let block = homes[stores[0].inst];
        let follows = |it: Block| {
            dominators.dominates(block, it)
                && loops.innermost(block).is_none_or(|header| loops.contains(header, it))
        };
        stores.iter().all(|it| homes[it.inst] == block)
            && loads.iter().all(|it| follows(homes[it.inst]))
    }
}

impl Fetch {
    /// Whether the two differ only in the constant part of their offsets.
    fn is_like(&self, body: &Body, other: &Fetch) -> bool {
        let is_same_step = |(&own, &other): (&Value, &Value)| {
            let (own, other) = (&body[own], &body[other]);
            let are_loads = matches!((own.op, other.op), (Op::Load { .. }, Op::Load { .. }));
            own.ty == other.ty
                && (are_loads || own.op == other.op && own.args[1..] == other.args[1..])
        };
        let [own_terms, other_terms] = [self, other]
            .map(|it| it.pointer.offset.terms.iter().map(|term| (term.index, term.scale)));
        self.pointer.root == other.pointer.root
            && own_terms.eq(other_terms)
            && self.steps.len() == other.steps.len()
            && self.steps.iter().zip(&other.steps).all(is_same_step)
    }
}

impl Source {
    fn read(&self, b: &mut Builder<'_>, access: &Access) -> Value {
        let mut offset = self.first.pointer.offset.clone();
        for (index, &stride) in access.indices.iter().zip(&self.strides) {
            offset.add_constant(index.constant.wrapping_mul(stride as i64));
            index
                .terms
                .iter()
                .for_each(|it| offset.add_term(it.index, it.scale * stride, it.bound));
        }
        let mut value = b.byte_gep(self.first.pointer.root, offset.constant);
        for term in &offset.terms {
            let (step, zero) = (Type::array(Type::I8, term.scale), b.i32(0));
            let index = b.body.resolve(term.index);
            value = match term.bound {
                Some(len) => b.gep(Type::array(step, len), value, &[zero, index]),
                None => b.gep(step, value, &[index]),
            };
        }
        for &step in self.first.steps.iter().rev() {
            let mut data = ValueData { origin: b.origin, ..b.body[step].clone() };
            if let Op::Load { align } = &mut data.op {
                (*align, data.flags) = (self.align, Flags::empty());
            }
            data.args[0] = value;
            value = b.body.add_value(data);
            b.append(value);
        }
        b.bitcast(value, b.ty(access.inst))
    }
}
