// The filter adapter arrives as a search inside a loop, and is a compress.
//
// REQUIRES: avx2, rustc
// RUN: %rust > %t.report
// RUN: FileCheck %s < %t.report
// RUN: FileCheck %s --check-prefix=ZIP < %t.report
// RUN: FileCheck %s --check-prefix=INDEX < %t.report
#![no_main]
include!(env!("TRIAL_RS"));

// CHECK: loop in keep_above{{$}}
// CHECK-NEXT: vectorized with plan {{[^ ]*}}compress.{{.*}}; stock LLVM {{[0-9]?[0-9]?[0-9]\.[0-9]}},
#[inline(never)]
#[unsafe(no_mangle)]
fn keep_above(numbers: &[i32], out: &mut [i32], least: i32) -> usize {
    let mut kept = 0;
    for x in numbers.iter().filter(|x| **x > least) {
        out[kept] = *x;
        kept += 1;
    }
    kept
}

// ZIP: loop in fill_with_odd{{$}}
// ZIP-NEXT: vectorized with plan {{[^ ]*}}compress.
#[inline(never)]
#[unsafe(no_mangle)]
fn fill_with_odd(numbers: &[i32], out: &mut [i32]) {
    for (to, x) in out.iter_mut().zip(numbers.iter().filter(|x| **x & 1 == 1)) {
        *to = *x >> 1;
    }
}

// INDEX: loop in high_positions{{$}}
// INDEX-NEXT: vectorized with plan {{[^ ]*}}compress.
#[inline(never)]
#[unsafe(no_mangle)]
fn high_positions(text: &[u8], out: &mut [u32]) -> usize {
    let mut found = 0;
    for (i, _) in text.iter().enumerate().filter(|(_, c)| **c > 127) {
        out[found] = i as u32;
        found += 1;
    }
    found
}

fn run(n: usize) {
    result(keep_above(array(n), array(n), 0));
    fill_with_odd(array(n), array(n / 3));
    fill_with_odd(array(n), array(n));
    result(high_positions(array(n), array(n)));
}
