//! The kernels of x86-64, with and without VNNI's instruction for products of bytes.
//!
//! # Safety
//!
//! No `unsafe` here touches memory. Each only needs the processor to have its instructions, and an [`Avx2`]
//! or [`Avx512`] proves that: nothing but `detect` makes one.

use std::arch::x86_64::*;

use bytemuck::must_cast as cast;

use super::{F32x16, I8x64, I32x16, LANES, Simd};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Avx2<const VNNI: bool>(());

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Avx512<const VNNI: bool>(());

/// Calls a closure from a function that is compiled with these features.
macro_rules! enabling {
    ($features:literal, $work:expr) => {{
        #[target_feature(enable = $features)]
        fn call<R>(work: impl FnOnce() -> R) -> R {
            work()
        }
        unsafe { call($work) }
    }};
}

/// Applies an intrinsic to whole vectors.
macro_rules! whole {
    ($intrinsic:path, $($vector:expr),+) => {
        cast(unsafe { $intrinsic($(cast($vector)),+) })
    };
}

/// Applies an intrinsic to each half of some vectors.
macro_rules! halves {
    ($intrinsic:path, $($vector:expr),+) => {
        cast(unsafe { [$intrinsic($(split($vector)[0]),+), $intrinsic($(split($vector)[1]),+)] })
    };
}

/// As `fold_halves`, with an intrinsic for eight lanes and one for four.
macro_rules! fold {
    ($eight:path, $four:path, $vector:expr) => {
        unsafe {
            let [low, high] = split($vector);
            let [low, high]: [__m128; 2] = cast($eight(low, high));
            let four = $four(low, high);
            let two = $four(four, _mm_movehl_ps(four, four));
            _mm_cvtss_f32($four(two, _mm_movehdup_ps(two)))
        }
    };
}

#[inline(always)]
fn split(vector: F32x16) -> [__m256; 2] {
    cast(vector)
}

impl<const VNNI: bool> Avx2<VNNI> {
    pub fn detect() -> Option<Self> {
        let has_base = is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma");
        (has_base && (!VNNI || is_x86_feature_detected!("avxvnni"))).then_some(Avx2(()))
    }

    #[inline(always)]
    pub fn run<R>(self, work: impl FnOnce() -> R) -> R {
        if VNNI { enabling!("avx2,fma,avxvnni", work) } else { enabling!("avx2,fma", work) }
    }

    #[inline(always)]
    fn dot_half(self, sums: __m256i, inputs: [u8; 4], weights: __m256i) -> __m256i {
        unsafe {
            let inputs = _mm256_set1_epi32(cast(inputs));
            if VNNI {
                return _mm256_dpbusd_avx_epi32(sums, inputs, weights);
            }

            let pairs = _mm256_maddubs_epi16(inputs, weights);
            _mm256_add_epi32(sums, _mm256_madd_epi16(pairs, _mm256_set1_epi16(1)))
        }
    }
}

impl<const VNNI: bool> Simd for Avx2<VNNI> {
    #[inline(always)]
    fn splat(self, value: f32) -> F32x16 {
        cast([unsafe { _mm256_set1_ps(value) }; 2])
    }

    #[inline(always)]
    fn add(self, a: F32x16, b: F32x16) -> F32x16 {
        halves!(_mm256_add_ps, a, b)
    }

    #[inline(always)]
    fn mul(self, a: F32x16, b: F32x16) -> F32x16 {
        halves!(_mm256_mul_ps, a, b)
    }

    #[inline(always)]
    fn mul_add(self, a: F32x16, b: F32x16, c: F32x16) -> F32x16 {
        halves!(_mm256_fmadd_ps, a, b, c)
    }

    #[inline(always)]
    fn max(self, a: F32x16, b: F32x16) -> F32x16 {
        halves!(_mm256_max_ps, a, b)
    }

    #[inline(always)]
    fn abs(self, a: F32x16) -> F32x16 {
        halves!(_mm256_andnot_ps, self.splat(-0.0), a)
    }

    #[inline(always)]
    fn where_positive(self, a: F32x16, test: F32x16) -> F32x16 {
        let mask: F32x16 = halves!(_mm256_cmp_ps::<_CMP_GT_OQ>, test, self.splat(0.0));
        halves!(_mm256_and_ps, mask, a)
    }

    #[inline(always)]
    fn sum_of_lanes(self, a: F32x16) -> f32 {
        fold!(_mm256_add_ps, _mm_add_ps, a)
    }

    #[inline(always)]
    fn max_of_lanes(self, a: F32x16) -> f32 {
        fold!(_mm256_max_ps, _mm_max_ps, a)
    }

    #[inline(always)]
    fn to_bytes(self, a: F32x16) -> [u8; LANES] {
        let [low, high]: [__m256i; 2] = halves!(_mm256_cvtps_epi32, a);
        unsafe {
            // Packing works within each 128 bits, so the groups of four come out of order.
            let [low, high]: [__m128i; 2] = cast(_mm256_packs_epi32(low, high));
            cast(_mm_shuffle_epi32::<0b11_01_10_00>(_mm_packus_epi16(low, high)))
        }
    }

    #[inline(always)]
    fn to_floats(self, a: I32x16) -> F32x16 {
        let [low, high]: [__m256i; 2] = cast(a);
        cast(unsafe { [_mm256_cvtepi32_ps(low), _mm256_cvtepi32_ps(high)] })
    }

    #[inline(always)]
    fn dot(self, sums: I32x16, inputs: [u8; 4], weights: &I8x64) -> I32x16 {
        let sums: [__m256i; 2] = cast(sums);
        let weights: [__m256i; 2] = cast(*weights);
        cast([self.dot_half(sums[0], inputs, weights[0]), self.dot_half(sums[1], inputs, weights[1])])
    }
}

impl<const VNNI: bool> Avx512<VNNI> {
    pub fn detect() -> Option<Self> {
        let has_base = is_x86_feature_detected!("avx512bw") && is_x86_feature_detected!("avx512dq");
        (has_base && (!VNNI || is_x86_feature_detected!("avx512vnni"))).then_some(Avx512(()))
    }

    #[inline(always)]
    pub fn run<R>(self, work: impl FnOnce() -> R) -> R {
        if VNNI {
            enabling!("avx512bw,avx512dq,avx512vnni", work)
        } else {
            enabling!("avx512bw,avx512dq", work)
        }
    }
}

impl<const VNNI: bool> Simd for Avx512<VNNI> {
    const REGISTERS: usize = 32;

    #[inline(always)]
    fn splat(self, value: f32) -> F32x16 {
        whole!(_mm512_set1_ps, value)
    }

    #[inline(always)]
    fn add(self, a: F32x16, b: F32x16) -> F32x16 {
        whole!(_mm512_add_ps, a, b)
    }

    #[inline(always)]
    fn mul(self, a: F32x16, b: F32x16) -> F32x16 {
        whole!(_mm512_mul_ps, a, b)
    }

    #[inline(always)]
    fn mul_add(self, a: F32x16, b: F32x16, c: F32x16) -> F32x16 {
        whole!(_mm512_fmadd_ps, a, b, c)
    }

    #[inline(always)]
    fn max(self, a: F32x16, b: F32x16) -> F32x16 {
        whole!(_mm512_max_ps, a, b)
    }

    #[inline(always)]
    fn abs(self, a: F32x16) -> F32x16 {
        whole!(_mm512_abs_ps, a)
    }

    #[inline(always)]
    fn where_positive(self, a: F32x16, test: F32x16) -> F32x16 {
        let mask: __mmask16 = whole!(_mm512_cmp_ps_mask::<_CMP_GT_OQ>, test, self.splat(0.0));
        whole!(_mm512_maskz_mov_ps, mask, a)
    }

    #[inline(always)]
    fn sum_of_lanes(self, a: F32x16) -> f32 {
        fold!(_mm256_add_ps, _mm_add_ps, a)
    }

    #[inline(always)]
    fn max_of_lanes(self, a: F32x16) -> f32 {
        fold!(_mm256_max_ps, _mm_max_ps, a)
    }

    #[inline(always)]
    fn to_bytes(self, a: F32x16) -> [u8; LANES] {
        cast(unsafe { _mm512_cvtepi32_epi8(_mm512_cvtps_epi32(cast(a))) })
    }

    #[inline(always)]
    fn to_floats(self, a: I32x16) -> F32x16 {
        whole!(_mm512_cvtepi32_ps, a)
    }

    #[inline(always)]
    fn dot(self, sums: I32x16, inputs: [u8; 4], weights: &I8x64) -> I32x16 {
        unsafe {
            let inputs = _mm512_set1_epi32(cast(inputs));
            if VNNI {
                return cast(_mm512_dpbusd_epi32(cast(sums), inputs, cast(*weights)));
            }

            let pairs = _mm512_maddubs_epi16(inputs, cast(*weights));
            cast(_mm512_add_epi32(cast(sums), _mm512_madd_epi16(pairs, _mm512_set1_epi16(1))))
        }
    }
}
