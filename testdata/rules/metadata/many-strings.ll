; More strings than a block has ids for abbreviations, with signs that six bits cannot hold.

; RUN: dxil-incr %s -o %t
; RUN: dxv %t
; RUN: dxil-incr dis %t | FileCheck

; CHECK: !llvm.ident = !{{[{](![0-9]+, ){31}![0-9]+[}]$}}
; CHECK: = !{!"tool 0: <a>"}
; CHECK-COUNT-30: = !{!"tool {{[0-9]+}}: <{{[a-z]}}>"}
; CHECK: = !{!"tool 31: <f>"}

target triple = "dxil-unknown-shadermodel6.6-compute"

define void @main() "hlsl.shader"="compute" "hlsl.numthreads"="1,1,1" {
  ret void
}

!llvm.ident = !{!0, !1, !2, !3, !4, !5, !6, !7, !8, !9, !10, !11, !12, !13, !14, !15, !16, !17, !18, !19, !20, !21, !22, !23, !24, !25, !26, !27, !28, !29, !30, !31}
!0 = !{!"tool 0: <a>"}
!1 = !{!"tool 1: <b>"}
!2 = !{!"tool 2: <c>"}
!3 = !{!"tool 3: <d>"}
!4 = !{!"tool 4: <e>"}
!5 = !{!"tool 5: <f>"}
!6 = !{!"tool 6: <g>"}
!7 = !{!"tool 7: <h>"}
!8 = !{!"tool 8: <i>"}
!9 = !{!"tool 9: <j>"}
!10 = !{!"tool 10: <k>"}
!11 = !{!"tool 11: <l>"}
!12 = !{!"tool 12: <m>"}
!13 = !{!"tool 13: <n>"}
!14 = !{!"tool 14: <o>"}
!15 = !{!"tool 15: <p>"}
!16 = !{!"tool 16: <q>"}
!17 = !{!"tool 17: <r>"}
!18 = !{!"tool 18: <s>"}
!19 = !{!"tool 19: <t>"}
!20 = !{!"tool 20: <u>"}
!21 = !{!"tool 21: <v>"}
!22 = !{!"tool 22: <w>"}
!23 = !{!"tool 23: <x>"}
!24 = !{!"tool 24: <y>"}
!25 = !{!"tool 25: <z>"}
!26 = !{!"tool 26: <a>"}
!27 = !{!"tool 27: <b>"}
!28 = !{!"tool 28: <c>"}
!29 = !{!"tool 29: <d>"}
!30 = !{!"tool 30: <e>"}
!31 = !{!"tool 31: <f>"}
