; Copies, overlapping moves in both directions, and fills that are too long to unroll.
; Flags: -T cs_6_6
; In: 0 5 19 20 289 290 306 307 319 320 399
; Out: 6 15 99 84215090 84215897 84215894 84215942 84215966 84216002 1920 2394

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
entry:
  %a = alloca [400 x i32]
  %b = alloca [100 x <4 x i32>]
  br label %fill

fill:
  %n = phi i32 [ 0, %entry ], [ %next, %fill ]
  %element = getelementptr i32, ptr %a, i32 %n
  %triple = mul i32 %n, 3
  store i32 %triple, ptr %element
  %next = add i32 %n, 1
  %more = icmp ult i32 %next, 400
  br i1 %more, label %fill, label %move

move:
  call void @llvm.memcpy(ptr %b, ptr %a, i32 1600, i1 false)
  %b7 = getelementptr i8, ptr %b, i32 28
  call void @llvm.memmove(ptr %b7, ptr %b, i32 1200, i1 false)
  %b2 = getelementptr i8, ptr %b, i32 8
  call void @llvm.memmove(ptr %b, ptr %b2, i32 1160, i1 false)
  %a20 = getelementptr i8, ptr %a, i32 80
  call void @llvm.memset(ptr %a20, i8 5, i32 1200, i1 false)
  %thread = call i32 @llvm.dx.thread.id(i32 0)
  %index = call i32 @input(i32 %thread)
  %in.a = getelementptr i32, ptr %a, i32 %index
  %in.b = getelementptr i32, ptr %b, i32 %index
  %x = load i32, ptr %in.a
  %y = load i32, ptr %in.b
  %sum = add i32 %x, %y
  call void @output(i32 %thread, i32 %sum)
  ret void
}

attributes #0 = { "hlsl.numthreads"="11,1,1" "hlsl.shader"="compute" }

!dx.valver = !{!0}
!0 = !{i32 1, i32 8}
