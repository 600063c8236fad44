; An inner loop that its header counts is priced at one count for all candidates. So a search of
; each row stays a search, and does not become a gather across rows.
;
; RUN: env LANEWISE_OPTIONS=strict,explain=plans %opt -passes=lanewise -disable-output %s | FileCheck %s
; CHECK: loop nest in rows
; CHECK-NEXT: left to LLVM
; CHECK: loop in rows
; CHECK-NEXT: vectorized with plan exit.
target triple = "x86_64-unknown-linux-gnu"

define i64 @rows(ptr %a, i64 %rows, i64 %n) "target-cpu"="znver4" {
entry:
  %length = call i64 @llvm.smax.i64(i64 %n, i64 0)
  br label %row
row:
  %total = phi i64 [ 0, %entry ], [ %total.next, %row.end ]
  %y = phi i64 [ 0, %entry ], [ %y.next, %row.end ]
  %offset = mul i64 %y, %n
  %start = getelementptr i32, ptr %a, i64 %offset
  br label %count
count:
  %x = phi i64 [ 0, %row ], [ %x.next, %test ]
  %ended = icmp eq i64 %x, %length
  br i1 %ended, label %row.end, label %test
test:
  %x.next = add nuw i64 %x, 1
  %place = getelementptr i32, ptr %start, i64 %x
  %element = load i32, ptr %place
  %found = icmp eq i32 %element, 1000
  br i1 %found, label %row.end, label %count
row.end:
  %at = phi i64 [ %x, %test ], [ -1, %count ]
  %y.next = add nuw nsw i64 %y, 1
  %total.next = add nsw i64 %at, %total
  %done = icmp eq i64 %y.next, %rows
  br i1 %done, label %exit, label %row
exit:
  ret i64 %total.next
}
