// A compress in place, with a bounds check on the cursor.
//
// REQUIRES: avx2, rustc
// RUN: %rust > %t.report
// RUN: FileCheck %s < %t.report
#![no_main]
include!(env!("TRIAL_RS"));

// CHECK: loop in keep_positive{{$}}
// CHECK-NEXT: vectorized with plan {{[^ ]*}}compress.
#[inline(never)]
#[unsafe(no_mangle)]
fn keep_positive(numbers: &mut [i32]) -> usize {
    let mut kept = 0;
    for i in 0..numbers.len() {
        let x = numbers[i];
        if x > 0 {
            numbers[kept] = x;
            kept += 1;
        }
    }
    kept
}

fn run(n: usize) {
    result(keep_positive(array(n)));
}
