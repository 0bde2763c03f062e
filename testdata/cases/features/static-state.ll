; A static variable belongs to one thread, and starts from its initialiser.
; Flags: -T cs_6_0
; In: 3 5 8 13
; Out: 2073 78906 6441538 0x9efa1d2

; ModuleID = 'static-state.hlsl'
source_filename = "static-state.hlsl"
target datalayout = "e-m:e-ve-p:32:32-i1:32-i8:8-i16:16-i32:32-i64:64-f16:16-f32:32-f64:64-n8:16:32:64"
target triple = "dxilv1.0-unknown-shadermodel6.0-compute"

@.str = private unnamed_addr constant [3 x i8] c"In\00", align 1
@.str.2 = private unnamed_addr constant [4 x i8] c"Out\00", align 1
@_ZL4seed = internal unnamed_addr global i32 0, align 4
@_ZL7history = internal unnamed_addr global [3 x i32] [i32 1, i32 2, i32 3], align 4

; Function Attrs: convergent mustprogress nocallback nofree nosync nounwind willreturn memory(none)
declare token @llvm.experimental.convergence.entry() #0

; Function Attrs: alwaysinline mustprogress nofree norecurse nosync nounwind willreturn memory(readwrite, inaccessiblemem: none, target_mem: none)
define hidden noundef i32 @_Z4nextRj(ptr noalias nofree noundef nonnull align 4 captures(none) dereferenceable(4) %calls) local_unnamed_addr #1 {
entry:
  %0 = load i32, ptr @_ZL4seed, align 4, !tbaa !7
  %mul = mul i32 %0, 5
  %rem = urem i32 %0, 3
  %arrayidx = getelementptr inbounds nuw [4 x i8], ptr @_ZL7history, i32 %rem
  %1 = load i32, ptr %arrayidx, align 4, !tbaa !7
  %add = add i32 %mul, %1
  store i32 %add, ptr @_ZL4seed, align 4, !tbaa !7
  %and = and i32 %add, 15
  %2 = load i32, ptr %calls, align 4, !tbaa !7
  %inc = add i32 %2, 1
  store i32 %inc, ptr %calls, align 4, !tbaa !7
  %rem1 = urem i32 %2, 3
  %arrayidx2 = getelementptr inbounds nuw [4 x i8], ptr @_ZL7history, i32 %rem1
  store i32 %and, ptr %arrayidx2, align 4, !tbaa !7
  ret i32 %add
}

; Function Attrs: convergent nofree noinline norecurse nosync nounwind memory(readwrite, inaccessiblemem: none, target_mem: none)
define void @main() local_unnamed_addr #2 {
entry:
  %0 = tail call token @llvm.experimental.convergence.entry()
  %1 = tail call target("dx.RawBuffer", i32, 0, 0) @llvm.dx.resource.handlefrombinding.tdx.RawBuffer_i32_0_0t(i32 0, i32 0, i32 1, i32 0, ptr nonnull @.str)
  %2 = call noundef nonnull align 4 dereferenceable(4) ptr @llvm.dx.resource.getpointer.p0.tdx.RawBuffer_i32_0_0t.i32(target("dx.RawBuffer", i32, 0, 0) %1, i32 0) [ "convergencectrl"(token %0) ]
  %3 = load i32, ptr %2, align 4, !tbaa !7
  %mul.i.i1 = mul i32 %3, 7
  store i32 %mul.i.i1, ptr @_ZL4seed, align 4, !tbaa !7
  %4 = tail call i32 @llvm.dx.flattened.thread.id.in.group()
  br label %for.cond.i

for.cond.i:                                       ; preds = %for.body.i, %entry
  %add.i.i3 = phi i32 [ %mul.i.i1, %entry ], [ %add.i.i, %for.body.i ]
  %calls.0.i = phi i32 [ %4, %entry ], [ %inc.i.i, %for.body.i ]
  %sum.0.i = phi i32 [ 0, %entry ], [ %xor.i, %for.body.i ]
  %n.0.i = phi i32 [ 0, %entry ], [ %inc.i, %for.body.i ]
  %5 = call token @llvm.experimental.convergence.loop() [ "convergencectrl"(token %0) ]
  %6 = call noundef nonnull align 4 dereferenceable(4) ptr @llvm.dx.resource.getpointer.p0.tdx.RawBuffer_i32_0_0t.i32(target("dx.RawBuffer", i32, 0, 0) %1, i32 %4) [ "convergencectrl"(token %5) ]
  %7 = load i32, ptr %6, align 4, !tbaa !7
  %cmp.i = icmp ult i32 %n.0.i, %7
  br i1 %cmp.i, label %for.body.i, label %_Z4mainj.exit

for.body.i:                                       ; preds = %for.cond.i
  %mul.i.i = mul i32 %add.i.i3, 5
  %rem.i.i = urem i32 %add.i.i3, 3
  %arrayidx.i.i = getelementptr inbounds nuw [4 x i8], ptr @_ZL7history, i32 %rem.i.i
  %8 = load i32, ptr %arrayidx.i.i, align 4, !tbaa !7, !noalias !8
  %add.i.i = add i32 %mul.i.i, %8
  store i32 %add.i.i, ptr @_ZL4seed, align 4, !tbaa !7, !noalias !8
  %and.i.i = and i32 %add.i.i, 15
  %inc.i.i = add i32 %calls.0.i, 1
  %rem1.i.i = urem i32 %calls.0.i, 3
  %arrayidx2.i.i = getelementptr inbounds nuw [4 x i8], ptr @_ZL7history, i32 %rem1.i.i
  store i32 %and.i.i, ptr %arrayidx2.i.i, align 4, !tbaa !7, !noalias !8
  %xor.i = xor i32 %add.i.i, %sum.0.i
  %inc.i = add nuw i32 %n.0.i, 1
  br label %for.cond.i, !llvm.loop !11

_Z4mainj.exit:                                    ; preds = %for.cond.i
  %9 = tail call target("dx.RawBuffer", i32, 1, 0) @llvm.dx.resource.handlefrombinding.tdx.RawBuffer_i32_1_0t(i32 0, i32 0, i32 1, i32 0, ptr nonnull @.str.2)
  %add.i = add i32 %sum.0.i, %calls.0.i
  %10 = call noundef nonnull align 4 dereferenceable(4) ptr @llvm.dx.resource.getpointer.p0.tdx.RawBuffer_i32_1_0t.i32(target("dx.RawBuffer", i32, 1, 0) %9, i32 %4) [ "convergencectrl"(token %0) ]
  store i32 %add.i, ptr %10, align 4, !tbaa !7
  ret void
}

; Function Attrs: mustprogress nofree nosync nounwind willreturn memory(none)
declare i32 @llvm.dx.flattened.thread.id.in.group() #3

; Function Attrs: convergent mustprogress nocallback nofree nosync nounwind willreturn memory(none)
declare token @llvm.experimental.convergence.loop() #0

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(none)
declare target("dx.RawBuffer", i32, 0, 0) @llvm.dx.resource.handlefrombinding.tdx.RawBuffer_i32_0_0t(i32, i32, i32, i32, ptr) #4

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(none)
declare target("dx.RawBuffer", i32, 1, 0) @llvm.dx.resource.handlefrombinding.tdx.RawBuffer_i32_1_0t(i32, i32, i32, i32, ptr) #4

; Function Attrs: convergent mustprogress nocallback nofree nosync nounwind willreturn memory(none)
declare ptr @llvm.dx.resource.getpointer.p0.tdx.RawBuffer_i32_0_0t.i32(target("dx.RawBuffer", i32, 0, 0), i32) #0

; Function Attrs: convergent mustprogress nocallback nofree nosync nounwind willreturn memory(none)
declare ptr @llvm.dx.resource.getpointer.p0.tdx.RawBuffer_i32_1_0t.i32(target("dx.RawBuffer", i32, 1, 0), i32) #0

attributes #0 = { convergent mustprogress nocallback nofree nosync nounwind willreturn memory(none) }
attributes #1 = { alwaysinline mustprogress nofree norecurse nosync nounwind willreturn memory(readwrite, inaccessiblemem: none, target_mem: none) "no-signed-zeros-fp-math"="true" "no-trapping-math"="true" "stack-protector-buffer-size"="8" }
attributes #2 = { convergent nofree noinline norecurse nosync nounwind memory(readwrite, inaccessiblemem: none, target_mem: none) "hlsl.numthreads"="4,1,1" "hlsl.shader"="compute" "no-signed-zeros-fp-math"="true" "no-trapping-math"="true" "stack-protector-buffer-size"="8" }
attributes #3 = { mustprogress nofree nosync nounwind willreturn memory(none) }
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
!8 = !{!9}
!9 = distinct !{!9, !10, !"_Z4nextRj: %calls"}
!10 = distinct !{!10, !"_Z4nextRj"}
!11 = distinct !{!11, !12}
!12 = !{!"llvm.loop.mustprogress"}
