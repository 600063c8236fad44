// A Vec grows at the same elements as in scalar code.
//
// REQUIRES: avx2, rustc
// RUN: %rust > %t.report
// RUN: FileCheck %s --check-prefix=PUSH < %t.report
// RUN: FileCheck %s --check-prefix=COLLECT < %t.report
// RUN: FileCheck %s --check-prefix=EXTEND < %t.report
// RUN: FileCheck %s --check-prefix=SCAN < %t.report
#![no_main]
include!(env!("TRIAL_RS"));

// PUSH: loop in push_tripled{{$}}
// PUSH-NEXT: vectorized with plan widen.
#[inline(never)]
#[unsafe(no_mangle)]
fn push_tripled(out: &mut Vec<u32>, numbers: &[u32]) {
    for x in numbers {
        out.push(x.wrapping_mul(3));
    }
}

// COLLECT: loop in positive{{[[:space:]]+}}vectorized with plan {{[^ ]*}}compress.
#[inline(never)]
#[unsafe(no_mangle)]
fn positive(numbers: &[i32]) -> Vec<i32> {
    numbers.iter().copied().filter(|x| *x > 0).collect()
}

// EXTEND: loop in extend_with_halves{{[[:space:]]+}}vectorized with plan {{[^ ]*}}compress.
#[inline(never)]
#[unsafe(no_mangle)]
fn extend_with_halves(out: &mut Vec<u32>, numbers: &[u32]) {
    out.extend(numbers.iter().filter(|x| **x & 1 == 0).map(|x| x / 2));
}

// SCAN: loop in totals{{[[:space:]]+}}vectorized with plan {{[^ ]*}}scan.
#[inline(never)]
#[unsafe(no_mangle)]
fn totals(numbers: &[u32]) -> Vec<u32> {
    let step = |total: &mut u32, x: &u32| {
        *total = total.wrapping_add(*x);
        Some(*total)
    };
    numbers.iter().scan(0, step).collect()
}

fn report<T: Copy + std::fmt::Debug>(all: &Vec<T>) {
    result(all.capacity());
    all.iter().copied().for_each(result);
}

fn run(n: usize) {
    let mut all = Vec::new();
    push_tripled(&mut all, array(n));
    extend_with_halves(&mut all, array(10 * n));
    report(&all);
    report(&positive(array(10 * n)));
    report(&totals(array(n)));
}
