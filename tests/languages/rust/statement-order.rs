// A dependence that is broken by loading before the store.
//
// REQUIRES: avx2, rustc
// RUN: %rust > %t.report
// RUN: FileCheck %s < %t.report
#![no_main]
include!(env!("TRIAL_RS"));

// CHECK: loop in advance{{$}}
// CHECK-NEXT: vectorized with plan {{[^ ]*}}reorder.
#[inline(never)]
#[unsafe(no_mangle)]
fn advance(state: &mut [f32], out: &mut [f32], input: &[f32]) {
    for (i, (y, &x)) in out.iter_mut().zip(input).enumerate() {
        state[i] = x * 3.0;
        *y = state[i] + state[i + 1];
    }
}

fn run(n: usize) {
    advance(array(n + 1), array(n), array(n));
}
