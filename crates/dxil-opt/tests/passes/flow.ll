declare void @effect(i32)
declare void @llvm.dx.group.memory.barrier.with.group.sync()
declare i32 @llvm.dx.wave.reduce.usum.i32(i32)

define i32 @short_circuit(i32 %x, i32 %y) {
entry:
  %a = icmp ne i32 %x, 0
  br i1 %a, label %second, label %no
second:
  %b = icmp eq i32 %y, 0
  br i1 %b, label %no, label %yes
yes:
  %q = udiv i32 %x, %y
  br label %done
no:
  br label %done
done:
  %r = phi i32 [ %q, %yes ], [ 9, %no ]
  ret i32 %r
}

define i32 @branch_hint(i32 %x, i32 %y) {
entry:
  %c = icmp slt i32 %x, %y
  br i1 %c, label %then, label %done, !hlsl.controlflow.hint !0
then:
  %a = add i32 %x, 1
  br label %done
done:
  %r = phi i32 [ %a, %then ], [ %y, %entry ]
  ret i32 %r
}

define i32 @flatten_hint(i32 %x, i32 %y) {
entry:
  %c = icmp slt i32 %x, %y
  br i1 %c, label %then, label %done, !hlsl.controlflow.hint !1
then:
  %a = udiv i32 %x, 3
  %b = udiv i32 %a, 5
  %d = udiv i32 %b, 7
  br label %done
done:
  %r = phi i32 [ %d, %then ], [ %y, %entry ]
  ret i32 %r
}

define i32 @switch_with_one_real_case(i32 %x, i32 %y) {
entry:
  %s = and i32 %x, 3
  switch i32 %s, label %never [ i32 0, label %a  i32 1, label %b  i32 2, label %b  i32 3, label %b ]
never:
  unreachable
a:
  ret i32 %x
b:
  ret i32 %y
}

define i32 @irreducible(i32 %x, i32 %y) {
entry:
  %start = and i32 %x, 15
  %odd = trunc i32 %y to i1
  br i1 %odd, label %a, label %b
a:
  %i = phi i32 [ %start, %entry ], [ %j.next, %b ]
  %i.next = add i32 %i, 3
  br label %b
b:
  %j = phi i32 [ 1, %entry ], [ %i.next, %a ]
  %j.next = shl i32 %j, 1
  %more = icmp ult i32 %j.next, 500
  br i1 %more, label %a, label %done
done:
  ret i32 %j
}

define void @flag_is_threaded(i1 %c) {
entry:
  br i1 %c, label %set, label %join
set:
  call void @effect(i32 1)
  br label %join
join:
  %flag = phi i32 [ 2, %set ], [ 0, %entry ]
  %is.set = icmp ne i32 %flag, 0
  br i1 %is.set, label %use, label %done
use:
  call void @effect(i32 %flag)
  br label %done
done:
  ret void
}

; Threading would enter `use` from two places, and structuring would then bring the flag back.
define void @either_keeps_its_flag(i1 %c) {
entry:
  br i1 %c, label %join, label %ask
ask:
  %answer = call i1 @test()
  br label %join
join:
  %flag = phi i1 [ true, %entry ], [ %answer, %ask ]
  br i1 %flag, label %use, label %done
use:
  call void @effect(i32 2)
  br label %done
done:
  ret void
}

declare i1 @test()

define i32 @wave_op_keeps_its_lanes(i32 %x, i1 %c) {
entry:
  %all = call i32 @llvm.dx.wave.reduce.usum.i32(i32 %x)
  br i1 %c, label %then, label %done
then:
  %some = call i32 @llvm.dx.wave.reduce.usum.i32(i32 %x)
  br label %done
done:
  %r = phi i32 [ %some, %then ], [ %all, %entry ]
  ret i32 %r
}

!0 = !{!"hlsl.controlflow.hint", i32 1}
!1 = !{!"hlsl.controlflow.hint", i32 2}
