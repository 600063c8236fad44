; Flags that were true of the scalar order, or only under a branch, must not
; reach the vector code.
;
; RUN: env LANEWISE_OPTIONS=force=widen.v8.x2.masked,disable=short,disable=last \
; RUN:   %opt -passes=lanewise -pass-remarks=lanewise -S %s 2>&1 | FileCheck %s
target triple = "x86_64-unknown-linux-gnu"

; CHECK-COUNT-2: with plan widen.v8.x2.masked:

; A lane's partial sum can overflow where the running total does not.
; CHECK-LABEL: @sum(
; CHECK-NOT: add {{(nuw )?}}nsw <
; CHECK: add <8 x i32>
; CHECK-NOT: add {{(nuw )?}}nsw <
define i32 @sum(ptr %in, i64 %count) "target-cpu"="znver3" {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %total = phi i32 [ 0, %entry ], [ %sum, %loop ]
  %at = getelementptr inbounds i32, ptr %in, i64 %i
  %x = load i32, ptr %at
  %sum = add nsw i32 %total, %x
  %next = add nuw nsw i64 %i, 1
  %more = icmp slt i64 %next, %count
  br i1 %more, label %loop, label %done
done:
  ret i32 %sum
}

; Iteration 0 skips the access, where its index wraps and its address is out of
; bounds. Yet the vector's address is lane 0's, so it must not be poison.
; CHECK-LABEL: @skip_first(
; CHECK-NOT: {{getelementptr (inbounds|nuw|nusw)|or disjoint <}}
; CHECK: or <8 x i32>
; CHECK-NOT: {{getelementptr (inbounds|nuw|nusw)|or disjoint <}}
; CHECK: call void @llvm.masked.store.v8i32
define void @skip_first(ptr %data, i64 %count) "target-cpu"="znver3" {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  %first = icmp eq i64 %i, 0
  br i1 %first, label %latch, label %update
update:
  %before = sub nuw nsw i64 %i, 1
  %at = getelementptr inbounds nuw i32, ptr %data, i64 %before
  %old = load i32, ptr %at
  %new = or disjoint i32 %old, 1
  store i32 %new, ptr %at
  br label %latch
latch:
  %next = add nuw nsw i64 %i, 1
  %more = icmp slt i64 %next, %count
  br i1 %more, label %loop, label %done
done:
  ret void
}
