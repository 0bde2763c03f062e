; A step back from a lane must not be taken for a step into the previous element, past its padding.
; In: 0 1 2
; Out: 10 11 12

target datalayout = "e-m:e-p:32:32-i1:32-i8:8-i16:16-i32:32-i64:64-f16:16-f32:32-f64:64-n8:16:32:64"
target triple = "dxilv1.6-unknown-shadermodel6.6-compute"

@rows = internal addrspace(3) global [3 x <3 x i32>] undef, align 16

define void @main() #0 {
  %input = call target("dx.RawBuffer", i32, 0, 0) @llvm.dx.resource.handlefrombinding(i32 0, i32 0, i32 1, i32 0, ptr null)
  %output = call target("dx.RawBuffer", i32, 1, 0) @llvm.dx.resource.handlefrombinding(i32 0, i32 0, i32 1, i32 0, ptr null)
  %thread = call i32 @llvm.dx.thread.id(i32 0)
  %row = getelementptr [3 x <3 x i32>], ptr addrspace(3) @rows, i32 0, i32 %thread
  store <3 x i32> <i32 10, i32 11, i32 12>, ptr addrspace(3) %row
  %in = call ptr @llvm.dx.resource.getpointer(target("dx.RawBuffer", i32, 0, 0) %input, i32 %thread)
  %lane = load i32, ptr %in
  %next = add i32 %lane, 1
  %after = getelementptr <3 x i32>, ptr addrspace(3) %row, i32 0, i32 %next
  %place = getelementptr i8, ptr addrspace(3) %after, i32 -4
  %value = load i32, ptr addrspace(3) %place
  %out = call ptr @llvm.dx.resource.getpointer(target("dx.RawBuffer", i32, 1, 0) %output, i32 %thread)
  store i32 %value, ptr %out
  ret void
}

attributes #0 = { "hlsl.numthreads"="3,1,1" "hlsl.shader"="compute" }
