; RUN: dxil-incr %s --filetype asm -o - | FileCheck --strict-whitespace

; CHECK:      ; Note: shader requires additional functionality:
; CHECK-NEXT: ;       Wave level operations
; CHECK:      ; Resource Bindings:
; CHECK-NEXT: ;
; CHECK-NEXT: ; Name                                 Type  Format         Dim      ID      HLSL Bind     Count
; CHECK-NEXT: ; ------------------------------ ---------- ------- ----------- ------- -------------- ---------
; CHECK-NEXT: ; words                             texture    byte         r/o      T0             t5 unbounded
; CHECK-NEXT: ; list                                  UAV  struct     r/w+cnt      U0             u1         1
; CHECK-NEXT: ; two lines                             UAV     u32         buf      U1      u3,space2         4
; CHECK:      define void @main()

target triple = "dxil-unknown-shadermodel6.6-compute"

@words = private constant [6 x i8] c"words\00"
@list = private constant [5 x i8] c"list\00"
@out = private constant [10 x i8] c"two\0Alines\00"

define void @main() "hlsl.shader"="compute" "hlsl.numthreads"="1,1,1" {
  %out = call target("dx.TypedBuffer", i32, 1, 0, 0) @llvm.dx.resource.handlefrombinding(i32 2, i32 3, i32 4, i32 1, ptr @out)
  %list = call target("dx.RawBuffer", float, 1, 0) @llvm.dx.resource.handlefrombinding(i32 0, i32 1, i32 1, i32 0, ptr @list)
  %words = call target("dx.RawBuffer", i8, 0, 0) @llvm.dx.resource.handlefrombinding(i32 0, i32 5, i32 -1, i32 0, ptr @words)
  %index = call i32 @llvm.dx.resource.updatecounter(target("dx.RawBuffer", float, 1, 0) %list, i8 1)
  %loaded = call { i32, i1 } @llvm.dx.resource.load.rawbuffer(target("dx.RawBuffer", i8, 0, 0) %words, i32 0, i32 poison)
  %word = extractvalue { i32, i1 } %loaded, 0
  %sum = call i32 @llvm.dx.wave.reduce.usum(i32 %word)
  call void @llvm.dx.resource.store.typedbuffer(target("dx.TypedBuffer", i32, 1, 0, 0) %out, i32 %index, i32 %sum)
  ret void
}
