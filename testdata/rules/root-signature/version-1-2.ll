; DXC cannot read version 1.2, so LLVM's reader judges the longer sampler record.

; RUN: dxil-incr %s -o - | obj2yaml | FileCheck

; CHECK:      Name: RTS0
; CHECK-NEXT: Size: 136
; CHECK:      Version: 3
; CHECK:      NumStaticSamplers: 2
; CHECK:      ShaderRegister: 4
; CHECK-NOT:  NON_NORMALIZED_COORDINATES
; CHECK:      UINT_BORDER_COLOR: true
; CHECK:      ShaderRegister: 5
; CHECK:      NON_NORMALIZED_COORDINATES: true

target triple = "dxil-unknown-shadermodel6.6-compute"

define void @main() "hlsl.shader"="compute" "hlsl.numthreads"="1,1,1" {
  ret void
}

!dx.rootsignatures = !{!0}
!0 = !{ptr @main, !{!1, !2}, i32 3}
!1 = !{!"StaticSampler", i32 0, i32 4, i32 4, i32 4, float 0.0, i32 0, i32 1, i32 4, float 0.0, float 1.0, i32 4, i32 0, i32 0, i32 1}
!2 = !{!"StaticSampler", i32 0, i32 3, i32 3, i32 3, float 0.0, i32 0, i32 1, i32 0, float 0.0, float 0.0, i32 5, i32 0, i32 0, i32 2}
