; An export has no stage, but its overloads are checked.

; RUN: not dxil-incr %s -o %t | FileCheck

; CHECK: error: Cannot create Cos operation: Invalid overload type `f64`
; CHECK: Invalid Overload Type for DXIL operation - Cos: Shader Model 6.3 has it for f16, f32
; CHECK: in export `wave`
; CHECK: no Shader Model would do

target triple = "dxil-unknown-shadermodel6.3-library"

define double @wave(double %x) {
  %y = call double @llvm.cos.f64(double %x)
  ret double %y
}
