//! Vectors of 64 margins, and the few operations on them that retrograde analysis needs.
//!
//! Each kernel does them with the registers of one kind of processor, and all give the same results.

use std::sync::LazyLock;

use bytemuck::{Pod, Zeroable, must_cast};

pub const LANES: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct Vector(pub [i8; LANES]);

impl Vector {
    pub const ZERO: Vector = Vector([0; LANES]);

    #[inline(always)]
    pub fn splat(margin: i8) -> Vector {
        Vector([margin; LANES])
    }
}

/// Everything that is generic over this must be `#[inline(always)]`, or it is compiled for no processor's kernel.
pub trait Simd: Copy {
    type Register: Pod;

    fn min(self, a: Vector, b: Vector) -> Vector;

    fn max(self, a: Vector, b: Vector) -> Vector;

    /// It saturates, and so does `sub`.
    fn add(self, a: Vector, b: Vector) -> Vector;

    fn sub(self, a: Vector, b: Vector) -> Vector;

    /// Within each sixteen lanes, those of `a` and `b` in turn: of their lower halves, and of their upper halves.
    fn interleave(self, a: Self::Register, b: Self::Register) -> [Self::Register; 2];
}

macro_rules! kernel {
    ($kernel:ident, $register:ty, $($method:ident: $operation:path),+; $low:path, $high:path) => {
        // SAFETY: nothing here touches memory, and only `Kernel::available` makes a kernel, where the processor has it.
        #[allow(unused_unsafe)]
        impl Simd for $kernel {
            type Register = $register;

            $(
                #[inline(always)]
                fn $method(self, a: Vector, b: Vector) -> Vector {
                    let [mut a, b]: [[$register; LANES / size_of::<$register>()]; 2] = must_cast([a, b]);
                    for (a, b) in a.iter_mut().zip(b) {
                        *a = unsafe { $operation(*a, b) };
                    }
                    must_cast(a)
                }
            )+

            #[inline(always)]
            fn interleave(self, a: $register, b: $register) -> [$register; 2] {
                unsafe { must_cast([$low(must_cast(a), must_cast(b)), $high(must_cast(a), must_cast(b))]) }
            }
        }
    };
}

/// Sixteen lanes, on any processor. On Arm they are NEON's.
#[derive(Clone, Copy, Debug)]
pub struct Portable;

kernel!(
    Portable, wide::i8x16,
    min: wide::i8x16::min, max: wide::i8x16::max, add: wide::i8x16::saturating_add, sub: wide::i8x16::saturating_sub;
    wide::u8x16::interleave_low, wide::u8x16::interleave_high
);

#[cfg(target_arch = "x86_64")]
mod x86 {
    use std::arch::x86_64::*;

    use super::*;

    #[derive(Clone, Copy, Debug)]
    pub struct Avx2(pub(super) ());

    #[derive(Clone, Copy, Debug)]
    pub struct Avx512(pub(super) ());

    kernel!(
        Avx2, __m256i,
        min: _mm256_min_epi8, max: _mm256_max_epi8, add: _mm256_adds_epi8, sub: _mm256_subs_epi8;
        _mm256_unpacklo_epi8, _mm256_unpackhi_epi8
    );

    kernel!(
        Avx512, __m512i,
        min: _mm512_min_epi8, max: _mm512_max_epi8, add: _mm512_adds_epi8, sub: _mm512_subs_epi8;
        _mm512_unpacklo_epi8, _mm512_unpackhi_epi8
    );

    #[target_feature(enable = "avx2")]
    pub fn with_avx2<W: Work>(simd: Avx2, work: W) -> W::Output {
        work.run(simd)
    }

    #[target_feature(enable = "avx512bw")]
    pub fn with_avx512<W: Work>(simd: Avx512, work: W) -> W::Output {
        work.run(simd)
    }
}

/// Something that is compiled once for each kernel.
pub trait Work {
    type Output;

    fn run(self, simd: impl Simd) -> Self::Output;
}

/// A set of instructions that this processor has.
#[derive(Clone, Copy, Debug)]
pub enum Kernel {
    Portable,
    #[cfg(target_arch = "x86_64")]
    Avx2(x86::Avx2),
    #[cfg(target_arch = "x86_64")]
    Avx512(x86::Avx512),
}

impl Kernel {
    /// All that run here, the narrowest first.
    pub fn available() -> Vec<Kernel> {
        let kernels = [
            Some(Kernel::Portable),
            #[cfg(target_arch = "x86_64")]
            is_x86_feature_detected!("avx2").then_some(Kernel::Avx2(x86::Avx2(()))),
            #[cfg(target_arch = "x86_64")]
            is_x86_feature_detected!("avx512bw").then_some(Kernel::Avx512(x86::Avx512(()))),
        ];
        kernels.into_iter().flatten().collect()
    }

    /// The widest, unless the environment names a narrower kernel for the network.
    pub fn chosen() -> Kernel {
        static CHOSEN: LazyLock<Kernel> = LazyLock::new(|| {
            let widest = match std::env::var("DOTZERO_KERNEL").unwrap_or_default().to_lowercase().as_str() {
                "portable" => 0,
                "avx2" | "avx-vnni" => 1,
                _ => 2,
            };
            let kernels = Kernel::available();
            kernels[widest.min(kernels.len() - 1)]
        });
        *CHOSEN
    }

    pub fn run<W: Work>(self, work: W) -> W::Output {
        match self {
            Kernel::Portable => work.run(Portable),
            // SAFETY: `available` has found that the processor has these instructions.
            #[cfg(target_arch = "x86_64")]
            Kernel::Avx2(simd) => unsafe { x86::with_avx2(simd, work) },
            // SAFETY: as above.
            #[cfg(target_arch = "x86_64")]
            Kernel::Avx512(simd) => unsafe { x86::with_avx512(simd, work) },
        }
    }
}
