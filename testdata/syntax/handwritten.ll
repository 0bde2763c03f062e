; Every form that the printer keeps, written as people write tests.
target triple = "dxil-pc-shadermodel6.6-library"

%pair = type { i32, float }
%"odd name" = type <{ i8, [2 x %pair] }>
%unknown = type opaque

@counter = internal addrspace(3) global [4 x i32] undef, align 4
@table = private unnamed_addr constant [2 x %pair] [%pair { i32 -1, float 0.5 }, %pair zeroinitializer]
@text = constant [5 x i8] c"a\22\5C\FF\00", section "notes"
@"needs quotes" = external hidden global %"odd name"
@second = global ptr getelementptr inbounds (i8, ptr @table, i32 8)
@wide = global <2 x i128> <i128 170141183460469231731687303715884105727, i128 u0xFF>
@ones = global <3 x half> splat (half 1.0)
@incomplete = external global %unknown
@literal = global target("dx.RawBuffer", { <4 x float> }, 0, 0) poison

define i32 @forward(i32 %n, i32) nounwind "key"="value" {
  br label %head          ; the entry is %1
exit:
  ret i32 %sum
head:
  %i = phi i32 [ 0, %1 ], [ %next, %head ], [ %next, %head ]
  %next = add nuw nsw i32 %i, 1
  %sum = or disjoint i32 %next, %0
  switch i32 %sum, label %exit [ i32 1, label %head
                                 i32 -2, label %head ], !llvm.loop !7
}

define internal noundef float @"every kind"(ptr byval(%pair) align 4 %p, <2 x float> %v) #1 {
entry:
  %slot = alloca %"odd name", align 8
  %field = getelementptr inbounds nuw %pair, ptr %p, i32 0, i32 1
  %x = load volatile float, ptr %field, align 4, !note !{i32 1, !"inline"}
  %negated = fneg nnan nsz float %x
  %less = fcmp fast ult float %negated, 0x7FF0000000000000
  %chosen = select i1 %less, float %x, float -2.5e+3
  %lanes = insertelement <2 x float> %v, float %chosen, i64 1
  %mixed = shufflevector <2 x float> %lanes, <2 x float> poison, <3 x i32> <i32 1, i32 poison, i32 0>
  %lane = extractelement <3 x float> %mixed, i32 0
  %bits = bitcast float %lane to i32
  %odd = zext nneg i32 %bits to i33
  %frozen = freeze i33 %odd
  %same = icmp samesign sge i33 %frozen, -4294967296
  %old = atomicrmw umax ptr addrspace(3) @counter, i32 %bits monotonic
  %swap = cmpxchg ptr addrspace(3) @counter, i32 %old, i32 1 acq_rel monotonic
  %won = extractvalue { i32, i1 } %swap, 1
  %made = insertvalue %pair poison, i32 %old, 0
  store %pair %made, ptr %slot
  fence seq_cst
  call i32 @forward(i32 1, i32 %old)
  call void (i32, ...) @log(i32 %0, float %x)
  br i1 %won, label %"the end", label %never
never:
  unreachable
"the end":
  %root = call afn float @llvm.sqrt.f32(float %lane)
  ret float %root
}

declare void @log(i32, ...)
declare float @llvm.sqrt.f32(float)

attributes #1 = { alwaysinline memory(argmem: read) "flag" }

!notes = !{!9, !7}
!7 = distinct !{!7, !8}
!8 = !{!"llvm.loop.unroll.count", i32 2}
!9 = !{null, ptr @forward, <2 x i32> <i32 1, i32 2>,
       !"two\0Alines"}
