//! The allocator of the waPC modules.
//!
//! A usual request fits into memory that the instance starts with, so the host never has to grow it, and
//! the rules' many small blocks are reused from a list for each size. What does not fit goes to libc.
#![allow(unsafe_code, reason = "an allocator is")]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::{Cell, UnsafeCell};
use std::ptr::null_mut;

const BYTES: usize = 192 << 10;
/// Each block's size and alignment are multiples of this.
const UNIT: usize = 16;
/// Blocks of fewer units than this are reused. A larger one is reused only if nothing lies behind it.
const SMALL: usize = 33;

#[repr(C, align(16))]
struct Arena {
    space: UnsafeCell<[u8; BYTES]>,
    used: Cell<usize>,
    /// By units. A free block starts with the address of the next.
    free: [Cell<*mut u8>; SMALL],
}

// SAFETY: wasm32-wasip1 has one thread.
unsafe impl Sync for Arena {}

#[global_allocator]
static ARENA: Arena = Arena {
    space: UnsafeCell::new([0; BYTES]),
    used: Cell::new(0),
    free: [const { Cell::new(null_mut()) }; SMALL],
};

// SAFETY: a block lies below `used`, is aligned to UNIT, and is either handed out once or on one free list.
unsafe impl GlobalAlloc for Arena {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let (units, used) = (layout.size().div_ceil(UNIT), self.used.get());
        if layout.align() <= UNIT {
            if let Some(list) = self.free.get(units).filter(|list| !list.get().is_null()) {
                // SAFETY: `dealloc` wrote that address.
                return list.replace(unsafe { list.get().cast::<*mut u8>().read() });
            }
            if units <= (BYTES - used) / UNIT {
                self.used.set(used + units * UNIT);
                return self.space.get().cast::<u8>().wrapping_add(used);
            }
        }
        // SAFETY: the caller's promises hold for it too.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        let (units, offset) =
            (layout.size().div_ceil(UNIT), block.addr().wrapping_sub(self.space.get().addr()));
        if offset >= BYTES {
            // SAFETY: a block outside the arena is libc's.
            unsafe { System.dealloc(block, layout) }
        } else if let Some(list) = self.free.get(units) {
            // SAFETY: the block has a unit or more, and is no longer in use.
            unsafe { block.cast::<*mut u8>().write(list.replace(block)) }
        } else if offset + units * UNIT == self.used.get() {
            self.used.set(offset);
        }
    }
}
