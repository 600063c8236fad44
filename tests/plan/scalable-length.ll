; The length of a fill may be a multiple of vscale.
;
; RUN: env LANEWISE_OPTIONS=force=fill %opt -passes=lanewise,verify -pass-remarks=lanewise -pass-remarks-missed=lanewise -S %s 2>&1 \
; RUN:   | FileCheck %s --implicit-check-not=warning:
target triple = "aarch64-unknown-linux-gnu"

; CHECK: with plan fill.
; CHECK: call i64 @llvm.vscale.i64()
; CHECK: store <16 x i8> zeroinitializer
define void @clear(ptr %data, i64 %count) "target-features"="+neon,+sve" {
  %scale = call i64 @llvm.vscale.i64()
  %length = mul i64 %scale, %count
  call void @llvm.memset.p0.i64(ptr %data, i8 0, i64 %length, i1 false)
  ret void
}
