// A compress in place: Vec::retain.
//
// REQUIRES: avx2, rustc
// RUN: %rust > %t.report
// RUN: FileCheck %s < %t.report
#![no_main]
include!(env!("TRIAL_RS"));

// The first loop finds an element to drop, and the second moves the rest.
// CHECK: loop in keep_positive{{$}}
// CHECK-NEXT: vectorized with plan exit.
// CHECK: loop in keep_positive{{$}}
// CHECK-NEXT: vectorized with plan {{[^ ]*}}compress.
#[inline(never)]
#[unsafe(no_mangle)]
fn keep_positive(numbers: &mut Vec<i32>) {
    numbers.retain(|&x| x > 0);
}

fn run(n: usize) {
    let mut numbers = array(n).to_vec();
    keep_positive(&mut numbers);
    result(numbers);
}
