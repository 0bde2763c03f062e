//! The intrinsics that sample, gather, load from and measure textures.

use dxil_ir::{Constant, Dx, Type, Value};
use dxil_spec::Op;

use super::{Expander, Result, values::Scalars};
use crate::{handle_type, operands};

impl Expander<'_, '_> {
    pub(super) fn texture_intrinsic(
        &mut self,
        intrinsic: Dx,
        ty: Type,
        args: &[Value],
    ) -> Result<Option<Value>> {
        // The op, and where the intrinsic has its offsets. The other arguments keep their order.
        let (op, offsets) = match intrinsic {
            Dx::Sample | Dx::SampleClamp => (Op::Sample, 3),
            Dx::SampleBias | Dx::SampleBiasClamp => (Op::SampleBias, 4),
            Dx::SampleLevel => (Op::SampleLevel, 4),
            Dx::SampleGrad | Dx::SampleGradClamp => (Op::SampleGrad, 5),
            Dx::SampleCmp | Dx::SampleCmpClamp => (Op::SampleCmp, 4),
            Dx::SampleCmpLevelZero => (Op::SampleCmpLevelZero, 4),
            Dx::Gather => (Op::TextureGather, 4),
            Dx::GatherCmp => (Op::TextureGatherCmp, 5),
            _ => return self.unfiltered(intrinsic, ty, args),
        };
        let offset_count = operands::addressing(op).map_or(0, |it| it.offsets.len());
        let mut operands = Scalars::from_slice(&args[..2]);
        self.push_padded(&mut operands, args[2], 4)?;
        self.push_padded(&mut operands, args[offsets], offset_count)?;
        match op {
            Op::SampleGrad => {
                self.push_padded(&mut operands, args[3], 3)?;
                self.push_padded(&mut operands, args[4], 3)?;
            }
            Op::TextureGatherCmp => operands.extend([args[4], args[3]]),
            _ => operands.extend_from_slice(&args[3..offsets]),
        }
        operands.extend_from_slice(&args[offsets + 1..]);
        self.checked_op(op, ty, &operands).map(Some)
    }

    fn unfiltered(&mut self, intrinsic: Dx, ty: Type, args: &[Value]) -> Result<Option<Value>> {
        Ok(Some(match (intrinsic, args) {
            (Dx::LoadLevel | Dx::LoadSample, &[texture, coordinates, level, offsets]) => {
                let mut operands = Scalars::from_slice(&[texture, level]);
                self.push_padded(&mut operands, coordinates, 3)?;
                self.push_padded(&mut operands, offsets, 3)?;
                self.texture_load(ty, &operands)?
            }
            (Dx::CalculateLod | Dx::CalculateLodUnclamped, &[texture, sampler, coordinates]) => {
                let mut operands = Scalars::from_slice(&[texture, sampler]);
                self.push_padded(&mut operands, coordinates, 3)?;
                operands.push(self.b.constant(Constant::bool(intrinsic == Dx::CalculateLod)));
                self.checked_op(Op::CalculateLOD, ty, &operands)?
            }
            (Dx::DimensionsX | Dx::DimensionsXY, _) => {
                self.checked_op(Op::GetDimensions, ty, args)?
            }
            (Dx::DimensionsLevelsXY, _) => {
                let dimensions = self.op(Op::GetDimensions, Type::VOID, args);
                let members = [0, 1, 3].map(|index| self.b.extract(dimensions, index));
                self.compose(ty, &members)?
            }
            _ => return Ok(None),
        }))
    }

    fn texture_load(&mut self, ty: Type, operands: &[Value]) -> Result<Value> {
        if handle_type::element(self.b.ty(operands[0])).scalar().bits() != Some(64) {
            return self.checked_op(Op::TextureLoad, ty, operands);
        }
        let words = self.checked_op(Op::TextureLoad, Type::vector(Type::I32, 4), operands)?;
        let words = self.lanes(words);
        let mut lanes = self.reinterpret(&words, ty.scalar());
        lanes.truncate(ty.lanes() as usize);
        self.compose(ty, &lanes)
    }

    /// Appends the lanes of `value`, and then `undef` up to `count` operands.
    pub(super) fn push_padded(
        &mut self,
        operands: &mut Scalars,
        value: Value,
        count: usize,
    ) -> Result<()> {
        let (ty, mut lanes) = (self.b.ty(value), self.lanes(value));
        if lanes.len() > count {
            return Err(format!("`{ty}` has too many components here: at most {count} fit").into());
        }
        lanes.resize(count, self.b.undef(ty.scalar()));
        operands.extend(lanes);
        Ok(())
    }
}
