; Members of nested structs and arrays in a buffer, whole and one at a time.
; Flags: -T cs_6_0
; In: 1 2 3 4 5 6 7 8 9 10 11 12 13 14
; Out: 8 9 18 11 12 13 200 1 2 3 1200 5 7 7

; ModuleID = 'nested-structs.hlsl'
source_filename = "nested-structs.hlsl"
target datalayout = "e-m:e-ve-p:32:32-i1:32-i8:8-i16:16-i32:32-i64:64-f16:16-f32:32-f64:64-n8:16:32:64"
target triple = "dxilv1.0-unknown-shadermodel6.0-compute"

%struct.Item = type { i32, [2 x %struct.Part] }
%struct.Part = type { <2 x i32>, i32 }

@.str = private unnamed_addr constant [3 x i8] c"In\00", align 1
@.str.2 = private unnamed_addr constant [4 x i8] c"Out\00", align 1

; Function Attrs: convergent mustprogress nocallback nofree nosync nounwind willreturn memory(none)
declare token @llvm.experimental.convergence.entry() #0

; Function Attrs: convergent mustprogress nofree noinline norecurse nosync nounwind willreturn memory(readwrite, inaccessiblemem: none, target_mem: none)
define void @main() local_unnamed_addr #1 {
entry:
  %item.i = alloca %struct.Item, align 4
  %0 = tail call token @llvm.experimental.convergence.entry()
  %1 = tail call target("dx.RawBuffer", %struct.Item, 0, 0) @llvm.dx.resource.handlefrombinding.tdx.RawBuffer_s_struct.Items_0_0t(i32 0, i32 0, i32 1, i32 0, ptr nonnull @.str)
  %2 = tail call target("dx.RawBuffer", %struct.Item, 1, 0) @llvm.dx.resource.handlefrombinding.tdx.RawBuffer_s_struct.Items_1_0t(i32 0, i32 0, i32 1, i32 0, ptr nonnull @.str.2)
  %3 = tail call i32 @llvm.dx.flattened.thread.id.in.group()
  call void @llvm.lifetime.start.p0(ptr nonnull %item.i) #5
  %sub.i = sub i32 1, %3
  %4 = call noundef nonnull align 1 dereferenceable(28) ptr @llvm.dx.resource.getpointer.p0.tdx.RawBuffer_s_struct.Items_0_0t.i32(target("dx.RawBuffer", %struct.Item, 0, 0) %1, i32 %sub.i) [ "convergencectrl"(token %0) ]
  call void @llvm.memcpy.p0.p0.i32(ptr noundef nonnull align 4 dereferenceable(28) %item.i, ptr noundef nonnull align 1 dereferenceable(28) %4, i32 28, i1 false), !tbaa.struct !7
  %5 = load i32, ptr %item.i, align 4, !tbaa !10
  %arrayidx.i = getelementptr inbounds nuw [12 x i8], ptr %item.i, i32 %3
  %6 = getelementptr i8, ptr %arrayidx.i, i32 8
  %7 = load i32, ptr %6, align 4
  %add.i = add i32 %7, %5
  store i32 %add.i, ptr %6, align 4
  %8 = call noundef nonnull align 1 dereferenceable(28) ptr @llvm.dx.resource.getpointer.p0.tdx.RawBuffer_s_struct.Items_1_0t.i32(target("dx.RawBuffer", %struct.Item, 1, 0) %2, i32 %3) [ "convergencectrl"(token %0) ]
  call void @llvm.memcpy.p0.p0.i32(ptr noundef nonnull align 1 dereferenceable(28) %8, ptr noundef nonnull align 4 dereferenceable(28) %item.i, i32 28, i1 false), !tbaa.struct !7
  %9 = call noundef nonnull align 1 dereferenceable(28) ptr @llvm.dx.resource.getpointer.p0.tdx.RawBuffer_s_struct.Items_0_0t.i32(target("dx.RawBuffer", %struct.Item, 0, 0) %1, i32 %3) [ "convergencectrl"(token %0) ]
  %parts4.i = getelementptr inbounds nuw i8, ptr %9, i32 4
  %arrayidx5.i = getelementptr inbounds nuw [12 x i8], ptr %parts4.i, i32 %3
  %10 = load i32, ptr %arrayidx5.i, align 1
  %mul.i = mul i32 %10, 100
  %arrayidx10.i = getelementptr inbounds nuw [12 x i8], ptr %8, i32 %sub.i
  %weight.i = getelementptr inbounds nuw i8, ptr %arrayidx10.i, i32 12
  store i32 %mul.i, ptr %weight.i, align 1, !tbaa !12
  call void @llvm.lifetime.end.p0(ptr nonnull %item.i) #5
  ret void
}

; Function Attrs: mustprogress nofree nosync nounwind willreturn memory(none)
declare i32 @llvm.dx.flattened.thread.id.in.group() #2

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)
declare void @llvm.lifetime.start.p0(ptr captures(none)) #3

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)
declare void @llvm.memcpy.p0.p0.i32(ptr noalias writeonly captures(none), ptr noalias readonly captures(none), i32, i1 immarg) #3

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)
declare void @llvm.lifetime.end.p0(ptr captures(none)) #3

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(none)
declare target("dx.RawBuffer", %struct.Item, 0, 0) @llvm.dx.resource.handlefrombinding.tdx.RawBuffer_s_struct.Items_0_0t(i32, i32, i32, i32, ptr) #4

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(none)
declare target("dx.RawBuffer", %struct.Item, 1, 0) @llvm.dx.resource.handlefrombinding.tdx.RawBuffer_s_struct.Items_1_0t(i32, i32, i32, i32, ptr) #4

; Function Attrs: convergent mustprogress nocallback nofree nosync nounwind willreturn memory(none)
declare ptr @llvm.dx.resource.getpointer.p0.tdx.RawBuffer_s_struct.Items_0_0t.i32(target("dx.RawBuffer", %struct.Item, 0, 0), i32) #0

; Function Attrs: convergent mustprogress nocallback nofree nosync nounwind willreturn memory(none)
declare ptr @llvm.dx.resource.getpointer.p0.tdx.RawBuffer_s_struct.Items_1_0t.i32(target("dx.RawBuffer", %struct.Item, 1, 0), i32) #0

attributes #0 = { convergent mustprogress nocallback nofree nosync nounwind willreturn memory(none) }
attributes #1 = { convergent mustprogress nofree noinline norecurse nosync nounwind willreturn memory(readwrite, inaccessiblemem: none, target_mem: none) "hlsl.numthreads"="2,1,1" "hlsl.shader"="compute" "no-signed-zeros-fp-math"="true" "no-trapping-math"="true" "stack-protector-buffer-size"="8" }
attributes #2 = { mustprogress nofree nosync nounwind willreturn memory(none) }
attributes #3 = { mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: readwrite) }
attributes #4 = { mustprogress nocallback nofree nosync nounwind willreturn memory(none) }
attributes #5 = { nounwind }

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
!7 = !{i64 0, i64 4, !8, i64 4, i64 24, !9}
!8 = !{!4, !4, i64 0}
!9 = !{!5, !5, i64 0}
!10 = !{!11, !4, i64 0}
!11 = !{!"_ZTS4Item", !4, i64 0, !5, i64 4}
!12 = !{!13, !4, i64 8}
!13 = !{!"_ZTS4Part", !5, i64 0, !4, i64 8}
