; A call goes to the variant that it declares: twice, if the plan is twice as
; wide. Iterations that fill no variant make the scalar call.
;
; DEFINE: %{run} = %opt -passes=lanewise -mcpu=znver3 -pass-remarks=lanewise -S %s 2>&1
; RUN: env LANEWISE_OPTIONS=force=widen.v8.x1.scalartail,disable=short,disable=last %{run} | FileCheck %s
target triple = "x86_64-unknown-linux-gnu"

; CHECK: with plan widen.v8.x1.scalartail:
; CHECK: lw.body{{.*}}:
; CHECK-COUNT-2: call <4 x float> @curve4(<4 x float>
; CHECK: store <8 x float>
; CHECK: lw.tail{{.*}}:
; CHECK: call float @curve(
define void @apply(ptr %data, i64 %count) "target-cpu"="znver3" {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr inbounds float, ptr %data, i64 %i
  %old = load float, ptr %at
  %new = call float @curve(float %old) "vector-function-abi-variant"="_ZGV_LLVM_N4v_curve(curve4)"
  store float %new, ptr %at
  %next = add nuw nsw i64 %i, 1
  %more = icmp slt i64 %next, %count
  br i1 %more, label %loop, label %done
done:
  ret void
}

declare float @curve(float) nounwind willreturn memory(none)
declare <4 x float> @curve4(<4 x float>) nounwind willreturn memory(none)
