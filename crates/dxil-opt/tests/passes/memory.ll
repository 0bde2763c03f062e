%mixed = type { i32, [4 x i32], <2 x i16> }
@table = internal constant [2 x { i16, i16 }] [{ i16, i16 } { i16 1, i16 2 }, { i16, i16 } zeroinitializer]
@counter = internal global i32 7
@list = internal global [4 x i32] zeroinitializer
@computed = internal global [2 x i32] zeroinitializer
@shared = external addrspace(3) global [8 x i32]

declare void @llvm.memcpy.p0.p0.i32(ptr, ptr, i32, i1)
declare void @llvm.memmove.p0.p0.i32(ptr, ptr, i32, i1)
declare void @llvm.memset.p0.i32(ptr, i8, i32, i1)
declare void @llvm.dx.group.memory.barrier.with.group.sync()
declare ptr @llvm.dx.resource.getpointer.p0(target("dx.TypedBuffer", i32, 1, 0, 0), i32)

define i32 @punned(i32 %x, i32 %y) {
  %a = alloca [2 x i32]
  %a.4 = getelementptr i8, ptr %a, i32 4
  store i32 %x, ptr %a
  store i32 %y, ptr %a.4
  %a.2 = getelementptr i8, ptr %a, i32 2
  %middle = load i32, ptr %a.2
  ret i32 %middle
}

define i32 @overlapping_move(i32 %x, i32 %y) {
  %a = alloca <4 x i32>
  call void @llvm.memset.p0.i32(ptr %a, i8 1, i32 16, i1 false)
  store i32 %x, ptr %a
  %a.1 = getelementptr <4 x i32>, ptr %a, i32 0, i32 1
  call void @llvm.memmove.p0.p0.i32(ptr %a.1, ptr %a, i32 12, i1 false)
  %v = load <4 x i32>, ptr %a
  %second = extractelement <4 x i32> %v, i32 1
  %third = extractelement <4 x i32> %v, i32 2
  %r = add i32 %second, %third
  ret i32 %r
}

define i32 @only_the_indexed_array_stays(i32 %x, i32 %y) {
  %s = alloca %mixed
  call void @llvm.memset.p0.i32(ptr %s, i8 0, i32 24, i1 false)
  store i32 %x, ptr %s
  %i = and i32 %y, 3
  %element = getelementptr %mixed, ptr %s, i32 0, i32 1, i32 %i
  store i32 %y, ptr %element
  %second = getelementptr %mixed, ptr %s, i32 0, i32 1, i32 1
  %a = load i32, ptr %second
  %b = load i32, ptr %s
  %r = add i32 %a, %b
  ret i32 %r
}

define i32 @spilled_pointer(i32 %x, i32 %y) {
entry:
  %a = alloca i32
  %slot = alloca ptr
  store ptr %a, ptr %slot
  store i32 %x, ptr %a
  %zero = icmp eq i32 %y, 0
  br i1 %zero, label %done, label %divide
divide:
  %p = load ptr, ptr %slot
  %q = udiv i32 %x, %y
  store i32 %q, ptr %p
  br label %done
done:
  %r = load i32, ptr %a
  ret i32 %r
}

define i32 @punned_constant(i32 %x, i32 %y) {
  %r = load i32, ptr getelementptr (i8, ptr @table, i32 2)
  ret i32 %r
}

define i32 @array_that_is_never_read(i32 %x, i32 %y) {
  %a = alloca [4 x i32]
  %i = and i32 %y, 3
  %p = getelementptr [4 x i32], ptr %a, i32 0, i32 %i
  store i32 %x, ptr %p
  ret i32 %x
}

define i32 @constant_table(i32 %x, i32 %y) {
  %a = alloca [2 x i32]
  %second = getelementptr [2 x i32], ptr %a, i32 0, i32 1
  store i32 5, ptr %a
  store i32 8, ptr %second
  %i = and i32 %x, 1
  %p = getelementptr [2 x i32], ptr %a, i32 0, i32 %i
  %r = load i32, ptr %p
  ret i32 %r
}

define i32 @table_that_changes(i32 %x, i32 %y) {
  %a = alloca [2 x i32]
  %second = getelementptr [2 x i32], ptr %a, i32 0, i32 1
  store i32 5, ptr %a
  store i32 8, ptr %second
  %i = and i32 %x, 1
  %p = getelementptr [2 x i32], ptr %a, i32 0, i32 %i
  %before = load i32, ptr %p
  store i32 9, ptr %second
  %after = load i32, ptr %p
  %r = mul i32 %before, %after
  ret i32 %r
}

; The counter becomes a value. The list is indexed at run time, and stays.
; The array that is filled first becomes a table.
define i32 @main(i32 %i) {
  %old = load i32, ptr @counter
  %new = add i32 %old, %i
  store i32 %new, ptr @counter
  %p = getelementptr [4 x i32], ptr @list, i32 0, i32 %i
  store i32 %new, ptr %p
  %first = load i32, ptr @list
  store i32 3, ptr @computed
  store i32 4, ptr getelementptr (i8, ptr @computed, i32 4)
  %q = getelementptr [2 x i32], ptr @computed, i32 0, i32 %first
  %r = load i32, ptr %q
  ret i32 %r
}

define i32 @barrier_keeps_loads_and_stores(i32 %x) {
  store i32 1, ptr addrspace(3) @shared
  store i32 %x, ptr addrspace(3) @shared
  store i32 2, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @shared, i32 4)
  %before = load i32, ptr addrspace(3) @shared
  call void @llvm.dx.group.memory.barrier.with.group.sync()
  %after = load i32, ptr addrspace(3) @shared
  store i32 3, ptr addrspace(3) @shared
  %r = add i32 %before, %after
  ret i32 %r
}

; The second lane is chosen after a store, so it must come from the loaded vector.
define void @variable_lane(i32 %i, i32 %j) {
  %v = load <8 x i32>, ptr addrspace(3) @shared
  %a = extractelement <8 x i32> %v, i32 %i
  store i32 0, ptr addrspace(3) @shared, align 4
  %b = extractelement <8 x i32> %v, i32 %j
  %r = add i32 %a, %b
  store i32 %r, ptr @counter
  ret void
}

; A typed buffer converts what is stored, so only loads stand for each other.
define i32 @buffer_store_is_not_forwarded(target("dx.TypedBuffer", i32, 1, 0, 0) %h, i32 %x) {
  %p = call ptr @llvm.dx.resource.getpointer.p0(target("dx.TypedBuffer", i32, 1, 0, 0) %h, i32 0)
  store i32 %x, ptr %p
  %a = load i32, ptr %p
  %b = load i32, ptr %p
  %r = mul i32 %a, %b
  ret i32 %r
}
