; Named metadata that DXIL doesn't know goes, with whatever only it reached.

; RUN: dxil-incr %s -o %t
; RUN: dxv %t
; RUN: dxil-incr dis %t | FileCheck --implicit-check-not=studio --implicit-check-not=Root
; RUN: dxil-incr %s --filetype asm -o - | FileCheck --implicit-check-not=studio --implicit-check-not=Root

; CHECK-DAG: !llvm.ident = !{[[IDENT:![0-9]+]]}
; CHECK-DAG: !llvm.module.flags = !{[[OLD:![0-9]+]], [[NEW:![0-9]+]]}
; CHECK-DAG: [[IDENT]] = !{!"shared with what is dropped"}
; CHECK-DAG: [[OLD]] = !{i32 1, !"wchar_size", i32 4}
; LLVM 3.7 has no behaviour 7, so it becomes a warning.
; CHECK-DAG: [[NEW]] = !{i32 2, !"frame-pointer", i32 2}

target triple = "dxil-unknown-shadermodel6.0-compute"

define void @main() "hlsl.shader"="compute" "hlsl.numthreads"="1,1,1" {
  ret void
}

!llvm.ident = !{!0}
!llvm.module.flags = !{!1, !2}
!studio.notes = !{!0, !3}
!dx.rootsignatures = !{!5}
!0 = !{!"shared with what is dropped"}
!1 = !{i32 1, !"wchar_size", i32 4}
!2 = !{i32 7, !"frame-pointer", i32 2}
!3 = distinct !{!3, !4}
!4 = !{!"studio only"}
!5 = !{ptr @main, !{!{!"RootFlags", i32 1}}, i32 2}
