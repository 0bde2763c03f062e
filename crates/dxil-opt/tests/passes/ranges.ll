; `i + 6` is never zero.
define i32 @counter_decides_test(i32 %x, i32 %y) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i32 [ %x, %entry ], [ %product, %loop ]
  %slice = add i32 %i, 6
  %is.first = icmp eq i32 %slice, 0
  %factor = select i1 %is.first, i32 3, i32 %y
  %product = mul i32 %sum, %factor
  %next = add i32 %i, 1
  %more = icmp slt i32 %next, 100
  br i1 %more, label %loop, label %done
done:
  ret i32 %product
}

; It passes the end of its test, so it does become negative.
define i32 @counter_wraps(i32 %x, i32 %y) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 2147483600, %entry ], [ %next, %loop ]
  %sum = phi i32 [ %x, %entry ], [ %total, %loop ]
  %is.negative = icmp slt i32 %i, 0
  %term = select i1 %is.negative, i32 3, i32 %y
  %total = add i32 %sum, %term
  %next = add i32 %i, 1
  %more = icmp ne i32 %next, -2147483600
  br i1 %more, label %loop, label %done
done:
  ret i32 %total
}

define i32 @one_trip(i32 %x, i32 %y) {
entry:
  %enters = icmp ult i32 %x, 12
  br i1 %enters, label %loop, label %done
loop:
  %i = phi i32 [ %x, %entry ], [ %next, %loop ]
  %product = mul i32 %i, %y
  %next = add i32 %i, 16
  %more = icmp ult i32 %next, 12
  br i1 %more, label %loop, label %done
done:
  %result = phi i32 [ 0, %entry ], [ %product, %loop ]
  ret i32 %result
}

; The unsigned test is decided, and the signed one is not.
define i32 @implied_test(i32 %x, i32 %y) {
entry:
  %is.less = icmp ult i32 %x, %y
  br i1 %is.less, label %less, label %done
less:
  %unsigned = icmp ule i32 %y, %x
  %signed = icmp sle i32 %y, %x
  %first = select i1 %unsigned, i32 5, i32 6
  %second = select i1 %signed, i32 %first, i32 7
  br label %done
done:
  %result = phi i32 [ 0, %entry ], [ %second, %less ]
  ret i32 %result
}

; `mode` would change only if it had. The product leaves the loop, which ends with `!=`.
define i32 @steady_variable(i32 %x, i32 %y) {
entry:
  %count = and i32 %x, 7
  br label %test
test:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %mode = phi i32 [ 2, %entry ], [ %new.mode, %body ]
  %sum = phi i32 [ 0, %entry ], [ %total, %body ]
  %more = icmp ult i32 %i, %count
  br i1 %more, label %body, label %done
body:
  %is.usual = icmp eq i32 %mode, 2
  %new.mode = select i1 %is.usual, i32 %mode, i32 %y
  %product = mul i32 %new.mode, %y
  %total = add i32 %sum, %product
  %next = add i32 %i, 1
  br label %test
done:
  ret i32 %sum
}

define i32 @unpacks_what_was_packed(i32 %x, i32 %y) {
entry:
  %low = and i32 %x, 255
  %byte = and i32 %y, 255
  %high = shl i32 %byte, 8
  %packed = or i32 %low, %high
  %moved = lshr i32 %packed, 8
  %field = and i32 %moved, 127
  %wide = shl i32 %field, 3
  ret i32 %wide
}

; The first two share `a * b`. The third is precise.
define float @shared_factors(float %x, float %y, float %z, float %a, float %b) {
entry:
  %xa = fmul fast float %x, %a
  %xab = fmul fast float %xa, %b
  %ya = fmul fast float %y, %a
  %yab = fmul fast float %ya, %b
  %za = fmul precise float %z, %a
  %zab = fmul precise float %za, %b
  %first = fdiv float %xab, %yab
  %second = fdiv float %first, %zab
  ret float %second
}

; The first inner switch is decided by its case, and the second by the range of two. The default's stays.
define i32 @switch_within_its_own_case(i32 %x, i32 %y) {
entry:
  %mode = sub i32 %x, 2
  switch i32 %mode, label %other [ i32 -1, label %one  i32 2, label %two  i32 4, label %two ]
one:
  switch i32 %mode, label %done [ i32 -1, label %square  i32 2, label %half ]
two:
  switch i32 %mode, label %half [ i32 1, label %square  i32 5, label %done ]
other:
  switch i32 %mode, label %done [ i32 0, label %square  i32 3, label %half ]
square:
  %squared = mul i32 %y, %y
  br label %done
half:
  %halved = lshr i32 %y, 1
  br label %done
done:
  %result = phi i32 [ 0, %one ], [ 1, %two ], [ 2, %other ], [ %squared, %square ], [ %halved, %half ]
  ret i32 %result
}

define i32 @sign_of_the_low_half(i32 %x) {
entry:
  %low = trunc i32 %x to i16
  %wide = sext i16 %low to i32
  ret i32 %wide
}

; Five swaps, in any order, reverse a word.
define i32 @radical_inverse(i32 %x) {
entry:
  %low16 = and i32 %x, 65535
  %up16 = shl i32 %low16, 16
  %down16 = lshr i32 %x, 16
  %high16 = and i32 %down16, 65535
  %swapped16 = or i32 %up16, %high16
  %low1 = and i32 %swapped16, 1431655765
  %up1 = shl i32 %low1, 1
  %down1 = lshr i32 %swapped16, 1
  %high1 = and i32 %down1, 1431655765
  %swapped1 = or i32 %up1, %high1
  %low2 = and i32 %swapped1, 858993459
  %up2 = shl i32 %low2, 2
  %down2 = lshr i32 %swapped1, 2
  %high2 = and i32 %down2, 858993459
  %swapped2 = or i32 %up2, %high2
  %low4 = and i32 %swapped2, 252645135
  %up4 = shl i32 %low4, 4
  %down4 = lshr i32 %swapped2, 4
  %high4 = and i32 %down4, 252645135
  %swapped4 = or i32 %up4, %high4
  %low8 = and i32 %swapped4, 16711935
  %up8 = shl i32 %low8, 8
  %down8 = lshr i32 %swapped4, 8
  %high8 = and i32 %down8, 16711935
  %swapped8 = or i32 %up8, %high8
  ret i32 %swapped8
}

; These two reverse only its bytes.
define i32 @swapped_bytes(i32 %x) {
entry:
  %low16 = and i32 %x, 65535
  %up16 = shl i32 %low16, 16
  %down16 = lshr i32 %x, 16
  %high16 = and i32 %down16, 65535
  %swapped16 = or i32 %up16, %high16
  %low8 = and i32 %swapped16, 16711935
  %up8 = shl i32 %low8, 8
  %down8 = lshr i32 %swapped16, 8
  %high8 = and i32 %down8, 16711935
  %swapped8 = or i32 %up8, %high8
  ret i32 %swapped8
}

; `flag` passes through an inner loop and a wider type, and is never set. `seen` is.
define i32 @steady_through_inner_loop(i32 %x, i32 %y) {
entry:
  %count = and i32 %x, 3
  br label %outer
outer:
  %i = phi i32 [ 0, %entry ], [ %next.i, %latch ]
  %flag = phi i1 [ false, %entry ], [ %narrow, %latch ]
  %seen = phi i32 [ 0, %entry ], [ %new.seen, %latch ]
  %wide = zext i1 %flag to i32
  br label %inner
inner:
  %j = phi i32 [ %y, %outer ], [ %next.j, %inner ]
  %kept = phi i32 [ %wide, %outer ], [ %new.kept, %inner ]
  %is.odd = trunc i32 %j to i1
  %new.kept = select i1 %is.odd, i32 0, i32 %kept
  %next.j = lshr i32 %j, 8
  %more.j = icmp ne i32 %next.j, 0
  br i1 %more.j, label %inner, label %latch
latch:
  %narrow = icmp ne i32 %new.kept, 0
  %is.third = icmp eq i32 %i, 2
  %new.seen = select i1 %is.third, i32 7, i32 %seen
  %next.i = add i32 %i, 1
  %more.i = icmp ult i32 %i, %count
  br i1 %more.i, label %outer, label %done
done:
  %result = select i1 %narrow, i32 %y, i32 %new.seen
  ret i32 %result
}

define i32 @divides_by_a_power_of_two(i32 %x, i32 %y) {
entry:
  %count = and i32 %y, 15
  %divisor = shl i32 1, %count
  %quotient = udiv i32 %x, %divisor
  %remainder = urem i32 %x, %divisor
  %both = xor i32 %quotient, %remainder
  ret i32 %both
}

define float @maps_there_and_back(float %x) {
entry:
  %twice = fmul fast float %x, 2.0
  %signed = fadd fast float %twice, -1.0
  %half = fmul fast float %signed, 0.5
  %back = fadd fast float %half, 0.5
  ret float %back
}
