// A selection: Iterator::max_by_key returns the last of equal elements.
//
// REQUIRES: avx2, rustc
// RUN: %rust > %t.report
// RUN: FileCheck %s < %t.report
#![no_main]
include!(env!("TRIAL_RS"));

// CHECK: loop in highest{{$}}
// CHECK-NEXT: vectorized with plan {{[^ ]*}}select.
#[inline(never)]
#[unsafe(no_mangle)]
fn highest(scores: &[i32]) -> Option<usize> {
    let best = scores.iter().enumerate().max_by_key(|&(_, &score)| score);
    best.map(|(i, _)| i)
}

fn run(n: usize) {
    let scores = array::<i32>(n);
    scores.iter_mut().for_each(|x| *x >>= 27);
    result(highest(scores));
}
