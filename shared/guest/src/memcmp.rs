//! A `memcmp` that takes eight bytes a step.
//!
//! Rules settle equal subtrees by comparing their bytes. wasi-libc's takes one byte a step, and a host with
//! deadlines checks its clock at each.
#![allow(unsafe_code, reason = "the linker takes it in place of libc's")]

/// # Safety
///
/// As in C: both must be readable for `length` bytes.
#[unsafe(no_mangle)]
unsafe extern "C" fn memcmp(left: *const u8, right: *const u8, length: usize) -> i32 {
    let mut at = 0;
    // SAFETY: every read ends within `length` bytes of its pointer.
    unsafe {
        let word = |start: *const u8, at: usize| start.add(at).cast::<u64>().read_unaligned();
        while length - at >= 8 && word(left, at) == word(right, at) {
            at += 8;
        }
        while at < length {
            let difference = i32::from(*left.add(at)) - i32::from(*right.add(at));
            if difference != 0 {
                return difference;
            }
            at += 1;
        }
    }
    0
}
