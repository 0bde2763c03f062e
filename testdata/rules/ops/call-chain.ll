; An error names the op, its place, the calls that lead there and the Shader Model that would do.
; The pixel entry reaches the same function, and is fine.

; RUN: not dxil-incr %s -o %t | FileCheck --implicit-check-not=error:

target triple = "dxil-unknown-shadermodel6.5-library"

define internal float @slope(float %x) {
  ; CHECK: call-chain.ll:[[@LINE+1]]:{{[0-9]+}}: error: Cannot create DerivFineY operation: Invalid stage `compute`
  %slope = call float @llvm.dx.ddy.fine(float %x)
  ret float %slope
}
; CHECK: Invalid Shader Stage for DXIL operation - DerivFineY: Shader Model 6.5 has it for pixel{{$}}
; CHECK: reached from compute entry `filter` through `update` -> `slope`
; CHECK: the lowest Shader Model that would do is 6.6

define internal void @update() {
  %data = call target("dx.RawBuffer", float, 1, 0) @llvm.dx.resource.handlefrombinding(i32 0, i32 0, i32 1, i32 0, ptr null)
  %slot = call ptr @llvm.dx.resource.getpointer(target("dx.RawBuffer", float, 1, 0) %data, i32 0)
  %x = load float, ptr %slot
  %y = call float @slope(float %x)
  store float %y, ptr %slot
  ret void
}

define void @shade() "hlsl.shader"="pixel" {
  call void @update()
  ret void
}

define void @filter() "hlsl.shader"="compute" "hlsl.numthreads"="2,2,1" {
  call void @update()
  ret void
}
