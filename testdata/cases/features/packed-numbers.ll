; Bytes and halves packed into words.
; Flags: -T cs_6_4
; In: 0x01ff0203 0x04fe0506 0xc0003c00
; Out: 0x1010a 0xfffeff18 0xbf800000 0x203c600

; ModuleID = 'packed-numbers.hlsl'
source_filename = "packed-numbers.hlsl"
target datalayout = "e-m:e-ve-p:32:32-i1:32-i8:8-i16:16-i32:32-i64:64-f16:16-f32:32-f64:64-n8:16:32:64"
target triple = "dxilv1.4-unknown-shadermodel6.4-compute"

@.str = private unnamed_addr constant [3 x i8] c"In\00", align 1
@.str.2 = private unnamed_addr constant [4 x i8] c"Out\00", align 1

; Function Attrs: convergent mustprogress nocallback nofree nosync nounwind willreturn memory(none)
declare token @llvm.experimental.convergence.entry() #0

; Function Attrs: convergent mustprogress nofree noinline norecurse nosync nounwind willreturn memory(readwrite, inaccessiblemem: none, target_mem: none)
define void @main() local_unnamed_addr #1 {
entry:
  %0 = tail call token @llvm.experimental.convergence.entry()
  %1 = tail call target("dx.RawBuffer", i32, 0, 0) @llvm.dx.resource.handlefrombinding.tdx.RawBuffer_i32_0_0t(i32 0, i32 0, i32 1, i32 0, ptr nonnull @.str)
  %2 = tail call target("dx.RawBuffer", i32, 1, 0) @llvm.dx.resource.handlefrombinding.tdx.RawBuffer_i32_1_0t(i32 0, i32 0, i32 1, i32 0, ptr nonnull @.str.2)
  %3 = call noundef nonnull align 4 dereferenceable(4) ptr @llvm.dx.resource.getpointer.p0.tdx.RawBuffer_i32_0_0t.i32(target("dx.RawBuffer", i32, 0, 0) %1, i32 0) [ "convergencectrl"(token %0) ]
  %4 = load i32, ptr %3, align 4, !tbaa !7
  %5 = call noundef nonnull align 4 dereferenceable(4) ptr @llvm.dx.resource.getpointer.p0.tdx.RawBuffer_i32_0_0t.i32(target("dx.RawBuffer", i32, 0, 0) %1, i32 1) [ "convergencectrl"(token %0) ]
  %6 = load i32, ptr %5, align 4, !tbaa !7
  %hlsl.dot4add.u8packed.i = tail call i32 @llvm.dx.dot4add.u8packed(i32 1000, i32 %4, i32 %6)
  %7 = call noundef nonnull align 4 dereferenceable(4) ptr @llvm.dx.resource.getpointer.p0.tdx.RawBuffer_i32_1_0t.i32(target("dx.RawBuffer", i32, 1, 0) %2, i32 0) [ "convergencectrl"(token %0) ]
  store i32 %hlsl.dot4add.u8packed.i, ptr %7, align 4, !tbaa !7
  %8 = load i32, ptr %3, align 4, !tbaa !7
  %9 = load i32, ptr %5, align 4, !tbaa !7
  %sub.i = sub nsw i32 0, %hlsl.dot4add.u8packed.i
  %hlsl.dot4add.i8packed.i = tail call i32 @llvm.dx.dot4add.i8packed(i32 %sub.i, i32 %8, i32 %9)
  %10 = call noundef nonnull align 4 dereferenceable(4) ptr @llvm.dx.resource.getpointer.p0.tdx.RawBuffer_i32_1_0t.i32(target("dx.RawBuffer", i32, 1, 0) %2, i32 1) [ "convergencectrl"(token %0) ]
  store i32 %hlsl.dot4add.i8packed.i, ptr %10, align 4, !tbaa !7
  %11 = call noundef nonnull align 4 dereferenceable(4) ptr @llvm.dx.resource.getpointer.p0.tdx.RawBuffer_i32_0_0t.i32(target("dx.RawBuffer", i32, 0, 0) %1, i32 2) [ "convergencectrl"(token %0) ]
  %12 = load i32, ptr %11, align 4, !tbaa !7
  %shr.i = lshr i32 %12, 16
  %vecinit.i = insertelement <2 x i32> poison, i32 %12, i64 0
  %vecinit10.i = insertelement <2 x i32> %vecinit.i, i32 %shr.i, i64 1
  %hlsl.f16tof32.i = tail call reassoc nnan ninf nsz arcp afn <2 x float> @llvm.dx.legacyf16tof32.v2i32(<2 x i32> %vecinit10.i)
  %13 = extractelement <2 x float> %hlsl.f16tof32.i, i64 0
  %14 = extractelement <2 x float> %hlsl.f16tof32.i, i64 1
  %add.i = fadd reassoc nnan ninf nsz arcp afn float %13, %14
  %15 = call noundef nonnull align 4 dereferenceable(4) ptr @llvm.dx.resource.getpointer.p0.tdx.RawBuffer_i32_1_0t.i32(target("dx.RawBuffer", i32, 1, 0) %2, i32 2) [ "convergencectrl"(token %0) ]
  store float %add.i, ptr %15, align 4, !tbaa !7
  %mul.i = fmul reassoc nnan ninf nsz arcp afn float %14, 3.000000e+00
  %hlsl.f32tof16.i = tail call i32 @llvm.dx.legacyf32tof16.f32(float %mul.i)
  %16 = load i32, ptr %3, align 4, !tbaa !7
  %shl.i = shl i32 %16, 16
  %or.i = or i32 %shl.i, %hlsl.f32tof16.i
  %17 = call noundef nonnull align 4 dereferenceable(4) ptr @llvm.dx.resource.getpointer.p0.tdx.RawBuffer_i32_1_0t.i32(target("dx.RawBuffer", i32, 1, 0) %2, i32 3) [ "convergencectrl"(token %0) ]
  store i32 %or.i, ptr %17, align 4, !tbaa !7
  ret void
}

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(none)
declare i32 @llvm.dx.dot4add.u8packed(i32, i32, i32) #2

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(none)
declare i32 @llvm.dx.dot4add.i8packed(i32, i32, i32) #2

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(none)
declare <2 x float> @llvm.dx.legacyf16tof32.v2i32(<2 x i32>) #2

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(none)
declare i32 @llvm.dx.legacyf32tof16.f32(float) #2

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(none)
declare target("dx.RawBuffer", i32, 0, 0) @llvm.dx.resource.handlefrombinding.tdx.RawBuffer_i32_0_0t(i32, i32, i32, i32, ptr) #2

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(none)
declare target("dx.RawBuffer", i32, 1, 0) @llvm.dx.resource.handlefrombinding.tdx.RawBuffer_i32_1_0t(i32, i32, i32, i32, ptr) #2

; Function Attrs: convergent mustprogress nocallback nofree nosync nounwind willreturn memory(none)
declare ptr @llvm.dx.resource.getpointer.p0.tdx.RawBuffer_i32_1_0t.i32(target("dx.RawBuffer", i32, 1, 0), i32) #0

; Function Attrs: convergent mustprogress nocallback nofree nosync nounwind willreturn memory(none)
declare ptr @llvm.dx.resource.getpointer.p0.tdx.RawBuffer_i32_0_0t.i32(target("dx.RawBuffer", i32, 0, 0), i32) #0

attributes #0 = { convergent mustprogress nocallback nofree nosync nounwind willreturn memory(none) }
attributes #1 = { convergent mustprogress nofree noinline norecurse nosync nounwind willreturn memory(readwrite, inaccessiblemem: none, target_mem: none) "hlsl.numthreads"="1,1,1" "hlsl.shader"="compute" "no-signed-zeros-fp-math"="true" "no-trapping-math"="true" "stack-protector-buffer-size"="8" }
attributes #2 = { mustprogress nocallback nofree nosync nounwind willreturn memory(none) }

!dx.valver = !{!0}
!llvm.ident = !{!1}
!llvm.errno.tbaa = !{!2}

!0 = !{i32 1, i32 8}
!1 = !{!"clang version 23.1.3"}
!2 = !{!3, !4, i64 0}
!3 = !{!"__libc_errno", !4, i64 0}
!4 = !{!"int", !5, i64 0}
!5 = !{!"omnipotent char", !6, i64 0}
!6 = !{!"Simple C++ TBAA"}
!7 = !{!4, !4, i64 0}
