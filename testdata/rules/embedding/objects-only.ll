; Assembly holds no part, keeps the input's triple, and computes no part.
; RUN: dxil-incr %s --filetype asm -o - | FileCheck --check-prefix=TEXT --implicit-check-not=@dx.
; RUN: dxil-incr %s --filetype asm -o %t --json | FileCheck --check-prefix=NO-PARTS
; TEXT: target triple = "dxil-unknown-shadermodel6.5-library"
; NO-PARTS: "lower_function":1
; NO-PARTS-NOT: "part_bytes":{{[1-9]}}

; RUN: dxil-incr %s --print embedded | FileCheck --check-prefixes=TEXT,EMBEDDED
; RUN: dxil-incr %s --print embedded | opt -S | FileCheck --check-prefix=EMBEDDED
; EMBEDDED-DAG: @dx.dxil = private constant [{{[0-9]+}} x i8] c"BC\C0\DE{{.*}}", section "DXIL", align 4
; EMBEDDED-DAG: @dx.hash = private constant [20 x i8] c"\00\00\00\00{{.*}}", section "HASH", align 4

; The parts are not inside the program, whose triple is DXIL's own.
; RUN: dxil-incr %s -o %t --json | FileCheck --check-prefix=PARTS
; RUN: dxv %t
; RUN: dxil-incr dis %t | FileCheck --check-prefix=PROGRAM --implicit-check-not=@dx.
; RUN: obj2yaml %t | FileCheck --check-prefix=HASH
; PARTS: "part_bytes":{{[1-9]}}
; PROGRAM: target triple = "dxil-ms-dx"
; HASH: IncludesSource: false

target triple = "dxil-unknown-shadermodel6.5-library"

define i32 @triple(i32 %x) {
  %y = mul i32 %x, 3
  ret i32 %y
}
