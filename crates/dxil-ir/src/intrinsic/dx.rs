//! The DirectX intrinsics: LLVM's `llvm.dx.*`, and our `dx.ext.*` for what clang cannot say.

bitflags::bitflags! {
    /// What a declaration says of a resource beyond its handle's type. As an `i32` constant, it is
    /// an optional last argument of the intrinsics that create handles.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
    pub struct HandleFlags: u32 {
        const GLOBALLY_COHERENT = 1;
        const UNORM = 1 << 1;
        const SNORM = 1 << 2;
        /// A `SamplerComparisonState`. A sampler that a comparison uses is one without this.
        const COMPARISON = 1 << 3;
        /// The `dx.CBuffer` is a `tbuffer`, bound to a `t` register.
        const TBUFFER = 1 << 4;
        const REORDER_COHERENT = 1 << 5;
    }
}

super::intrinsics!(Dx {
    ThreadId "llvm.dx.thread.id" (I32) -> I32 [];
    GroupId "llvm.dx.group.id" (I32) -> I32 [];
    ThreadIdInGroup "llvm.dx.thread.id.in.group" (I32) -> I32 [];
    FlattenedThreadIdInGroup "llvm.dx.flattened.thread.id.in.group" () -> I32 [];
    /// Clang 23's calls do not say which element they touch, so their order must stay.
    LoadInput "llvm.dx.load.input" (I32, I32, Rest) -> Any [WRITES];
    StoreOutput "llvm.dx.store.output" (I32, I32, Any, Any, Rest) -> Void [WRITES];
    Discard "llvm.dx.discard" (I1) -> Void [WRITES];
    DdxCoarse "llvm.dx.ddx.coarse" (F) -> F [LANEWISE CONVERGENT];
    DdyCoarse "llvm.dx.ddy.coarse" (F) -> F [LANEWISE CONVERGENT];
    DdxFine "llvm.dx.ddx.fine" (F) -> F [LANEWISE CONVERGENT];
    DdyFine "llvm.dx.ddy.fine" (F) -> F [LANEWISE CONVERGENT];

    GroupBarrier "llvm.dx.group.memory.barrier" () -> Void [READS WRITES CONVERGENT];
    GroupBarrierSync "llvm.dx.group.memory.barrier.with.group.sync" () -> Void [READS WRITES CONVERGENT];
    DeviceBarrier "llvm.dx.device.memory.barrier" () -> Void [READS WRITES CONVERGENT];
    DeviceBarrierSync "llvm.dx.device.memory.barrier.with.group.sync" () -> Void [READS WRITES CONVERGENT];
    AllBarrier "llvm.dx.all.memory.barrier" () -> Void [READS WRITES CONVERGENT];
    AllBarrierSync "llvm.dx.all.memory.barrier.with.group.sync" () -> Void [READS WRITES CONVERGENT];

    Saturate "llvm.dx.saturate" (F) -> F [LANEWISE];
    Frac "llvm.dx.frac" (F) -> F [LANEWISE];
    Rsqrt "llvm.dx.rsqrt" (F) -> F [LANEWISE];
    Degrees "llvm.dx.degrees" (F) -> F [LANEWISE];
    Radians "llvm.dx.radians" (F) -> F [LANEWISE];
    IsInf "llvm.dx.isinf" (F) -> Bools [LANEWISE];
    IsNan "llvm.dx.isnan" (F) -> Bools [LANEWISE];
    Sign "llvm.dx.sign" (T) -> Ints [LANEWISE];
    /// `(edge, x)`
    Step "llvm.dx.step" (F, F) -> F [LANEWISE];
    Lerp "llvm.dx.lerp" (F, F, F) -> F [LANEWISE];
    NClamp "llvm.dx.nclamp" (F, F, F) -> F [LANEWISE];
    SClamp "llvm.dx.sclamp" (I, I, I) -> I [LANEWISE];
    UClamp "llvm.dx.uclamp" (I, I, I) -> I [LANEWISE];
    IMad "llvm.dx.imad" (I, I, I) -> I [LANEWISE];
    UMad "llvm.dx.umad" (I, I, I) -> I [LANEWISE];
    /// Yields `{high, low}`.
    IMul "llvm.dx.imul" (I, I) -> Any [];
    UMul "llvm.dx.umul" (I, I) -> Any [];
    FirstBitLow "llvm.dx.firstbitlow" (I) -> Ints [LANEWISE];
    /// Counts from the top bit, as DXIL does.
    FirstBitUHigh "llvm.dx.firstbituhigh" (I) -> Ints [LANEWISE];
    FirstBitSHigh "llvm.dx.firstbitshigh" (I) -> Ints [LANEWISE];
    /// `(low, high)`
    AsDouble "llvm.dx.asdouble" (I, I) -> Floats [LANEWISE];
    /// Yields `{low, high}`.
    SplitDouble "llvm.dx.splitdouble" (F) -> Any [];
    F16ToF32 "llvm.dx.legacyf16tof32" (I) -> Floats [LANEWISE];
    F32ToF16 "llvm.dx.legacyf32tof16" (F) -> Ints [LANEWISE];
    All "llvm.dx.all" (T) -> I1 [];
    Any "llvm.dx.any" (T) -> I1 [];
    Cross "llvm.dx.cross" (F, F) -> F [];
    Normalize "llvm.dx.normalize" (F) -> F [];
    FDot "llvm.dx.fdot" (F, F) -> Element [];
    SDot "llvm.dx.sdot" (I, I) -> Element [];
    UDot "llvm.dx.udot" (I, I) -> Element [];
    /// Scalars: all of one vector, then all of the other.
    Dot2 "llvm.dx.dot2" (F, F, F, F) -> F [LANEWISE];
    Dot3 "llvm.dx.dot3" (F, F, F, F, F, F) -> F [LANEWISE];
    Dot4 "llvm.dx.dot4" (F, F, F, F, F, F, F, F) -> F [LANEWISE];
    /// `(sum, a.x, a.y, b.x, b.y)`
    Dot2Add "llvm.dx.dot2add" (F32, F, F, F, F) -> F32 [];
    /// `(sum, a, b)`
    Dot4AddI8 "llvm.dx.dot4add.i8packed" (I32, I32, I32) -> I32 [];
    Dot4AddU8 "llvm.dx.dot4add.u8packed" (I32, I32, I32) -> I32 [];

    WaveIsFirstLane "llvm.dx.wave.is.first.lane" () -> I1 [READS CONVERGENT];
    WaveLaneIndex "llvm.dx.wave.getlaneindex" () -> I32 [READS CONVERGENT];
    WaveLaneCount "llvm.dx.wave.get.lane.count" () -> I32 [];
    WaveAny "llvm.dx.wave.any" (I1) -> I1 [READS CONVERGENT];
    WaveAll "llvm.dx.wave.all" (I1) -> I1 [READS CONVERGENT];
    WaveAllEqual "llvm.dx.wave.all.equal" (T) -> Bools [LANEWISE READS CONVERGENT];
    /// Yields four `i32`, as a struct or a vector.
    WaveBallot "llvm.dx.wave.ballot" (I1) -> Any [READS CONVERGENT];
    WaveCountBits "llvm.dx.wave.active.countbits" (I1) -> I32 [READS CONVERGENT];
    WavePrefixCountBits "llvm.dx.wave.prefix.bit.count" (I1) -> I32 [READS CONVERGENT];
    WaveReadLane "llvm.dx.wave.readlane" (T, I32) -> T [LANEWISE READS CONVERGENT];
    WaveReadFirst "llvm.dx.wave.readlane.first" (T) -> T [LANEWISE READS CONVERGENT];
    WaveSum "llvm.dx.wave.reduce.sum" (T) -> T [LANEWISE READS CONVERGENT];
    WaveUSum "llvm.dx.wave.reduce.usum" (I) -> I [LANEWISE READS CONVERGENT];
    WaveProduct "llvm.dx.wave.product" (T) -> T [LANEWISE READS CONVERGENT];
    WaveUProduct "llvm.dx.wave.uproduct" (I) -> I [LANEWISE READS CONVERGENT];
    WaveMin "llvm.dx.wave.reduce.min" (T) -> T [LANEWISE READS CONVERGENT];
    WaveUMin "llvm.dx.wave.reduce.umin" (I) -> I [LANEWISE READS CONVERGENT];
    WaveMax "llvm.dx.wave.reduce.max" (T) -> T [LANEWISE READS CONVERGENT];
    WaveUMax "llvm.dx.wave.reduce.umax" (I) -> I [LANEWISE READS CONVERGENT];
    WaveAnd "llvm.dx.wave.reduce.and" (I) -> I [LANEWISE READS CONVERGENT];
    WaveOr "llvm.dx.wave.reduce.or" (I) -> I [LANEWISE READS CONVERGENT];
    WaveXor "llvm.dx.wave.reduce.xor" (I) -> I [LANEWISE READS CONVERGENT];
    WavePrefixSum "llvm.dx.wave.prefix.sum" (T) -> T [LANEWISE READS CONVERGENT];
    WavePrefixUSum "llvm.dx.wave.prefix.usum" (I) -> I [LANEWISE READS CONVERGENT];
    WavePrefixProduct "llvm.dx.wave.prefix.product" (T) -> T [LANEWISE READS CONVERGENT];
    WavePrefixUProduct "llvm.dx.wave.prefix.uproduct" (I) -> I [LANEWISE READS CONVERGENT];
    QuadAcrossX "llvm.dx.quad.read.across.x" (T) -> T [LANEWISE READS CONVERGENT];
    QuadAcrossY "llvm.dx.quad.read.across.y" (T) -> T [LANEWISE READS CONVERGENT];
    QuadAcrossDiagonal "llvm.dx.quad.read.across.diagonal" (T) -> T [LANEWISE READS CONVERGENT];

    /// `(space, first register, count, index, [i1 non-uniform], [ptr name], [i32 flags])`. A count
    /// of 0 or -1 is unbounded, and the flags are [`HandleFlags`].
    HandleFromBinding "llvm.dx.resource.handlefrombinding" (I32, I32, I32, I32, Rest) -> Handle [];
    /// `(order id, space, count, index, ...)`, and then as with an explicit binding.
    HandleFromImplicitBinding "llvm.dx.resource.handlefromimplicitbinding" (I32, I32, I32, I32, Rest) -> Handle [];
    /// `(index, [i32 flags])`. A sampler comes from the sampler heap.
    HandleFromHeap "llvm.dx.resource.handlefromheap" (I32, Rest) -> Handle [];
    /// `(handle, flags)`: adds [`HandleFlags`] to the descriptors of a heap that the handle may be.
    QualifyHandle "dx.ext.qualify.handle" (Handle, I32) -> Handle [];
    /// Keeps a variable's value for debug info, or without one a place to stop. It never reaches a program.
    Watch "dx.ext.watch" (I32, Rest) -> Void [WRITES];
    NonUniformIndex "llvm.dx.resource.nonuniformindex" (I32) -> I32 [];
    /// `(handle, element index, byte offset or coordinates)`
    GetPointer "llvm.dx.resource.getpointer" (Handle, Any) -> Ptr [];
    GetBasePointer "llvm.dx.resource.getbasepointer" (Handle) -> Ptr [];
    /// Yields `{value, i1 fully mapped}`, or the value alone, or `{value, i32 status}`.
    LoadTyped "llvm.dx.resource.load.typedbuffer" (Handle, I32) -> Any [READS];
    /// `(handle, index, offset)`, yielding as a typed load does.
    LoadRaw "llvm.dx.resource.load.rawbuffer" (Handle, I32, I32) -> Any [READS];
    StoreTyped "llvm.dx.resource.store.typedbuffer" (Handle, I32, T) -> Void [WRITES];
    StoreRaw "llvm.dx.resource.store.rawbuffer" (Handle, I32, I32, Any) -> Void [WRITES];
    StoreTexture "llvm.dx.resource.store.texture" (Handle, Any, T) -> Void [WRITES];
    /// Also with the suffixes `.2`, `.4` and `.8`, which repeat the number of members.
    LoadCBufferRow "llvm.dx.resource.load.cbufferrow" (Handle, I32) -> Any [];
    UpdateCounter "llvm.dx.resource.updatecounter" (Handle, Int) -> I32 [READS WRITES];
    /// `(handle, DXIL's atomic code, three coordinates, value)`
    ResourceAtomic "llvm.dx.resource.atomic.binop" (Handle, I32, I32, I32, I32, I) -> I [READS WRITES];
    /// `(handle, index, offset, expected, new)`
    ResourceCmpXchg "llvm.dx.resource.atomic.compare.exchange" (Handle, I32, I32, I, I) -> I [READS WRITES];
    InterlockedAdd "llvm.dx.interlocked.add" (Ptr, I) -> I [READS WRITES];
    InterlockedOr "llvm.dx.interlocked.or" (Ptr, I) -> I [READS WRITES];
    DimensionsX "llvm.dx.resource.getdimensions.x" (Handle) -> I32 [];
    DimensionsXY "llvm.dx.resource.getdimensions.xy" (Handle) -> I [];
    DimensionsLevelsXY "llvm.dx.resource.getdimensions.levels.xy" (Handle, I32) -> I [];
    /// `(texture, coordinates, mip level, offsets)`
    LoadLevel "llvm.dx.resource.load.level" (Handle, Any, I32, Any) -> T [READS];
    /// `(texture, coordinates, sample, offsets)`
    LoadSample "llvm.dx.resource.load.ms" (Handle, Any, I32, Any) -> T [READS];
    /// `(texture, sampler, coordinates, [what the name says], offsets, [clamp])`, like those below.
    Sample "llvm.dx.resource.sample" (Handle, Handle, Any, Any) -> T [READS CONVERGENT];
    SampleClamp "llvm.dx.resource.sample.clamp" (Handle, Handle, Any, Any, F32) -> T [READS CONVERGENT];
    SampleBias "llvm.dx.resource.samplebias" (Handle, Handle, Any, F32, Any) -> T [READS CONVERGENT];
    SampleBiasClamp "llvm.dx.resource.samplebias.clamp" (Handle, Handle, Any, F32, Any, F32) -> T [READS CONVERGENT];
    SampleLevel "llvm.dx.resource.samplelevel" (Handle, Handle, Any, F32, Any) -> T [READS];
    SampleGrad "llvm.dx.resource.samplegrad" (Handle, Handle, Any, Any, Any, Any) -> T [READS];
    SampleGradClamp "llvm.dx.resource.samplegrad.clamp" (Handle, Handle, Any, Any, Any, Any, F32) -> T [READS];
    SampleCmp "llvm.dx.resource.samplecmp" (Handle, Handle, Any, F32, Any) -> T [READS CONVERGENT];
    SampleCmpClamp "llvm.dx.resource.samplecmp.clamp" (Handle, Handle, Any, F32, Any, F32) -> T [READS CONVERGENT];
    SampleCmpLevelZero "llvm.dx.resource.samplecmplevelzero" (Handle, Handle, Any, F32, Any) -> T [READS];
    /// `(texture, sampler, coordinates, [reference], channel, offsets)`
    Gather "llvm.dx.resource.gather" (Handle, Handle, Any, I32, Any) -> T [READS];
    GatherCmp "llvm.dx.resource.gather.cmp" (Handle, Handle, Any, F32, I32, Any) -> T [READS];
    CalculateLod "llvm.dx.resource.calculate.lod" (Handle, Handle, Any) -> F32 [READS CONVERGENT];
    CalculateLodUnclamped "llvm.dx.resource.calculate.lod.unclamped" (Handle, Handle, Any) -> F32 [READS CONVERGENT];

    /// Its argument, which with all that feeds it is computed exactly as written, even if nothing
    /// uses this result.
    Precise "dx.ext.precise" (T) -> T [LANEWISE WRITES];
    /// `(opcode, a pixel shader's input, the op's further operands...)`: one of the ops that evaluate
    /// an input elsewhere, for a value that only inlining shows to be an input.
    Evaluate "dx.ext.evaluate" (I32, T, Rest) -> T [LANEWISE];
    /// `(pointer, DXIL's atomic code, value)`: an `atomicrmw` for those who can only write calls.
    /// The codes are add 0, and 1, or 2, xor 3, min 4, max 5, umin 6, umax 7 and exchange 8.
    Atomic "dx.ext.atomic" (Ptr, I32, T) -> T [READS WRITES];
    /// `(pointer, expected, new)`, yielding the old value. Floats compare by their bits.
    AtomicCmpXchg "dx.ext.atomic.cmpxchg" (Ptr, T, T) -> T [READS WRITES];
    /// `(pointer, target("dx.Layout", T) undef)`: the same place in a constant buffer, for code that
    /// goes on to address a `T` there as if it had no padding, as clang 21's does.
    UnpaddedMember "dx.ext.cbuffer.unpadded" (Ptr, Any) -> Ptr [];

    /// `(opcode, operands...)`: any DXIL op. This one is for ops whose result depends only on their
    /// operands, or on memory that no shader can write; those below differ only in their effects.
    ///
    /// - Operands are DXIL's, but a handle has its `target(...)` type, an integer may have another
    ///   width, and those left off the end are `undef`. So are coordinates and offsets that the
    ///   resource lacks, whatever was passed.
    /// - Where the op yields a struct, the result is a struct or vector of its first members, or the
    ///   first alone, and a vector operand stands for its lanes.
    /// - Where the op yields a number, a vector result applies it lane by lane.
    /// - An op that is overloaded on a struct `T` takes or yields a `ptr`, and has one more operand at
    ///   the end: `target("dx.Layout", T, 0) undef`. The pair of numbers that annotates a node's handle is
    ///   two operands, and such handles and hit objects have [`Opaque`](crate::interface::handle::Opaque) types.
    PureOp "dx.ext.op.pure" (I32, Rest) -> Any [];
    ReadOp "dx.ext.op.read" (I32, Rest) -> Any [READS];
    WriteOp "dx.ext.op.write" (I32, Rest) -> Any [READS WRITES];
    /// Wave and quad ops.
    WaveOp "dx.ext.op.wave" (I32, Rest) -> Any [READS CONVERGENT];
    /// Derivatives, and samples that take them.
    GradientOp "dx.ext.op.gradient" (I32, Rest) -> Any [CONVERGENT];
    BarrierOp "dx.ext.op.barrier" (I32, Rest) -> Any [READS WRITES CONVERGENT];
});
