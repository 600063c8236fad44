// Checked code: an index out of bounds panics after the same stores.
//
// REQUIRES: avx2, rustc
// RUN: %rust > %t.report
// RUN: FileCheck %s < %t.report
#![no_main]
include!(env!("TRIAL_RS"));

// CHECK: loop in scale{{$}}
// CHECK-NEXT: vectorized with plan
#[inline(never)]
#[unsafe(no_mangle)]
fn scale(out: &mut [f32], input: &[f32], n: usize) {
    for i in 0..n {
        out[i] = input[i] * 3.0;
    }
}

fn run(n: usize) {
    use std::panic::{AssertUnwindSafe, catch_unwind, set_hook};
    set_hook(Box::new(|panic| result(panic.payload_as_str())));
    for (room, given) in [(n, n), (n - n / 4, n), (n, n / 2)] {
        let (out, input) = (array(room), array(given));
        result(catch_unwind(AssertUnwindSafe(|| scale(out, input, n))).is_ok());
    }
}
