; RUN: dxil-incr %s -o %t
; RUN: dxil-incr dump %t | FileCheck
; RUN: not dxil-incr dump %s | FileCheck --check-prefix=NO-CONTAINER

; CHECK:      stage: compute
; CHECK-NEXT: shader model: 6.2
; CHECK:      entry: main
; CHECK-NEXT: threads: 8, 4, 1
; CHECK:      digest state: valid
; CHECK:      shader flags: RAW_AND_STRUCTURED_BUFFERS
; CHECK:      name class kind id register space count stride counter
; CHECK-NEXT: list UAV StructuredBuffer 0 3 1 1 4 false
; CHECK:      root signature:
; CHECK:      type register space flags visibility
; CHECK-NEXT: UAV 3 1 DATA_VOLATILE SHADER_VISIBILITY_ALL
; NO-CONTAINER: dump.ll: error: not a valid DXIL container

target triple = "dxil-unknown-shadermodel6.2-compute"

@name = private constant [5 x i8] c"list\00"

define void @main() "hlsl.shader"="compute" "hlsl.numthreads"="8,4,1" {
  %list = call target("dx.RawBuffer", i32, 1, 0) @llvm.dx.resource.handlefrombinding(i32 1, i32 3, i32 1, i32 0, ptr @name)
  call void @llvm.dx.resource.store.rawbuffer(target("dx.RawBuffer", i32, 1, 0) %list, i32 0, i32 0, i32 7)
  ret void
}

!dx.rootsignatures = !{!0}
!0 = !{ptr @main, !{!{!"RootUAV", i32 0, i32 3, i32 1, i32 2}}, i32 2}
