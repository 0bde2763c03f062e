define i32 @nested_and_triangular(i32 %x, i32 %y) {
entry:
  br label %outer
outer:
  %i = phi i32 [ 0, %entry ], [ %i.next, %outer.latch ]
  %sum = phi i32 [ %x, %entry ], [ %inner.sum, %outer.latch ]
  %more = icmp ult i32 %i, 3
  br i1 %more, label %inner, label %done
inner:
  %j = phi i32 [ 0, %outer ], [ %j.next, %body ]
  %inner.sum = phi i32 [ %sum, %outer ], [ %product, %body ]
  %inner.more = icmp ult i32 %j, %i
  br i1 %inner.more, label %body, label %outer.latch
body:
  %product = mul i32 %inner.sum, %y
  %j.next = add i32 %j, 1
  br label %inner, !llvm.loop !0
outer.latch:
  %i.next = add i32 %i, 1
  br label %outer, !llvm.loop !1
done:
  ret i32 %sum
}

define i32 @early_exit(i32 %x, i32 %y) {
entry:
  br label %loop
loop:
  %bit = phi i32 [ 4, %entry ], [ %next, %latch ]
  %masked = and i32 %x, %bit
  %found = icmp ne i32 %masked, 0
  br i1 %found, label %done, label %latch
latch:
  %next = lshr i32 %bit, 1
  %more = icmp ne i32 %next, 0
  br i1 %more, label %loop, label %done, !llvm.loop !0
done:
  %r = udiv i32 %y, %bit
  ret i32 %r
}

define i32 @unknown_count(i32 %x, i32 %y) {
entry:
  br label %loop
loop:
  %n = phi i32 [ %x, %entry ], [ %next, %loop ]
  %next = lshr i32 %n, 1
  %more = icmp ugt i32 %next, %y
  br i1 %more, label %loop, label %done, !llvm.loop !0
done:
  ret i32 %next
}

define i32 @loop_hint(i32 %x, i32 %y) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 2
  br i1 %more, label %loop, label %done, !llvm.loop !2
done:
  ret i32 %next
}

define i32 @array_becomes_values(i32 %x, i32 %y) {
entry:
  %a = alloca [3 x i32]
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %p = getelementptr [3 x i32], ptr %a, i32 0, i32 %i
  %v = add i32 %x, %i
  store i32 %v, ptr %p
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 3
  br i1 %more, label %loop, label %done
done:
  %last = getelementptr [3 x i32], ptr %a, i32 0, i32 2
  %r = load i32, ptr %last
  ret i32 %r
}

define i32 @idle(i32 %x, i32 %y) {
entry:
  br label %loop
loop:
  %n = phi i32 [ %x, %entry ], [ %next, %loop ]
  %next = lshr i32 %n, 1
  %more = icmp ne i32 %next, 0
  br i1 %more, label %loop, label %done
done:
  ret i32 %y
}

define i32 @rotated(i32 %x, i32 %y) {
entry:
  %count = and i32 %y, 7
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %sum = phi i32 [ %x, %entry ], [ %new, %body ]
  %more = icmp ult i32 %i, %count
  br i1 %more, label %body, label %done
body:
  %new = mul i32 %sum, %sum
  %next = add i32 %i, 1
  br label %loop
done:
  ret i32 %sum
}

declare token @llvm.experimental.convergence.entry()
declare token @llvm.experimental.convergence.loop()
declare i32 @llvm.dx.wave.reduce.usum.i32(i32)

; Lanes that leave on different trips take part in different sums.
define i32 @wave_op_before_a_break(i32 %x) {
entry:
  %outer = call token @llvm.experimental.convergence.entry()
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %token = call token @llvm.experimental.convergence.loop() [ "convergencectrl"(token %outer) ]
  %found = icmp eq i32 %x, %i
  br i1 %found, label %leave, label %latch
leave:
  %sum = call i32 @llvm.dx.wave.reduce.usum.i32(i32 1) [ "convergencectrl"(token %token) ]
  br label %done
latch:
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 2
  br i1 %more, label %loop, label %done, !llvm.loop !0
done:
  %r = phi i32 [ %sum, %leave ], [ 0, %latch ]
  ret i32 %r
}

!0 = distinct !{!0, !{!"llvm.loop.unroll.enable"}}
!1 = distinct !{!1, !{!"llvm.loop.unroll.full"}}
!2 = distinct !{!2, !{!"llvm.loop.unroll.disable"}}
