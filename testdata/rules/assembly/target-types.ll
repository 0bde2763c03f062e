; Inside a target type a named struct prints by name and a literal one by its body, so that both
; parse back as what they were.

; RUN: dxil-incr %s --print ir | FileCheck
; RUN: dxil-incr %s --print ir | dxil-incr - --print ir | FileCheck
; RUN: dxil-incr %s --print ir | opt -S | FileCheck
; RUN: dxil-incr %s --filetype asm -o - | opt -S | FileCheck --check-prefix=LOWERED
; RUN: dxil-incr %s --filetype asm -o - | dxil-incr - --print ir | FileCheck --check-prefix=LOWERED

; CHECK-DAG: %struct.Light = type { <4 x float> }
; CHECK-DAG: %Holder = type { target("dx.RawBuffer", %struct.Light, 0, 0), target("dx.RawBuffer", { <4 x float> }, 1, 0) }
; LOWERED: call %dx.types.Handle @dx.op.createHandleFromBinding

target triple = "dxil-unknown-shadermodel6.6-compute"

%struct.Light = type { <4 x float> }
%Holder = type { target("dx.RawBuffer", %struct.Light, 0, 0), target("dx.RawBuffer", { <4 x float> }, 1, 0) }

@holder = internal global %Holder poison

define void @main() "hlsl.shader"="compute" "hlsl.numthreads"="1,1,1" {
  %lights = call target("dx.RawBuffer", %struct.Light, 0, 0) @llvm.dx.resource.handlefrombinding(i32 4, i32 2, i32 1, i32 0, ptr null)
  %copies = call target("dx.RawBuffer", { <4 x float> }, 1, 0) @llvm.dx.resource.handlefrombinding(i32 0, i32 0, i32 1, i32 0, ptr null)
  %from = call ptr @llvm.dx.resource.getpointer(target("dx.RawBuffer", %struct.Light, 0, 0) %lights, i32 0)
  %to = call ptr @llvm.dx.resource.getpointer(target("dx.RawBuffer", { <4 x float> }, 1, 0) %copies, i32 0)
  %color = load <4 x float>, ptr %from
  store <4 x float> %color, ptr %to
  ret void
}
