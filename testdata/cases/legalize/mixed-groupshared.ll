; Atomics on the 32-bit and 64-bit members of one groupshared struct, by typed and by byte offsets.
; Flags: -T cs_6_6
; In: 1 2 3 4 5 6 7 8
; Out: 820 816 820 816 820 816 820 816

target datalayout = "e-m:e-ve-p:32:32-i1:32-i8:8-i16:16-i32:32-i64:64-f16:16-f32:32-f64:64-n8:16:32:64"
target triple = "dxilv1.6-unknown-shadermodel6.6-compute"

@shared = external addrspace(3) global { i64, [2 x i32], double }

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
  %thread = call i32 @llvm.dx.thread.id(i32 0)
  %is.first = icmp eq i32 %thread, 0
  br i1 %is.first, label %clear, label %add

clear:
  call void @llvm.memset(ptr addrspace(3) @shared, i8 0, i32 24, i1 false)
  br label %add

add:
  call void @llvm.dx.group.memory.barrier.with.group.sync()
  %word = call i32 @input(i32 %thread)
  %bin = and i32 %word, 1
  %total = getelementptr [4 x i8], ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @shared, i32 8), i32 %bin
  %old = atomicrmw add ptr addrspace(3) %total, i32 %word monotonic
  %long = zext i32 %word to i64
  %high = shl i64 %long, 32
  %most = atomicrmw umax ptr addrspace(3) @shared, i64 %high monotonic
  call void @llvm.dx.group.memory.barrier.with.group.sync()
  %own = and i32 %thread, 1
  %member = getelementptr { i64, [2 x i32], double }, ptr addrspace(3) @shared, i32 0, i32 1, i32 %own
  %sum = load i32, ptr addrspace(3) %member
  %greatest = load i32, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @shared, i32 4)
  %hundreds = mul i32 %greatest, 100
  %result = add i32 %sum, %hundreds
  call void @output(i32 %thread, i32 %result)
  ret void
}

attributes #0 = { "hlsl.numthreads"="8,1,1" "hlsl.shader"="compute" }

!dx.valver = !{!0}
!0 = !{i32 1, i32 8}
