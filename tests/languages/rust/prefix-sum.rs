// A scan over zipped slices.
//
// REQUIRES: avx2, rustc
// RUN: %rust > %t.report
// RUN: FileCheck %s < %t.report
#![no_main]
include!(env!("TRIAL_RS"));

// CHECK: loop in offsets{{$}}
// CHECK-NEXT: vectorized with plan {{[^ ]*}}scan.
#[inline(never)]
#[unsafe(no_mangle)]
fn offsets(out: &mut [u32], sizes: &[u32]) -> u32 {
    let mut total = 0u32;
    for (offset, &size) in out.iter_mut().zip(sizes) {
        total = total.wrapping_add(size);
        *offset = total;
    }
    total
}

fn run(n: usize) {
    result(offsets(array(n), array(n)));
}
