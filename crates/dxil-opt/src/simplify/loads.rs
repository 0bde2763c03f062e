//! What a load will find: a constant, a stored value, or what an earlier load found.
//!
//! Each kind of memory has a version, which every write that may touch it renews. Two reads of one
//! place at one version are equal.

use dxil_ir::interface::handle::Handle;
use dxil_ir::{Constant, Dx, Effects, Flags, Op, Symbols, Type, Value};
use smallvec::SmallVec;

use super::{Rules, Simplifier};
use crate::{
    fold,
    memory::address::{
        Address, MAX_CHAIN, Root, Spaces, is_read_only, pointer_args, written_spaces,
    },
};

/// How many stores to other places a load looks past.
const MAX_SKIPPED_STORES: usize = 64;

/// A later write has a greater version.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Version(u32);

impl Version {
    pub(super) const ENTRY: Version = Version(0);
}

/// One for each of [`Spaces`].
pub(super) type Versions = [Version; 3];

#[derive(Default)]
pub(super) struct Memory {
    pub(super) current: Versions,
    latest: Version,
    /// The writes of which all is known, in order.
    stores: SmallVec<[Store; 2]>,
}

struct Store {
    version: Version,
    previous: Version,
    address: Address,
    value: Value,
}

pub(super) enum Source {
    Stored(Value),
    Version(Version),
}

impl Memory {
    pub(super) fn new_version(&mut self) -> Version {
        self.latest.0 += 1;
        self.latest
    }

    fn version(&self, spaces: Spaces) -> Version {
        slots(spaces).map(|slot| self.current[slot]).max().unwrap_or(Version::ENTRY)
    }

    fn clobber(&mut self, spaces: Spaces) -> Version {
        let version = self.new_version();
        slots(spaces).for_each(|slot| self.current[slot] = version);
        version
    }

    fn store(&self, version: Version) -> Option<&Store> {
        self.stores.binary_search_by_key(&version, |it| it.version).ok().map(|it| &self.stores[it])
    }
}

fn slots(spaces: Spaces) -> impl Iterator<Item = usize> {
    (0..3).filter(move |slot| spaces.bits() & 1 << slot != 0)
}

impl Simplifier<'_> {
    pub(super) fn address(&self, pointer: Value) -> Address {
        Address::of(self.body, self.layout, pointer)
    }

    pub(super) fn note_write(&mut self, inst: Value) {
        let data = &self.body[inst];
        if let (Op::Store { .. }, &[value, pointer]) = (data.op, &data.args[..]) {
            let address = self.address(pointer);
            let previous = self.memory.version(address.spaces);
            let version = self.memory.clobber(address.spaces);
            if address.is_plain() && !data.flags.contains(Flags::VOLATILE) {
                self.memory.stores.push(Store { version, previous, address, value });
            }
        } else {
            self.memory.clobber(written_spaces(self.body, self.layout, inst));
        }
    }

    /// What decides the result of an instruction that reads.
    pub(super) fn source(&self, inst: Value) -> Source {
        let data = &self.body[inst];
        let mut handles =
            data.args.iter().map(|&it| self.body.ty(it)).filter(|it| it.as_target().is_some());
        let spaces = match data.op {
            Op::Load { .. } => return self.source_at(data.args[0], data.ty),
            Op::Dx(_) if pointer_args(self.body, inst).next().is_none() => match handles.next() {
                Some(resource) if is_read_only(resource) => Spaces::empty(),
                _ => Spaces::DEVICE,
            },
            _ => Spaces::all(),
        };
        Source::Version(self.memory.version(spaces))
    }

    fn source_at(&self, pointer: Value, ty: Type) -> Source {
        let (address, size) = (self.address(pointer), self.layout.store_size(ty));
        let mut version = self.memory.version(address.spaces);
        for _ in 0..if address.is_plain() { MAX_SKIPPED_STORES } else { 0 } {
            let Some(store) = self.memory.store(version) else { break };
            let stored = self.body.ty(store.value);
            if stored == ty && address.distance(&store.address) == Some(0) {
                return Source::Stored(store.value);
            }
            if address.may_overlap(size, &store.address, self.layout.store_size(stored)) {
                break;
            }
            version = store.previous;
        }
        Source::Version(version)
    }

    /// Whether `inst` stores to the thread's memory what is there already, or nothing defined.
    pub(super) fn is_redundant_store(&self, inst: Value) -> bool {
        let data = &self.body[inst];
        let (Op::Store { .. }, &[value, pointer]) = (data.op, &data.args[..]) else { return false };
        if data.flags.contains(Flags::VOLATILE) || self.address(pointer).spaces != Spaces::THREAD {
            return false;
        }
        self.is_undefined(value)
            || matches!(self.source_at(pointer, self.body.ty(value)), Source::Stored(it) if it == value)
    }

    pub(super) fn constant_load(&mut self, load: Value) -> Option<Value> {
        let (Rules::All(symbols), pointer) = (self.rules, self.body[load].args[0]) else {
            return None;
        };
        let constant = read_constant(symbols, &self.address(pointer), self.body.ty(load))?;
        Some(self.body.add_constant(constant))
    }

    /// Loads one lane again, which costs less than choosing it from a vector that was just loaded.
    pub(super) fn load_lane(&mut self, vector: Value, index: Value) -> Option<Value> {
        let load = &self.body[vector];
        let (Op::Load { .. }, &[pointer]) = (load.op, &load.args[..]) else { return None };
        let lane = load.ty.scalar();
        let is_simple = load.flags.is_empty() && self.body.ty(index) == Type::I32;
        (is_simple && lane.bits()? % 16 == 0 && self.has_addressable_lanes(pointer))
            .then_some(())?;
        let mut since = self.kept.iter().rev().take(MAX_SKIPPED_STORES);
        let writes = |inst| self.body.effects(inst).contains(Effects::WRITES);
        since.find(|&&it| it == vector || writes(it)).filter(|&&it| it == vector)?;
        let pointer =
            self.emit(Op::Gep(lane), self.body.ty(pointer), &[pointer, index], Flags::empty());
        Some(self.emit(Op::Load { align: 0 }, lane, &[pointer], Flags::empty()))
    }

    /// A typed resource or a constant buffer is read a whole element or row at a time.
    fn has_addressable_lanes(&self, mut pointer: Value) -> bool {
        if self.body.ty(pointer).address_space() == Some(3) {
            return true;
        }
        for _ in 0..MAX_CHAIN {
            let Op::Gep(_) = self.body[pointer].op else { break };
            pointer = self.body[pointer].args[0];
        }
        let root = &self.body[pointer];
        root.op == Op::Dx(Dx::GetPointer)
            && matches!(Handle::of(self.body.ty(root.args[0])), Some(Handle::RawBuffer { .. }))
    }

    /// A `getelementptr` that moves nowhere is its base.
    pub(super) fn gep(&self, gep: Value) -> Option<Value> {
        let data = &self.body[gep];
        let base = data.args[0];
        // Lowering wants an element of an array to be addressed as one, even the first.
        let is_plain_offset = matches!(data.args[1..], [it] if self.body.as_int(it) == Some(0));
        (is_plain_offset && self.body.ty(base) == data.ty).then_some(base)
    }
}

/// What a load of `ty` finds at `address`, if that is in a constant global.
pub(crate) fn read_constant(
    symbols: &dyn Symbols,
    address: &Address,
    ty: Type,
) -> Option<Constant> {
    let Address { root: Root::Global(name), base: None, offset, spaces: Spaces::THREAD } = address
    else {
        return None;
    };
    let global = symbols.global(name).filter(|it| it.is_constant)?;
    fold::load(symbols.data_layout(), global.initializer.as_ref()?, (*offset).try_into().ok()?, ty)
}
