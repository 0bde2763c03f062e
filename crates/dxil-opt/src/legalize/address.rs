//! Pointers as a root and an offset in bytes.

use dxil_ir::{
    BinOp, Body, Builder, CastOp, ConstKind, DataLayout, Flags, GepStep, Op, Type, Value, ValueData,
};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::emit::Emit;

pub(super) const GROUPSHARED: u32 = 3;

/// `constant` plus each term, with what is known of their ranges. It wraps at 32 bits.
#[derive(Clone, Debug, Default)]
pub(super) struct BoundedOffset {
    pub(super) constant: i64,
    pub(super) terms: SmallVec<[Term; 2]>,
}

/// `index * scale`, where the index is a signed integer of any width.
#[derive(Clone, Copy, Debug)]
pub(super) struct Term {
    pub(super) index: Value,
    pub(super) scale: u64,
    /// The length of the array that the index stays within, where that is known.
    pub(super) bound: Option<u64>,
}

impl BoundedOffset {
    pub(super) fn add_constant(&mut self, bytes: i64) {
        self.constant = (self.constant.wrapping_add(bytes) as i32).into();
    }

    pub(super) fn add_term(&mut self, index: Value, scale: u64, bound: Option<u64>) {
        let scale = u64::from(scale as u32);
        match self.terms.iter_mut().find(|term| term.index == index) {
            Some(term) if term.bound.is_none() && bound.is_none() => term.scale += scale,
            _ if scale == 0 => {}
            _ => self.terms.push(Term { index, scale, bound }),
        }
    }

    /// The greatest value that it can have, if every index is bounded.
    pub(super) fn greatest(&self) -> Option<i64> {
        self.terms.iter().try_fold(self.constant, |sum, term| {
            sum.checked_add_unsigned(term.scale.checked_mul(term.bound? - 1)?)
        })
    }

    /// The greatest number that it is known to be a multiple of, which is 0 for zero.
    pub(super) fn divisor(&self) -> u64 {
        self.terms.iter().map(|term| term.scale).fold(self.constant.unsigned_abs(), gcd)
    }

    /// Takes out the whole elements of `size` bytes, and returns how many they are.
    pub(super) fn take_elements(&mut self, size: u64) -> BoundedOffset {
        let whole = self.terms.iter().filter(|term| term.scale % size == 0);
        let terms = whole.map(|term| Term { scale: term.scale / size, ..*term }).collect();
        let elements = BoundedOffset { constant: self.constant.div_euclid(size as i64), terms };
        self.terms.retain(|term| term.scale % size != 0);
        self.constant = self.constant.rem_euclid(size as i64);
        elements
    }

    pub(super) fn add_scaled(&mut self, other: &BoundedOffset, factor: u64) {
        self.add_constant(other.constant.wrapping_mul(factor as i64));
        for term in &other.terms {
            self.add_term(term.index, term.scale.wrapping_mul(factor), None);
        }
    }

    /// Its value, as an `i32`.
    pub(super) fn emit(&self, b: &mut Builder<'_>) -> Value {
        let mut sum = b.i32(0);
        for term in &self.terms {
            let index = b.resize(term.index, Type::I32, true);
            let product = b.mul(index, term.scale);
            sum = b.add(sum, product);
        }
        b.add(sum, self.constant)
    }

    /// `pointer` moved by this many bytes.
    pub(super) fn apply(&self, b: &mut Builder<'_>, pointer: Value) -> Value {
        let step =
            |pointer, term: &Term| b.gep(Type::array(Type::I8, term.scale), pointer, &[term.index]);
        let pointer = self.terms.iter().fold(pointer, step);
        b.byte_gep(pointer, self.constant)
    }

    fn add_gep(&mut self, body: &Body, layout: DataLayout, source: Type, indices: &[Value]) {
        let Some(&first) = indices.first() else { return };
        // An optimiser writes `a[i - 1]` as a step back from `a[i]`, where `i` may be out of bounds.
        let step = constant_index(body, first).and_then(|count| u64::try_from(count).ok());
        let step = step.and_then(|count| count.checked_mul(layout.size(source)));
        for term in &mut self.terms {
            term.bound = term.bound.filter(|_| step.is_some_and(|bytes| bytes < term.scale));
        }
        for (index, step) in layout.gep_steps(source, indices, |&it| body.as_int(it)) {
            match step {
                GepStep::Field { offset } => self.add_constant(offset as i64),
                GepStep::Element { stride, count } => self.add_index(body, *index, stride, count),
            }
        }
    }

    fn add_index(&mut self, body: &Body, index: Value, scale: u64, bound: Option<u64>) {
        if let Some(count) = constant_index(body, index) {
            self.add_constant(count.wrapping_mul(scale as i64));
        } else if let Some((index, factor)) = as_product(body, index).filter(|_| scale == 1) {
            self.add_term(index, factor, None);
        } else {
            self.add_term(index, scale, bound);
        }
    }
}

/// An undefined index may be any, so it is zero.
fn constant_index(body: &Body, index: Value) -> Option<i64> {
    Some(body.as_constant(index)?.as_signed().unwrap_or(0) as i64)
}

/// A byte count as an index and a factor, if the multiplication cannot wrap.
fn as_product(body: &Body, bytes: Value) -> Option<(Value, u64)> {
    let data = &body[bytes];
    let by = body.as_u32(*data.args.get(1)?).filter(|_| data.flags.contains(Flags::NSW))?;
    let factor = match data.op {
        Op::Binary(BinOp::Shl) => 1u32.checked_shl(by)?,
        Op::Binary(BinOp::Mul) => by,
        _ => return None,
    };
    (data.ty == Type::I32 && factor < 1 << 31).then_some((data.args[0], factor.into()))
}

pub(super) fn gcd(a: u64, b: u64) -> u64 {
    if b == 0 { a } else { gcd(b, a % b) }
}

/// The greatest power of two that divides `bytes`.
pub(super) fn alignment_of(bytes: u64) -> u64 {
    1 << bytes.trailing_zeros().min(31)
}

/// Whether a call takes a pointer that is more than the name of a resource.
fn passes_pointer(body: &Body, data: &ValueData) -> bool {
    let takes_pointers = match data.op {
        Op::Call(_) => true,
        Op::Dx(_) => !data.ty.is_handle(),
        _ => false,
    };
    takes_pointers && data.args.iter().any(|&arg| body.ty(arg).is_ptr())
}

/// Whether a root is `null` or undefined, so that nothing can be accessed through it.
pub(super) fn points_nowhere(body: &Body, root: Value) -> bool {
    body.as_constant(root).is_some_and(|it| it.is_undefined() || it.kind == ConstKind::Zero)
}

/// Whether a root is an alloca, a static or groupshared memory.
pub(super) fn is_variable(body: &Body, root: Value) -> bool {
    let is_global = body.as_constant(root).is_some_and(|it| it.as_global().is_some());
    matches!(body[root].op, Op::Alloca { .. })
        || (is_global && matches!(body.ty(root).address_space(), Some(0 | GROUPSHARED)))
}

#[derive(Clone, Debug)]
pub(super) struct TracedPointer {
    /// The first pointer up the chain that is no GEP or cast.
    pub(super) root: Value,
    pub(super) offset: BoundedOffset,
}

/// Finds the addresses of pointers, following each GEP once.
pub(super) struct Tracer {
    pub(super) layout: DataLayout,
    known: FxHashMap<Value, TracedPointer>,
}

impl Tracer {
    pub(super) fn new(layout: DataLayout) -> Tracer {
        Tracer { layout, known: FxHashMap::default() }
    }

    pub(super) fn is_step(data: &ValueData) -> bool {
        matches!(data.op, Op::Gep(_) | Op::Cast(CastOp::Bitcast | CastOp::AddrSpaceCast))
            && data.ty.is_ptr()
    }

    pub(super) fn trace(&mut self, body: &Body, pointer: Value) -> TracedPointer {
        let mut chain = SmallVec::<[Value; 8]>::new();
        let mut base = body.resolve(pointer);
        let mut address = loop {
            if !Tracer::is_step(&body[base]) {
                break TracedPointer { root: base, offset: BoundedOffset::default() };
            } else if let Some(address) = self.known.get(&base) {
                break address.clone();
            }
            chain.push(base);
            base = body.resolve(body[base].args[0]);
        };
        for step in chain.into_iter().rev() {
            if let Op::Gep(source) = body[step].op {
                address.offset.add_gep(body, self.layout, source, &body[step].args[1..]);
            }
            self.known.insert(step, address.clone());
        }
        address
    }

    /// Each call that gets the address of a variable, with that variable, which must keep its type.
    pub(super) fn pinned_variables(&mut self, body: &Body) -> Vec<(Value, Value)> {
        let mut pinned = Vec::new();
        for call in body.insts().filter(|&inst| passes_pointer(body, &body[inst])) {
            for &arg in body[call].args.iter().filter(|&&arg| body.ty(arg).is_ptr()) {
                let root = self.trace(body, arg).root;
                pinned.extend(is_variable(body, root).then_some((call, root)));
            }
        }
        pinned
    }
}
