; A signature that belongs to no function makes a container by itself.

; RUN: dxil-incr %s -o - | obj2yaml | FileCheck
; CHECK: PartCount: 1
; CHECK: Name: RTS0
; CHECK: AllowStreamOutput: true

target triple = "dxil-unknown-shadermodel1.1-rootsignature"

!dx.rootsignatures = !{!0, !1}
!0 = !{i1 false}
!1 = !{null, !{!{!"RootFlags", i32 64}}, i32 2}
