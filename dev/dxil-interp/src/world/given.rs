//! Runs the jobs that are made for the runner, if they need only buffers.

use anyhow::{Result, bail, ensure};
use dxil_testkit::job::{self, Buffer, Contents, HEAP, Job, Outcome, Resource, Work};

use super::{Hint, World};
use crate::machine::{self, Context, Launch};
use crate::number::Scalar;
use crate::program::Program;
use crate::shader::{Shader, kind};
use crate::space::{Binding, Location, Part, Space, SpaceId, Spaces};
use crate::trace::Word;
use crate::variation::Variation;

const STEP_LIMIT: u64 = 1 << 30;

struct Given<'a> {
    bindings: &'a [job::Binding],
    contents: Vec<Contents>,
}

/// Where a word lies in one of the job's buffers.
struct Spot {
    binding: usize,
    start: usize,
    /// Of a typed buffer's channel.
    ty: job::Scalar,
}

/// Runs a compute shader in waves of 8 lanes, as [`dxil_testkit::run`] does.
pub fn dispatch(job: &Job, variation: Variation) -> Result<Outcome> {
    let (Work::Dispatch([x, y, z]), [container]) = (&job.work, &job.shaders[..]) else {
        bail!("only dispatches are interpreted on given inputs")
    };
    let contents = |binding: &job::Binding| match &binding.resource {
        Resource::Buffer(Buffer { bytes, counter, .. }) => {
            Ok(Contents { bytes: bytes.clone(), counter: *counter })
        }
        _ => bail!("only buffers are interpreted as given inputs"),
    };
    let contents = job.bindings.iter().map(contents).collect::<Result<_>>()?;
    let mut world = Given { bindings: &job.bindings, contents };
    let (shader, mut context) = (Shader::read(container)?, Context::default());
    let [entry] = &shader.entries[..] else { bail!("a dispatch takes one entry point") };
    let program = Program::new(&shader, entry, &mut context.spaces)?;
    for group in 0..x * y * z {
        let group = [group % x, group / x % y, group / x / y];
        let launch = Launch::whole_group(&program, group, 8, STEP_LIMIT);
        let trace = machine::run(&program, &launch, variation, &mut world, &mut context)?;
        ensure!(trace.is_finished, "the shader does not finish");
        ensure!(trace.lost_threads.is_empty(), "the shader reaches `unreachable`");
        trace.memory.into_iter().for_each(|(at, word)| world.write(&context.spaces, at, word));
    }
    Ok(Outcome { bindings: world.contents, target: Vec::new() })
}

impl Given<'_> {
    /// The binding, and the bytes of an element unless it is typed.
    fn find(&self, spaces: &Spaces, id: SpaceId) -> Option<(usize, Option<u32>)> {
        let &Space::Resource { ref binding, kind, stride } = spaces.get(id)? else { return None };
        let index = self.bindings.iter().position(|it| match *binding {
            Binding::Register { class, space, register } => {
                (it.class, it.space, it.register) == (class, space, register)
            }
            Binding::Heap { index, .. } => (it.space, it.register) == (HEAP, index),
            Binding::Named(..) => false,
        })?;
        let bytes = [kind::RAW_BUFFER, kind::STRUCTURED_BUFFER, kind::CONSTANT_BUFFER];
        Some((index, bytes.contains(&kind).then_some(stride)))
    }

    fn format(&self, binding: usize) -> Option<job::Format> {
        match &self.bindings[binding].resource {
            Resource::Buffer(buffer) => Some(buffer.format),
            _ => None,
        }
    }

    fn spot(&self, spaces: &Spaces, location: Location) -> Option<Spot> {
        let (binding, stride) = self.find(spaces, location.space)?;
        let (index, offset) = (location.element[0] as usize, location.offset as usize);
        let (start, ty) = match (stride, self.format(binding)?) {
            (Some(stride), _) => (index * stride as usize + offset, job::Scalar::U32),
            (None, format) => {
                let offset = if format.scalar.size() == 2 { offset / 2 } else { offset };
                (offset < format.size())
                    .then_some((index * format.size() + offset, format.scalar))?
            }
        };
        (start < self.contents[binding].bytes.len()).then_some(Spot { binding, start, ty })
    }

    fn write(&mut self, spaces: &Spaces, location: Location, word: Word) {
        if let Some(&Space::Part(owner, Part::Counter)) = spaces.get(location.space)
            && let Some((binding, _)) = self.find(spaces, owner)
        {
            self.contents[binding].counter = word.bits;
        }
        let Some(Spot { binding, start, ty }) = self.spot(spaces, location) else { return };
        let bits = match ty {
            job::Scalar::F16 => Scalar::Half.encode(f32::from_bits(word.bits).into()) as u32,
            _ => word.bits,
        };
        let bytes = self.contents[binding].bytes[start..].iter_mut().take(ty.size().min(4));
        for (byte, shift) in bytes.zip([0, 8, 16, 24]).filter(|it| word.mask >> it.1 & 1 == 1) {
            *byte = (bits >> shift) as u8;
        }
    }

    fn read(&self, spaces: &Spaces, location: Location) -> Option<u32> {
        if let &Space::Part(owner, part) = spaces.get(location.space)? {
            let (binding, stride) = self.find(spaces, owner)?;
            let Contents { bytes, counter } = &self.contents[binding];
            let unit = stride.map_or(self.format(binding)?.size(), |it| it.max(1) as usize);
            return Some(match part {
                Part::Counter => *counter,
                Part::Size => (bytes.len() / unit) as u32,
                _ => 1,
            });
        }
        let Spot { binding, start, ty } = self.spot(spaces, location)?;
        let bytes = self.contents[binding].bytes[start..].iter().take(ty.size().min(4));
        let bits = bytes.rev().fold(0, |bits, &byte| bits << 8 | u32::from(byte));
        Some(match ty {
            job::Scalar::F16 => (Scalar::Half.decode(bits.into()) as f32).to_bits(),
            job::Scalar::I16 => bits as i16 as u32,
            _ => bits,
        })
    }
}

impl World for Given<'_> {
    fn word(&mut self, spaces: &Spaces, location: Location, _: Hint) -> u32 {
        self.read(spaces, location).unwrap_or(0)
    }

    fn is_made_up(&self) -> bool {
        false
    }

    fn holds(&self, spaces: &Spaces, location: Location) -> bool {
        !matches!(spaces.get(location.space), Some(Space::Resource { .. }))
            || self.spot(spaces, location).is_some()
    }
}
