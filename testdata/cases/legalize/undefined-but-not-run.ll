; Undefined operations on a path that no thread takes must still pass the validator.
; Flags: -T cs_6_6
; In: 0 7
; Out: 0 7

target datalayout = "e-m:e-ve-p:32:32-i1:32-i8:8-i16:16-i32:32-i64:64-f16:16-f32:32-f64:64-n8:16:32:64"
target triple = "dxilv1.6-unknown-shadermodel6.6-compute"

@shared = external addrspace(3) global [4 x i32]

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
  %local = alloca [4 x i32]
  %thread = call i32 @llvm.dx.thread.id(i32 0)
  %word = call i32 @input(i32 %thread)
  %slot = getelementptr [4 x i32], ptr %local, i32 0, i32 %thread
  store i32 %word, ptr %slot
  switch i32 %word, label %done [ i32 1, label %stray
                                  i32 2, label %never ]

stray:
  %quotient = udiv i32 %thread, 0
  %remainder = srem i32 %thread, undef
  %poisoned = add i32 %remainder, poison
  %past = getelementptr [4 x i32], ptr %local, i32 0, i32 9
  store i32 %quotient, ptr %past
  %before = atomicrmw add ptr addrspace(3) getelementptr ([4 x i32], ptr addrspace(3) @shared, i32 0, i32 -1), i32 %poisoned monotonic
  %nothing = load i32, ptr null
  %sum = add i32 %before, %nothing
  call void @output(i32 %sum, i32 %quotient)
  br i1 undef, label %done, label %lost

; Not `%never`: dxil-spirv cannot convert a case that falls into another and then returns.
lost:
  call void @output(i32 1, i32 98)
  unreachable

never:
  call void @output(i32 0, i32 99)
  unreachable

done:
  %again = and i32 %thread, 3
  %same = getelementptr [4 x i32], ptr %local, i32 0, i32 %again
  %result = load i32, ptr %same
  call void @output(i32 %thread, i32 %result)
  ret void
}

attributes #0 = { "hlsl.numthreads"="2,1,1" "hlsl.shader"="compute" }

!dx.valver = !{!0}
!0 = !{i32 1, i32 8}
