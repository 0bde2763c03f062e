; Signed and unsigned atomics, on groupshared memory and on a buffer.
; Flags: -T cs_6_0
; In: 7 0xfffffffd 12 0x80000001 5 96 33 2
; Out: 0x80000001 0xfffffffd 47 0x7fffff9e 409 77 1 7

; ModuleID = 'atomics.hlsl'
source_filename = "atomics.hlsl"
target datalayout = "e-m:e-ve-p:32:32-i1:32-i8:8-i16:16-i32:32-i64:64-f16:16-f32:32-f64:64-n8:16:32:64"
target triple = "dxilv1.0-unknown-shadermodel6.0-compute"

@.str = private unnamed_addr constant [3 x i8] c"In\00", align 1
@.str.2 = private unnamed_addr constant [4 x i8] c"Out\00", align 1
@least = external hidden addrspace(3) global i32, align 4
@most = external hidden addrspace(3) global i32, align 4
@mixed = external hidden addrspace(3) global [2 x i32], align 4

; Function Attrs: convergent mustprogress nocallback nofree nosync nounwind willreturn memory(none)
declare token @llvm.experimental.convergence.entry() #0

; Function Attrs: convergent noinline norecurse nounwind
define void @main() local_unnamed_addr #1 {
entry:
  %0 = tail call token @llvm.experimental.convergence.entry()
  %1 = tail call target("dx.RawBuffer", i32, 0, 0) @llvm.dx.resource.handlefrombinding.tdx.RawBuffer_i32_0_0t(i32 0, i32 0, i32 1, i32 0, ptr nonnull @.str)
  %2 = tail call target("dx.RawBuffer", i32, 1, 0) @llvm.dx.resource.handlefrombinding.tdx.RawBuffer_i32_1_0t(i32 0, i32 0, i32 1, i32 0, ptr nonnull @.str.2)
  %3 = tail call i32 @llvm.dx.flattened.thread.id.in.group()
  %cmp.i = icmp eq i32 %3, 0
  br i1 %cmp.i, label %if.then.i, label %if.end.i

if.then.i:                                        ; preds = %entry
  store i32 1000, ptr addrspace(3) @least, align 4, !tbaa !7
  store i32 0, ptr addrspace(3) @most, align 4, !tbaa !7
  store i32 0, ptr addrspace(3) @mixed, align 4, !tbaa !7
  store i32 0, ptr addrspace(3) getelementptr inbounds nuw (i8, ptr addrspace(3) @mixed, i32 4), align 4, !tbaa !7
  br label %if.end.i

if.end.i:                                         ; preds = %if.then.i, %entry
  call void @llvm.dx.group.memory.barrier.with.group.sync() [ "convergencectrl"(token %0) ]
  %4 = call noundef nonnull align 4 dereferenceable(4) ptr @llvm.dx.resource.getpointer.p0.tdx.RawBuffer_i32_0_0t.i32(target("dx.RawBuffer", i32, 0, 0) %1, i32 %3) [ "convergencectrl"(token %0) ]
  %5 = load i32, ptr %4, align 4, !tbaa !7
  %call1.i1 = call noundef i32 @dx.ext.atomic.p3.int(ptr addrspace(3) noundef @least, i32 noundef 4, i32 noundef %5) #7 [ "convergencectrl"(token %0) ]
  %6 = call noundef nonnull align 4 dereferenceable(4) ptr @llvm.dx.resource.getpointer.p0.tdx.RawBuffer_i32_0_0t.i32(target("dx.RawBuffer", i32, 0, 0) %1, i32 %3) [ "convergencectrl"(token %0) ]
  %7 = load i32, ptr %6, align 4, !tbaa !7
  %call1.i = call noundef i32 @dx.ext.atomic.p3.uint(ptr addrspace(3) noundef @most, i32 noundef 7, i32 noundef %7) #7 [ "convergencectrl"(token %0) ]
  %and.i = and i32 %3, 1
  %arrayidx.i = getelementptr inbounds nuw [4 x i8], ptr addrspace(3) @mixed, i32 %and.i
  %8 = call noundef nonnull align 4 dereferenceable(4) ptr @llvm.dx.resource.getpointer.p0.tdx.RawBuffer_i32_0_0t.i32(target("dx.RawBuffer", i32, 0, 0) %1, i32 %3) [ "convergencectrl"(token %0) ]
  %9 = load i32, ptr %8, align 4, !tbaa !7
  %call1.i2 = call noundef i32 @dx.ext.atomic.p3.uint(ptr addrspace(3) noundef align 4 dereferenceable(4) %arrayidx.i, i32 noundef 3, i32 noundef %9) #7 [ "convergencectrl"(token %0) ]
  %10 = call noundef nonnull align 4 dereferenceable(4) ptr @llvm.dx.resource.getpointer.p0.tdx.RawBuffer_i32_1_0t.i32(target("dx.RawBuffer", i32, 1, 0) %2, i32 4) [ "convergencectrl"(token %0) ]
  %11 = call noundef nonnull align 4 dereferenceable(4) ptr @llvm.dx.resource.getpointer.p0.tdx.RawBuffer_i32_0_0t.i32(target("dx.RawBuffer", i32, 0, 0) %1, i32 %3) [ "convergencectrl"(token %0) ]
  %12 = load i32, ptr %11, align 4, !tbaa !7
  %and6.i = and i32 %12, 255
  %hlsl.interlocked.add.i = tail call i32 @llvm.dx.interlocked.add.i32.p0(ptr nonnull %10, i32 %and6.i)
  %13 = call noundef nonnull align 4 dereferenceable(4) ptr @llvm.dx.resource.getpointer.p0.tdx.RawBuffer_i32_1_0t.i32(target("dx.RawBuffer", i32, 1, 0) %2, i32 5) [ "convergencectrl"(token %0) ]
  %call1.i3 = call noundef i32 @dx.ext.atomic.cmpxchg.p0.uint(ptr noundef nonnull align 4 dereferenceable(4) %13, i32 noundef 0, i32 noundef 77) #7 [ "convergencectrl"(token %0) ], !noalias !8
  %cmp8.i = icmp eq i32 %call1.i3, 0
  %cond.i = select i1 %cmp8.i, i32 6, i32 7
  %14 = call noundef nonnull align 4 dereferenceable(4) ptr @llvm.dx.resource.getpointer.p0.tdx.RawBuffer_i32_1_0t.i32(target("dx.RawBuffer", i32, 1, 0) %2, i32 %cond.i) [ "convergencectrl"(token %0) ]
  %hlsl.interlocked.add10.i = tail call i32 @llvm.dx.interlocked.add.i32.p0(ptr nonnull %14, i32 1)
  call void @llvm.dx.group.memory.barrier.with.group.sync() [ "convergencectrl"(token %0) ]
  br i1 %cmp.i, label %if.then12.i, label %_Z4mainj.exit

if.then12.i:                                      ; preds = %if.end.i
  %15 = load i32, ptr addrspace(3) @least, align 4, !tbaa !7
  %16 = call noundef nonnull align 4 dereferenceable(4) ptr @llvm.dx.resource.getpointer.p0.tdx.RawBuffer_i32_1_0t.i32(target("dx.RawBuffer", i32, 1, 0) %2, i32 0) [ "convergencectrl"(token %0) ]
  store i32 %15, ptr %16, align 4, !tbaa !7
  %17 = load i32, ptr addrspace(3) @most, align 4, !tbaa !7
  %18 = call noundef nonnull align 4 dereferenceable(4) ptr @llvm.dx.resource.getpointer.p0.tdx.RawBuffer_i32_1_0t.i32(target("dx.RawBuffer", i32, 1, 0) %2, i32 1) [ "convergencectrl"(token %0) ]
  store i32 %17, ptr %18, align 4, !tbaa !7
  %19 = load i32, ptr addrspace(3) @mixed, align 4, !tbaa !7
  %20 = call noundef nonnull align 4 dereferenceable(4) ptr @llvm.dx.resource.getpointer.p0.tdx.RawBuffer_i32_1_0t.i32(target("dx.RawBuffer", i32, 1, 0) %2, i32 2) [ "convergencectrl"(token %0) ]
  store i32 %19, ptr %20, align 4, !tbaa !7
  %21 = load i32, ptr addrspace(3) getelementptr inbounds nuw (i8, ptr addrspace(3) @mixed, i32 4), align 4, !tbaa !7
  %22 = call noundef nonnull align 4 dereferenceable(4) ptr @llvm.dx.resource.getpointer.p0.tdx.RawBuffer_i32_1_0t.i32(target("dx.RawBuffer", i32, 1, 0) %2, i32 3) [ "convergencectrl"(token %0) ]
  store i32 %21, ptr %22, align 4, !tbaa !7
  br label %_Z4mainj.exit

_Z4mainj.exit:                                    ; preds = %if.end.i, %if.then12.i
  ret void
}

; Function Attrs: mustprogress nofree nosync nounwind willreturn memory(none)
declare i32 @llvm.dx.flattened.thread.id.in.group() #2

; Function Attrs: convergent mustprogress nocallback nofree nosync nounwind willreturn
declare void @llvm.dx.group.memory.barrier.with.group.sync() #3

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)
declare i32 @llvm.dx.interlocked.add.i32.p0(ptr, i32) #4

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(none)
declare target("dx.RawBuffer", i32, 0, 0) @llvm.dx.resource.handlefrombinding.tdx.RawBuffer_i32_0_0t(i32, i32, i32, i32, ptr) #5

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(none)
declare target("dx.RawBuffer", i32, 1, 0) @llvm.dx.resource.handlefrombinding.tdx.RawBuffer_i32_1_0t(i32, i32, i32, i32, ptr) #5

; Function Attrs: convergent
declare hidden noundef i32 @dx.ext.atomic.p3.int(ptr addrspace(3) noundef, i32 noundef, i32 noundef) local_unnamed_addr #6

; Function Attrs: convergent
declare hidden noundef i32 @dx.ext.atomic.p3.uint(ptr addrspace(3) noundef, i32 noundef, i32 noundef) local_unnamed_addr #6

; Function Attrs: convergent
declare hidden noundef i32 @dx.ext.atomic.cmpxchg.p0.uint(ptr noundef, i32 noundef, i32 noundef) local_unnamed_addr #6

; Function Attrs: convergent mustprogress nocallback nofree nosync nounwind willreturn memory(none)
declare ptr @llvm.dx.resource.getpointer.p0.tdx.RawBuffer_i32_0_0t.i32(target("dx.RawBuffer", i32, 0, 0), i32) #0

; Function Attrs: convergent mustprogress nocallback nofree nosync nounwind willreturn memory(none)
declare ptr @llvm.dx.resource.getpointer.p0.tdx.RawBuffer_i32_1_0t.i32(target("dx.RawBuffer", i32, 1, 0), i32) #0

attributes #0 = { convergent mustprogress nocallback nofree nosync nounwind willreturn memory(none) }
attributes #1 = { convergent noinline norecurse nounwind "hlsl.numthreads"="8,1,1" "hlsl.shader"="compute" "no-signed-zeros-fp-math"="true" "no-trapping-math"="true" "stack-protector-buffer-size"="8" }
attributes #2 = { mustprogress nofree nosync nounwind willreturn memory(none) }
attributes #3 = { convergent mustprogress nocallback nofree nosync nounwind willreturn }
attributes #4 = { mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: readwrite) }
attributes #5 = { mustprogress nocallback nofree nosync nounwind willreturn memory(none) }
attributes #6 = { convergent "no-signed-zeros-fp-math"="true" "no-trapping-math"="true" "stack-protector-buffer-size"="8" }
attributes #7 = { convergent nounwind }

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
!9 = distinct !{!9, !10, !"_ZN4hlsl26InterlockedCompareExchangeERjjjRj: %old"}
!10 = distinct !{!10, !"_ZN4hlsl26InterlockedCompareExchangeERjjjRj"}
