// Narrow data: a count of bytes, with more matches than a byte can count.
//
// REQUIRES: avx2, rustc
// RUN: %rust > %t.report
// RUN: FileCheck %s < %t.report
#![no_main]
include!(env!("TRIAL_RS"));

// CHECK: loop in lines{{$}}
// CHECK-NEXT: vectorized with plan {{[^ ]*}}narrowsum.
#[inline(never)]
#[unsafe(no_mangle)]
fn lines(text: &[u8]) -> usize {
    text.iter().filter(|&&byte| byte == b'\n').count()
}

fn run(n: usize) {
    result(lines(array(n)));
    result(lines(&vec![b'\n'; 20 * n]));
}
