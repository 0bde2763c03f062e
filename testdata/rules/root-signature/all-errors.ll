; Every fault is reported, at its own node, and nothing is printed.

; RUN: not dxil-incr %s --print root-signature | FileCheck --implicit-check-not=Definition
; RUN: not dxil-incr %s -o %t | FileCheck

target triple = "dxil-unknown-shadermodel6.0-compute"

define void @main() "hlsl.shader"="compute" "hlsl.numthreads"="1,1,1" {
  ret void
}

!dx.rootsignatures = !{!0}
!0 = !{ptr @main, !1, i32 2}
!1 = !{!2, !3, !5}
; CHECK-DAG: all-errors.ll:[[@LINE+2]]:{{[0-9]+}}: error: Invalid value for ShaderVisibility: 9
; CHECK-DAG: all-errors.ll:[[@LINE+1]]:{{[0-9]+}}: error: Invalid value for RootDescriptorFlag: 6
!2 = !{!"RootSRV", i32 9, i32 0, i32 0, i32 6}
!3 = !{!"DescriptorTable", i32 0, !4}
; CHECK-DAG: all-errors.ll:[[@LINE+1]]:{{[0-9]+}}: error: Invalid value for NumDescriptors: 0
!4 = !{!"UAV", i32 0, i32 0, i32 0, i32 -1, i32 0}
; CHECK-DAG: all-errors.ll:[[@LINE+1]]:{{[0-9]+}}: error: Invalid format for RootFlags Element
!5 = !{!"RootFlags"}
