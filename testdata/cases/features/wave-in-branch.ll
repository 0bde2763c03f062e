; A wave operation in a branch sees only the lanes that took it.
; Flags: -T cs_6_0
; In: 3 8 5 6 1 4 9 2
; Out: 781800 782008 781803 782008 781808 782008 781809 782008

; ModuleID = 'wave-in-branch.hlsl'
source_filename = "wave-in-branch.hlsl"
target datalayout = "e-m:e-ve-p:32:32-i1:32-i8:8-i16:16-i32:32-i64:64-f16:16-f32:32-f64:64-n8:16:32:64"
target triple = "dxilv1.0-unknown-shadermodel6.0-compute"

@.str = private unnamed_addr constant [3 x i8] c"In\00", align 1
@.str.2 = private unnamed_addr constant [4 x i8] c"Out\00", align 1

; Function Attrs: convergent mustprogress nocallback nofree nosync nounwind willreturn memory(none)
declare token @llvm.experimental.convergence.entry() #0

; Function Attrs: convergent noinline norecurse nounwind
define void @main() local_unnamed_addr #1 {
entry:
  %0 = tail call token @llvm.experimental.convergence.entry()
  %1 = tail call target("dx.RawBuffer", i32, 0, 0) @llvm.dx.resource.handlefrombinding.tdx.RawBuffer_i32_0_0t(i32 0, i32 0, i32 1, i32 0, ptr nonnull @.str)
  %2 = tail call i32 @llvm.dx.flattened.thread.id.in.group()
  %3 = call noundef nonnull align 4 dereferenceable(4) ptr @llvm.dx.resource.getpointer.p0.tdx.RawBuffer_i32_0_0t.i32(target("dx.RawBuffer", i32, 0, 0) %1, i32 %2) [ "convergencectrl"(token %0) ]
  %4 = load i32, ptr %3, align 4, !tbaa !7
  %and.i = and i32 %4, 1
  %tobool.not.i = icmp eq i32 %and.i, 0
  br i1 %tobool.not.i, label %if.else.i, label %if.then.i

if.then.i:                                        ; preds = %entry
  %hlsl.wave.active.sum2.i = call i32 @llvm.dx.wave.reduce.usum.i32(i32 %4) [ "convergencectrl"(token %0) ]
  %mul.i = mul i32 %hlsl.wave.active.sum2.i, 100
  %hlsl.wave.prefix.sum3.i = call i32 @llvm.dx.wave.prefix.usum.i32(i32 %4) [ "convergencectrl"(token %0) ]
  %add.i = add i32 %mul.i, %hlsl.wave.prefix.sum3.i
  br label %_Z4mainj.exit

if.else.i:                                        ; preds = %entry
  %hlsl.wave.active.sum4.i = call i32 @llvm.dx.wave.reduce.usum.i32(i32 %4) [ "convergencectrl"(token %0) ]
  %mul5.i = mul i32 %hlsl.wave.active.sum4.i, 100
  %call1.i = call noundef i32 @dx.ext.op.wave.first.uint(i32 noundef 118, i32 noundef %4) #5 [ "convergencectrl"(token %0) ]
  %add7.i = add i32 %mul5.i, %call1.i
  br label %_Z4mainj.exit

_Z4mainj.exit:                                    ; preds = %if.then.i, %if.else.i
  %result.0.i = phi i32 [ %add.i, %if.then.i ], [ %add7.i, %if.else.i ]
  %5 = tail call target("dx.RawBuffer", i32, 1, 0) @llvm.dx.resource.handlefrombinding.tdx.RawBuffer_i32_1_0t(i32 0, i32 0, i32 1, i32 0, ptr nonnull @.str.2)
  %cmp8.i = icmp ugt i32 %4, 4
  %6 = call { i32, i32, i32, i32 } @llvm.dx.wave.ballot.i32(i1 %cmp8.i) [ "convergencectrl"(token %0) ]
  %7 = extractvalue { i32, i32, i32, i32 } %6, 0
  %mul9.i = mul i32 %7, 10000
  %add10.i = add i32 %mul9.i, %result.0.i
  %8 = call noundef nonnull align 4 dereferenceable(4) ptr @llvm.dx.resource.getpointer.p0.tdx.RawBuffer_i32_1_0t.i32(target("dx.RawBuffer", i32, 1, 0) %5, i32 %2) [ "convergencectrl"(token %0) ]
  store i32 %add10.i, ptr %8, align 4, !tbaa !7
  ret void
}

; Function Attrs: mustprogress nofree nosync nounwind willreturn memory(none)
declare i32 @llvm.dx.flattened.thread.id.in.group() #2

; Function Attrs: convergent mustprogress nocallback nofree nosync nounwind willreturn memory(none)
declare i32 @llvm.dx.wave.reduce.usum.i32(i32) #0

; Function Attrs: convergent mustprogress nocallback nofree nosync nounwind willreturn memory(none)
declare i32 @llvm.dx.wave.prefix.usum.i32(i32) #0

; Function Attrs: convergent mustprogress nocallback nofree nosync nounwind willreturn memory(none)
declare { i32, i32, i32, i32 } @llvm.dx.wave.ballot.i32(i1) #0

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(none)
declare target("dx.RawBuffer", i32, 0, 0) @llvm.dx.resource.handlefrombinding.tdx.RawBuffer_i32_0_0t(i32, i32, i32, i32, ptr) #3

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(none)
declare target("dx.RawBuffer", i32, 1, 0) @llvm.dx.resource.handlefrombinding.tdx.RawBuffer_i32_1_0t(i32, i32, i32, i32, ptr) #3

; Function Attrs: convergent mustprogress nocallback nofree nosync nounwind willreturn memory(none)
declare ptr @llvm.dx.resource.getpointer.p0.tdx.RawBuffer_i32_0_0t.i32(target("dx.RawBuffer", i32, 0, 0), i32) #0

; Function Attrs: convergent
declare hidden noundef i32 @dx.ext.op.wave.first.uint(i32 noundef, i32 noundef) local_unnamed_addr #4

; Function Attrs: convergent mustprogress nocallback nofree nosync nounwind willreturn memory(none)
declare ptr @llvm.dx.resource.getpointer.p0.tdx.RawBuffer_i32_1_0t.i32(target("dx.RawBuffer", i32, 1, 0), i32) #0

attributes #0 = { convergent mustprogress nocallback nofree nosync nounwind willreturn memory(none) }
attributes #1 = { convergent noinline norecurse nounwind "hlsl.numthreads"="8,1,1" "hlsl.shader"="compute" "no-signed-zeros-fp-math"="true" "no-trapping-math"="true" "stack-protector-buffer-size"="8" }
attributes #2 = { mustprogress nofree nosync nounwind willreturn memory(none) }
attributes #3 = { mustprogress nocallback nofree nosync nounwind willreturn memory(none) }
attributes #4 = { convergent "no-signed-zeros-fp-math"="true" "no-trapping-math"="true" "stack-protector-buffer-size"="8" }
attributes #5 = { convergent nounwind }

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
