//! A job's formats as Vulkan's.

use anyhow::{Context, Result};
use ash::vk::Format as F;

use crate::job::{Format, Scalar};

/// DXIL reads a 64-bit element as two words, unless the shader has 64-bit atomics (`wide`).
pub fn vulkan(format: Format, wide: bool) -> Result<F> {
    let by_channels: &[F] = match format.scalar {
        Scalar::I16 => &[F::R16_SINT, F::R16G16_SINT, F::R16G16B16_SINT, F::R16G16B16A16_SINT],
        Scalar::U16 => &[F::R16_UINT, F::R16G16_UINT, F::R16G16B16_UINT, F::R16G16B16A16_UINT],
        Scalar::F16 => {
            &[F::R16_SFLOAT, F::R16G16_SFLOAT, F::R16G16B16_SFLOAT, F::R16G16B16A16_SFLOAT]
        }
        Scalar::I32 => &[F::R32_SINT, F::R32G32_SINT, F::R32G32B32_SINT, F::R32G32B32A32_SINT],
        Scalar::U32 => &[F::R32_UINT, F::R32G32_UINT, F::R32G32B32_UINT, F::R32G32B32A32_UINT],
        Scalar::F32 => {
            &[F::R32_SFLOAT, F::R32G32_SFLOAT, F::R32G32B32_SFLOAT, F::R32G32B32A32_SFLOAT]
        }
        Scalar::Depth32 => &[F::D32_SFLOAT],
        Scalar::I64 | Scalar::U64 if wide && format.channels == 1 => &[F::R64_UINT],
        Scalar::I64 | Scalar::U64 | Scalar::F64 => &[F::R32G32_UINT, F::R32G32B32A32_UINT],
    };
    let found = by_channels.get((format.channels as usize).wrapping_sub(1));
    found.copied().with_context(|| format!("Vulkan has no {format:?}"))
}
