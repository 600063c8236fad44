// Everyday kinds of loop, as Rust spells them.
//
// REQUIRES: avx2, rustc
// RUN: %rust > %t.report
// RUN: FileCheck %s < %t.report
#![no_main]
include!(env!("TRIAL_RS"));

// CHECK-DAG: loop in divide{{[[:space:]]+}}vectorized with plan reciprocal.
#[inline(never)]
#[unsafe(no_mangle)]
fn divide(numbers: &mut [i32], divisor: i32) {
    numbers.iter_mut().for_each(|x| *x /= divisor);
}

// CHECK-DAG: loop in hash{{[[:space:]]+}}vectorized with plan linear.
#[inline(never)]
#[unsafe(no_mangle)]
fn hash(text: &[u8]) -> u32 {
    text.iter().fold(0, |h, c| h.wrapping_mul(31).wrapping_add(*c as u32))
}

// CHECK-DAG: loop in sum_valid{{[[:space:]]+}}vectorized with plan {{[^ ]*}}bitmap.
#[inline(never)]
#[unsafe(no_mangle)]
fn sum_valid(numbers: &[u32], valid: &[u8]) -> u32 {
    let mut sum = 0u32;
    for (i, x) in numbers.iter().enumerate() {
        if valid[i / 8] & (1 << (i % 8)) != 0 {
            sum = sum.wrapping_add(*x);
        }
    }
    sum
}

// CHECK-DAG: loop in classify{{[[:space:]]+}}vectorized with plan cascade.
#[inline(never)]
#[unsafe(no_mangle)]
fn classify(out: &mut [u8], text: &[u8]) {
    for (class, c) in out.iter_mut().zip(text) {
        *class = match c {
            b'0'..=b'9' => 1,
            b'a'..=b'z' | b'A'..=b'Z' | b'_' => 2,
            b' ' | b'\n' => 3,
            b'(' | b'[' | b'{' => 5,
            b')' | b']' | b'}' => 6,
            b'+' | b'-' | b'*' | b'/' | b'%' => 7,
            200.. => 4,
            _ => 0,
        };
    }
}

// CHECK-DAG: loop in align{{[[:space:]]+}}vectorized with plan {{[^ ]*(compose|serial)}}.
#[inline(never)]
#[unsafe(no_mangle)]
fn align(best: &mut [i16], gap: &[i16], up: &[i16], gain: &[i16], floor: &[i16]) {
    for i in 1..best.len() {
        let fresh = up[i - 1].wrapping_add(gain[i]).max(floor[i]);
        best[i] = best[i - 1].wrapping_add(gap[i]).max(fresh);
    }
}

// CHECK-DAG: loop in largest{{[[:space:]]+}}vectorized with plan {{[^ ]*}}record.
#[inline(never)]
#[unsafe(no_mangle)]
fn largest(numbers: &[f32]) -> Option<f32> {
    numbers.iter().copied().max_by(|x, y| x.partial_cmp(y).unwrap())
}

fn run(n: usize) {
    divide(array(n), n as i32 + 1);
    result(hash(array(n)));
    result(sum_valid(array(n), array(n.div_ceil(8))));
    classify(array(n), array(n));
    align(array(n), array(n), array(n), array(n), array(n));
    let numbers: Vec<f32> = array::<i16>(10 * n).iter().map(|x| *x as f32).collect();
    result(largest(&numbers).unwrap_or(0.0));
}
