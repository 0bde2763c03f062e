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
  %cmp1 = icmp eq i32 %rem, 1
  br i1 %cmp1, label %for.body5.1.preheader, label %for.body5.preheader

for.body5.preheader:                              ; preds = %entry
  %umin = tail call i32 @llvm.umin.i32(i32 %goal, i32 10)
  %0 = add nuw nsw i32 %umin, 1
  br label %for.body5

for.body5:                                        ; preds = %for.body5.preheader, %if.end9
  %b.052 = phi i32 [ %inc14, %if.end9 ], [ 1, %for.body5.preheader ]
  %steps.151 = phi i32 [ %inc, %if.end9 ], [ 0, %for.body5.preheader ]
  %inc = add nuw nsw i32 %steps.151, 1
  %cmp6 = icmp eq i32 %b.052, %goal
  br i1 %cmp6, label %cleanup20, label %if.end9

if.end9:                                          ; preds = %for.body5
  %inc14 = add nuw nsw i32 %b.052, 1
  %exitcond79.not = icmp eq i32 %steps.151, %umin
  br i1 %exitcond79.not, label %for.inc18, label %for.body5, !llvm.loop !7

for.inc18:                                        ; preds = %if.end9
  %cmp1.1 = icmp eq i32 %rem, 2
  br i1 %cmp1.1, label %for.body5.preheader.2, label %for.body5.1.preheader

for.body5.1.preheader:                            ; preds = %entry, %for.inc18
  %steps.151.1.ph = phi i32 [ %0, %for.inc18 ], [ 0, %entry ]
  br label %for.body5.1

for.body5.1:                                      ; preds = %for.body5.1.preheader, %if.end9.1
  %b.052.1 = phi i32 [ %inc14.1, %if.end9.1 ], [ 2, %for.body5.1.preheader ]
  %steps.151.1 = phi i32 [ %inc.1, %if.end9.1 ], [ %steps.151.1.ph, %for.body5.1.preheader ]
  %inc.1 = add nuw nsw i32 %steps.151.1, 1
  %mul.1 = shl nuw nsw i32 %b.052.1, 1
  %cmp6.1 = icmp eq i32 %mul.1, %goal
  br i1 %cmp6.1, label %cleanup20, label %if.end9.1

if.end9.1:                                        ; preds = %for.body5.1
  %cmp11.1 = icmp ule i32 %mul.1, %goal
  %inc14.1 = add nuw nsw i32 %b.052.1, 1
  %cmp3.1 = icmp samesign ult i32 %b.052.1, 11
  %or.cond.1 = select i1 %cmp11.1, i1 %cmp3.1, i1 false
  br i1 %or.cond.1, label %for.body5.1, label %for.end.1, !llvm.loop !7

for.end.1:                                        ; preds = %if.end9.1
  %cmp15.1 = icmp ugt i32 %steps.151.1, 39
  br i1 %cmp15.1, label %.loopexit, label %for.inc18.1

for.inc18.1:                                      ; preds = %for.end.1
  %cmp1.2 = icmp eq i32 %rem, 3
  br i1 %cmp1.2, label %for.body5.3.preheader, label %for.body5.preheader.2

for.body5.preheader.2:                            ; preds = %for.inc18, %for.inc18.1
  %steps.3.188 = phi i32 [ %inc.1, %for.inc18.1 ], [ %0, %for.inc18 ]
  %1 = add nsw i32 %steps.3.188, -2
  %.neg = mul i32 %goal, -1431655765
  %2 = add i32 %.neg, %1
  %3 = mul i32 %goal, -1431655765
  %exitcond78127 = icmp eq i32 %3, 3
  br i1 %exitcond78127, label %cleanup20, label %if.end9.2

for.body5.2:                                      ; preds = %if.end9.2
  %inc14.2 = add nuw nsw i32 %b.052.2128, 1
  %exitcond78 = icmp eq i32 %inc14.2, %3
  br i1 %exitcond78, label %cleanup20, label %if.end9.2, !llvm.loop !7

if.end9.2:                                        ; preds = %for.body5.preheader.2, %for.body5.2
  %steps.151.2129 = phi i32 [ %inc.2, %for.body5.2 ], [ %steps.3.188, %for.body5.preheader.2 ]
  %b.052.2128 = phi i32 [ %inc14.2, %for.body5.2 ], [ 3, %for.body5.preheader.2 ]
  %inc.2 = add nuw nsw i32 %steps.151.2129, 1
  %mul.2 = mul nuw nsw i32 %b.052.2128, 3
  %cmp11.2 = icmp ule i32 %mul.2, %goal
  %cmp3.2 = icmp samesign ult i32 %b.052.2128, 11
  %or.cond.2 = select i1 %cmp11.2, i1 %cmp3.2, i1 false
  br i1 %or.cond.2, label %for.body5.2, label %for.end.2, !llvm.loop !7

for.end.2:                                        ; preds = %if.end9.2
  %cmp15.2 = icmp ugt i32 %steps.151.2129, 39
  br i1 %cmp15.2, label %.loopexit, label %for.inc18.2

for.inc18.2:                                      ; preds = %for.end.2
  %cmp1.3 = icmp eq i32 %rem, 4
  br i1 %cmp1.3, label %for.body5.preheader.4, label %for.body5.3.preheader

for.body5.3.preheader:                            ; preds = %for.inc18.1, %for.inc18.2
  %steps.151.3.ph = phi i32 [ %inc.2, %for.inc18.2 ], [ %inc.1, %for.inc18.1 ]
  br label %for.body5.3

for.body5.3:                                      ; preds = %for.body5.3.preheader, %if.end9.3
  %b.052.3 = phi i32 [ %inc14.3, %if.end9.3 ], [ 4, %for.body5.3.preheader ]
  %steps.151.3 = phi i32 [ %inc.3, %if.end9.3 ], [ %steps.151.3.ph, %for.body5.3.preheader ]
  %inc.3 = add nuw nsw i32 %steps.151.3, 1
  %mul.3 = shl nuw nsw i32 %b.052.3, 2
  %cmp6.3 = icmp eq i32 %mul.3, %goal
  br i1 %cmp6.3, label %cleanup20, label %if.end9.3

if.end9.3:                                        ; preds = %for.body5.3
  %cmp11.3 = icmp ule i32 %mul.3, %goal
  %inc14.3 = add nuw nsw i32 %b.052.3, 1
  %cmp3.3 = icmp samesign ult i32 %b.052.3, 11
  %or.cond.3 = select i1 %cmp11.3, i1 %cmp3.3, i1 false
  br i1 %or.cond.3, label %for.body5.3, label %for.end.3, !llvm.loop !7

for.end.3:                                        ; preds = %if.end9.3
  %cmp15.3 = icmp ugt i32 %steps.151.3, 39
  br i1 %cmp15.3, label %.loopexit, label %for.body5.preheader.4

for.body5.preheader.4:                            ; preds = %for.end.3, %for.inc18.2
  %steps.3.3 = phi i32 [ %inc.2, %for.inc18.2 ], [ %inc.3, %for.end.3 ]
  %4 = add nsw i32 %steps.3.3, -4
  %.neg81 = mul i32 %goal, -858993459
  %5 = add i32 %.neg81, %4
  %6 = mul i32 %goal, -858993459
  %exitcond77130 = icmp eq i32 %6, 5
  br i1 %exitcond77130, label %cleanup20, label %if.end9.4

for.body5.4:                                      ; preds = %if.end9.4
  %inc14.4 = add nuw nsw i32 %b.052.4131, 1
  %exitcond77 = icmp eq i32 %inc14.4, %6
  br i1 %exitcond77, label %cleanup20, label %if.end9.4, !llvm.loop !7

if.end9.4:                                        ; preds = %for.body5.preheader.4, %for.body5.4
  %steps.151.4132 = phi i32 [ %inc.4, %for.body5.4 ], [ %steps.3.3, %for.body5.preheader.4 ]
  %b.052.4131 = phi i32 [ %inc14.4, %for.body5.4 ], [ 5, %for.body5.preheader.4 ]
  %inc.4 = add nuw nsw i32 %steps.151.4132, 1
  %mul.4 = mul nuw nsw i32 %b.052.4131, 5
  %cmp11.4 = icmp ule i32 %mul.4, %goal
  %cmp3.4 = icmp samesign ult i32 %b.052.4131, 11
  %or.cond.4 = select i1 %cmp11.4, i1 %cmp3.4, i1 false
  br i1 %or.cond.4, label %for.body5.4, label %for.end.4, !llvm.loop !7

for.end.4:                                        ; preds = %if.end9.4
  %cmp15.4 = icmp ugt i32 %steps.151.4132, 39
  br i1 %cmp15.4, label %.loopexit, label %for.body5.5

for.body5.5:                                      ; preds = %for.end.4, %if.end9.5
  %b.052.5 = phi i32 [ %inc14.5, %if.end9.5 ], [ 6, %for.end.4 ]
  %steps.151.5 = phi i32 [ %inc.5, %if.end9.5 ], [ %inc.4, %for.end.4 ]
  %inc.5 = add nuw nsw i32 %steps.151.5, 1
  %mul.5 = mul nuw nsw i32 %b.052.5, 6
  %cmp6.5 = icmp eq i32 %mul.5, %goal
  br i1 %cmp6.5, label %cleanup20, label %if.end9.5

if.end9.5:                                        ; preds = %for.body5.5
  %cmp11.5 = icmp ule i32 %mul.5, %goal
  %inc14.5 = add nuw nsw i32 %b.052.5, 1
  %cmp3.5 = icmp samesign ult i32 %b.052.5, 11
  %or.cond.5 = select i1 %cmp11.5, i1 %cmp3.5, i1 false
  br i1 %or.cond.5, label %for.body5.5, label %for.end.5, !llvm.loop !7

for.end.5:                                        ; preds = %if.end9.5
  %cmp15.5 = icmp ugt i32 %steps.151.5, 39
  br i1 %cmp15.5, label %.loopexit, label %for.body5.preheader.6

for.body5.preheader.6:                            ; preds = %for.end.5
  %7 = add nsw i32 %steps.151.5, -5
  %.neg82 = mul i32 %goal, -1227133513
  %8 = add i32 %.neg82, %7
  %9 = mul i32 %goal, -1227133513
  %exitcond133 = icmp eq i32 %9, 7
  br i1 %exitcond133, label %cleanup20, label %if.end9.6

for.body5.6:                                      ; preds = %if.end9.6
  %inc14.6 = add nuw nsw i32 %b.052.6134, 1
  %exitcond = icmp eq i32 %inc14.6, %9
  br i1 %exitcond, label %cleanup20, label %if.end9.6, !llvm.loop !7

if.end9.6:                                        ; preds = %for.body5.preheader.6, %for.body5.6
  %steps.151.6135 = phi i32 [ %inc.6, %for.body5.6 ], [ %inc.5, %for.body5.preheader.6 ]
  %b.052.6134 = phi i32 [ %inc14.6, %for.body5.6 ], [ 7, %for.body5.preheader.6 ]
  %inc.6 = add nuw nsw i32 %steps.151.6135, 1
  %mul.6 = mul nuw nsw i32 %b.052.6134, 7
  %cmp11.6 = icmp ule i32 %mul.6, %goal
  %cmp3.6 = icmp samesign ult i32 %b.052.6134, 11
  %or.cond.6 = select i1 %cmp11.6, i1 %cmp3.6, i1 false
  br i1 %or.cond.6, label %for.body5.6, label %.loopexit, !llvm.loop !7

cleanup20:                                        ; preds = %for.body5, %for.body5.1, %for.body5.2, %for.body5.3, %for.body5.4, %for.body5.5, %for.body5.6, %for.body5.preheader.2, %for.body5.preheader.4, %for.body5.preheader.6
  %a.055.lcssa = phi i32 [ 3000, %for.body5.preheader.2 ], [ 6000, %for.body5.5 ], [ 5000, %for.body5.preheader.4 ], [ 2000, %for.body5.1 ], [ 7000, %for.body5.preheader.6 ], [ 4000, %for.body5.3 ], [ 3000, %for.body5.2 ], [ 7000, %for.body5.6 ], [ 5000, %for.body5.4 ], [ 1000, %for.body5 ]
  %inc.lcssa = phi i32 [ %2, %for.body5.preheader.2 ], [ %inc.5, %for.body5.5 ], [ %5, %for.body5.preheader.4 ], [ %inc.1, %for.body5.1 ], [ %8, %for.body5.preheader.6 ], [ %inc.3, %for.body5.3 ], [ %2, %for.body5.2 ], [ %8, %for.body5.6 ], [ %5, %for.body5.4 ], [ %inc, %for.body5 ]
  %add = add i32 %inc.lcssa, %a.055.lcssa
  br label %.loopexit

.loopexit:                                        ; preds = %if.end9.6, %for.end.1, %for.end.2, %for.end.3, %for.end.4, %for.end.5, %cleanup20
  %10 = phi i32 [ %add, %cleanup20 ], [ %inc.5, %for.end.5 ], [ %inc.3, %for.end.3 ], [ %inc.1, %for.end.1 ], [ %inc.4, %for.end.4 ], [ %inc.2, %for.end.2 ], [ %inc.6, %if.end9.6 ]
  ret i32 %10
}

; Function Attrs: convergent nofree noinline norecurse nosync nounwind memory(readwrite, inaccessiblemem: none, target_mem: none)
define void @main() local_unnamed_addr #2 {
entry:
  %0 = tail call token @llvm.experimental.convergence.entry()
  %1 = tail call target("dx.RawBuffer", i32, 0, 0) @llvm.dx.resource.handlefrombinding.tdx.RawBuffer_i32_0_0t(i32 0, i32 0, i32 1, i32 0, ptr nonnull @.str)
  %2 = tail call i32 @llvm.dx.flattened.thread.id.in.group()
  %3 = call noundef nonnull align 4 dereferenceable(4) ptr @llvm.dx.resource.getpointer.p0.tdx.RawBuffer_i32_0_0t.i32(target("dx.RawBuffer", i32, 0, 0) %1, i32 %2) [ "convergencectrl"(token %0) ]
  %4 = load i32, ptr %3, align 4, !tbaa !9
  %rem.i.i = urem i32 %4, 5
  %cmp1.i.i = icmp eq i32 %rem.i.i, 1
  br i1 %cmp1.i.i, label %for.body5.i.i.1.preheader, label %for.body5.i.i.preheader

for.body5.i.i.preheader:                          ; preds = %entry
  %umin = tail call i32 @llvm.umin.i32(i32 %4, i32 10)
  %5 = add nuw nsw i32 %umin, 1
  br label %for.body5.i.i

for.body5.i.i:                                    ; preds = %for.body5.i.i.preheader, %if.end9.i.i
  %b.0.i.i13 = phi i32 [ %inc14.i.i, %if.end9.i.i ], [ 1, %for.body5.i.i.preheader ]
  %steps.1.i.i12 = phi i32 [ %inc.i.i, %if.end9.i.i ], [ 0, %for.body5.i.i.preheader ]
  %inc.i.i = add nuw nsw i32 %steps.1.i.i12, 1
  %cmp6.i.i = icmp eq i32 %b.0.i.i13, %4
  br i1 %cmp6.i.i, label %_Z4mainj.exit, label %if.end9.i.i

if.end9.i.i:                                      ; preds = %for.body5.i.i
  %inc14.i.i = add nuw nsw i32 %b.0.i.i13, 1
  %exitcond40.not = icmp eq i32 %steps.1.i.i12, %umin
  br i1 %exitcond40.not, label %for.inc18.i.i, label %for.body5.i.i, !llvm.loop !7

for.inc18.i.i:                                    ; preds = %if.end9.i.i
  %cmp1.i.i.1 = icmp eq i32 %rem.i.i, 2
  br i1 %cmp1.i.i.1, label %for.body5.i.i.preheader.2, label %for.body5.i.i.1.preheader

for.body5.i.i.1.preheader:                        ; preds = %entry, %for.inc18.i.i
  %steps.1.i.i12.1.ph = phi i32 [ %5, %for.inc18.i.i ], [ 0, %entry ]
  br label %for.body5.i.i.1

for.body5.i.i.1:                                  ; preds = %for.body5.i.i.1.preheader, %if.end9.i.i.1
  %b.0.i.i13.1 = phi i32 [ %inc14.i.i.1, %if.end9.i.i.1 ], [ 2, %for.body5.i.i.1.preheader ]
  %steps.1.i.i12.1 = phi i32 [ %inc.i.i.1, %if.end9.i.i.1 ], [ %steps.1.i.i12.1.ph, %for.body5.i.i.1.preheader ]
  %inc.i.i.1 = add nuw nsw i32 %steps.1.i.i12.1, 1
  %mul.i.i.1 = shl nuw nsw i32 %b.0.i.i13.1, 1
  %cmp6.i.i.1 = icmp eq i32 %mul.i.i.1, %4
  br i1 %cmp6.i.i.1, label %_Z4mainj.exit, label %if.end9.i.i.1

if.end9.i.i.1:                                    ; preds = %for.body5.i.i.1
  %cmp11.i.i.1 = icmp ule i32 %mul.i.i.1, %4
  %inc14.i.i.1 = add nuw nsw i32 %b.0.i.i13.1, 1
  %cmp3.i.i.1 = icmp samesign ult i32 %b.0.i.i13.1, 11
  %or.cond.1 = select i1 %cmp11.i.i.1, i1 %cmp3.i.i.1, i1 false
  br i1 %or.cond.1, label %for.body5.i.i.1, label %for.end.i.i.1, !llvm.loop !7

for.end.i.i.1:                                    ; preds = %if.end9.i.i.1
  %cmp15.i.i.1 = icmp ugt i32 %steps.1.i.i12.1, 39
  br i1 %cmp15.i.i.1, label %.loopexit, label %for.inc18.i.i.1

for.inc18.i.i.1:                                  ; preds = %for.end.i.i.1
  %cmp1.i.i.2 = icmp eq i32 %rem.i.i, 3
  br i1 %cmp1.i.i.2, label %for.body5.i.i.3.preheader, label %for.body5.i.i.preheader.2

for.body5.i.i.preheader.2:                        ; preds = %for.inc18.i.i, %for.inc18.i.i.1
  %steps.3.i.i.150 = phi i32 [ %inc.i.i.1, %for.inc18.i.i.1 ], [ %5, %for.inc18.i.i ]
  %6 = add nsw i32 %steps.3.i.i.150, -2
  %.neg = mul i32 %4, -1431655765
  %7 = add i32 %.neg, %6
  %8 = mul i32 %4, -1431655765
  %exitcond3989 = icmp eq i32 %8, 3
  br i1 %exitcond3989, label %_Z4mainj.exit, label %if.end9.i.i.2

for.body5.i.i.2:                                  ; preds = %if.end9.i.i.2
  %inc14.i.i.2 = add nuw nsw i32 %b.0.i.i13.290, 1
  %exitcond39 = icmp eq i32 %inc14.i.i.2, %8
  br i1 %exitcond39, label %_Z4mainj.exit, label %if.end9.i.i.2, !llvm.loop !7

if.end9.i.i.2:                                    ; preds = %for.body5.i.i.preheader.2, %for.body5.i.i.2
  %steps.1.i.i12.291 = phi i32 [ %inc.i.i.2, %for.body5.i.i.2 ], [ %steps.3.i.i.150, %for.body5.i.i.preheader.2 ]
  %b.0.i.i13.290 = phi i32 [ %inc14.i.i.2, %for.body5.i.i.2 ], [ 3, %for.body5.i.i.preheader.2 ]
  %inc.i.i.2 = add nuw nsw i32 %steps.1.i.i12.291, 1
  %mul.i.i.2 = mul nuw nsw i32 %b.0.i.i13.290, 3
  %cmp11.i.i.2 = icmp ule i32 %mul.i.i.2, %4
  %cmp3.i.i.2 = icmp samesign ult i32 %b.0.i.i13.290, 11
  %or.cond.2 = select i1 %cmp11.i.i.2, i1 %cmp3.i.i.2, i1 false
  br i1 %or.cond.2, label %for.body5.i.i.2, label %for.end.i.i.2, !llvm.loop !7

for.end.i.i.2:                                    ; preds = %if.end9.i.i.2
  %cmp15.i.i.2 = icmp ugt i32 %steps.1.i.i12.291, 39
  br i1 %cmp15.i.i.2, label %.loopexit, label %for.inc18.i.i.2

for.inc18.i.i.2:                                  ; preds = %for.end.i.i.2
  %cmp1.i.i.3 = icmp eq i32 %rem.i.i, 4
  br i1 %cmp1.i.i.3, label %for.body5.i.i.preheader.4, label %for.body5.i.i.3.preheader

for.body5.i.i.3.preheader:                        ; preds = %for.inc18.i.i.1, %for.inc18.i.i.2
  %steps.1.i.i12.3.ph = phi i32 [ %inc.i.i.2, %for.inc18.i.i.2 ], [ %inc.i.i.1, %for.inc18.i.i.1 ]
  br label %for.body5.i.i.3

for.body5.i.i.3:                                  ; preds = %for.body5.i.i.3.preheader, %if.end9.i.i.3
  %b.0.i.i13.3 = phi i32 [ %inc14.i.i.3, %if.end9.i.i.3 ], [ 4, %for.body5.i.i.3.preheader ]
  %steps.1.i.i12.3 = phi i32 [ %inc.i.i.3, %if.end9.i.i.3 ], [ %steps.1.i.i12.3.ph, %for.body5.i.i.3.preheader ]
  %inc.i.i.3 = add nuw nsw i32 %steps.1.i.i12.3, 1
  %mul.i.i.3 = shl nuw nsw i32 %b.0.i.i13.3, 2
  %cmp6.i.i.3 = icmp eq i32 %mul.i.i.3, %4
  br i1 %cmp6.i.i.3, label %_Z4mainj.exit, label %if.end9.i.i.3

if.end9.i.i.3:                                    ; preds = %for.body5.i.i.3
  %cmp11.i.i.3 = icmp ule i32 %mul.i.i.3, %4
  %inc14.i.i.3 = add nuw nsw i32 %b.0.i.i13.3, 1
  %cmp3.i.i.3 = icmp samesign ult i32 %b.0.i.i13.3, 11
  %or.cond.3 = select i1 %cmp11.i.i.3, i1 %cmp3.i.i.3, i1 false
  br i1 %or.cond.3, label %for.body5.i.i.3, label %for.end.i.i.3, !llvm.loop !7

for.end.i.i.3:                                    ; preds = %if.end9.i.i.3
  %cmp15.i.i.3 = icmp ugt i32 %steps.1.i.i12.3, 39
  br i1 %cmp15.i.i.3, label %.loopexit, label %for.body5.i.i.preheader.4

for.body5.i.i.preheader.4:                        ; preds = %for.end.i.i.3, %for.inc18.i.i.2
  %steps.3.i.i.3 = phi i32 [ %inc.i.i.2, %for.inc18.i.i.2 ], [ %inc.i.i.3, %for.end.i.i.3 ]
  %9 = add nsw i32 %steps.3.i.i.3, -4
  %.neg43 = mul i32 %4, -858993459
  %10 = add i32 %.neg43, %9
  %11 = mul i32 %4, -858993459
  %exitcond3892 = icmp eq i32 %11, 5
  br i1 %exitcond3892, label %_Z4mainj.exit, label %if.end9.i.i.4

for.body5.i.i.4:                                  ; preds = %if.end9.i.i.4
  %inc14.i.i.4 = add nuw nsw i32 %b.0.i.i13.493, 1
  %exitcond38 = icmp eq i32 %inc14.i.i.4, %11
  br i1 %exitcond38, label %_Z4mainj.exit, label %if.end9.i.i.4, !llvm.loop !7

if.end9.i.i.4:                                    ; preds = %for.body5.i.i.preheader.4, %for.body5.i.i.4
  %steps.1.i.i12.494 = phi i32 [ %inc.i.i.4, %for.body5.i.i.4 ], [ %steps.3.i.i.3, %for.body5.i.i.preheader.4 ]
  %b.0.i.i13.493 = phi i32 [ %inc14.i.i.4, %for.body5.i.i.4 ], [ 5, %for.body5.i.i.preheader.4 ]
  %inc.i.i.4 = add nuw nsw i32 %steps.1.i.i12.494, 1
  %mul.i.i.4 = mul nuw nsw i32 %b.0.i.i13.493, 5
  %cmp11.i.i.4 = icmp ule i32 %mul.i.i.4, %4
  %cmp3.i.i.4 = icmp samesign ult i32 %b.0.i.i13.493, 11
  %or.cond.4 = select i1 %cmp11.i.i.4, i1 %cmp3.i.i.4, i1 false
  br i1 %or.cond.4, label %for.body5.i.i.4, label %for.end.i.i.4, !llvm.loop !7

for.end.i.i.4:                                    ; preds = %if.end9.i.i.4
  %cmp15.i.i.4 = icmp ugt i32 %steps.1.i.i12.494, 39
  br i1 %cmp15.i.i.4, label %.loopexit, label %for.body5.i.i.5

for.body5.i.i.5:                                  ; preds = %for.end.i.i.4, %if.end9.i.i.5
  %b.0.i.i13.5 = phi i32 [ %inc14.i.i.5, %if.end9.i.i.5 ], [ 6, %for.end.i.i.4 ]
  %steps.1.i.i12.5 = phi i32 [ %inc.i.i.5, %if.end9.i.i.5 ], [ %inc.i.i.4, %for.end.i.i.4 ]
  %inc.i.i.5 = add nuw nsw i32 %steps.1.i.i12.5, 1
  %mul.i.i.5 = mul nuw nsw i32 %b.0.i.i13.5, 6
  %cmp6.i.i.5 = icmp eq i32 %mul.i.i.5, %4
  br i1 %cmp6.i.i.5, label %_Z4mainj.exit, label %if.end9.i.i.5

if.end9.i.i.5:                                    ; preds = %for.body5.i.i.5
  %cmp11.i.i.5 = icmp ule i32 %mul.i.i.5, %4
  %inc14.i.i.5 = add nuw nsw i32 %b.0.i.i13.5, 1
  %cmp3.i.i.5 = icmp samesign ult i32 %b.0.i.i13.5, 11
  %or.cond.5 = select i1 %cmp11.i.i.5, i1 %cmp3.i.i.5, i1 false
  br i1 %or.cond.5, label %for.body5.i.i.5, label %for.end.i.i.5, !llvm.loop !7

for.end.i.i.5:                                    ; preds = %if.end9.i.i.5
  %cmp15.i.i.5 = icmp ugt i32 %steps.1.i.i12.5, 39
  br i1 %cmp15.i.i.5, label %.loopexit, label %for.body5.i.i.preheader.6

for.body5.i.i.preheader.6:                        ; preds = %for.end.i.i.5
  %12 = add nsw i32 %steps.1.i.i12.5, -5
  %.neg44 = mul i32 %4, -1227133513
  %13 = add i32 %.neg44, %12
  %14 = mul i32 %4, -1227133513
  %exitcond95 = icmp eq i32 %14, 7
  br i1 %exitcond95, label %_Z4mainj.exit, label %if.end9.i.i.6

for.body5.i.i.6:                                  ; preds = %if.end9.i.i.6
  %inc14.i.i.6 = add nuw nsw i32 %b.0.i.i13.696, 1
  %exitcond = icmp eq i32 %inc14.i.i.6, %14
  br i1 %exitcond, label %_Z4mainj.exit, label %if.end9.i.i.6, !llvm.loop !7

if.end9.i.i.6:                                    ; preds = %for.body5.i.i.preheader.6, %for.body5.i.i.6
  %steps.1.i.i12.697 = phi i32 [ %inc.i.i.6, %for.body5.i.i.6 ], [ %inc.i.i.5, %for.body5.i.i.preheader.6 ]
  %b.0.i.i13.696 = phi i32 [ %inc14.i.i.6, %for.body5.i.i.6 ], [ 7, %for.body5.i.i.preheader.6 ]
  %inc.i.i.6 = add nuw nsw i32 %steps.1.i.i12.697, 1
  %mul.i.i.6 = mul nuw nsw i32 %b.0.i.i13.696, 7
  %cmp11.i.i.6 = icmp ule i32 %mul.i.i.6, %4
  %cmp3.i.i.6 = icmp samesign ult i32 %b.0.i.i13.696, 11
  %or.cond.6 = select i1 %cmp11.i.i.6, i1 %cmp3.i.i.6, i1 false
  br i1 %or.cond.6, label %for.body5.i.i.6, label %.loopexit, !llvm.loop !7

_Z4mainj.exit:                                    ; preds = %for.body5.i.i, %for.body5.i.i.1, %for.body5.i.i.2, %for.body5.i.i.3, %for.body5.i.i.4, %for.body5.i.i.5, %for.body5.i.i.6, %for.body5.i.i.preheader.2, %for.body5.i.i.preheader.4, %for.body5.i.i.preheader.6
  %a.0.i.i16.lcssa = phi i32 [ 3000, %for.body5.i.i.preheader.2 ], [ 6000, %for.body5.i.i.5 ], [ 5000, %for.body5.i.i.preheader.4 ], [ 2000, %for.body5.i.i.1 ], [ 7000, %for.body5.i.i.preheader.6 ], [ 4000, %for.body5.i.i.3 ], [ 3000, %for.body5.i.i.2 ], [ 7000, %for.body5.i.i.6 ], [ 5000, %for.body5.i.i.4 ], [ 1000, %for.body5.i.i ]
  %inc.i.i.lcssa = phi i32 [ %7, %for.body5.i.i.preheader.2 ], [ %inc.i.i.5, %for.body5.i.i.5 ], [ %10, %for.body5.i.i.preheader.4 ], [ %inc.i.i.1, %for.body5.i.i.1 ], [ %13, %for.body5.i.i.preheader.6 ], [ %inc.i.i.3, %for.body5.i.i.3 ], [ %7, %for.body5.i.i.2 ], [ %13, %for.body5.i.i.6 ], [ %10, %for.body5.i.i.4 ], [ %inc.i.i, %for.body5.i.i ]
  %add.i.i = add i32 %inc.i.i.lcssa, %a.0.i.i16.lcssa
  br label %.loopexit

.loopexit:                                        ; preds = %if.end9.i.i.6, %for.end.i.i.1, %for.end.i.i.2, %for.end.i.i.3, %for.end.i.i.4, %for.end.i.i.5, %_Z4mainj.exit
  %15 = phi i32 [ %add.i.i, %_Z4mainj.exit ], [ %inc.i.i.5, %for.end.i.i.5 ], [ %inc.i.i.3, %for.end.i.i.3 ], [ %inc.i.i.1, %for.end.i.i.1 ], [ %inc.i.i.4, %for.end.i.i.4 ], [ %inc.i.i.2, %for.end.i.i.2 ], [ %inc.i.i.6, %if.end9.i.i.6 ]
  %16 = tail call target("dx.RawBuffer", i32, 1, 0) @llvm.dx.resource.handlefrombinding.tdx.RawBuffer_i32_1_0t(i32 0, i32 0, i32 1, i32 0, ptr nonnull @.str.2)
  %17 = call noundef nonnull align 4 dereferenceable(4) ptr @llvm.dx.resource.getpointer.p0.tdx.RawBuffer_i32_1_0t.i32(target("dx.RawBuffer", i32, 1, 0) %16, i32 %2) [ "convergencectrl"(token %0) ]
  store i32 %15, ptr %17, align 4, !tbaa !9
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

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare i32 @llvm.umin.i32(i32, i32) #5

attributes #0 = { convergent mustprogress nocallback nofree nosync nounwind willreturn memory(none) }
attributes #1 = { alwaysinline mustprogress nofree norecurse nosync nounwind willreturn memory(none) "no-signed-zeros-fp-math"="true" "no-trapping-math"="true" "stack-protector-buffer-size"="8" }
attributes #2 = { convergent nofree noinline norecurse nosync nounwind memory(readwrite, inaccessiblemem: none, target_mem: none) "hlsl.numthreads"="6,1,1" "hlsl.shader"="compute" "no-signed-zeros-fp-math"="true" "no-trapping-math"="true" "stack-protector-buffer-size"="8" }
attributes #3 = { mustprogress nofree nosync nounwind willreturn memory(none) }
attributes #4 = { mustprogress nocallback nofree nosync nounwind willreturn memory(none) }
attributes #5 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }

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
!9 = !{!4, !4, i64 0}
