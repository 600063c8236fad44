; An array's address may be computed inside the loop, and yet never change.
;
; RUN: env LANEWISE_OPTIONS=strict,force=widen.v8.x1 %opt -passes=lanewise,verify -pass-remarks=lanewise -S %s 2>&1 \
; RUN:   | FileCheck %s
target triple = "x86_64-unknown-linux-gnu"

; CHECK: with plan widen.v8.x1.
; CHECK: load <8 x i32>
define void @copy_either(ptr %to, ptr %a, ptr %b, i1 %which, i64 %n) "target-cpu"="x86-64-v3" {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %from = select i1 %which, ptr %a, ptr %b
  %source = getelementptr inbounds i32, ptr %from, i64 %i
  %value = load i32, ptr %source
  %destination = getelementptr inbounds i32, ptr %to, i64 %i
  store i32 %value, ptr %destination
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}
