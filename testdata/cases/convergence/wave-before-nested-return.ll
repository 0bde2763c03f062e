; Flags: -T cs_6_6
; In: 3
; Out: 802 802 802 801 801 801 801 802
; DXC: it counts the lanes after the loops.
; A `return` from a switch in two loops is inside both: only the lanes of one trip of each are counted.

; ModuleID = 'wave-before-nested-return.hlsl'
source_filename = "wave-before-nested-return.hlsl"
target datalayout = "e-m:e-ve-p:32:32-i1:32-i8:8-i16:16-i32:32-i64:64-f16:16-f32:32-f64:64-n8:16:32:64"
target triple = "dxilv1.6-unknown-shadermodel6.6-compute"

@_ZL2In.0 = internal unnamed_addr global target("dx.RawBuffer", i32, 0, 0) poison, align 4
@.str = private unnamed_addr constant [3 x i8] c"In\00", align 1
@.str.2 = private unnamed_addr constant [4 x i8] c"Out\00", align 1

; Function Attrs: convergent mustprogress nocallback nofree nosync nounwind willreturn memory(none)
declare token @llvm.experimental.convergence.entry() #0

; Function Attrs: alwaysinline convergent mustprogress nofree norecurse nosync nounwind willreturn memory(none)
define hidden noundef i32 @_Z5countv() local_unnamed_addr #1 {
entry:
  %0 = tail call token @llvm.experimental.convergence.entry()
  %1 = call i32 @llvm.dx.wave.active.countbits(i1 true) [ "convergencectrl"(token %0) ]
  ret i32 %1
}

; Function Attrs: convergent mustprogress nocallback nofree nosync nounwind willreturn memory(none)
declare i32 @llvm.dx.wave.active.countbits(i1) #0

; Function Attrs: alwaysinline convergent mustprogress nofree norecurse nosync nounwind willreturn memory(read, inaccessiblemem: none, target_mem: none)
define hidden noundef i32 @_Z5peersj(i32 noundef %id) local_unnamed_addr #2 {
entry:
  %0 = tail call token @llvm.experimental.convergence.entry()
  %1 = load target("dx.RawBuffer", i32, 0, 0), ptr @_ZL2In.0, align 4, !tbaa !7
  %rem = urem i32 %id, 7
  %cmp7 = icmp eq i32 %id, 2
  %conv.neg = sext i1 %cmp7 to i32
  br label %for.cond

for.cond:                                         ; preds = %for.inc11, %entry
  %outer.0 = phi i32 [ 0, %entry ], [ %inc12, %for.inc11 ]
  %2 = call token @llvm.experimental.convergence.loop() [ "convergencectrl"(token %0) ]
  %3 = call noundef nonnull align 4 dereferenceable(4) ptr @llvm.dx.resource.getpointer.p0.tdx.RawBuffer_i32_0_0t.i32(target("dx.RawBuffer", i32, 0, 0) %1, i32 0) [ "convergencectrl"(token %2) ]
  %4 = load i32, ptr %3, align 4, !tbaa !9
  %cmp = icmp ult i32 %outer.0, %4
  br i1 %cmp, label %for.cond2.preheader, label %.loopexit

for.cond2.preheader:                              ; preds = %for.cond
  %mul = mul i32 %outer.0, 3
  %add = sub i32 %mul, %rem
  br label %for.cond2

for.cond2:                                        ; preds = %for.body6, %for.cond2.preheader
  %inner.0 = phi i32 [ %inc, %for.body6 ], [ 0, %for.cond2.preheader ]
  %5 = call token @llvm.experimental.convergence.loop() [ "convergencectrl"(token %2) ]
  %6 = call noundef nonnull align 4 dereferenceable(4) ptr @llvm.dx.resource.getpointer.p0.tdx.RawBuffer_i32_0_0t.i32(target("dx.RawBuffer", i32, 0, 0) %1, i32 0) [ "convergencectrl"(token %5) ]
  %7 = load i32, ptr %6, align 4, !tbaa !9
  %cmp4.not = icmp ult i32 %inner.0, %7
  br i1 %cmp4.not, label %for.body6, label %for.inc11

for.body6:                                        ; preds = %for.cond2
  %sub = add i32 %add, %inner.0
  %cond16 = icmp eq i32 %sub, %conv.neg
  %inc = add nuw i32 %inner.0, 1
  br i1 %cond16, label %cleanup13, label %for.cond2, !llvm.loop !10

for.inc11:                                        ; preds = %for.cond2
  %inc12 = add nuw i32 %outer.0, 1
  br label %for.cond, !llvm.loop !12

cleanup13:                                        ; preds = %for.body6
  %8 = call noundef i32 @llvm.dx.wave.active.countbits(i1 true) [ "convergencectrl"(token %5) ]
  br label %.loopexit

.loopexit:                                        ; preds = %for.cond, %cleanup13
  %9 = phi i32 [ %8, %cleanup13 ], [ 0, %for.cond ]
  ret i32 %9
}

; Function Attrs: convergent mustprogress nocallback nofree nosync nounwind willreturn memory(none)
declare token @llvm.experimental.convergence.loop() #0

; Function Attrs: convergent nofree noinline norecurse nosync nounwind memory(readwrite, inaccessiblemem: none, target_mem: none)
define void @main() local_unnamed_addr #3 {
entry:
  %0 = tail call token @llvm.experimental.convergence.entry()
  %1 = tail call target("dx.RawBuffer", i32, 0, 0) @llvm.dx.resource.handlefrombinding.tdx.RawBuffer_i32_0_0t(i32 0, i32 0, i32 1, i32 0, ptr nonnull @.str)
  store target("dx.RawBuffer", i32, 0, 0) %1, ptr @_ZL2In.0, align 4, !tbaa !7
  %2 = tail call i32 @llvm.dx.flattened.thread.id.in.group()
  %rem.i.i = urem i32 %2, 7
  %cmp7.i.i = icmp eq i32 %2, 2
  %conv.neg.i.i = sext i1 %cmp7.i.i to i32
  br label %for.cond.i.i

for.cond.i.i:                                     ; preds = %for.inc11.i.i, %entry
  %outer.0.i.i = phi i32 [ 0, %entry ], [ %inc12.i.i, %for.inc11.i.i ]
  %3 = call token @llvm.experimental.convergence.loop() [ "convergencectrl"(token %0) ]
  %4 = call noundef nonnull align 4 dereferenceable(4) ptr @llvm.dx.resource.getpointer.p0.tdx.RawBuffer_i32_0_0t.i32(target("dx.RawBuffer", i32, 0, 0) %1, i32 0) [ "convergencectrl"(token %3) ]
  %5 = load i32, ptr %4, align 4, !tbaa !9
  %cmp.i.i = icmp ult i32 %outer.0.i.i, %5
  br i1 %cmp.i.i, label %for.cond2.i.i.preheader, label %.loopexit

for.cond2.i.i.preheader:                          ; preds = %for.cond.i.i
  %mul.i.i = mul i32 %outer.0.i.i, 3
  %add.i.i = sub i32 %mul.i.i, %rem.i.i
  br label %for.cond2.i.i

for.cond2.i.i:                                    ; preds = %for.body6.i.i, %for.cond2.i.i.preheader
  %inner.0.i.i = phi i32 [ %inc.i.i, %for.body6.i.i ], [ 0, %for.cond2.i.i.preheader ]
  %6 = call token @llvm.experimental.convergence.loop() [ "convergencectrl"(token %3) ]
  %7 = call noundef nonnull align 4 dereferenceable(4) ptr @llvm.dx.resource.getpointer.p0.tdx.RawBuffer_i32_0_0t.i32(target("dx.RawBuffer", i32, 0, 0) %1, i32 0) [ "convergencectrl"(token %6) ]
  %8 = load i32, ptr %7, align 4, !tbaa !9
  %cmp4.not.i.i = icmp ult i32 %inner.0.i.i, %8
  br i1 %cmp4.not.i.i, label %for.body6.i.i, label %for.inc11.i.i

for.body6.i.i:                                    ; preds = %for.cond2.i.i
  %sub.i.i = add i32 %add.i.i, %inner.0.i.i
  %cond16.i.i = icmp eq i32 %sub.i.i, %conv.neg.i.i
  %inc.i.i = add nuw i32 %inner.0.i.i, 1
  br i1 %cond16.i.i, label %_Z4mainj.exit, label %for.cond2.i.i, !llvm.loop !10

for.inc11.i.i:                                    ; preds = %for.cond2.i.i
  %inc12.i.i = add nuw i32 %outer.0.i.i, 1
  br label %for.cond.i.i, !llvm.loop !12

_Z4mainj.exit:                                    ; preds = %for.body6.i.i
  %9 = call noundef i32 @llvm.dx.wave.active.countbits(i1 true) [ "convergencectrl"(token %6) ]
  br label %.loopexit

.loopexit:                                        ; preds = %for.cond.i.i, %_Z4mainj.exit
  %10 = phi i32 [ %9, %_Z4mainj.exit ], [ 0, %for.cond.i.i ]
  %11 = tail call target("dx.RawBuffer", i32, 1, 0) @llvm.dx.resource.handlefrombinding.tdx.RawBuffer_i32_1_0t(i32 0, i32 0, i32 1, i32 0, ptr nonnull @.str.2)
  %12 = call noundef i32 @llvm.dx.wave.active.countbits(i1 true) [ "convergencectrl"(token %0) ]
  %mul.i = mul i32 %12, 100
  %add.i = add i32 %mul.i, %10
  %13 = call noundef nonnull align 4 dereferenceable(4) ptr @llvm.dx.resource.getpointer.p0.tdx.RawBuffer_i32_1_0t.i32(target("dx.RawBuffer", i32, 1, 0) %11, i32 %2) [ "convergencectrl"(token %0) ]
  store i32 %add.i, ptr %13, align 4, !tbaa !9
  ret void
}

; Function Attrs: mustprogress nofree nosync nounwind willreturn memory(none)
declare i32 @llvm.dx.flattened.thread.id.in.group() #4

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(none)
declare target("dx.RawBuffer", i32, 0, 0) @llvm.dx.resource.handlefrombinding.tdx.RawBuffer_i32_0_0t(i32, i32, i32, i32, ptr) #5

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(none)
declare target("dx.RawBuffer", i32, 1, 0) @llvm.dx.resource.handlefrombinding.tdx.RawBuffer_i32_1_0t(i32, i32, i32, i32, ptr) #5

; Function Attrs: convergent mustprogress nocallback nofree nosync nounwind willreturn memory(none)
declare ptr @llvm.dx.resource.getpointer.p0.tdx.RawBuffer_i32_0_0t.i32(target("dx.RawBuffer", i32, 0, 0), i32) #0

; Function Attrs: convergent mustprogress nocallback nofree nosync nounwind willreturn memory(none)
declare ptr @llvm.dx.resource.getpointer.p0.tdx.RawBuffer_i32_1_0t.i32(target("dx.RawBuffer", i32, 1, 0), i32) #0

attributes #0 = { convergent mustprogress nocallback nofree nosync nounwind willreturn memory(none) }
attributes #1 = { alwaysinline convergent mustprogress nofree norecurse nosync nounwind willreturn memory(none) "no-signed-zeros-fp-math"="true" "no-trapping-math"="true" "stack-protector-buffer-size"="8" }
attributes #2 = { alwaysinline convergent mustprogress nofree norecurse nosync nounwind willreturn memory(read, inaccessiblemem: none, target_mem: none) "no-signed-zeros-fp-math"="true" "no-trapping-math"="true" "stack-protector-buffer-size"="8" }
attributes #3 = { convergent nofree noinline norecurse nosync nounwind memory(readwrite, inaccessiblemem: none, target_mem: none) "hlsl.numthreads"="8,1,1" "hlsl.shader"="compute" "no-signed-zeros-fp-math"="true" "no-trapping-math"="true" "stack-protector-buffer-size"="8" }
attributes #4 = { mustprogress nofree nosync nounwind willreturn memory(none) }
attributes #5 = { mustprogress nocallback nofree nosync nounwind willreturn memory(none) }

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
!8 = !{!"_ZTSN4hlsl16StructuredBufferIjEE", !5, i64 0}
!9 = !{!4, !4, i64 0}
!10 = distinct !{!10, !11}
!11 = !{!"llvm.loop.mustprogress"}
!12 = distinct !{!12, !11}
