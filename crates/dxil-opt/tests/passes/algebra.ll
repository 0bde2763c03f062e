declare i33 @llvm.fshl.i33(i33, i33, i33)
declare float @llvm.sqrt.f32(float)
declare float @llvm.fmuladd.f32(float, float, float)
declare float @dx.ext.precise.f32(float)
declare <2 x i32> @llvm.dx.firstbitshigh.v2i32(<2 x i32>)

define i32 @odd_widths_fold(i32 %x, i32 %y) {
  %a = mul i33 4294967295, 3
  %b = call i33 @llvm.fshl.i33(i33 %a, i33 -2, i33 35)
  %c = sdiv i33 %b, -7
  %bits = bitcast <4 x i1> <i1 true, i1 false, i1 true, i1 true> to i4
  %d = sext i4 %bits to i33
  %e = xor i33 %c, %d
  %r = trunc i33 %e to i32
  ret i32 %r
}

define i32 @floats_fold(i32 %x, i32 %y) {
  %root = call float @llvm.sqrt.f32(float 2.0)
  %small = fptrunc float %root to half
  %third = fdiv half %small, 3.0
  %bits = bitcast half %third to i16
  %r = zext i16 %bits to i32
  ret i32 %r
}

; Just above the midpoint of 1 and the next half.
define half @half_rounds_once() {
  %r = fptrunc double 0x3FF0020000000001 to half
  ret half %r
}

define i32 @constants_merge(i32 %x, i32 %y) {
  %a = add nsw i32 3, %y
  %b = sub i32 %a, 1
  %c = mul i32 %b, 4
  %d = lshr i32 %c, 2
  %e = urem i32 %d, 16
  %f = sdiv i32 %e, 2
  %g = and i32 %f, 255
  ret i32 %g
}

define i32 @differences_cancel(i32 %x, i32 %y) {
  %flipped = sub i32 31, %x
  %none = icmp eq i32 %x, -1
  %high = select i1 %none, i32 -1, i32 %flipped
  %r = sub i32 31, %high
  ret i32 %r
}

define i32 @signed_division_stays(i32 %x, i32 %y) {
  %a = sdiv i32 %x, 4
  %b = srem i32 %y, 4
  %r = add i32 %a, %b
  ret i32 %r
}

define i32 @booleans_stay_narrow(i32 %x, i32 %y) {
  %a = icmp slt i32 %x, %y
  %b = icmp eq i32 7, %y
  %wide.a = zext i1 %a to i32
  %wide.b = select i1 %b, i32 1, i32 0
  %either = or i32 %wide.a, %wide.b
  %neither = icmp eq i32 %either, 0
  %r = select i1 %neither, i32 %x, i32 %y
  ret i32 %r
}

define i32 @common_subexpressions(i32 %x, i32 %y) {
  %a = mul i32 %x, %y
  %b = mul i32 %y, %x
  %sum = add i32 %a, %y
  %r = sub i32 %sum, %b
  ret i32 %r
}

define i32 @lanes_are_followed(i32 %x, i32 %y) {
  %a = insertelement <2 x i32> poison, i32 %x, i64 0
  %b = insertelement <2 x i32> %a, i32 %y, i64 1
  %c = shufflevector <2 x i32> %b, <2 x i32> <i32 5, i32 6>, <3 x i32> <i32 3, i32 1, i32 poison>
  %d = extractelement <3 x i32> %c, i32 0
  %e = extractelement <3 x i32> %c, i32 1
  %r = mul i32 %d, %e
  ret i32 %r
}

define <2 x i32> @first_bit_counts_from_the_top() {
  %r = call <2 x i32> @llvm.dx.firstbitshigh.v2i32(<2 x i32> <i32 -1, i32 -5>)
  ret <2 x i32> %r
}

define float @fast_math(float %x, float %y) {
  %a = fdiv fast float %x, 4.0
  %b = fmul fast float %a, 3.0
  %c = fneg fast float %y
  %d = call fast float @llvm.fmuladd.f32(float %c, float 1.0, float %b)
  %r = fadd fast float %d, 0.0
  ret float %r
}

define float @strict_math(float %x) {
  %a = fdiv float %x, 3.0
  %b = fmul float %a, 0.0
  %r = fadd float %b, 0.0
  ret float %r
}

; Only the second sum may lose its constants.
define float @precise_spreads_through_memory(float %x, i32 %i) {
  %array = alloca [2 x float]
  %a = fadd fast float %x, 1024.0
  %b = fsub fast float %a, 1024.0
  %p = getelementptr [2 x float], ptr %array, i32 0, i32 %i
  store float %b, ptr %p
  %loaded = load float, ptr %array
  %exact = call float @dx.ext.precise.f32(float %loaded)
  %c = fadd fast float %x, 1024.0
  %d = fsub fast float %c, 1024.0
  %r = fmul fast float %exact, %d
  ret float %r
}
