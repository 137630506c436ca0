//! Testing and setting a key's eight bits in one block, on each kind of CPU.
//!
//! With `std`, every access to a block acts as relaxed atomic loads or stores of its lanes.
//! Readers therefore never lock, and one kernel serves owned and shared filters at equal speed.

#[cfg(all(target_arch = "aarch64", target_feature = "neon", target_endian = "little"))]
mod neon;
mod portable;
#[cfg(all(target_arch = "wasm32", target_feature = "simd128", not(feature = "std")))]
mod wasm;
#[cfg(target_arch = "x86_64")]
mod x86;

use core::fmt;

use crate::bitmap::{Block, Words};
#[cfg(feature = "foreign")]
pub(crate) use portable::bits::{count_bits, set_bit, test_bit};

/// XORed into a probe's bits, it turns Redis offsets into shifts of a little-endian lane.
const OFFSET_TO_SHIFT: u64 = 0x0707_0707_0707_0707;

/// The operations on a block. A value of the type proves that the CPU has its instructions.
pub(crate) trait Lanes: Copy {
    /// Whether these instructions hash several keys at once.
    const WIDE: bool = false;

    /// XXH3 of those keys whose lengths are usual. `lengths` has theirs. Only if `WIDE`.
    fn hash_eight(self, _keys: [&[u8]; 8], _lengths: [u8; 8], _seed: u64) -> [u64; 8] {
        unreachable!("these instructions are not wide")
    }

    fn load(self, block: &Block) -> Words;

    fn store(self, block: &Block, words: Words);

    /// Whether all eight bits are set.
    fn test(self, block: &Block, bits: u64) -> bool;

    /// Sets the eight bits and says whether any was clear. Writers must take turns.
    fn set(self, block: &Block, bits: u64) -> bool;
}

/// Work that is compiled once for each kernel. `run` must be `#[inline(always)]`, or it misses
/// the kernel's instructions.
pub(crate) trait Job {
    type Output;

    fn run(self, lanes: impl Lanes) -> Self::Output;
}

/// The instructions that a filter runs on. All kernels give the same bits.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Kernel(Choice);

#[derive(Clone, Copy, PartialEq, Eq)]
enum Choice {
    #[cfg(target_arch = "x86_64")]
    Avx512(x86::Avx512),
    #[cfg(target_arch = "x86_64")]
    Avx2(x86::Avx2),
    #[cfg(all(target_arch = "aarch64", target_feature = "neon", target_endian = "little"))]
    Neon,
    Portable,
}

impl Kernel {
    /// The kernels that this CPU can run, fastest first.
    pub fn available() -> impl Iterator<Item = Self> {
        let choices = [
            #[cfg(target_arch = "x86_64")]
            x86::Avx512::detect().map(Choice::Avx512),
            #[cfg(target_arch = "x86_64")]
            x86::Avx2::detect().map(Choice::Avx2),
            #[cfg(all(
                target_arch = "aarch64",
                target_feature = "neon",
                target_endian = "little"
            ))]
            Some(Choice::Neon),
            Some(Choice::Portable),
        ];
        choices.into_iter().flatten().map(Self)
    }

    /// The kernel that new filters use.
    pub fn best() -> Self {
        Self::available().next().unwrap_or(Self(Choice::Portable))
    }

    /// `avx512`, `avx2`, `neon` or `portable`.
    pub fn name(self) -> &'static str {
        match self.0 {
            #[cfg(target_arch = "x86_64")]
            Choice::Avx512(_) => "avx512",
            #[cfg(target_arch = "x86_64")]
            Choice::Avx2(_) => "avx2",
            #[cfg(all(target_arch = "aarch64", target_feature = "neon", target_endian = "little"))]
            Choice::Neon => "neon",
            Choice::Portable => "portable",
        }
    }

    #[cfg(all(target_arch = "x86_64", feature = "std"))]
    pub(crate) fn is_avx512(self) -> bool {
        matches!(self.0, Choice::Avx512(_))
    }

    #[inline(always)]
    pub(crate) fn run<J: Job>(self, job: J) -> J::Output {
        match self.0 {
            #[cfg(target_arch = "x86_64")]
            Choice::Avx512(lanes) => lanes.run(job),
            #[cfg(target_arch = "x86_64")]
            Choice::Avx2(lanes) => lanes.run(job),
            #[cfg(all(target_arch = "aarch64", target_feature = "neon", target_endian = "little"))]
            Choice::Neon => job.run(neon::Neon),
            // A Wasm module with SIMD runs only where there is SIMD, so it needs no fallback.
            #[cfg(all(target_arch = "wasm32", target_feature = "simd128", not(feature = "std")))]
            Choice::Portable => job.run(wasm::Simd128),
            #[allow(unreachable_patterns)]
            Choice::Portable => portable::Portable.run(job),
        }
    }
}

impl fmt::Debug for Kernel {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.name())
    }
}

/// Starts to bring the cache line at `address` in. Any address is harmless.
#[inline(always)]
pub(crate) fn prefetch<T>(address: *const T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 CPU has SSE, and a prefetch never faults.
    unsafe {
        use core::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(address.cast());
    }
    #[cfg(target_arch = "aarch64")]
    // SAFETY: a prefetch never faults and changes nothing that the program can see.
    unsafe {
        core::arch::asm!(
            "prfm pldl1keep, [{}]", in(reg) address, options(nostack, readonly, preserves_flags)
        );
    }
    let _ = address;
}
