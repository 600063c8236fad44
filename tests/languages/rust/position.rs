// An early exit: Iterator::position.
//
// REQUIRES: avx2, rustc
// RUN: %rust > %t.report
// RUN: FileCheck %s < %t.report
#![no_main]
include!(env!("TRIAL_RS"));

// CHECK: loop in first_above{{$}}
// CHECK-NEXT: vectorized with plan {{[^ ]*}}exit.
#[inline(never)]
#[unsafe(no_mangle)]
fn first_above(samples: &[f32], limit: f32) -> Option<usize> {
    samples.iter().position(|&x| x > limit)
}

fn run(n: usize) {
    let samples = array::<f32>(n + 1);
    samples[n - n / 4] = 20.0;
    for limit in [14.0, 19.0, 20.0] {
        result(first_above(samples, limit));
    }
}
