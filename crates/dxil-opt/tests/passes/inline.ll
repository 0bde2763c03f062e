%pair = type { i32, i32 }

define internal i32 @least(i32 %a, i32 %b) {
  %less = icmp ult i32 %a, %b
  br i1 %less, label %first, label %second
first:
  ret i32 %a
second:
  ret i32 %b
}

define i32 @several_returns(i32 %x, i32 %y) {
  %a = call i32 @least(i32 %x, i32 %y)
  %b = call i32 @least(i32 %a, i32 5)
  ret i32 %b
}

define internal void @bump(ptr sret(%pair) %out, ptr byval(%pair) %in) {
  store i32 9, ptr %in
  %whole = load %pair, ptr %in
  store %pair %whole, ptr %out
  ret void
}

; The callee's store to its copy must not reach the caller's struct.
define i32 @byval_is_a_copy(i32 %x, i32 %y) {
  %in = alloca %pair
  %out = alloca %pair
  %in.1 = getelementptr %pair, ptr %in, i32 0, i32 1
  store i32 %x, ptr %in
  store i32 %y, ptr %in.1
  call void @bump(ptr sret(%pair) %out, ptr byval(%pair) %in)
  %out.1 = getelementptr %pair, ptr %out, i32 0, i32 1
  %a = load i32, ptr %in
  %b = load i32, ptr %out
  %c = load i32, ptr %out.1
  %ab = mul i32 %a, %b
  %r = add i32 %ab, %c
  ret i32 %r
}

define i32 @call_in_a_latch(i32 %x, i32 %y) {
entry:
  br label %loop
loop:
  %n = phi i32 [ %x, %entry ], [ %next, %loop ]
  %half = lshr i32 %n, 1
  %next = call i32 @least(i32 %half, i32 %y)
  %more = icmp ugt i32 %next, 2
  br i1 %more, label %loop, label %done
done:
  ret i32 %next
}
