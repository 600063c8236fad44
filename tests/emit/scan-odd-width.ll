; A scan works in lanes whose width is no float's.
;
; RUN: env LANEWISE_OPTIONS=force=scan.v4.x1 %opt -passes=lanewise,verify -pass-remarks=lanewise -S %s 2>&1 \
; RUN:   | FileCheck %s --implicit-check-not=warning:
target triple = "x86_64-unknown-linux-gnu"

; CHECK: with plan scan.widen.v4.x1.
; CHECK: add <4 x i33>
; CHECK: store <4 x i64>
define void @running_sum(ptr noalias %in, ptr noalias %out, i64 %count) "target-cpu"="x86-64-v3" {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %before = phi i33 [ 0, %entry ], [ %sum, %loop ]
  %from = getelementptr i64, ptr %in, i64 %i
  %to = getelementptr i64, ptr %out, i64 %i
  %element = load i64, ptr %from
  %term = trunc i64 %element to i33
  %sum = add i33 %before, %term
  %wide = zext i33 %sum to i64
  store i64 %wide, ptr %to
  %next = add i64 %i, 1
  %last = icmp eq i64 %next, %count
  br i1 %last, label %done, label %loop
done:
  ret void
}
