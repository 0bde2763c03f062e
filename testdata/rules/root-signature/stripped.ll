; The newest form starts with a flag that asks for a container without the signature.

; RUN: dxil-incr %s -o %t
; RUN: dxv %t
; RUN: obj2yaml %t | FileCheck --implicit-check-not=RTS0
; CHECK: Name: PSV0

target triple = "dxil-unknown-shadermodel6.0-compute"

define void @main() "hlsl.shader"="compute" "hlsl.numthreads"="1,1,1" {
  ret void
}

!dx.rootsignatures = !{!0, !1}
!0 = !{i1 true}
!1 = !{ptr @main, !{!{!"RootFlags", i32 1}}, i32 2}
