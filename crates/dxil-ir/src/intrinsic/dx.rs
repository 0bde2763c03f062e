//! The DirectX intrinsics.

super::intrinsics!(Dx {
    ThreadId "llvm.dx.thread.id" (I32) -> I32 [];
    GroupId "llvm.dx.group.id" (I32) -> I32 [];
    ThreadIdInGroup "llvm.dx.thread.id.in.group" (I32) -> I32 [];
    Saturate "llvm.dx.saturate" (F) -> F [LANEWISE];
    Frac "llvm.dx.frac" (F) -> F [LANEWISE];
    Rsqrt "llvm.dx.rsqrt" (F) -> F [LANEWISE];
    GetPointer "llvm.dx.resource.getpointer" (Handle, Any) -> Ptr [];
    HandleFromBinding "llvm.dx.resource.handlefrombinding" (I32, I32, I32, I32, Rest) -> Handle [];
    WaveAny "llvm.dx.wave.any" (I1) -> I1 [CONVERGENT];
});
