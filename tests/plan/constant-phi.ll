; A phi that never changes is a constant to the vector code, and scalar code
; resumes with the same value.
;
; RUN: env LANEWISE_OPTIONS=force=exit.v32.x1 %opt -passes=lanewise,verify -pass-remarks=lanewise -S %s 2>&1 \
; RUN:   | FileCheck %s --implicit-check-not=warning:
target triple = "x86_64-unknown-linux-gnu"

; CHECK: with plan exit.widen.v32.x1.
; CHECK: icmp eq <32 x i8> {{.*}}, splat (i8 3)
define i64 @find_three(ptr %text) "target-cpu"="x86-64-v3" {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %wanted = phi i8 [ 3, %entry ], [ %same, %loop ]
  %at = getelementptr i8, ptr %text, i64 %i
  %byte = load i8, ptr %at
  %next = add i64 %i, 1
  %same = add i8 %wanted, 0
  %found = icmp eq i8 %byte, %wanted
  br i1 %found, label %done, label %loop
done:
  ret i64 %i
}
