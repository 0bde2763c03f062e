; Carries, shifts and comparisons cross the middle of a 64-bit number.
; Flags: -T cs_6_0
; In: 0xffffffff 1 0x80000003 0xfffffffe 36
; Out: 0x80000002 0 0x7ffffffd 7 0xffffffff 0xffffffff 0x7fffffff 0 3233 1

; ModuleID = 'long-integers.hlsl'
source_filename = "long-integers.hlsl"
target datalayout = "e-m:e-ve-p:32:32-i1:32-i8:8-i16:16-i32:32-i64:64-f16:16-f32:32-f64:64-n8:16:32:64"
target triple = "dxilv1.0-unknown-shadermodel6.0-compute"

@.str = private unnamed_addr constant [3 x i8] c"In\00", align 1
@_ZL3Out.0 = internal unnamed_addr global target("dx.RawBuffer", i32, 1, 0) poison, align 4
@.str.2 = private unnamed_addr constant [4 x i8] c"Out\00", align 1

; Function Attrs: convergent mustprogress nocallback nofree nosync nounwind willreturn memory(none)
declare token @llvm.experimental.convergence.entry() #0

; Function Attrs: alwaysinline convergent mustprogress nofree norecurse nosync nounwind willreturn memory(readwrite, argmem: write, inaccessiblemem: none, target_mem: none)
define hidden void @_Z3putjm(i32 noundef %index, i64 noundef %value) local_unnamed_addr #1 {
entry:
  %0 = tail call token @llvm.experimental.convergence.entry()
  %conv = trunc i64 %value to i32
  %mul = shl i32 %index, 1
  %1 = load target("dx.RawBuffer", i32, 1, 0), ptr @_ZL3Out.0, align 4, !tbaa !7
  %2 = call noundef nonnull align 4 dereferenceable(4) ptr @llvm.dx.resource.getpointer.p0.tdx.RawBuffer_i32_1_0t.i32(target("dx.RawBuffer", i32, 1, 0) %1, i32 %mul) [ "convergencectrl"(token %0) ]
  store i32 %conv, ptr %2, align 4, !tbaa !9
  %shr = lshr i64 %value, 32
  %conv2 = trunc nuw i64 %shr to i32
  %add = or disjoint i32 %mul, 1
  %3 = call noundef nonnull align 4 dereferenceable(4) ptr @llvm.dx.resource.getpointer.p0.tdx.RawBuffer_i32_1_0t.i32(target("dx.RawBuffer", i32, 1, 0) %1, i32 %add) [ "convergencectrl"(token %0) ]
  store i32 %conv2, ptr %3, align 4, !tbaa !9
  ret void
}

; Function Attrs: convergent mustprogress nofree noinline norecurse nosync nounwind willreturn memory(readwrite, inaccessiblemem: none, target_mem: none)
define void @main() local_unnamed_addr #2 {
entry:
  %0 = tail call token @llvm.experimental.convergence.entry()
  %1 = tail call target("dx.RawBuffer", i32, 0, 0) @llvm.dx.resource.handlefrombinding.tdx.RawBuffer_i32_0_0t(i32 0, i32 0, i32 1, i32 0, ptr nonnull @.str)
  %2 = tail call target("dx.RawBuffer", i32, 1, 0) @llvm.dx.resource.handlefrombinding.tdx.RawBuffer_i32_1_0t(i32 0, i32 0, i32 1, i32 0, ptr nonnull @.str.2)
  store target("dx.RawBuffer", i32, 1, 0) %2, ptr @_ZL3Out.0, align 4, !tbaa !7
  %3 = call noundef nonnull align 4 dereferenceable(4) ptr @llvm.dx.resource.getpointer.p0.tdx.RawBuffer_i32_0_0t.i32(target("dx.RawBuffer", i32, 0, 0) %1, i32 0) [ "convergencectrl"(token %0) ]
  %4 = load i32, ptr %3, align 4, !tbaa !9
  %conv.i = zext i32 %4 to i64
  %5 = call noundef nonnull align 4 dereferenceable(4) ptr @llvm.dx.resource.getpointer.p0.tdx.RawBuffer_i32_0_0t.i32(target("dx.RawBuffer", i32, 0, 0) %1, i32 1) [ "convergencectrl"(token %0) ]
  %6 = load i32, ptr %5, align 4, !tbaa !9
  %conv3.i = zext i32 %6 to i64
  %shl.i = shl nuw i64 %conv3.i, 32
  %or.i = or disjoint i64 %shl.i, %conv.i
  %7 = call noundef nonnull align 4 dereferenceable(4) ptr @llvm.dx.resource.getpointer.p0.tdx.RawBuffer_i32_0_0t.i32(target("dx.RawBuffer", i32, 0, 0) %1, i32 2) [ "convergencectrl"(token %0) ]
  %8 = load i32, ptr %7, align 4, !tbaa !9
  %conv5.i = zext i32 %8 to i64
  %9 = call noundef nonnull align 4 dereferenceable(4) ptr @llvm.dx.resource.getpointer.p0.tdx.RawBuffer_i32_0_0t.i32(target("dx.RawBuffer", i32, 0, 0) %1, i32 3) [ "convergencectrl"(token %0) ]
  %10 = load i32, ptr %9, align 4, !tbaa !9
  %conv7.i = zext i32 %10 to i64
  %shl8.i = shl nuw i64 %conv7.i, 32
  %or9.i = or disjoint i64 %shl8.i, %conv5.i
  %add.i = add i64 %or9.i, %or.i
  %conv.i43.i = trunc i64 %add.i to i32
  %11 = call noundef nonnull align 4 dereferenceable(4) ptr @llvm.dx.resource.getpointer.p0.tdx.RawBuffer_i32_1_0t.i32(target("dx.RawBuffer", i32, 1, 0) %2, i32 0) [ "convergencectrl"(token %0) ]
  store i32 %conv.i43.i, ptr %11, align 4, !tbaa !9
  %shr.i45.i = lshr i64 %add.i, 32
  %conv2.i46.i = trunc nuw i64 %shr.i45.i to i32
  %12 = call noundef nonnull align 4 dereferenceable(4) ptr @llvm.dx.resource.getpointer.p0.tdx.RawBuffer_i32_1_0t.i32(target("dx.RawBuffer", i32, 1, 0) %2, i32 1) [ "convergencectrl"(token %0) ]
  store i32 %conv2.i46.i, ptr %12, align 4, !tbaa !9
  %mul.i = mul i64 %or9.i, %or.i
  %conv.i38.i = trunc i64 %mul.i to i32
  %13 = call noundef nonnull align 4 dereferenceable(4) ptr @llvm.dx.resource.getpointer.p0.tdx.RawBuffer_i32_1_0t.i32(target("dx.RawBuffer", i32, 1, 0) %2, i32 2) [ "convergencectrl"(token %0) ]
  store i32 %conv.i38.i, ptr %13, align 4, !tbaa !9
  %shr.i40.i = lshr i64 %mul.i, 32
  %conv2.i41.i = trunc nuw i64 %shr.i40.i to i32
  %14 = call noundef nonnull align 4 dereferenceable(4) ptr @llvm.dx.resource.getpointer.p0.tdx.RawBuffer_i32_1_0t.i32(target("dx.RawBuffer", i32, 1, 0) %2, i32 3) [ "convergencectrl"(token %0) ]
  store i32 %conv2.i41.i, ptr %14, align 4, !tbaa !9
  %15 = call noundef nonnull align 4 dereferenceable(4) ptr @llvm.dx.resource.getpointer.p0.tdx.RawBuffer_i32_0_0t.i32(target("dx.RawBuffer", i32, 0, 0) %1, i32 4) [ "convergencectrl"(token %0) ]
  %16 = load i32, ptr %15, align 4, !tbaa !9
  %17 = and i32 %16, 63
  %shr.mask.i = zext nneg i32 %17 to i64
  %shr.i = ashr i64 %or9.i, %shr.mask.i
  %conv.i33.i = trunc i64 %shr.i to i32
  %18 = call noundef nonnull align 4 dereferenceable(4) ptr @llvm.dx.resource.getpointer.p0.tdx.RawBuffer_i32_1_0t.i32(target("dx.RawBuffer", i32, 1, 0) %2, i32 4) [ "convergencectrl"(token %0) ]
  store i32 %conv.i33.i, ptr %18, align 4, !tbaa !9
  %shr.i35.i = lshr i64 %shr.i, 32
  %conv2.i36.i = trunc nuw i64 %shr.i35.i to i32
  %19 = call noundef nonnull align 4 dereferenceable(4) ptr @llvm.dx.resource.getpointer.p0.tdx.RawBuffer_i32_1_0t.i32(target("dx.RawBuffer", i32, 1, 0) %2, i32 5) [ "convergencectrl"(token %0) ]
  store i32 %conv2.i36.i, ptr %19, align 4, !tbaa !9
  %div.i = udiv i64 %or9.i, %or.i
  %conv.i.i = trunc i64 %div.i to i32
  %20 = call noundef nonnull align 4 dereferenceable(4) ptr @llvm.dx.resource.getpointer.p0.tdx.RawBuffer_i32_1_0t.i32(target("dx.RawBuffer", i32, 1, 0) %2, i32 6) [ "convergencectrl"(token %0) ]
  store i32 %conv.i.i, ptr %20, align 4, !tbaa !9
  %shr.i.i = lshr i64 %div.i, 32
  %conv2.i.i = trunc nuw i64 %shr.i.i to i32
  %21 = call noundef nonnull align 4 dereferenceable(4) ptr @llvm.dx.resource.getpointer.p0.tdx.RawBuffer_i32_1_0t.i32(target("dx.RawBuffer", i32, 1, 0) %2, i32 7) [ "convergencectrl"(token %0) ]
  store i32 %conv2.i.i, ptr %21, align 4, !tbaa !9
  %elt.ctpop.i = tail call range(i64 1, 65) i64 @llvm.ctpop.i64(i64 %or.i)
  %conv.i1 = trunc nuw nsw i64 %elt.ctpop.i to i32
  %hlsl.firstbithigh.i = tail call i32 @llvm.dx.firstbituhigh.i64(i64 %or.i)
  %cmp.i2 = icmp eq i32 %hlsl.firstbithigh.i, -1
  %sub.i = sub i32 63, %hlsl.firstbithigh.i
  %22 = mul i32 %sub.i, 100
  %mul13.i = select i1 %cmp.i2, i32 -100, i32 %22
  %add14.i = add i32 %mul13.i, %conv.i1
  %23 = call noundef nonnull align 4 dereferenceable(4) ptr @llvm.dx.resource.getpointer.p0.tdx.RawBuffer_i32_1_0t.i32(target("dx.RawBuffer", i32, 1, 0) %2, i32 8) [ "convergencectrl"(token %0) ]
  store i32 %add14.i, ptr %23, align 4, !tbaa !9
  %cmp.i = icmp ult i64 %or.i, %or9.i
  %conv16.i = zext i1 %cmp.i to i32
  %cmp17.i = icmp slt i64 %or.i, %or9.i
  %mul19.i = select i1 %cmp17.i, i32 2, i32 0
  %add20.i = or disjoint i32 %mul19.i, %conv16.i
  %24 = call noundef nonnull align 4 dereferenceable(4) ptr @llvm.dx.resource.getpointer.p0.tdx.RawBuffer_i32_1_0t.i32(target("dx.RawBuffer", i32, 1, 0) %2, i32 9) [ "convergencectrl"(token %0) ]
  store i32 %add20.i, ptr %24, align 4, !tbaa !9
  ret void
}

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(none)
declare target("dx.RawBuffer", i32, 0, 0) @llvm.dx.resource.handlefrombinding.tdx.RawBuffer_i32_0_0t(i32, i32, i32, i32, ptr) #3

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(none)
declare target("dx.RawBuffer", i32, 1, 0) @llvm.dx.resource.handlefrombinding.tdx.RawBuffer_i32_1_0t(i32, i32, i32, i32, ptr) #3

; Function Attrs: convergent mustprogress nocallback nofree nosync nounwind willreturn memory(none)
declare ptr @llvm.dx.resource.getpointer.p0.tdx.RawBuffer_i32_1_0t.i32(target("dx.RawBuffer", i32, 1, 0), i32) #0

; Function Attrs: convergent mustprogress nocallback nofree nosync nounwind willreturn memory(none)
declare ptr @llvm.dx.resource.getpointer.p0.tdx.RawBuffer_i32_0_0t.i32(target("dx.RawBuffer", i32, 0, 0), i32) #0

; Function Attrs: mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare i64 @llvm.ctpop.i64(i64) #4

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(none)
declare i32 @llvm.dx.firstbituhigh.i64(i64) #3

attributes #0 = { convergent mustprogress nocallback nofree nosync nounwind willreturn memory(none) }
attributes #1 = { alwaysinline convergent mustprogress nofree norecurse nosync nounwind willreturn memory(readwrite, argmem: write, inaccessiblemem: none, target_mem: none) "no-signed-zeros-fp-math"="true" "no-trapping-math"="true" "stack-protector-buffer-size"="8" }
attributes #2 = { convergent mustprogress nofree noinline norecurse nosync nounwind willreturn memory(readwrite, inaccessiblemem: none, target_mem: none) "hlsl.numthreads"="1,1,1" "hlsl.shader"="compute" "no-signed-zeros-fp-math"="true" "no-trapping-math"="true" "stack-protector-buffer-size"="8" }
attributes #3 = { mustprogress nocallback nofree nosync nounwind willreturn memory(none) }
attributes #4 = { mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }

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
!7 = !{!8, !5, i64 0}
!8 = !{!"_ZTSN4hlsl18RWStructuredBufferIjEE", !5, i64 0, !5, i64 4}
!9 = !{!4, !4, i64 0}
