; A wave operation in a block that breaks out of an inner loop counts only the lanes of that trip.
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
  br label %outer

outer:
  %row = phi i32 [ 0, %entry ], [ %next.row, %outer.end ]
  %outer.trip = call token @llvm.experimental.convergence.loop() [ "convergencectrl"(token %entered) ]
  br label %inner

inner:
  %column = phi i32 [ 0, %outer ], [ %next.column, %inner.end ]
  %inner.trip = call token @llvm.experimental.convergence.loop() [ "convergencectrl"(token %outer.trip) ]
  %cell = add i32 %row, %column
  %is.own = icmp eq i32 %cell, %word
  br i1 %is.own, label %leave, label %inner.end

leave:
  %lanes = call i32 @llvm.dx.wave.active.countbits(i1 true) [ "convergencectrl"(token %inner.trip) ]
  call void @output(i32 %thread, i32 %lanes)
  br label %outer.end

inner.end:
  %next.column = add i32 %column, 1
  %more.columns = icmp ult i32 %next.column, 2
  br i1 %more.columns, label %inner, label %outer.end

outer.end:
  %next.row = add i32 %row, 2
  %more.rows = icmp ult i32 %next.row, 4
  br i1 %more.rows, label %outer, label %done

done:
  ret void
}

attributes #0 = { "hlsl.numthreads"="8,1,1" "hlsl.shader"="compute" }

!dx.valver = !{!0}
!0 = !{i32 1, i32 8}
