; Maths intrinsics that have no DXIL op, in hundredths. Each thread takes a pair of numbers.
; Flags: -T cs_6_6
; In: 2 -2 -2 3 0 0 3 3 -3 -1 2 -2
; Out: 98 2700 1562 6 739 10000 110 48 216 2700 4294966958 4294967266 14 1 110 48 4294967080 4 4294967266 4294967266 14 1 110 48 4294967264 25 29 2 2009 100000 139 60 157 100 25 800 100 100 0 0 4294967139 100 400 800 100 100 0 0

target datalayout = "e-m:e-ve-p:32:32-i1:32-i8:8-i16:16-i32:32-i64:64-f16:16-f32:32-f64:64-n8:16:32:64"
target triple = "dxilv1.6-unknown-shadermodel6.6-compute"

define internal void @report(i32 %thread, i32 %column, float %value) {
  %scaled = fmul float %value, 100.0
  %rounded = call float @llvm.round(float %scaled)
  %word = fptosi float %rounded to i32
  %row = mul i32 %thread, 8
  %index = add i32 %row, %column
  call void @output(i32 %index, i32 %word)
  ret void
}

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
  %thread = call i32 @llvm.dx.thread.id(i32 0)
  %second = add i32 %thread, 6
  %m = call i32 @input(i32 %thread)
  %n = call i32 @input(i32 %second)
  %x = sitofp i32 %m to float
  %y = sitofp i32 %n to float
  %base = fadd float %x, 0.5
  %magnitude = call float @llvm.fabs(float %x)
  %size = fadd float %magnitude, 1.0
  %r0 = call float @llvm.atan2(float %y, float %x)
  call void @report(i32 %thread, i32 0, float %r0)
  %r1 = call float @llvm.pow(float %size, float %y)
  call void @report(i32 %thread, i32 1, float %r1)
  %r2 = call float @llvm.powi(float %base, i32 %n)
  call void @report(i32 %thread, i32 2, float %r2)
  %r3 = call float @llvm.powi(float %base, i32 -3)
  call void @report(i32 %thread, i32 3, float %r3)
  %r4 = call float @llvm.exp(float %x)
  call void @report(i32 %thread, i32 4, float %r4)
  %r5 = call float @llvm.exp10(float %x)
  call void @report(i32 %thread, i32 5, float %r5)
  %r6 = call float @llvm.log(float %size)
  call void @report(i32 %thread, i32 6, float %r6)
  %r7 = call float @llvm.log10(float %size)
  call void @report(i32 %thread, i32 7, float %r7)
  ret void
}

attributes #0 = { "hlsl.numthreads"="6,1,1" "hlsl.shader"="compute" }

!dx.valver = !{!0}
!0 = !{i32 1, i32 8}
