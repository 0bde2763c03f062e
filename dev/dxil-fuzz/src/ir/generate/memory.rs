//! Statements on memory. Every variable is initialized, and every access is within bounds.

use std::fmt::Write;

use super::{
    SCRATCH_WORDS, THREADS, Value, Writer, emit,
    types::{I1, I8, I32, Ty},
};

const GROUPSHARED: u32 = 3;

/// A variable, or a member of one.
#[derive(Clone)]
pub struct Variable {
    pub pointer: Value,
    pub ty: Ty,
    pub align: usize,
    pub kind: Kind,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Private,
    Constant,
    Shared,
    /// Words of a buffer, which are accessed whole.
    Buffer,
}

impl Variable {
    fn moved(&self, pointer: Value, ty: Ty, bytes: usize) -> Variable {
        let align = self.align.min(1 << bytes.trailing_zeros().min(8));
        Variable { pointer, ty, align, kind: self.kind }
    }

    /// The smallest number of bytes that an access may cover or start at.
    fn unit(&self) -> usize {
        if self.kind == Kind::Buffer { 4 } else { 1 }
    }
}

impl Writer {
    pub(super) fn memory_statement(&mut self) {
        if self.variables.is_empty() || self.percent(12) {
            let ty = self.memory_type(2);
            let ty = if ty.size() <= 24 && self.rng.bool() {
                ty.array(self.rng.usize(2..=3))
            } else {
                ty
            };
            self.declare(&ty);
        }
        self.one_of(&[
            (5, Writer::read),
            (5, Writer::write),
            (3, Writer::pun),
            (3, Writer::merge_pointers),
            (2, Writer::copy),
            (2, Writer::move_bytes),
            (1, Writer::atomic),
            (if self.depth < 2 { 1 } else { 0 }, Writer::walk_array),
        ]);
    }

    fn declare(&mut self, ty: &Ty) -> Variable {
        let (name, local) = (self.fresh(&format!("@{}.g", self.name)), self.fresh("%m"));
        let whole = |pointer, kind| Variable { pointer, ty: ty.clone(), align: ty.align(), kind };
        let global = |space| Value::new(&name, Ty::Pointer(space));
        let (per_thread, align) = (ty.clone().array(THREADS), ty.align());
        let own_slice = |writer: &mut Writer, array: Value| emit!(writer, array.ty => "getelementptr inbounds {per_thread}, {array}, i32 0, i32 %thread");
        let (definition, variable, is_initialized) = match self.rng.u32(..12) {
            0 | 1 => {
                (format!("constant {}", self.constant(ty)), whole(global(0), Kind::Constant), true)
            }
            2 => (format!("global {ty} undef"), whole(global(0), Kind::Private), false),
            3 if ty.size() <= 8 => {
                let definition = format!("global {}", self.constant(&per_thread));
                (definition, whole(own_slice(self, global(0)), Kind::Private), true)
            }
            4 | 5 => {
                let variable = whole(own_slice(self, global(GROUPSHARED)), Kind::Shared);
                (format!("addrspace({GROUPSHARED}) global {per_thread} undef"), variable, false)
            }
            6 if self.percent(70) => {
                let (pointer, ty) =
                    (Value::new("%scratch", Ty::Pointer(0)), I32.array(4).array(SCRATCH_WORDS / 4));
                (String::new(), Variable { pointer, ty, align: 4, kind: Kind::Buffer }, true)
            }
            _ => {
                _ = writeln!(self.allocas, "  {local} = alloca {ty}, align {align}");
                (String::new(), whole(Value::new(local, Ty::Pointer(0)), Kind::Private), false)
            }
        };
        if !definition.is_empty() {
            _ = writeln!(self.items, "{name} = internal {definition}, align {align}");
        }
        if !is_initialized {
            self.initialize(&variable);
        }
        self.variables.push(variable.clone());
        variable
    }

    fn initialize(&mut self, Variable { pointer, ty, align, .. }: &Variable) {
        let size = ty.size();
        match self.rng.u32(..4) {
            0 => {
                let byte = if ty.is_dense() && self.rng.bool() {
                    self.value(&I8)
                } else {
                    Value::new("0", I8)
                };
                emit!(self, "call void @llvm.memset({pointer}, {byte}, i32 {size}, i1 false)");
            }
            1 => {
                let (name, constant) =
                    (self.fresh(&format!("@{}.g", self.name)), self.constant(ty));
                _ = writeln!(self.items, "{name} = private constant {constant}");
                emit!(self, "call void @llvm.memcpy({pointer}, ptr {name}, i32 {size}, i1 false)");
            }
            _ => emit!(self, "store {}, {pointer}, align {align}", self.data(ty)),
        }
    }

    /// A value to store. A large one is a constant, to keep the function short.
    fn data(&mut self, ty: &Ty) -> Value {
        if ty.size() > 16 { self.constant(ty) } else { self.value(ty) }
    }

    pub(super) fn variable(&mut self, writable: bool) -> Variable {
        loop {
            let fits = self.variables.iter().filter(|it| !writable || it.kind != Kind::Constant);
            let fits: Vec<Variable> = fits.cloned().collect();
            if !fits.is_empty() {
                return self.pick(&fits);
            }
            let ty = self.memory_type(1);
            self.declare(&ty);
        }
    }

    /// A member of some variable that has at most `size` bytes.
    pub(super) fn place(&mut self, writable: bool, size: usize) -> Variable {
        let mut place = self.variable(writable);
        while !place.ty.members().is_empty() && (place.ty.size() > size || self.percent(60)) {
            let index = self.rng.usize(..place.ty.members().len());
            place = self.member(&place, index);
        }
        place
    }

    /// The member at `index` of a struct, or any element of an array or vector.
    fn member(&mut self, place: &Variable, index: usize) -> Variable {
        let Variable { pointer, ty, .. } = place;
        let (member, flags) = (ty.members()[index].clone(), self.pick(&["", "inbounds "]));
        let (offset, size) = (ty.offset(index), member.size());
        let typed = self.rng.bool();
        if matches!(ty, Ty::Struct { .. }) || self.percent(40) {
            let operands = match typed {
                true => format!("{ty}, {pointer}, i32 0, i32 {index}"),
                false => format!("i8, {pointer}, i32 {offset}"),
            };
            let pointer = match pointer.name.contains('@') {
                true => {
                    Value::new(format!("getelementptr {flags}({operands})"), pointer.ty.clone())
                }
                false => emit!(self, pointer.ty => "getelementptr {flags}{operands}"),
            };
            return place.moved(pointer, member, offset);
        }
        let index = self.below(ty.members().len());
        let operands = match self.rng.u32(..8) {
            0 => format!("{member}, {pointer}, {}", self.resize(&index, &Ty::Int(64), false)),
            1 => format!("i8, {pointer}, {}", emit!(self, I32 => "mul nuw nsw {index}, {size}")),
            2 => format!("i8, {pointer}, {}", emit!(self, I32 => "mul {index}, {size}")),
            // As an optimiser writes `a[i - 1]`.
            3 => {
                let next = emit!(self, I32 => "add {index}, 1");
                let past =
                    emit!(self, pointer.ty => "getelementptr {ty}, {pointer}, i32 0, {next}");
                format!("i8, {past}, i32 -{size}")
            }
            _ if typed => format!("{ty}, {pointer}, i32 0, {index}"),
            _ => format!("[{size} x i8], {pointer}, {index}"),
        };
        place.moved(emit!(self, pointer.ty => "getelementptr {flags}{operands}"), member, size)
    }

    /// Floats in memory may be any bits, so what is loaded only counts towards the result.
    pub(super) fn load(&mut self, Variable { pointer, ty, align, .. }: &Variable) {
        let value = emit!(self, ty => "load {ty}, {pointer}, align {align}");
        if matches!(ty.scalar(), Ty::Int(_)) { self.keep(value) } else { self.absorb(&value) }
    }

    fn store(&mut self, Variable { pointer, ty, align, .. }: &Variable) {
        emit!(self, "store {}, {pointer}, align {align}", self.data(ty));
    }

    fn load_or_store(&mut self, place: &Variable) {
        if place.kind == Kind::Constant || self.rng.bool() {
            return self.load(place);
        }
        self.store(place);
        self.read();
    }

    fn read(&mut self) {
        let place = self.place(false, 16);
        self.load(&place);
    }

    fn write(&mut self) {
        let place = self.place(true, 32);
        self.store(&place);
        if self.percent(30) && place.ty.size() <= 16 { self.load(&place) } else { self.read() }
    }

    /// `len` bytes somewhere in a variable that has no padding.
    fn bytes_of(&mut self, place: &Variable, ty: Ty, len: usize) -> Variable {
        let step = self.pick(&[1, 2, 4, 4]).max(place.unit());
        let (positions, pointer) = ((place.ty.size() - len) / step + 1, &place.pointer);
        if self.rng.bool() {
            let offset = step * self.rng.usize(..positions);
            return place.moved(
                emit!(self, pointer.ty => "getelementptr i8, {pointer}, i32 {offset}"),
                ty,
                offset,
            );
        }
        let index = self.below(positions);
        place.moved(
            emit!(self, pointer.ty => "getelementptr [{step} x i8], {pointer}, {index}"),
            ty,
            step,
        )
    }

    /// A member without padding, and a number of its bytes.
    fn dense_place(&mut self, writable: bool, most: usize) -> Option<(Variable, usize)> {
        let place = self.place(writable, 64);
        let len = place.unit() * self.rng.usize(1..=place.ty.size().min(most) / place.unit());
        place.ty.is_dense().then_some((place, len))
    }

    fn pun(&mut self) {
        let Some((place, len)) = self.dense_place(false, 12) else { return };
        let ty = match place.kind {
            Kind::Buffer if self.rng.bool() => Ty::Int(8 * len as u32),
            Kind::Buffer => Ty::Float(32).vector(len / 4),
            _ => self.type_of_width(8 * len as u32),
        };
        // For x86, LLVM 22 loads vectors like `<6 x i12>` wrongly.
        let is_safe = ty.scalar().is_dense() || len.is_power_of_two();
        let bytes = self.bytes_of(&place, if is_safe { ty } else { Ty::Int(8 * len as u32) }, len);
        self.load_or_store(&bytes);
    }

    /// A variable of the same type as `like`, or another one if that is the buffer.
    fn twin(&mut self, like: &Variable) -> Variable {
        let mut known = self
            .variables
            .iter()
            .filter(|it| it.ty == like.ty && it.pointer.name != like.pointer.name);
        known.next_back().cloned().unwrap_or_else(|| self.declare(&like.ty))
    }

    fn merge_pointers(&mut self) {
        let mut first = self.variable(false);
        let mut second = if self.rng.bool() && first.ty.size() <= 32 {
            self.twin(&first)
        } else {
            first.clone()
        };
        if second.ty != first.ty || second.pointer.ty != first.pointer.ty {
            second = first.clone();
        }
        while !first.ty.members().is_empty() && (first.ty.size() > 16 || self.percent(70)) {
            let index = self.rng.usize(..first.ty.members().len());
            (first, second) = (self.member(&first, index), self.member(&second, index));
        }
        let (condition, x, y) = (self.condition(), first.pointer.clone(), second.pointer.clone());
        let pointer = match self.rng.bool() {
            true => emit!(self, x.ty => "select {condition}, {x}, {y}"),
            false => self.diamond(&condition, &x, &y),
        };
        if first.kind == second.kind && first.kind != Kind::Constant && self.percent(30) {
            let is_first = emit!(self, I1 => "icmp eq {pointer}, {}", x.name);
            self.keep(is_first);
        }
        let kinds = [Kind::Constant, Kind::Buffer, first.kind];
        let kind = kinds.into_iter().find(|it| [first.kind, second.kind].contains(it));
        let merged = Variable {
            pointer,
            kind: kind.unwrap_or(first.kind),
            align: first.align.min(second.align),
            ..first
        };
        self.load_or_store(&merged);
    }

    fn copy(&mut self) {
        let target = self.place(true, 48);
        let source = self.twin(&target);
        if source.ty == target.ty {
            let (to, from, len) = (&target.pointer, &source.pointer, target.ty.size());
            emit!(self, "call void @llvm.memmove({to}, {from}, i32 {len}, i1 false)");
        }
        self.read();
    }

    /// Moves or fills bytes within one variable. The length may be known only at run time.
    fn move_bytes(&mut self) {
        let Some((place, len)) = self.dense_place(true, 16) else { return };
        let [to, from] = [(); 2].map(|()| self.bytes_of(&place, I8, len).pointer);
        let unit = if len.is_multiple_of(4) { 4 } else { 1 };
        let len = match self.percent(30) {
            true => emit!(self, I32 => "mul {}, {unit}", self.below(len / unit + 1)),
            false => Value::new(len.to_string(), I32),
        };
        match self.percent(70) {
            true => emit!(self, "call void @llvm.memmove({to}, {from}, {len}, i1 false)"),
            false => {
                emit!(self, "call void @llvm.memset({to}, {}, {len}, i1 false)", self.value(&I8))
            }
        }
        self.read();
    }

    fn atomic(&mut self) {
        let place @ Variable { ty: Ty::Int(32), align: 4.., .. } = self.place(true, 4) else {
            return;
        };
        let (pointer, operand) = (&place.pointer, self.value(&I32));
        let result = if self.percent(25) {
            let (known, other) = (emit!(self, I32 => "load i32, {pointer}"), self.value(&I32));
            let expected = emit!(self, I32 => "select {}, {known}, {other}", self.condition());
            let pair = Ty::Struct { fields: vec![I32, I1], packed: false };
            emit!(self, pair => "cmpxchg {pointer}, {expected}, {operand} seq_cst seq_cst")
        } else {
            let op = self
                .pick(&["xchg", "add", "sub", "and", "or", "xor", "min", "max", "umin", "umax"]);
            emit!(self, I32 => "atomicrmw {op} {pointer}, {operand} seq_cst")
        };
        self.absorb(&result);
        self.load(&place);
    }

    /// A loop that steps a pointer through an array.
    fn walk_array(&mut self) {
        let array = self.place(false, 64);
        let Ty::Array(element, len) = &array.ty else { return };
        let start = &array.pointer;
        let end = emit!(self, start.ty => "getelementptr {element}, {start}, i32 {len}");
        self.write_loop(start, "", |writer, pointer| {
            let mut place = array.moved(pointer.clone(), (**element).clone(), element.size());
            while place.ty.size() > 16 {
                place = writer.member(&place, 0);
            }
            writer.load_or_store(&place);
            let next = emit!(writer, pointer.ty => "getelementptr {element}, {pointer}, i32 1");
            let predicate = writer.pick(&["ne", "ult"]);
            (emit!(writer, I1 => "icmp {predicate} {next}, {}", end.name), next)
        });
    }
}
