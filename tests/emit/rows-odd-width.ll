; Rows are folded in lanes whose width is no power of two.
;
; REQUIRES: avx2
; RUN: split-file %s %t.files
; RUN: env LANEWISE_OPTIONS=force=outer.rowtree.v8 %opt -passes=lanewise,verify -pass-remarks=lanewise -S %t.files/dots.ll -o %t.ll 2>&1 | FileCheck %s
; RUN: %clang -w %t.ll %t.files/main.c -o %t && %t
; RUN: env LANEWISE_OPTIONS=force=nest.rowtree.v8 %opt -passes=lanewise,verify -pass-remarks=lanewise -S %t.files/dots.ll -o %t.ll 2>&1 | FileCheck %s
; RUN: %clang -w %t.ll %t.files/main.c -o %t && %t
; CHECK-NOT: warning
; CHECK: with plan {{.*}}rowtree.v8

;--- dots.ll
target triple = "x86_64-unknown-linux-gnu"

define void @dots(ptr noalias %out, ptr noalias %rows, i64 %count) "target-cpu"="skylake" {
entry:
  br label %row
row:
  %i = phi i64 [ 0, %entry ], [ %i.next, %store ]
  br label %term
term:
  %k = phi i64 [ 0, %row ], [ %k.next, %term ]
  %before = phi i24 [ 0, %row ], [ %sum, %term ]
  %from = getelementptr inbounds [16 x i16], ptr %rows, i64 %i, i64 %k
  %element = load i16, ptr %from
  %wide = sext i16 %element to i24
  %at = getelementptr inbounds i16, ptr %rows, i64 %k
  %weight = load i16, ptr %at
  %factor = sext i16 %weight to i24
  %product = mul i24 %wide, %factor
  %sum = add i24 %before, %product
  %k.next = add nuw nsw i64 %k, 1
  %k.last = icmp eq i64 %k.next, 16
  br i1 %k.last, label %store, label %term
store:
  %result = sext i24 %sum to i64
  %to = getelementptr inbounds i64, ptr %out, i64 %i
  store i64 %result, ptr %to
  %i.next = add nuw nsw i64 %i, 1
  %i.last = icmp eq i64 %i.next, %count
  br i1 %i.last, label %done, label %row
done:
  ret void
}

;--- main.c
void dots(long *, short *, long);

int main(void) {
  short rows[16 * 16];
  long out[16];
  for (int i = 0; i < 16 * 16; i++)
    rows[i] = i / 16 + 1;
  dots(out, rows, 16);
  for (int i = 0; i < 16; i++)
    if (out[i] != 16 * (i + 1))
      return 1;
}
