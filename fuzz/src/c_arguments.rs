//! A C call's arguments, read from its piece. A zero, or the piece's end, gives a usual value.

use std::ffi::{CString, c_char, c_void};
use std::ptr;

use crate::c::SLOTS;
use crate::take_byte;

const EDGES: [u64; 12] = [
    256,
    512,
    4096,
    65_535,
    65_536,
    i32::MAX as u64,
    u32::MAX as u64,
    1 << 32,
    1 << 41,
    i64::MAX as u64,
    1 << 63,
    u64::MAX,
];
const REALS: [f64; 14] = [
    0.0,
    -0.0,
    -1.0,
    5e-324,
    1e-300,
    1e-18,
    1e-9,
    1e-4,
    0.5,
    0.999_999,
    1.0,
    3e9,
    f64::INFINITY,
    f64::NAN,
];

pub struct Arguments<'a>(pub &'a [u8]);

impl Arguments<'_> {
    pub fn byte(&mut self) -> u8 {
        take_byte(&mut self.0)
    }

    pub fn flag(&mut self) -> bool {
        self.byte() % 2 == 1
    }

    pub fn is_null(&mut self) -> bool {
        self.byte() >= 0xF0
    }

    pub fn nullable<T>(&mut self, value: T) -> Option<T> {
        (!self.is_null()).then_some(value)
    }

    pub fn slot(&mut self) -> usize {
        usize::from(self.byte()) % SLOTS
    }

    pub fn array<const N: usize>(&mut self) -> [u8; N] {
        std::array::from_fn(|_| self.byte())
    }

    pub fn number(&mut self, usual: u64) -> u64 {
        match self.byte() {
            0 => usual,
            small @ 1..0xF0 => u64::from(small) - 1,
            edge @ 0xF0..0xFC => EDGES[usize::from(edge - 0xF0)],
            0xFC => usual.wrapping_sub(1),
            0xFD => usual.wrapping_add(1),
            _ => u64::from_le_bytes(self.array()),
        }
    }

    pub fn real(&mut self, usual: f64) -> f64 {
        match self.byte() {
            0 => usual,
            0xF0.. => f64::from_le_bytes(self.array()),
            edge => REALS[usize::from(edge - 1) % REALS.len()],
        }
    }

    /// Whether an output is null, and its size. Only a null one may claim much room.
    pub fn room(&mut self, usual: usize) -> (bool, usize) {
        let (is_null, size) = (self.is_null(), self.number(usual as u64) as usize);
        (is_null || size > usual.saturating_add(4096), size)
    }

    pub fn text(&mut self, usual: &[u8]) -> Vec<u8> {
        match usize::from(self.byte()) {
            0 => usual.into(),
            // Past the lengths at which hashing changes its method.
            0xFF => [self.byte()].repeat(8 * usize::from(self.byte())),
            len => self.0.split_off(..self.0.len().min(len - 1)).unwrap_or_default().into(),
        }
    }

    pub fn buffer(&mut self, usual: &[u8]) -> Buffer {
        Buffer { is_null: self.is_null(), bytes: self.text(usual).into() }
    }

    /// Takes all that is left of the piece.
    pub fn rest(&mut self, usual: &[u8]) -> Buffer {
        let is_null = self.is_null();
        let rest = std::mem::take(&mut self.0);
        Buffer { is_null, bytes: if rest.is_empty() { usual } else { rest }.into() }
    }

    /// One of `names`, any other string, or null.
    pub fn choice(&mut self, names: &[&str]) -> Text {
        Text(match self.byte() {
            0xF0.. => None,
            0xE0.. => Some(up_to_nul(&self.text(b""))),
            index => Some(up_to_nul(names[usize::from(index) % names.len()].as_bytes())),
        })
    }
}

/// A pointer with a size.
pub struct Buffer {
    is_null: bool,
    pub bytes: Box<[u8]>,
}

impl Buffer {
    pub fn start(&self) -> *const c_void {
        if self.is_null { ptr::null() } else { self.bytes.as_ptr().cast() }
    }

    pub fn size(&self) -> usize {
        self.bytes.len()
    }
}

/// A string, or null.
pub struct Text(pub Option<CString>);

impl Text {
    pub fn start(&self) -> *const c_char {
        self.0.as_ref().map_or(ptr::null(), |text| text.as_ptr())
    }
}

pub fn up_to_nul(bytes: &[u8]) -> CString {
    CString::new(bytes.split(|&byte| byte == 0).next().unwrap()).unwrap()
}
