// trial.h for Rust. The test includes this file and defines `run`.

unsafe extern "C" {
    fn new_array(count: i64, size: usize, is_float: i32) -> *mut u8;
    fn add_result(bytes: *const u8, size: usize);
}

/// Random elements beside an inaccessible page. `T` is made of plain numbers.
fn array<T>(count: usize) -> &'static mut [T] {
    let is_float = matches!(std::any::type_name::<T>(), "f32" | "f64");
    unsafe {
        let data = new_array(count as i64, size_of::<T>(), is_float.into());
        std::slice::from_raw_parts_mut(data.cast(), count)
    }
}

/// Compares `value` between the builds.
#[allow(dead_code)]
fn result(value: impl std::fmt::Debug) {
    let text = format!("{value:?}");
    unsafe { add_result(text.as_ptr(), text.len()) }
}

#[unsafe(no_mangle)]
extern "C" fn trial(n: i64) {
    run(n as usize);
}
