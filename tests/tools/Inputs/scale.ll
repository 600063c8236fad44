; No triple and no layout, and built for another CPU than the tests ask for.
define void @scale(ptr noalias %out, ptr noalias %in, i64 %count) #0 {
entry:
  %empty = icmp eq i64 %count, 0
  br i1 %empty, label %exit, label %loop

loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %from = getelementptr inbounds float, ptr %in, i64 %i
  %to = getelementptr inbounds float, ptr %out, i64 %i
  %value = load float, ptr %from
  %scaled = fmul float %value, 3.0
  store float %scaled, ptr %to
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, %count
  br i1 %done, label %exit, label %loop

exit:
  ret void
}

attributes #0 = { "target-cpu"="core2" "tune-cpu"="atom" "target-features"="-avx" }
