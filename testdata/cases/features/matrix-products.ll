; Products with matrices that are not square, from either side.
; Flags: -T cs_6_0
; In: 1 2 3 4 5 6 7 8 9
; Out: 50 122 39 54 69 14 32 77 6

; ModuleID = 'matrix-products.hlsl'
source_filename = "matrix-products.hlsl"
target datalayout = "e-m:e-ve-p:32:32-i1:32-i8:8-i16:16-i32:32-i64:64-f16:16-f32:32-f64:64-n8:16:32:64"
target triple = "dxilv1.0-unknown-shadermodel6.0-compute"

@.str = private unnamed_addr constant [3 x i8] c"In\00", align 1
@.str.2 = private unnamed_addr constant [4 x i8] c"Out\00", align 1

; Function Attrs: convergent mustprogress nocallback nofree nosync nounwind willreturn memory(none)
declare token @llvm.experimental.convergence.entry() #0

; Function Attrs: convergent mustprogress nofree noinline norecurse nosync nounwind willreturn memory(readwrite, inaccessiblemem: write, target_mem: none)
define void @main() local_unnamed_addr #1 {
entry:
  %0 = tail call token @llvm.experimental.convergence.entry()
  %1 = tail call target("dx.RawBuffer", i32, 0, 0) @llvm.dx.resource.handlefrombinding.tdx.RawBuffer_i32_0_0t(i32 0, i32 0, i32 1, i32 0, ptr nonnull @.str)
  %2 = tail call target("dx.RawBuffer", i32, 1, 0) @llvm.dx.resource.handlefrombinding.tdx.RawBuffer_i32_1_0t(i32 0, i32 0, i32 1, i32 0, ptr nonnull @.str.2)
  %3 = call noundef nonnull align 4 dereferenceable(4) ptr @llvm.dx.resource.getpointer.p0.tdx.RawBuffer_i32_0_0t.i32(target("dx.RawBuffer", i32, 0, 0) %1, i32 0) [ "convergencectrl"(token %0) ]
  %4 = call noundef nonnull align 4 dereferenceable(4) ptr @llvm.dx.resource.getpointer.p0.tdx.RawBuffer_i32_0_0t.i32(target("dx.RawBuffer", i32, 0, 0) %1, i32 1) [ "convergencectrl"(token %0) ]
  %5 = call noundef nonnull align 4 dereferenceable(4) ptr @llvm.dx.resource.getpointer.p0.tdx.RawBuffer_i32_0_0t.i32(target("dx.RawBuffer", i32, 0, 0) %1, i32 2) [ "convergencectrl"(token %0) ]
  %6 = call noundef nonnull align 4 dereferenceable(4) ptr @llvm.dx.resource.getpointer.p0.tdx.RawBuffer_i32_0_0t.i32(target("dx.RawBuffer", i32, 0, 0) %1, i32 3) [ "convergencectrl"(token %0) ]
  %7 = call noundef nonnull align 4 dereferenceable(4) ptr @llvm.dx.resource.getpointer.p0.tdx.RawBuffer_i32_0_0t.i32(target("dx.RawBuffer", i32, 0, 0) %1, i32 4) [ "convergencectrl"(token %0) ]
  %8 = call noundef nonnull align 4 dereferenceable(4) ptr @llvm.dx.resource.getpointer.p0.tdx.RawBuffer_i32_0_0t.i32(target("dx.RawBuffer", i32, 0, 0) %1, i32 5) [ "convergencectrl"(token %0) ]
  %9 = load i32, ptr %3, align 4, !tbaa !7
  %conv.i = uitofp reassoc nnan ninf nsz arcp afn i32 %9 to float
  %vecinit.i = insertelement <6 x float> poison, float %conv.i, i64 0
  %10 = load i32, ptr %4, align 4, !tbaa !7
  %conv7.i = uitofp reassoc nnan ninf nsz arcp afn i32 %10 to float
  %11 = load i32, ptr %5, align 4, !tbaa !7
  %conv9.i = uitofp reassoc nnan ninf nsz arcp afn i32 %11 to float
  %12 = load i32, ptr %6, align 4, !tbaa !7
  %conv11.i = uitofp reassoc nnan ninf nsz arcp afn i32 %12 to float
  %13 = insertelement <6 x float> %vecinit.i, float %conv11.i, i64 1
  %14 = insertelement <6 x float> %13, float %conv7.i, i64 2
  %15 = load i32, ptr %7, align 4, !tbaa !7
  %conv13.i = uitofp reassoc nnan ninf nsz arcp afn i32 %15 to float
  %16 = insertelement <6 x float> %14, float %conv13.i, i64 3
  %vecinit14.i = insertelement <6 x float> %16, float %conv9.i, i64 4
  %17 = load i32, ptr %8, align 4, !tbaa !7
  %conv15.i = uitofp reassoc nnan ninf nsz arcp afn i32 %17 to float
  %vecinit16.i = insertelement <6 x float> %vecinit14.i, float %conv15.i, i64 5
  %18 = call noundef nonnull align 4 dereferenceable(4) ptr @llvm.dx.resource.getpointer.p0.tdx.RawBuffer_i32_0_0t.i32(target("dx.RawBuffer", i32, 0, 0) %1, i32 6) [ "convergencectrl"(token %0) ]
  %19 = call noundef nonnull align 4 dereferenceable(4) ptr @llvm.dx.resource.getpointer.p0.tdx.RawBuffer_i32_0_0t.i32(target("dx.RawBuffer", i32, 0, 0) %1, i32 7) [ "convergencectrl"(token %0) ]
  %20 = call noundef nonnull align 4 dereferenceable(4) ptr @llvm.dx.resource.getpointer.p0.tdx.RawBuffer_i32_0_0t.i32(target("dx.RawBuffer", i32, 0, 0) %1, i32 8) [ "convergencectrl"(token %0) ]
  %21 = load i32, ptr %18, align 4, !tbaa !7
  %conv20.i = uitofp reassoc nnan ninf nsz arcp afn i32 %21 to float
  %vecinit21.i = insertelement <3 x float> poison, float %conv20.i, i64 0
  %22 = load i32, ptr %19, align 4, !tbaa !7
  %conv22.i = uitofp reassoc nnan ninf nsz arcp afn i32 %22 to float
  %vecinit23.i = insertelement <3 x float> %vecinit21.i, float %conv22.i, i64 1
  %23 = load i32, ptr %20, align 4, !tbaa !7
  %conv24.i = uitofp reassoc nnan ninf nsz arcp afn i32 %23 to float
  %vecinit25.i = insertelement <3 x float> %vecinit23.i, float %conv24.i, i64 2
  %hlsl.mul.i = tail call reassoc nnan ninf nsz arcp afn <2 x float> @llvm.matrix.multiply.v2f32.v6f32.v3f32(<6 x float> %vecinit16.i, <3 x float> %vecinit25.i, i32 2, i32 3, i32 1)
  %24 = shufflevector <3 x float> %vecinit23.i, <3 x float> poison, <2 x i32> <i32 0, i32 1>
  %hlsl.mul26.i = tail call reassoc nnan ninf nsz arcp afn <3 x float> @llvm.matrix.multiply.v3f32.v2f32.v6f32(<2 x float> %24, <6 x float> %vecinit16.i, i32 1, i32 2, i32 3)
  %25 = tail call reassoc nnan ninf nsz arcp afn <6 x float> @llvm.matrix.transpose.v6f32(<6 x float> %vecinit16.i, i32 2, i32 3)
  %hlsl.mul27.i = tail call reassoc nnan ninf nsz arcp afn <4 x float> @llvm.matrix.multiply.v4f32.v6f32.v6f32(<6 x float> %vecinit16.i, <6 x float> %25, i32 2, i32 3, i32 2)
  %26 = extractelement <2 x float> %hlsl.mul.i, i64 0
  %conv28.i = fptoui float %26 to i32
  %27 = call noundef nonnull align 4 dereferenceable(4) ptr @llvm.dx.resource.getpointer.p0.tdx.RawBuffer_i32_1_0t.i32(target("dx.RawBuffer", i32, 1, 0) %2, i32 0) [ "convergencectrl"(token %0) ]
  store i32 %conv28.i, ptr %27, align 4, !tbaa !7
  %28 = extractelement <2 x float> %hlsl.mul.i, i64 1
  %conv30.i = fptoui float %28 to i32
  %29 = call noundef nonnull align 4 dereferenceable(4) ptr @llvm.dx.resource.getpointer.p0.tdx.RawBuffer_i32_1_0t.i32(target("dx.RawBuffer", i32, 1, 0) %2, i32 1) [ "convergencectrl"(token %0) ]
  store i32 %conv30.i, ptr %29, align 4, !tbaa !7
  %30 = extractelement <3 x float> %hlsl.mul26.i, i64 0
  %conv32.i = fptoui float %30 to i32
  %31 = call noundef nonnull align 4 dereferenceable(4) ptr @llvm.dx.resource.getpointer.p0.tdx.RawBuffer_i32_1_0t.i32(target("dx.RawBuffer", i32, 1, 0) %2, i32 2) [ "convergencectrl"(token %0) ]
  store i32 %conv32.i, ptr %31, align 4, !tbaa !7
  %32 = extractelement <3 x float> %hlsl.mul26.i, i64 1
  %conv34.i = fptoui float %32 to i32
  %33 = call noundef nonnull align 4 dereferenceable(4) ptr @llvm.dx.resource.getpointer.p0.tdx.RawBuffer_i32_1_0t.i32(target("dx.RawBuffer", i32, 1, 0) %2, i32 3) [ "convergencectrl"(token %0) ]
  store i32 %conv34.i, ptr %33, align 4, !tbaa !7
  %34 = extractelement <3 x float> %hlsl.mul26.i, i64 2
  %conv36.i = fptoui float %34 to i32
  %35 = call noundef nonnull align 4 dereferenceable(4) ptr @llvm.dx.resource.getpointer.p0.tdx.RawBuffer_i32_1_0t.i32(target("dx.RawBuffer", i32, 1, 0) %2, i32 4) [ "convergencectrl"(token %0) ]
  store i32 %conv36.i, ptr %35, align 4, !tbaa !7
  %36 = extractelement <4 x float> %hlsl.mul27.i, i64 0
  %conv38.i = fptoui float %36 to i32
  %37 = call noundef nonnull align 4 dereferenceable(4) ptr @llvm.dx.resource.getpointer.p0.tdx.RawBuffer_i32_1_0t.i32(target("dx.RawBuffer", i32, 1, 0) %2, i32 5) [ "convergencectrl"(token %0) ]
  store i32 %conv38.i, ptr %37, align 4, !tbaa !7
  %38 = extractelement <4 x float> %hlsl.mul27.i, i64 2
  %conv40.i = fptoui float %38 to i32
  %39 = call noundef nonnull align 4 dereferenceable(4) ptr @llvm.dx.resource.getpointer.p0.tdx.RawBuffer_i32_1_0t.i32(target("dx.RawBuffer", i32, 1, 0) %2, i32 6) [ "convergencectrl"(token %0) ]
  store i32 %conv40.i, ptr %39, align 4, !tbaa !7
  %40 = extractelement <4 x float> %hlsl.mul27.i, i64 3
  %conv42.i = fptoui float %40 to i32
  %41 = call noundef nonnull align 4 dereferenceable(4) ptr @llvm.dx.resource.getpointer.p0.tdx.RawBuffer_i32_1_0t.i32(target("dx.RawBuffer", i32, 1, 0) %2, i32 7) [ "convergencectrl"(token %0) ]
  store i32 %conv42.i, ptr %41, align 4, !tbaa !7
  %42 = load i32, ptr %3, align 4, !tbaa !7
  %43 = load i32, ptr %4, align 4, !tbaa !7
  %44 = shl i32 %43, 1
  %45 = add i32 %44, %42
  %46 = icmp ult i32 %45, 6
  tail call void @llvm.assume(i1 %46)
  %matrixext.i = extractelement <6 x float> %vecinit16.i, i32 %45
  %conv46.i = fptoui float %matrixext.i to i32
  %47 = call noundef nonnull align 4 dereferenceable(4) ptr @llvm.dx.resource.getpointer.p0.tdx.RawBuffer_i32_1_0t.i32(target("dx.RawBuffer", i32, 1, 0) %2, i32 8) [ "convergencectrl"(token %0) ]
  store i32 %conv46.i, ptr %47, align 4, !tbaa !7
  ret void
}

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare <2 x float> @llvm.matrix.multiply.v2f32.v6f32.v3f32(<6 x float>, <3 x float>, i32 immarg, i32 immarg, i32 immarg) #2

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare <3 x float> @llvm.matrix.multiply.v3f32.v2f32.v6f32(<2 x float>, <6 x float>, i32 immarg, i32 immarg, i32 immarg) #2

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare <6 x float> @llvm.matrix.transpose.v6f32(<6 x float>, i32 immarg, i32 immarg) #2

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare <4 x float> @llvm.matrix.multiply.v4f32.v6f32.v6f32(<6 x float>, <6 x float>, i32 immarg, i32 immarg, i32 immarg) #2

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(inaccessiblemem: write)
declare void @llvm.assume(i1 noundef) #3

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(none)
declare target("dx.RawBuffer", i32, 0, 0) @llvm.dx.resource.handlefrombinding.tdx.RawBuffer_i32_0_0t(i32, i32, i32, i32, ptr) #4

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(none)
declare target("dx.RawBuffer", i32, 1, 0) @llvm.dx.resource.handlefrombinding.tdx.RawBuffer_i32_1_0t(i32, i32, i32, i32, ptr) #4

; Function Attrs: convergent mustprogress nocallback nofree nosync nounwind willreturn memory(none)
declare ptr @llvm.dx.resource.getpointer.p0.tdx.RawBuffer_i32_0_0t.i32(target("dx.RawBuffer", i32, 0, 0), i32) #0

; Function Attrs: convergent mustprogress nocallback nofree nosync nounwind willreturn memory(none)
declare ptr @llvm.dx.resource.getpointer.p0.tdx.RawBuffer_i32_1_0t.i32(target("dx.RawBuffer", i32, 1, 0), i32) #0

attributes #0 = { convergent mustprogress nocallback nofree nosync nounwind willreturn memory(none) }
attributes #1 = { convergent mustprogress nofree noinline norecurse nosync nounwind willreturn memory(readwrite, inaccessiblemem: write, target_mem: none) "hlsl.numthreads"="1,1,1" "hlsl.shader"="compute" "no-signed-zeros-fp-math"="true" "no-trapping-math"="true" "stack-protector-buffer-size"="8" }
attributes #2 = { mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none) }
attributes #3 = { mustprogress nocallback nofree nosync nounwind willreturn memory(inaccessiblemem: write) }
attributes #4 = { mustprogress nocallback nofree nosync nounwind willreturn memory(none) }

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
