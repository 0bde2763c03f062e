// Barriers, and operations across the lanes of a wave or a quad.

#define __ACROSS(builtin) __CONVERGENT __ALIAS(hlsl_##builtin)
__ACROSS(all_memory_barrier) void AllMemoryBarrier();
__ACROSS(all_memory_barrier_with_group_sync) void AllMemoryBarrierWithGroupSync();
__ACROSS(device_memory_barrier) void DeviceMemoryBarrier();
__ACROSS(device_memory_barrier_with_group_sync) void DeviceMemoryBarrierWithGroupSync();
__ACROSS(group_memory_barrier) void GroupMemoryBarrier();
__ACROSS(group_memory_barrier_with_group_sync) void GroupMemoryBarrierWithGroupSync();

__ACROSS(wave_active_all_true) bool WaveActiveAllTrue(bool);
__ACROSS(wave_active_any_true) bool WaveActiveAnyTrue(bool);
__ACROSS(wave_active_ballot) uint4 WaveActiveBallot(bool);
__ACROSS(wave_active_count_bits) uint WaveActiveCountBits(bool);
__ACROSS(wave_get_lane_count) uint WaveGetLaneCount();
__ACROSS(wave_get_lane_index) uint WaveGetLaneIndex();
__ACROSS(wave_is_first_lane) bool WaveIsFirstLane();
__ACROSS(wave_prefix_count_bits) uint WavePrefixCountBits(bool);

#define __WAVE(T, N, name, builtin) __ACROSS(builtin) T##N name(T##N);
__NUMBERS(__WAVE, WaveActiveSum, wave_active_sum)
__NUMBERS(__WAVE, WaveActiveProduct, wave_active_product)
__NUMBERS(__WAVE, WavePrefixSum, wave_prefix_sum)
__NUMBERS(__WAVE, WavePrefixProduct, wave_prefix_product)
__INTEGERS(__WAVE, WaveActiveBitAnd, wave_active_bit_and)
__INTEGERS(__WAVE, WaveActiveBitOr, wave_active_bit_or)
__INTEGERS(__WAVE, WaveActiveBitXor, wave_active_bit_xor)
__VALUES(__WAVE, QuadReadAcrossX, quad_read_across_x)
__VALUES(__WAVE, QuadReadAcrossY, quad_read_across_y)
__VALUES(__WAVE, QuadReadAcrossDiagonal, quad_read_across_diagonal)

#define __ALL_EQUAL(T, N, ...) __ACROSS(wave_active_all_equal) bool##N WaveActiveAllEqual(T##N);
__VALUES(__ALL_EQUAL)

#define __READ_LANE(T, N, ...) __ACROSS(wave_read_lane_at) T##N WaveReadLaneAt(T##N, uint);
__VALUES(__READ_LANE)
__ON_MATRICES __MATRIX WaveReadLaneAt(__MATRIX m, uint lane)
  __BY_ELEMENT(__MATRIX, WaveReadLaneAt((T)m[r][c], lane))

// Vectors go lane by lane: clang takes a vector of unsigned numbers for a signed one here.
#define __BY_LANE(name) \
  template <class T, int N> vector<T, N> name(vector<T, N> v) { \
    [unroll] for (int i = 0; i < N; ++i) v[i] = name(v[i]); \
    return v; \
  }
#define __EXTREME(name, builtin) \
  __FLOATS(__WAVE, name, builtin) __SIGNED(__WAVE, name, builtin) \
  __IF_16_BIT(__WAVE(uint16_t, , name, builtin)) \
  __WAVE(uint, , name, builtin) __WAVE(uint64_t, , name, builtin) __BY_LANE(name)
__EXTREME(WaveActiveMax, wave_active_max)
__EXTREME(WaveActiveMin, wave_active_min)

// clang has no builtin for these. 118 and 122 are DXIL's opcodes.
#define __READ_OTHER(T, N, ...) \
  T##N __first_lane(int, T##N) __asm__("dx.ext.op.wave.first." #T #N); \
  T##N __quad_lane(int, T##N, uint) __asm__("dx.ext.op.wave.quad." #T #N);
__VALUES(__READ_OTHER)
template <class T> T WaveReadLaneFirst(T x) { return __first_lane(118, x); }
template <class T> T QuadReadLaneAt(T x, uint lane) { return __quad_lane(122, x, lane); }
