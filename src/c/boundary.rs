//! Values on their way across the boundary.

use std::ffi::{CStr, CString, c_char, c_int};
use std::mem::MaybeUninit;
use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::binary::in_native_order;
use crate::diagnostic::{Diagnostic, Error};

/// A module's words. Free one that the library made with `spvBinaryDestroy`.
#[repr(C)]
pub struct spv_binary_t {
    code: *mut u32,
    wordCount: usize,
}

/// A module's words, to be read only.
#[repr(C)]
pub struct spv_const_binary_t {
    pub code: *const u32,
    pub wordCount: usize,
}

/// Frees a binary.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spvBinaryDestroy(binary: *mut spv_binary_t) {
    unsafe { take_back::<_, u32>(binary) }
}

pub fn hand_out_binary(words: Vec<u32>) -> *mut spv_binary_t {
    let wordCount = words.len();
    hand_out(words, |code| spv_binary_t { code, wordCount })
}

/// A struct that C sees, and behind it the array that it points to. C may then change the struct, and still free it.
#[repr(C)]
struct Lent<View, Item> {
    view: View,
    items: Vec<Item>,
}

pub fn hand_out<View, Item>(mut items: Vec<Item>, view: impl FnOnce(*mut Item) -> View) -> *mut View {
    Box::into_raw(Box::new(Lent { view: view(items.as_mut_ptr()), items })).cast()
}

/// `view` must be null, or come from [`hand_out`] with these types.
pub unsafe fn take_back<View, Item>(view: *mut View) {
    if !view.is_null() {
        drop(unsafe { Box::from_raw(view.cast::<Lent<View, Item>>()) });
    }
}

/// A null array is an empty one.
pub unsafe fn array<'a, Item>(items: *const Item, count: usize) -> &'a [Item] {
    if items.is_null() { &[] } else { unsafe { std::slice::from_raw_parts(items, count) } }
}

/// A copy of a binary, in native byte order.
pub unsafe fn words(binary: *const u32, count: usize) -> Vec<u32> {
    in_native_order(unsafe { array(binary, count) }.to_vec())
}

/// A null string is an empty one.
pub unsafe fn string<'a>(text: *const c_char) -> &'a CStr {
    if text.is_null() { c"" } else { unsafe { CStr::from_ptr(text) } }
}

pub fn c_string(text: &str) -> CString {
    CString::new(text.replace('\0', "\\0")).unwrap_or_default()
}

/// The number in an enumeration that C has handed in.
pub fn number<Enum>(value: MaybeUninit<Enum>) -> c_int {
    const { assert!(size_of::<Enum>() == size_of::<c_int>()) };
    // SAFETY: the sizes are equal, and C has initialized the value.
    unsafe { value.as_ptr().cast::<c_int>().read() }
}

/// Runs `work`, and makes an error of a panic, which must not unwind into C.
pub fn guarded<T>(work: impl FnOnce() -> T) -> Result<T, Error> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|panic| {
        let cause = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref().copied());
        Diagnostic::error("internal.panic", format!("spvlab has a bug: {}", cause.unwrap_or("it panicked"))).into()
    })
}
