; Level: required
declare void @use(target("dx.Sampler", 0))

; A constructor's loop over an array of handles.
define void @handles_leave_memory(target("dx.Sampler", 0) %h) {
entry:
  %a = alloca [3 x target("dx.Sampler", 0)]
  %end = getelementptr target("dx.Sampler", 0), ptr %a, i32 3
  br label %loop
loop:
  %p = phi ptr [ %a, %entry ], [ %next, %loop ]
  store target("dx.Sampler", 0) %h, ptr %p
  %next = getelementptr target("dx.Sampler", 0), ptr %p, i32 1
  %finished = icmp eq ptr %next, %end
  br i1 %finished, label %done, label %loop
done:
  %second = getelementptr i8, ptr %a, i32 4
  %loaded = load target("dx.Sampler", 0), ptr %second
  call void @use(target("dx.Sampler", 0) %loaded)
  ret void
}

define i32 @branches_stay(i1 %c, i32 %x) {
entry:
  br i1 %c, label %then, label %done
then:
  %a = add i32 %x, 1
  br label %done
done:
  %r = phi i32 [ %a, %then ], [ 0, %entry ]
  ret i32 %r
}
