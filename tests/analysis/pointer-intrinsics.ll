; A pointer intrinsic that cannot be hoisted stays a scalar call in the loop, and
; the access through it stays contiguous.
;
; DEFINE: %{run} = %opt -passes=lanewise,verify -pass-remarks=lanewise -pass-remarks-missed=lanewise -S %s 2>&1
; RUN: env LANEWISE_OPTIONS=force=widen.v4.x1 %{run} \
; RUN:   | FileCheck %s --check-prefixes=CHECK,UNKNOWN --implicit-check-not=scatter --implicit-check-not='call <'
; RUN: env LANEWISE_OPTIONS=force=widen.v4.x1,pointer-intrinsic=runtime.pin:0 %{run} \
; RUN:   | FileCheck %s --check-prefixes=CHECK,NAMED --implicit-check-not=scatter --implicit-check-not='call <'
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128-ni:10:11:12:13"
target triple = "x86_64-unknown-linux-gnu"

; CHECK-COUNT-3: vectorized with plan widen.v4.x1.
; UNKNOWN-NEXT: left to LLVM: {{.*}}runtime.pin
; NAMED-NEXT: vectorized with plan widen.v4.x1.

; CHECK-LABEL: @not_speculatable(
; CHECK: lw.body{{.*}}:
; CHECK-NOT: {{^[a-z].*:}}
; CHECK: call ptr addrspace(13) @julia.gc_loaded(ptr addrspace(10) %memory, ptr %data)
; CHECK-NOT: {{x ptr|^[a-z].*:}}
; CHECK: store <4 x double> {{.*}}, ptr addrspace(13)
define void @not_speculatable(ptr addrspace(10) %memory, ptr %data, i64 %count) #0 {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %rooted = call ptr addrspace(13) @julia.gc_loaded(ptr addrspace(10) %memory, ptr %data)
  %element = getelementptr inbounds double, ptr addrspace(13) %rooted, i64 %i
  store double 1.0, ptr addrspace(13) %element
  %next = add nuw nsw i64 %i, 1
  %more = icmp slt i64 %next, %count
  br i1 %more, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: @varying_argument(
; CHECK: lw.body{{.*}}:
; CHECK-NOT: {{^[a-z].*:}}
; CHECK: call ptr addrspace(13) @julia.gc_loaded(ptr addrspace(10) %memory, ptr %
; CHECK-NOT: {{x ptr|^[a-z].*:}}
; CHECK: store <4 x double> {{.*}}, ptr addrspace(13)
define void @varying_argument(ptr addrspace(10) %memory, ptr %data, i64 %count) #0 {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %address = getelementptr inbounds double, ptr %data, i64 %i
  %element = call ptr addrspace(13) @julia.gc_loaded(ptr addrspace(10) %memory, ptr %address)
  store double 1.0, ptr addrspace(13) %element
  %next = add nuw nsw i64 %i, 1
  %more = icmp slt i64 %next, %count
  br i1 %more, label %loop, label %done
done:
  ret void
}

; The variant would turn the store into a scatter.
; CHECK-LABEL: @declares_variant(
; CHECK: lw.body{{.*}}:
; CHECK-NOT: {{^[a-z].*:}}
; CHECK: call ptr addrspace(13) @julia.gc_loaded(ptr addrspace(10) %memory, ptr %
; CHECK-NOT: {{x ptr|^[a-z].*:}}
; CHECK: store <4 x double> {{.*}}, ptr addrspace(13)
define void @declares_variant(ptr addrspace(10) %memory, ptr %data, i64 %count) #0 {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %address = getelementptr inbounds double, ptr %data, i64 %i
  %element = call ptr addrspace(13) @julia.gc_loaded(ptr addrspace(10) %memory, ptr %address) #1
  store double 1.0, ptr addrspace(13) %element
  %next = add nuw nsw i64 %i, 1
  %more = icmp slt i64 %next, %count
  br i1 %more, label %loop, label %done
done:
  ret void
}

; NAMED-LABEL: @other_runtime(
; NAMED: lw.body{{.*}}:
; NAMED-NOT: {{^[a-z].*:}}
; NAMED: call ptr addrspace(13) @runtime.pin(ptr %
; NAMED-NOT: {{x ptr|^[a-z].*:}}
; NAMED: store <4 x double> {{.*}}, ptr addrspace(13)
define void @other_runtime(ptr addrspace(10) %memory, ptr %data, i64 %count) #0 {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %address = getelementptr inbounds double, ptr %data, i64 %i
  %element = call ptr addrspace(13) @runtime.pin(ptr %address, ptr addrspace(10) %memory)
  store double 1.0, ptr addrspace(13) %element
  %next = add nuw nsw i64 %i, 1
  %more = icmp slt i64 %next, %count
  br i1 %more, label %loop, label %done
done:
  ret void
}

declare ptr addrspace(13) @julia.gc_loaded(ptr addrspace(10), ptr) nounwind willreturn memory(none)
declare <4 x ptr addrspace(13)> @gc_loaded4(ptr addrspace(10), <4 x ptr>) nounwind willreturn memory(none)
declare ptr addrspace(13) @runtime.pin(ptr, ptr addrspace(10)) nounwind willreturn memory(none)

attributes #0 = { "target-cpu"="znver3" }
attributes #1 = { "vector-function-abi-variant"="_ZGV_LLVM_N4uv_julia.gc_loaded(gc_loaded4)" }
