//! Handles, buffers and textures.

use dxil_ir::AtomicOp;
use dxil_spec::Op;
use dxil_testkit::job::Class;

use super::memory::{Slot, Update};
use super::ops::Use;
use super::{Lanes, Machine, Wave};
use crate::number::{I32, Scalar, fraction, mix};
use crate::program::{Object, Reg};
use crate::shader::{Properties, kind};
use crate::space::{Binding, Location, Part, Space, SpaceId};
use crate::trace::{Accesses, Marks};
use crate::world::Hint;

/// A space, and above it 5 bits of kind, 3 of a texel's words, and marks.
#[derive(Clone, Copy)]
pub struct Handle(pub u64);

const CLASSES: [Class; 4] = [Class::Srv, Class::Uav, Class::Cbv, Class::Sampler];
/// In Direct3D's largest heap.
const MOST_DESCRIPTORS: u32 = 1_000_000;
const UNANNOTATED: Properties =
    Properties { kind: 0, extent: 0, components: 0, marks: Marks::empty() };

impl Handle {
    pub fn space(self) -> SpaceId {
        SpaceId(self.0 & ((1 << SpaceId::BITS) - 1))
    }

    fn kind(self) -> u8 {
        (self.0 >> SpaceId::BITS) as u8 & 31
    }

    fn components(self) -> usize {
        (self.0 >> (SpaceId::BITS + 5)) as usize & 7
    }

    fn marks(self) -> Marks {
        Marks::from_bits_truncate((self.0 >> (SpaceId::BITS + 8)) as u8)
    }

    fn is_typed(self) -> bool {
        !matches!(self.kind(), kind::RAW_BUFFER | kind::STRUCTURED_BUFFER)
    }

    fn at(self, [x, y, z]: [u32; 3]) -> Location {
        match self.kind() {
            kind::RAW_BUFFER => self.space().at([0; 3], x),
            kind::STRUCTURED_BUFFER => self.space().at([x, 0, 0], y),
            _ => self.space().at([x, y, z], 0),
        }
    }
}

impl Machine<'_> {
    /// Nothing, for another kind of op.
    pub(super) fn resource_op(&mut self, it: Use, out: &mut [u64]) -> Option<()> {
        use Op::*;
        let (args, handle) = (it.args, Handle(*it.args.first()?));
        let in_buffer = || handle.at([it.index(1), it.index(2), 0]);
        let in_texture = |first: usize| handle.at([0, 1, 2].map(|axis| it.index(first + axis)));
        // A mip level or a sample has a texel's words after the last one's.
        let in_layer = |location: Location, layer: u32| location.plus(layer.wrapping_mul(16));
        match it.op {
            CreateHandle
            | CreateHandleFromBinding
            | CreateHandleFromHeap
            | CreateHandleForLib
            | AnnotateHandle => out[0] = self.create_handle(it).unwrap_or(out[0]),
            CBufferLoad | CBufferLoadLegacy => {
                let (start, size) = match it.op {
                    CBufferLoad => (it.index(1), 4),
                    _ => (it.index(1).wrapping_mul(16), 16 / out.len() as u32),
                };
                for (position, (out, result)) in (0..).zip(out.iter_mut().zip(&it.call.results)) {
                    let slot = Slot::wide(
                        handle.space().at([0; 3], start).plus(position * size),
                        result.ty,
                    );
                    if result.hint != Hint::Unused && self.is_within(slot.location) {
                        *out = self.read_only(Slot { is_packed: size == 2, ..slot }, result.hint);
                    }
                }
            }
            BufferLoad | RawBufferVectorLoad => self.load_parts(it, in_buffer(), u64::MAX, out),
            RawBufferLoad => self.load_parts(it, in_buffer(), args[3], out),
            TextureLoad => {
                let texel =
                    [0, 1, 2].map(|axis| it.index(2 + axis).wrapping_add(it.index(5 + axis)));
                self.load_parts(it, in_layer(handle.at(texel), it.index(1)), u64::MAX, out);
            }
            BufferStore | RawBufferStore => self.store_parts(it, in_buffer(), 3..7, args[7]),
            RawBufferVectorStore => self.store_parts(it, in_buffer(), 3..args.len() - 1, u64::MAX),
            TextureStore => self.store_parts(it, in_texture(1), 4..8, args[8]),
            TextureStoreSample => {
                self.store_parts(it, in_layer(in_texture(1), it.index(9)), 4..8, args[8])
            }
            AtomicBinOp => {
                use AtomicOp::*;
                let op = *[Add, And, Or, Xor, Min, Max, UMin, UMax, Xchg].get(args[1] as usize)?;
                let slot = Slot::wide(in_texture(2), it.call.args[5].ty);
                out[0] = self.atomic(it.thread, slot, Update::Op(op, args[5]));
            }
            AtomicCompareExchange => {
                let slot = Slot::wide(in_texture(1), it.call.args[4].ty);
                out[0] = self.atomic(it.thread, slot, Update::Exchange(args[4], args[5]));
            }
            BufferUpdateCounter => {
                let slot =
                    Slot::wide(self.spaces.part(handle.space(), Part::Counter).at([0; 3], 0), I32);
                let step = Scalar::Int(8).signed(args[1]);
                let old =
                    self.atomic(it.thread, slot, Update::Op(AtomicOp::Add, I32.wrap(step as u64)));
                out[0] = I32.wrap(old.wrapping_add_signed(step.min(0)));
            }
            GetDimensions => {
                let start = self.spaces.part(handle.space(), Part::Size).at([it.index(1), 0, 0], 0);
                for (axis, out) in (0..).zip(out) {
                    *out = self.input(start.plus(4 * axis), I32, Hint::Size);
                }
            }
            Sample | SampleBias | SampleCmp | SampleCmpBias | CalculateLOD => {
                self.sample(it, true, out)
            }
            SampleLevel
            | SampleGrad
            | SampleCmpLevelZero
            | SampleCmpLevel
            | SampleCmpGrad
            | TextureGather
            | TextureGatherCmp
            | TextureGatherRaw
            | Texture2DMSGetSamplePosition => self.sample(it, false, out),
            WriteSamplerFeedback
            | WriteSamplerFeedbackBias
            | WriteSamplerFeedbackLevel
            | WriteSamplerFeedbackGrad => {
                let args: Vec<u64> = (0..args.len()).map(|at| it.call.optional(args, at)).collect();
                self.call_out(it.thread, it.call, &args);
            }
            _ => return None,
        }
        Some(())
    }

    /// Keeps what the handles in a register tell the driver, and whether that is enough.
    pub(super) fn note_access(&mut self, wave: &Wave, lanes: Lanes, reg: Reg) {
        let handles = lanes.map(|lane| Handle(wave.registers.get(reg, lane)));
        let first = handles.clone().next().map(Handle::space);
        let is_uniform = handles.clone().all(|handle| Some(handle.space()) == first);
        for handle in handles.take(if is_uniform { 1 } else { usize::MAX }) {
            let marked = handle.marks();
            let safe = if is_uniform { marked | Marks::NON_UNIFORM } else { marked };
            let all =
                self.trace.accesses.entry(handle.space()).or_insert(Accesses { marked, safe });
            *all = Accesses { marked: all.marked & marked, safe: all.safe & safe };
        }
    }

    /// Nothing, if an argument is junk.
    fn create_handle(&mut self, it: Use) -> Option<u64> {
        let (args, resources) = (it.args, &self.program.resources);
        let register = |class, space, register: u64| Binding::Register {
            class,
            space,
            register: register as u32,
        };
        let (binding, properties, is_non_uniform) = match (it.op, args) {
            (Op::CreateHandle, &[class, id, index, flag]) => {
                let class = *CLASSES.get(class as usize)?;
                let range = resources.iter().find(|it| (it.class, it.id.into()) == (class, id))?;
                (register(class, range.space, index), range.properties, flag == 1)
            }
            (Op::CreateHandleFromBinding, &[first, _, space, class, index, flag]) => {
                let key = (*CLASSES.get(class as usize)?, space as u32, first as u32);
                let range =
                    resources.iter().find(|it| (it.class, it.space, it.first_register) == key)?;
                (register(range.class, range.space, index), range.properties, flag == 1)
            }
            (Op::CreateHandleFromHeap, &[index, is_sampler, flag]) => (
                Binding::Heap { index: index as u32, is_sampler: is_sampler == 1 },
                UNANNOTATED,
                flag == 1,
            ),
            (Op::CreateHandleForLib, &[pointer, flag]) => {
                let &Object::Resource { range, element_size } = self.object(pointer)? else {
                    return None;
                };
                // Where an offset overflows depends on the size that a compiler gives the element.
                let index = ((pointer as i32 / element_size as i32) as u32).min(MOST_DESCRIPTORS);
                (
                    Binding::Named(resources[range].name.clone(), index),
                    resources[range].properties,
                    flag == 1,
                )
            }
            (_, &[handle, first, second]) => {
                let (handle, mut properties) = (Handle(handle), annotation(first, second));
                let Some(Space::Resource { binding, .. }) = self.spaces.get(handle.space()) else {
                    return Some(handle.0);
                };
                // An annotation counts a 64-bit channel once.
                properties.components = properties.components.max(handle.components() as u8);
                (binding.clone(), properties, handle.marks().contains(Marks::NON_UNIFORM))
            }
            _ => return None,
        };
        let Properties { kind, extent, components, mut marks } = properties;
        marks.set(Marks::NON_UNIFORM, is_non_uniform);
        let rest =
            u64::from(kind & 31) | u64::from(components & 7) << 5 | u64::from(marks.bits()) << 8;
        let stride = if kind == kind::STRUCTURED_BUFFER { extent } else { 0 };
        let space = self.spaces.id(Space::Resource { binding, kind, stride });
        if extent > 0 && self.variation.exploits_undefined {
            self.extents.insert(space, extent);
        }
        Some(space.0 | rest << SpaceId::BITS)
    }

    fn is_within(&self, location: Location) -> bool {
        self.extents.get(&location.space).is_none_or(|&extent| location.offset < extent)
    }

    fn part(&self, handle: Handle, start: Location, position: usize, ty: Scalar) -> Slot {
        let is_packed = self.program.layout.native_16_bit && !handle.is_typed();
        let size = (ty.bits() / 8).max(if is_packed { 2 } else { 4 });
        Slot { is_packed, ..Slot::wide(start.plus(position as u32 * size), ty) }
    }

    fn load_parts(&mut self, it: Use, start: Location, mask: u64, out: &mut [u64]) {
        let count = out.len() - 1;
        for (position, result) in it.call.results[..count].iter().enumerate() {
            if result.hint != Hint::Unused && mask >> position.min(63) & 1 == 1 {
                let slot = self.part(Handle(it.args[0]), start, position, result.ty);
                if self.is_within(slot.location) {
                    out[position] = self.read(it.thread, slot, result.hint);
                }
            }
        }
        self.status(it, out);
    }

    fn status(&mut self, it: Use, out: &mut [u64]) {
        if let ([.., result], [.., out]) = (&it.call.results[..], out)
            && result.hint != Hint::Unused
        {
            let space = self.spaces.part(Handle(it.args[0]).space(), Part::Status);
            *out = self.input(space.at([self.threads[it.thread].index, 0, 0], 0), I32, Hint::Count);
        }
    }

    fn store_parts(&mut self, it: Use, start: Location, values: std::ops::Range<usize>, mask: u64) {
        let handle = Handle(it.args[0]);
        // A typed store has four values, whatever its texel has.
        let count = if handle.is_typed() { handle.components() } else { usize::MAX };
        for (position, arg) in values.enumerate().take(count) {
            if mask >> position.min(63) & 1 == 1 {
                let slot = self.part(handle, start, position, it.call.args[arg].ty);
                self.write(it.thread, slot, it.args[arg]);
            }
        }
    }

    /// A wave that is smooth in the float arguments, so that rounding them changes it little. The
    /// op and its other arguments choose the phase.
    fn sample(&mut self, it: Use, needs_derivatives: bool, out: &mut [u64]) {
        let space = self.spaces.part(Handle(it.args[0]).space(), Part::Samples);
        let derivatives = if needs_derivatives && !it.has_quad { self.junk(I32) } else { 1 << 32 };
        let (mut phase, mut angle) = (mix([it.op as u64, derivatives]), 0.0);
        for (position, arg) in it.call.args.iter().enumerate() {
            let value = it.call.optional(it.args, position);
            match arg.ty {
                Scalar::Pointer => phase = mix([phase, Handle(value).space().0]),
                ty if !ty.is_float() => phase = mix([phase, value]),
                ty if ty.decode(value).is_finite() => {
                    angle += (1.0 + 4.0 * fraction(mix([position as u64]))) * ty.decode(value);
                }
                _ => {}
            }
        }
        let count = out.len().min(4);
        for (channel, (out, result)) in (0..).zip(out[..count].iter_mut().zip(&it.call.results)) {
            let angle = angle + 7.0 * fraction(mix([phase, channel.into()]));
            if result.hint != Hint::Unused && result.ty.is_float() {
                let peak = self.input(space.at([0; 3], 4 * channel), Scalar::Float, Hint::Float);
                *out = result.ty.encode(Scalar::Float.decode(peak) * (0.6 + 0.4 * angle.sin()));
            } else if result.hint != Hint::Unused {
                let texel = space.at([1, (8.0 * angle).floor() as i64 as u32, 0], 8 * channel);
                *out = self.input(texel, result.ty, result.hint);
            }
        }
        if out.len() > count {
            self.status(it, out);
        }
    }
}

/// From the two words that `AnnotateHandle` takes.
fn annotation(first: u64, second: u64) -> Properties {
    let (kind, mut marks) = (first as u8, Marks::empty());
    marks.set(Marks::GLOBALLY_COHERENT, first >> 14 & 1 == 1);
    marks.set(Marks::REORDER_COHERENT, first >> 16 & 1 == 1);
    let has_extent = matches!(kind, kind::STRUCTURED_BUFFER | kind::CONSTANT_BUFFER);
    let extent = if has_extent { second as u32 } else { 0 };
    Properties { kind, extent, components: ((second >> 8) as u8).min(4), marks }
}
