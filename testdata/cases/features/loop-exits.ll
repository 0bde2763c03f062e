; Each way out of two nested loops is taken by some thread.
; Flags: -T cs_6_0
; In: 0 7 12 30 31 101
; Out: 7 1007 3013 3029 29 45

; ModuleID = 'loop-exits.hlsl'
source_filename = "loop-exits.hlsl"
target datalayout = "e-m:e-ve-p:32:32-i1:32-i8:8-i16:16-i32:32-i64:64-f16:16-f32:32-f64:64-n8:16:32:64"
target triple = "dxilv1.0-unknown-shadermodel6.0-compute"

@.str = private unnamed_addr constant [3 x i8] c"In\00", align 1
@.str.2 = private unnamed_addr constant [4 x i8] c"Out\00", align 1

; Function Attrs: convergent mustprogress nocallback nofree nosync nounwind willreturn memory(none)
declare token @llvm.experimental.convergence.entry() #0

; Function Attrs: alwaysinline mustprogress nofree norecurse nosync nounwind willreturn memory(none)
define hidden noundef i32 @_Z6searchj(i32 noundef %goal) local_unnamed_addr #1 {
entry:
  %rem = urem i32 %goal, 5
  br label %for.body

for.body:                                         ; preds = %entry, %for.inc18
  %a.055 = phi i32 [ 1, %entry ], [ %inc19, %for.inc18 ]
  %steps.054 = phi i32 [ 0, %entry ], [ %steps.3, %for.inc18 ]
  %cmp1 = icmp eq i32 %a.055, %rem
  br i1 %cmp1, label %for.inc18, label %for.body5

for.body5:                                        ; preds = %for.body, %if.end9
  %b.052 = phi i32 [ %inc14, %if.end9 ], [ %a.055, %for.body ]
  %steps.151 = phi i32 [ %inc, %if.end9 ], [ %steps.054, %for.body ]
  %inc = add nuw nsw i32 %steps.151, 1
  %mul = mul nuw nsw i32 %b.052, %a.055
  %cmp6 = icmp eq i32 %mul, %goal
  br i1 %cmp6, label %cleanup20, label %if.end9

if.end9:                                          ; preds = %for.body5
  %cmp11 = icmp ule i32 %mul, %goal
  %inc14 = add nuw nsw i32 %b.052, 1
  %cmp3 = icmp samesign ult i32 %b.052, 11
  %or.cond = select i1 %cmp11, i1 %cmp3, i1 false
  br i1 %or.cond, label %for.body5, label %for.end, !llvm.loop !7

for.end:                                          ; preds = %if.end9
  %cmp15 = icmp ugt i32 %steps.151, 39
  br i1 %cmp15, label %.loopexit, label %for.inc18

for.inc18:                                        ; preds = %for.end, %for.body
  %steps.3 = phi i32 [ %steps.054, %for.body ], [ %inc, %for.end ]
  %inc19 = add nuw nsw i32 %a.055, 1
  %exitcond.not = icmp eq i32 %inc19, 8
  br i1 %exitcond.not, label %.loopexit, label %for.body, !llvm.loop !9

cleanup20:                                        ; preds = %for.body5
  %mul8 = mul nuw nsw i32 %a.055, 1000
  %add = add i32 %inc, %mul8
  br label %.loopexit

.loopexit:                                        ; preds = %for.end, %for.inc18, %cleanup20
  %0 = phi i32 [ %add, %cleanup20 ], [ %steps.3, %for.inc18 ], [ %inc, %for.end ]
  ret i32 %0
}

; Function Attrs: convergent nofree noinline norecurse nosync nounwind memory(readwrite, inaccessiblemem: none, target_mem: none)
define void @main() local_unnamed_addr #2 {
entry:
  %0 = tail call token @llvm.experimental.convergence.entry()
  %1 = tail call target("dx.RawBuffer", i32, 0, 0) @llvm.dx.resource.handlefrombinding.tdx.RawBuffer_i32_0_0t(i32 0, i32 0, i32 1, i32 0, ptr nonnull @.str)
  %2 = tail call i32 @llvm.dx.flattened.thread.id.in.group()
  %3 = call noundef nonnull align 4 dereferenceable(4) ptr @llvm.dx.resource.getpointer.p0.tdx.RawBuffer_i32_0_0t.i32(target("dx.RawBuffer", i32, 0, 0) %1, i32 %2) [ "convergencectrl"(token %0) ]
  %4 = load i32, ptr %3, align 4, !tbaa !11
  %rem.i.i = urem i32 %4, 5
  br label %for.body.i.i

for.body.i.i:                                     ; preds = %entry, %for.inc18.i.i
  %a.0.i.i16 = phi i32 [ 1, %entry ], [ %inc19.i.i, %for.inc18.i.i ]
  %steps.0.i.i15 = phi i32 [ 0, %entry ], [ %steps.3.i.i, %for.inc18.i.i ]
  %cmp1.i.i = icmp eq i32 %a.0.i.i16, %rem.i.i
  br i1 %cmp1.i.i, label %for.inc18.i.i, label %for.body5.i.i

for.body5.i.i:                                    ; preds = %for.body.i.i, %if.end9.i.i
  %b.0.i.i13 = phi i32 [ %inc14.i.i, %if.end9.i.i ], [ %a.0.i.i16, %for.body.i.i ]
  %steps.1.i.i12 = phi i32 [ %inc.i.i, %if.end9.i.i ], [ %steps.0.i.i15, %for.body.i.i ]
  %inc.i.i = add nuw nsw i32 %steps.1.i.i12, 1
  %mul.i.i = mul nuw nsw i32 %b.0.i.i13, %a.0.i.i16
  %cmp6.i.i = icmp eq i32 %mul.i.i, %4
  br i1 %cmp6.i.i, label %_Z4mainj.exit, label %if.end9.i.i

if.end9.i.i:                                      ; preds = %for.body5.i.i
  %cmp11.i.i = icmp ule i32 %mul.i.i, %4
  %inc14.i.i = add nuw nsw i32 %b.0.i.i13, 1
  %cmp3.i.i = icmp samesign ult i32 %b.0.i.i13, 11
  %or.cond = select i1 %cmp11.i.i, i1 %cmp3.i.i, i1 false
  br i1 %or.cond, label %for.body5.i.i, label %for.end.i.i, !llvm.loop !7

for.end.i.i:                                      ; preds = %if.end9.i.i
  %cmp15.i.i = icmp ugt i32 %steps.1.i.i12, 39
  br i1 %cmp15.i.i, label %.loopexit, label %for.inc18.i.i

for.inc18.i.i:                                    ; preds = %for.end.i.i, %for.body.i.i
  %steps.3.i.i = phi i32 [ %steps.0.i.i15, %for.body.i.i ], [ %inc.i.i, %for.end.i.i ]
  %inc19.i.i = add nuw nsw i32 %a.0.i.i16, 1
  %exitcond.not = icmp eq i32 %inc19.i.i, 8
  br i1 %exitcond.not, label %.loopexit, label %for.body.i.i, !llvm.loop !9

_Z4mainj.exit:                                    ; preds = %for.body5.i.i
  %mul8.i.i = mul nuw nsw i32 %a.0.i.i16, 1000
  %add.i.i = add i32 %inc.i.i, %mul8.i.i
  br label %.loopexit

.loopexit:                                        ; preds = %for.end.i.i, %for.inc18.i.i, %_Z4mainj.exit
  %5 = phi i32 [ %add.i.i, %_Z4mainj.exit ], [ %steps.3.i.i, %for.inc18.i.i ], [ %inc.i.i, %for.end.i.i ]
  %6 = tail call target("dx.RawBuffer", i32, 1, 0) @llvm.dx.resource.handlefrombinding.tdx.RawBuffer_i32_1_0t(i32 0, i32 0, i32 1, i32 0, ptr nonnull @.str.2)
  %7 = call noundef nonnull align 4 dereferenceable(4) ptr @llvm.dx.resource.getpointer.p0.tdx.RawBuffer_i32_1_0t.i32(target("dx.RawBuffer", i32, 1, 0) %6, i32 %2) [ "convergencectrl"(token %0) ]
  store i32 %5, ptr %7, align 4, !tbaa !11
  ret void
}

; Function Attrs: mustprogress nofree nosync nounwind willreturn memory(none)
declare i32 @llvm.dx.flattened.thread.id.in.group() #3

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(none)
declare target("dx.RawBuffer", i32, 0, 0) @llvm.dx.resource.handlefrombinding.tdx.RawBuffer_i32_0_0t(i32, i32, i32, i32, ptr) #4

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(none)
declare target("dx.RawBuffer", i32, 1, 0) @llvm.dx.resource.handlefrombinding.tdx.RawBuffer_i32_1_0t(i32, i32, i32, i32, ptr) #4

; Function Attrs: convergent mustprogress nocallback nofree nosync nounwind willreturn memory(none)
declare ptr @llvm.dx.resource.getpointer.p0.tdx.RawBuffer_i32_1_0t.i32(target("dx.RawBuffer", i32, 1, 0), i32) #0

; Function Attrs: convergent mustprogress nocallback nofree nosync nounwind willreturn memory(none)
declare ptr @llvm.dx.resource.getpointer.p0.tdx.RawBuffer_i32_0_0t.i32(target("dx.RawBuffer", i32, 0, 0), i32) #0

attributes #0 = { convergent mustprogress nocallback nofree nosync nounwind willreturn memory(none) }
attributes #1 = { alwaysinline mustprogress nofree norecurse nosync nounwind willreturn memory(none) "no-signed-zeros-fp-math"="true" "no-trapping-math"="true" "stack-protector-buffer-size"="8" }
attributes #2 = { convergent nofree noinline norecurse nosync nounwind memory(readwrite, inaccessiblemem: none, target_mem: none) "hlsl.numthreads"="6,1,1" "hlsl.shader"="compute" "no-signed-zeros-fp-math"="true" "no-trapping-math"="true" "stack-protector-buffer-size"="8" }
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
!7 = distinct !{!7, !8}
!8 = !{!"llvm.loop.mustprogress"}
!9 = distinct !{!9, !8, !10}
!10 = !{!"llvm.loop.unroll.disable"}
!11 = !{!4, !4, i64 0}
