; With debug info the hash says that it includes source, and the program is stripped and valid.

; RUN: dxil-incr %s -o %t
; RUN: dxv %t
; RUN: obj2yaml %t | FileCheck --check-prefix=HASH
; RUN: dxil-incr dis %t | FileCheck --check-prefix=PROGRAM --implicit-check-not=dbg --implicit-check-not=!DI
; RUN: dxil-incr %s --print embedded | FileCheck --check-prefix=EMBEDDED

; HASH: IncludesSource: true
; PROGRAM: mul i32
; EMBEDDED: @dx.hash = private constant [20 x i8] c"\01\00\00\00{{.*}}", section "HASH", align 4

target triple = "dxil-unknown-shadermodel6.5-library"

define i32 @triple(i32 %x) !dbg !3 {
  %y = mul i32 %x, 3, !dbg !5
  ret i32 %y, !dbg !5
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C_plus_plus, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "triple.hlsl", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "triple", file: !1, line: 1, type: !4, spFlags: DISPFlagDefinition, unit: !0)
!4 = !DISubroutineType(types: !{})
!5 = !DILocation(line: 2, column: 3, scope: !3)
