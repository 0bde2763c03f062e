; A wave operation in a block that returns from a loop counts only the lanes of that trip.
; Flags: -T cs_6_6
; In: 0 1 2 3 3 1 3 0
; Out: 2 2 1 3 3 2 3 2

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
  %entered = call token @llvm.experimental.convergence.entry()
  %thread = call i32 @llvm.dx.thread.id(i32 0)
  %word = call i32 @input(i32 %thread)
  br label %loop

loop:
  %number = phi i32 [ 0, %entry ], [ %next, %latch ]
  %trip = call token @llvm.experimental.convergence.loop() [ "convergencectrl"(token %entered) ]
  %is.own = icmp eq i32 %number, %word
  br i1 %is.own, label %leave, label %latch

leave:
  %lanes = call i32 @llvm.dx.wave.active.countbits(i1 true) [ "convergencectrl"(token %trip) ]
  call void @output(i32 %thread, i32 %lanes)
  ret void

latch:
  %next = add i32 %number, 1
  %more = icmp ult i32 %next, 100
  br i1 %more, label %loop, label %done

done:
  ret void
}

attributes #0 = { "hlsl.numthreads"="8,1,1" "hlsl.shader"="compute" }

!dx.valver = !{!0}
!0 = !{i32 1, i32 8}
