; Expect: valid
; Listing matches: createHandle\(i32 57, i8 0, i32 0, i32 %\d+, i1 true\)
; LLVM moves the use of an index out of the loop that made it uniform, and no token says so. It is then not uniform.
target triple = "dxilv1.0-unknown-shadermodel6.0-compute"

define void @main() #0 {
entry:
  %entered = call token @llvm.experimental.convergence.entry()
  %id = call i32 @llvm.dx.flattened.thread.id.in.group()
  br label %loop

loop:
  %trip = call token @llvm.experimental.convergence.loop() [ "convergencectrl"(token %entered) ]
  %first = call i32 @llvm.dx.wave.readlane.first.i32(i32 %id) [ "convergencectrl"(token %trip) ]
  %same = icmp eq i32 %first, %id
  br i1 %same, label %done, label %loop

done:
  %in = call target("dx.RawBuffer", i32, 0, 0) @llvm.dx.resource.handlefrombinding.tin(i32 0, i32 0, i32 8, i32 %id, ptr null)
  %from = call ptr @llvm.dx.resource.getpointer.p0.tin(target("dx.RawBuffer", i32, 0, 0) %in, i32 0)
  %word = load i32, ptr %from
  %out = call target("dx.RawBuffer", i32, 1, 0) @llvm.dx.resource.handlefrombinding.tout(i32 0, i32 0, i32 1, i32 0, ptr null)
  %to = call ptr @llvm.dx.resource.getpointer.p0.tout(target("dx.RawBuffer", i32, 1, 0) %out, i32 %id)
  store i32 %word, ptr %to
  ret void
}

attributes #0 = { convergent "hlsl.shader"="compute" "hlsl.numthreads"="8,1,1" }
