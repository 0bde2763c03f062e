// HLSL's types and functions for a stock clang 23, which has the front end but no header.
// Only the tests use this. `dx.ext.*` names are intrinsics of dxil-incr's own.
#pragma clang system_header

namespace hlsl {
#include "types.h"
#include "overloads.h"
#include "maths.h"
#include "bits.h"
#include "geometry.h"
#include "waves.h"
#include "atomics.h"
#ifdef BYTE_ADDRESS_ATOMICS
#include "byte-address.h"
#endif

// clang cannot complete a texture of vectors once it has seen one of scalars.
_Static_assert(sizeof(Texture2D<float2>) + sizeof(RWTexture2D<float2>) > 0, "");
} // namespace hlsl

#define discard clip(-1.0f)
