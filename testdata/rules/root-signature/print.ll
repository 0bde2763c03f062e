; Definitions print in the order of their functions. Version 1.0 has no flags to print.

; RUN: dxil-incr %s --print root-signature | FileCheck --match-full-lines

; CHECK:      Root Signature Definitions
; CHECK-NEXT: Definition for 'blur':
; CHECK-NEXT: Flags: 0x000400
; CHECK-NEXT: Version: 2
; CHECK-NEXT: RootParametersOffset: 24
; CHECK-NEXT: NumParameters: 3
; CHECK-NEXT: - Parameter Type: 1
; CHECK-NEXT:   Shader Visibility: 0
; CHECK-NEXT:   Register Space: 6
; CHECK-NEXT:   Shader Register: 7
; CHECK-NEXT:   Num 32 Bit Values: 16
; CHECK-NEXT: - Parameter Type: 4
; CHECK-NEXT:   Shader Visibility: 5
; CHECK-NEXT:   Register Space: 1
; CHECK-NEXT:   Shader Register: 0
; CHECK-NEXT:   Flags: 2
; CHECK-NEXT: - Parameter Type: 0
; CHECK-NEXT:   Shader Visibility: 0
; CHECK-NEXT:   NumRanges: 1
; CHECK-NEXT:   - Range Type: 2
; CHECK-NEXT:     Register Space: 0
; CHECK-NEXT:     Base Shader Register: 3
; CHECK-NEXT:     Num Descriptors: 8
; CHECK-NEXT:     Offset In Descriptors From Table Start: 4294967295
; CHECK-NEXT:     Flags: 4
; CHECK-NEXT: NumStaticSamplers: 0
; CHECK-NEXT: StaticSamplersOffset: 0
; CHECK-NEXT: Definition for 'sharpen':
; CHECK:      Version: 1
; CHECK:        Shader Register: 0
; CHECK-NEXT: NumStaticSamplers: 0
; CHECK-NOT:  {{Definition.*}}

; A library gets no RTS0 part.
; RUN: dxil-incr %s -o - | obj2yaml | FileCheck --check-prefix=PARTS --implicit-check-not=RTS0
; PARTS: Name: DXIL

target triple = "dxil-unknown-shadermodel6.6-library"

define void @blur() #0 {
  ret void
}

define void @sharpen() #0 {
  ret void
}

define void @copy() #0 {
  ret void
}

attributes #0 = { "hlsl.shader"="compute" "hlsl.numthreads"="1,1,1" }

!dx.rootsignatures = !{!0, !1}
!0 = !{ptr @sharpen, !{!4}, i32 1}
!1 = !{ptr @blur, !{!{!"RootFlags", i32 1}, !2, !3, !4, !5}, i32 2}
!2 = !{!"RootFlags", i32 1024}
!3 = !{!"RootConstants", i32 0, i32 7, i32 6, i32 16}
!4 = !{!"RootUAV", i32 5, i32 0, i32 1, i32 2}
!5 = !{!"DescriptorTable", i32 0, !{!"CBV", i32 8, i32 3, i32 0, i32 -1, i32 4}}
