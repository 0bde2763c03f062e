; Of an instruction's attachments, the hints that DXIL knows stay, in DXC's form.

; RUN: dxil-incr %s -o %t
; RUN: dxv %t
; RUN: dxil-incr dis %t | FileCheck --implicit-check-not=studio --implicit-check-not=hlsl. --implicit-check-not=mustprogress

; CHECK-DAG: br i1 {{.*}}, !dx.controlflow.hints [[BRANCH:![0-9]+]]
; CHECK-DAG: br {{.*}}, !llvm.loop [[LOOP:![0-9]+]]
; CHECK-DAG: [[BRANCH]] = distinct !{[[BRANCH]], !"dx.controlflow.hints", i32 1}
; CHECK-DAG: [[LOOP]] = distinct !{[[LOOP]], [[HINT:![0-9]+]]}
; CHECK-DAG: [[HINT]] = !{!"llvm.loop.unroll.disable"}

target triple = "dxil-unknown-shadermodel6.0-compute"

define void @main() "hlsl.shader"="compute" "hlsl.numthreads"="1,1,1" !studio.mark !0 {
entry:
  %data = call target("dx.RawBuffer", i32, 1, 0) @llvm.dx.resource.handlefrombinding(i32 0, i32 0, i32 1, i32 0, ptr null)
  %count = call i32 @llvm.dx.thread.id(i32 0), !studio.mark !0
  %any = icmp ne i32 %count, 0, !studio.mark !0
  br i1 %any, label %loop, label %done, !hlsl.controlflow.hint !1
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void @llvm.dx.resource.store.rawbuffer(target("dx.RawBuffer", i32, 1, 0) %data, i32 %i, i32 0, i32 %i)
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %count
  br i1 %more, label %loop, label %done, !llvm.loop !2
done:
  ret void
}

!0 = !{!"studio only"}
!1 = !{!"hlsl.controlflow.hint", i32 1}
!2 = distinct !{!2, !3, !4}
!3 = !{!"llvm.loop.mustprogress"}
!4 = !{!"llvm.loop.unroll.disable"}
