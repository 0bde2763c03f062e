; Before Shader Model 6.9, the 1.9 validator refuses the ops that classify a `half`.
; Flags: -T cs_6_6
; In: 0x7e00 0xfc00 0x0001
; Out: 5 10 16

target datalayout = "e-m:e-ve-p:32:32-i1:32-i8:8-i16:16-i32:32-i64:64-f16:16-f32:32-f64:64-n8:16:32:64"
target triple = "dxilv1.6-unknown-shadermodel6.6-compute"

define internal i32 @input(i32 %index) {
  %buffer = call target("dx.RawBuffer", i32, 0, 0) @llvm.dx.resource.handlefrombinding(i32 0, i32 0, i32 1, i32 0, ptr null)
  %pointer = call ptr @llvm.dx.resource.getpointer(target("dx.RawBuffer", i32, 0, 0) %buffer, i32 %index)
  %word = load i32, ptr %pointer
  ret i32 %word
}

define internal void @output(i32 %index, i32 %word) {
  %buffer = call target("dx.RawBuffer", i32, 1, 0) @llvm.dx.resource.handlefrombinding(i32 0, i32 0, i32 1, i32 0, ptr null)
  %pointer = call ptr @llvm.dx.resource.getpointer(target("dx.RawBuffer", i32, 1, 0) %buffer, i32 %index)
  store i32 %word, ptr %pointer
  ret void
}

define void @main() #0 {
  %thread = call i32 @llvm.dx.thread.id(i32 0)
  %word = call i32 @input(i32 %thread)
  %short = trunc i32 %word to i16
  %x = bitcast i16 %short to half
  %nan = call i1 @llvm.is.fpclass.f16(half %x, i32 3)
  %infinite = call i1 @llvm.is.fpclass.f16(half %x, i32 516)
  %dx.nan = call i1 @llvm.dx.isnan.f16(half %x)
  %dx.infinite = call i1 @llvm.dx.isinf.f16(half %x)
  %finite = call i1 @llvm.is.fpclass.f16(half %x, i32 504)
  %a = select i1 %nan, i32 1, i32 0
  %b = select i1 %infinite, i32 2, i32 0
  %c = select i1 %dx.nan, i32 4, i32 0
  %d = select i1 %dx.infinite, i32 8, i32 0
  %e = select i1 %finite, i32 16, i32 0
  %ab = or i32 %a, %b
  %cd = or i32 %c, %d
  %abcd = or i32 %ab, %cd
  %all = or i32 %abcd, %e
  call void @output(i32 %thread, i32 %all)
  ret void
}

attributes #0 = { "hlsl.numthreads"="3,1,1" "hlsl.shader"="compute" }

!dx.valver = !{!0}
!llvm.module.flags = !{!1}
!0 = !{i32 1, i32 8}
!1 = !{i32 1, !"dx.nativelowprec", i32 1}
