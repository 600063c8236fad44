// Checked code: a sum that stops when it overflows.
//
// REQUIRES: avx2, rustc
// RUN: %rust > %t.report
// RUN: FileCheck %s < %t.report
#![no_main]
include!(env!("TRIAL_RS"));

// CHECK: loop in total{{$}}
// CHECK-NEXT: vectorized with plan {{[^ ]*}}checked.
#[inline(never)]
#[unsafe(no_mangle)]
fn total(terms: &[i32], start: i32) -> Option<i32> {
    terms.iter().try_fold(start, |sum, &x| sum.checked_add(x))
}

fn run(n: usize) {
    let terms = array::<i32>(n);
    terms.iter_mut().for_each(|x| *x &= 63);
    result(total(terms, 0));
    result(total(terms, i32::MAX - 16 * n as i32));
}
