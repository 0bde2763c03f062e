; Level: finished

define i32 @exit_in_a_switch(i32 %x, i32 %y) {
entry:
  %start = and i32 %x, 3
  br label %loop
loop:
  %i = phi i32 [ %start, %entry ], [ %next, %latch ]
  %sum = phi i32 [ %y, %entry ], [ %new, %latch ]
  switch i32 %i, label %latch [ i32 4, label %done  i32 1, label %one  i32 2, label %two ]
one:
  %doubled = shl i32 %sum, 1
  br label %latch
two:
  %squared = mul i32 %sum, %sum
  br label %latch
latch:
  %new = phi i32 [ %sum, %loop ], [ %doubled, %one ], [ %squared, %two ]
  %next = add i32 %i, 1
  br label %loop
done:
  ret i32 %sum
}

; The test of the early return becomes the flag.
define i32 @return_from_a_nested_branch(i32 %x, i32 %y) {
entry:
  %outer = icmp sgt i32 %x, 0
  br i1 %outer, label %check, label %rest
check:
  %quotient = udiv i32 %y, %x
  %inner = icmp eq i32 %quotient, 1
  br i1 %inner, label %done, label %rest
rest:
  %odd = or i32 %y, 1
  %result = udiv i32 %x, %odd
  br label %done
done:
  %r = phi i32 [ 7, %check ], [ %result, %rest ]
  ret i32 %r
}

define i32 @two_loops_left_at_once(i32 %x, i32 %y) {
entry:
  %n = and i32 %x, 3
  br label %outer
outer:
  %i = phi i32 [ %n, %entry ], [ %i.next, %step ]
  br label %inner
inner:
  %j = phi i32 [ %i, %outer ], [ %j.next, %again ]
  %product = mul i32 %i, %j
  %found = icmp eq i32 %product, %y
  br i1 %found, label %done, label %again
again:
  %divisor = or i32 %j, 1
  %share = udiv i32 7, %divisor
  %j.next = add i32 %j, 1
  %more = icmp ne i32 %share, 0
  br i1 %more, label %inner, label %step
step:
  %i.next = add i32 %i, 1
  %goes.on = icmp ult i32 %i.next, 5
  br i1 %goes.on, label %outer, label %done
done:
  %r = phi i32 [ %j, %inner ], [ -1, %step ]
  ret i32 %r
}

define i32 @case_falls_through(i32 %x, i32 %y) {
entry:
  switch i32 %x, label %done [ i32 1, label %first  i32 2, label %second ]
first:
  %squared = mul i32 %y, %y
  br label %second
second:
  %given = phi i32 [ %y, %entry ], [ %squared, %first ]
  %share = udiv i32 %given, %x
  br label %done
done:
  %r = phi i32 [ 0, %entry ], [ %share, %second ]
  ret i32 %r
}
