//! Stores each variable as flat arrays of legal scalars, and rewrites its accesses to match.
//!
//! A variable has one array, a *plane*, for each kind of scalar in it. Most have one.

mod atomics;
mod foreign;
mod locate;
mod storage;

use std::{rc::Rc, sync::Arc};

use dxil_ir::{Body, Builder, Code, Flags, Global, Op, Rewrite, Symbols, Type, Value, ValueData};
use locate::Site;
use rustc_hash::FxHashMap;
use storage::{Plane, Planner, Storage};

use super::{
    Fallible, LegalTypes,
    address::{BoundedOffset, TracedPointer, Tracer, is_variable, points_nowhere},
    emit::Emit,
    parts::Values,
    refuse, sweep,
};
use crate::fold::integer::ones;

pub(super) fn flatten(
    body: &mut Body,
    symbols: &dyn Symbols,
    legal: LegalTypes,
    globals: &mut Vec<Global>,
) -> Fallible<bool> {
    let mut tracer = Tracer::new(symbols.data_layout());
    let pinned = tracer.pinned_variables(body);
    let mut pass = Flattener {
        planner: Planner::new(tracer.layout, legal),
        symbols,
        tracer,
        variables: FxHashMap::default(),
        allocas: Vec::new(),
        globals,
    };
    for (call, root) in pinned {
        let mut b = Builder::new(body, body.entry());
        b.origin = b.body[call].origin;
        pass.pin(&b, call, root)?;
    }
    let mut changed = false;
    body.try_rewrite(|b, inst| {
        pass.visit(b, inst).inspect(|rewrite| changed |= *rewrite != Rewrite::Keep)
    })?;
    sweep::hoist_allocas(body, pass.allocas);
    sweep::remove_unused(body);
    Ok(changed)
}

struct Flattener<'a> {
    symbols: &'a dyn Symbols,
    planner: Planner,
    tracer: Tracer,

    /// By root. `None` for one that stays as it is.
    variables: FxHashMap<Value, Option<Rc<Variable>>>,
    allocas: Vec<Value>,
    globals: &'a mut Vec<Global>,
}

struct Variable {
    storage: Storage,
    /// The address of each plane.
    planes: Values,
}

/// A load, store or atomic operation on a variable.
struct Access {
    variable: Rc<Variable>,
    offset: BoundedOffset,
    ty: Type,
    align: u64,
    flags: Flags,
}

impl Flattener<'_> {
    fn visit(&mut self, b: &mut Builder<'_>, inst: Value) -> Fallible<Rewrite> {
        let data = &b.body[inst];
        let (op, flags) = (data.op, data.flags);
        let (pointer, ty, align) = match op {
            Op::Load { align } => (data.args[0], data.ty, align),
            Op::Store { align } => (data.args[1], b.ty(data.args[0]), align),
            Op::AtomicRmw(..) | Op::CmpXchg(..) => (data.args[0], b.ty(data.args[1]), 0),
            _ => return Ok(Rewrite::Keep),
        };
        let TracedPointer { root, offset } = self.tracer.trace(b.body, pointer);
        if points_nowhere(b.body, root) {
            let result = b.ty(inst);
            return Ok(if result == Type::VOID {
                Rewrite::Remove
            } else {
                Rewrite::Replace(b.undef(result))
            });
        } else if ty.is_ptr() {
            return refuse(b, Code::INVALID, "DXIL cannot keep a pointer in memory");
        }
        let Some(variable) = self.variable(b, root)? else {
            return Ok(foreign::split_odd_access(b, inst, pointer, ty));
        };
        let align = if align == 0 { self.tracer.layout.align(ty) } else { align.into() };
        let access = Access { variable, offset, ty, align, flags };
        match op {
            Op::AtomicRmw(..) | Op::CmpXchg(..) => self.atomic(b, inst, &access),
            _ if access.variable.is_direct(b.body, pointer, ty) => Ok(Rewrite::Keep),
            Op::Load { .. } => self.load(b, &access).map(Rewrite::Replace),
            _ => self.store(b, &access, b.body[inst].args[0]).map(|()| Rewrite::Remove),
        }
    }

    /// Leaves a variable as it is, since `call` gets its address.
    fn pin(&mut self, b: &Builder<'_>, call: Value, root: Value) -> Fallible<()> {
        let is_new = self.variables.insert(root, None).is_none();
        let Some(global) = self.global(b.body, root) else { return Ok(()) };
        // Another function would use the flattened form, which is then a different variable.
        if matches!(b.body[call].op, Op::Call(_)) && !global.is_constant {
            let storage = self.planner.plan(b, global.ty, global.address_space != 0)?;
            if !storage.keeps(global.ty) {
                let name = &global.name;
                return refuse(
                    b,
                    Code::UNSUPPORTED,
                    format!(
                        "cannot pass `{name}` to a function that is not inlined: copy it to a local first"
                    ),
                );
            }
        }
        self.globals.extend(is_new.then(|| storage::with_legal_linkage(&global)));
        Ok(())
    }

    fn global(&self, body: &Body, root: Value) -> Option<Arc<Global>> {
        self.symbols.global(body.as_constant(root)?.as_global()?)
    }

    fn variable(&mut self, b: &mut Builder<'_>, root: Value) -> Fallible<Option<Rc<Variable>>> {
        if !is_variable(b.body, root) {
            return Ok(None);
        } else if let Some(known) = self.variables.get(&root) {
            return Ok(known.clone());
        }
        let variable = match b.body[root].op {
            Op::Alloca { ty, .. } => Some(self.allocate(b, root, ty)?),
            _ => self.define_global(b, root)?,
        };
        Ok(self.variables.entry(root).or_insert(variable.map(Rc::new)).clone())
    }

    fn allocate(&mut self, b: &mut Builder<'_>, root: Value, ty: Type) -> Fallible<Variable> {
        let storage = self.planner.plan(b, ty, false)?;
        let allocate = |plane: &Plane| {
            if storage.keeps(ty) {
                return root;
            }
            let op = Op::Alloca { ty: plane.ty, align: plane.align() };
            let origin = b.body[root].origin;
            let alloca =
                b.body.add_value(ValueData { origin, ..ValueData::new(op, Type::PTR, &[]) });
            self.allocas.push(alloca);
            alloca
        };
        Ok(Variable { planes: storage.planes.iter().map(allocate).collect(), storage })
    }

    /// A global that holds only handles is left to the lowering of resources.
    fn define_global(&mut self, b: &mut Builder<'_>, root: Value) -> Fallible<Option<Variable>> {
        let Some(global) = self.global(b.body, root) else { return Ok(None) };
        let storage = self.planner.plan(b, global.ty, global.address_space != 0)?;
        if !storage.planes.is_empty() && storage.planes.iter().all(|it| it.element.bits().is_none())
        {
            return Ok(None);
        }
        let Some(globals) = self.planner.globals(&global, &storage, self.symbols) else {
            return refuse(
                b,
                Code::UNSUPPORTED,
                format!("the initializer of `{}` holds an address", global.name),
            );
        };
        let planes = globals.iter().map(|it| b.constant(it.address())).collect();
        self.globals.extend(globals);
        Ok(Some(Variable { storage, planes }))
    }

    /// The pieces that an access consists of: where each starts in it, its bytes, and its sites.
    fn pieces(
        &mut self,
        b: &mut Builder<'_>,
        access: &Access,
    ) -> Fallible<Vec<(u32, u32, Vec<Site>)>> {
        let size = self.tracer.layout.store_size(access.ty) as u32;
        let (mut pieces, mut done) = (Vec::new(), 0);
        while done < size {
            let (len, sites) = self.planner.locate(b, access, done, size - done)?;
            for site in &sites {
                let element = access.variable.storage.planes[site.plane].element;
                if element != access.ty && (element.bits().is_none() || access.ty.bits().is_none())
                {
                    return refuse(
                        b,
                        Code::UNSUPPORTED,
                        format!("cannot access a `{element}` as `{}`", access.ty),
                    );
                }
            }
            pieces.push((done, len, sites));
            done += len;
        }
        Ok(pieces)
    }

    fn load(&mut self, b: &mut Builder<'_>, access: &Access) -> Fallible<Value> {
        let pieces = self.pieces(b, access)?;
        if let [(_, _, sites)] = &pieces[..]
            && access.is_whole_at(sites)
        {
            let mut result = None;
            for site in sites {
                let element = access.read(b, site);
                let value = b.bitcast(element, access.ty);
                result = Some(
                    result.zip(site.guard).map_or(value, |(it, guard)| b.select(guard, value, it)),
                );
            }
            return Ok(result.unwrap_or_else(|| b.undef(access.ty)));
        }
        let Some(bits) = access.ty.bits() else { return Ok(b.undef(access.ty)) };
        let whole = Type::int(bits);
        let mut result = b.zero(whole);
        for (start, len, sites) in pieces {
            let narrow = Type::int(bits.min(8 * len));
            let mut piece = b.zero(narrow);
            for site in &sites {
                let element = access.read(b, site);
                let element = b.bits_of(element);
                let shift = site.shift(b, b.ty(element));
                let value = b.lshr(element, shift);
                let value = b.fit(value, narrow);
                piece = site.guard.map_or(value, |guard| b.select(guard, value, piece));
            }
            let piece = b.fit(piece, whole);
            let piece = b.shl(piece, 8 * start);
            result = b.or(result, piece);
        }
        Ok(b.bitcast(result, access.ty))
    }

    fn store(&mut self, b: &mut Builder<'_>, access: &Access, value: Value) -> Fallible<()> {
        let pieces = self.pieces(b, access)?;
        let is_whole = matches!(&pieces[..], [(_, _, sites)] if access.is_whole_at(sites));
        // Arithmetic on an undefined value would spoil the rest of the element.
        if b.body.as_constant(value).is_some_and(|it| it.is_undefined()) {
            return Ok(());
        }
        for (start, len, sites) in pieces {
            for site in &sites {
                let write = |b: &mut Builder<'_>| {
                    let plane = access.plane(site);
                    let pointer = access.pointer(b, site.plane, site.index);
                    let element = match is_whole {
                        true => value,
                        false => access.merge(b, site, pointer, value, start, len),
                    };
                    let element = b.bitcast(element, plane.element);
                    let op = Op::Store { align: plane.align() };
                    let store = b.inst(op, Type::VOID, &[element, pointer]);
                    b.body[store].flags = access.flags;
                };
                match site.guard {
                    Some(guard) => b.if_then(guard, write),
                    None => write(b),
                }
            }
        }
        Ok(())
    }
}

impl Variable {
    /// Whether an access of `ty` through `pointer` is legal as it is.
    fn is_direct(&self, body: &Body, pointer: Value, ty: Type) -> bool {
        let ([plane], &[root]) = (&self.storage.planes[..], &self.planes[..]) else { return false };
        let data = &body[pointer];
        ty == plane.element
            && match data.args[..] {
                [base, first, index] if data.op == Op::Gep(plane.ty) && base == root => {
                    [first, index].map(|it| body.ty(it)) == [Type::I32; 2]
                        && body.as_int(first) == Some(0)
                }
                _ => pointer == root && plane.ty == ty,
            }
    }
}

impl Access {
    fn plane(&self, site: &Site) -> &Plane {
        &self.variable.storage.planes[site.plane]
    }

    /// Whether the value is exactly an element at each of the sites.
    fn is_whole_at(&self, sites: &[Site]) -> bool {
        sites.iter().all(|site| self.plane(site).element.bits() == self.ty.bits())
            && sites.iter().all(|site| site.byte.is_none())
    }

    fn pointer(&self, b: &mut Builder<'_>, plane: usize, index: Value) -> Value {
        let (ty, base) = (self.variable.storage.planes[plane].ty, self.variable.planes[plane]);
        if !ty.is_aggregate() {
            return base;
        }
        let zero = b.i32(0);
        b.gep(ty, base, &[zero, index])
    }

    /// Reads the element at a site, or some other element if its guard does not hold.
    fn read(&self, b: &mut Builder<'_>, site: &Site) -> Value {
        let zero = b.i32(0);
        let index = site.guard.map_or(site.index, |guard| b.select(guard, site.index, zero));
        let pointer = self.pointer(b, site.plane, index);
        self.read_at(b, site, pointer)
    }

    fn read_at(&self, b: &mut Builder<'_>, site: &Site, pointer: Value) -> Value {
        let plane = self.plane(site);
        let load = b.inst(Op::Load { align: plane.align() }, plane.element, &[pointer]);
        b.body[load].flags = self.flags;
        load
    }

    /// The bits of the element at `site` after it gets `len` bytes of `value`, from `start` on.
    fn merge(
        &self,
        b: &mut Builder<'_>,
        site: &Site,
        pointer: Value,
        value: Value,
        start: u32,
        len: u32,
    ) -> Value {
        let plane = self.plane(site);
        let ty = Type::int(plane.element.bits().expect("a plane of numbers"));
        let bits = b.bits_of(value);
        let bits = b.lshr(bits, 8 * start);
        let narrow = Type::int(b.width(bits).min(8 * len));
        let bits = b.fit(bits, narrow);
        let bits = b.fit(bits, ty);
        if u64::from(len) == plane.width {
            return bits;
        }
        let (shift, mask) = (site.shift(b, ty), b.int(ty, ones(8 * len) as i128));
        let (bits, mask) = (b.shl(bits, shift), b.shl(mask, shift));
        let old = self.read_at(b, site, pointer);
        // The rest of the element may be uninitialized.
        let old = b.inst(Op::Freeze, plane.element, &[old]);
        let (old, others) = (b.bits_of(old), b.not(mask));
        let kept = b.and(old, others);
        b.or(kept, bits)
    }
}
