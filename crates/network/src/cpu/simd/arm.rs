//! The kernels of 64-bit Arm, with and without its instruction for products of bytes.
//!
//! # Safety
//!
//! No `unsafe` here touches memory. Every such processor has NEON, and a `Neon<true>` proves that it has the dot
//! product too: nothing but `detect` makes one.

use std::arch::aarch64::*;
use std::arch::{asm, is_aarch64_feature_detected};

use bytemuck::must_cast as cast;

use super::{F32x16, I8x64, I32x16, LANES, Simd};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Neon<const DOT: bool>(());

/// Applies an intrinsic to each quarter of some vectors.
macro_rules! quarters {
    ($intrinsic:path, $($vector:expr),+) => {
        cast(unsafe {
            [
                $intrinsic($(cast(split($vector)[0])),+),
                $intrinsic($(cast(split($vector)[1])),+),
                $intrinsic($(cast(split($vector)[2])),+),
                $intrinsic($(cast(split($vector)[3])),+),
            ]
        })
    };
}

/// As `fold_halves`, with an intrinsic for four lanes.
macro_rules! fold {
    ($four:path, $vector:expr) => {
        unsafe {
            let [a, b, c, d]: [float32x4_t; 4] = cast($vector);
            let four = $four($four(a, c), $four(b, d));
            let two = $four(four, vextq_f32::<2>(four, four));
            vgetq_lane_f32::<0>($four(two, vextq_f32::<1>(two, two)))
        }
    };
}

#[inline(always)]
fn split(vector: impl bytemuck::Pod) -> [uint32x4_t; 4] {
    cast(vector)
}

/// NEON's own maximum treats a NaN and the two zeros otherwise than the other kernels do.
#[inline]
#[target_feature(enable = "neon")]
fn larger(a: float32x4_t, b: float32x4_t) -> float32x4_t {
    vbslq_f32(vcgtq_f32(a, b), a, b)
}

#[inline]
#[target_feature(enable = "neon")]
fn where_positive(a: uint32x4_t, test: float32x4_t) -> uint32x4_t {
    vandq_u32(a, vcgtzq_f32(test))
}

#[inline]
#[target_feature(enable = "neon")]
fn dot_by_pairs(sums: int32x4_t, inputs: int8x16_t, weights: int8x16_t) -> int32x4_t {
    let low = vmull_s8(vget_low_s8(inputs), vget_low_s8(weights));
    vpadalq_s16(sums, vpaddq_s16(low, vmull_high_s8(inputs, weights)))
}

/// Its intrinsic is not stable yet.
#[inline]
#[target_feature(enable = "dotprod")]
fn dot_at_once(mut sums: int32x4_t, inputs: int8x16_t, weights: int8x16_t) -> int32x4_t {
    unsafe {
        asm!(
            "sdot {0:v}.4s, {1:v}.16b, {2:v}.16b",
            inout(vreg) sums,
            in(vreg) inputs,
            in(vreg) weights,
            options(pure, nomem, nostack, preserves_flags),
        );
    }
    sums
}

impl<const DOT: bool> Neon<DOT> {
    pub fn detect() -> Option<Self> {
        (!DOT || is_aarch64_feature_detected!("dotprod")).then_some(Neon(()))
    }

    #[inline(always)]
    pub fn run<R>(self, work: impl FnOnce() -> R) -> R {
        #[target_feature(enable = "dotprod")]
        fn with_dot_product<R>(work: impl FnOnce() -> R) -> R {
            work()
        }

        if DOT { unsafe { with_dot_product(work) } } else { work() }
    }
}

impl<const DOT: bool> Simd for Neon<DOT> {
    #[inline(always)]
    fn add(self, a: F32x16, b: F32x16) -> F32x16 {
        quarters!(vaddq_f32, a, b)
    }

    #[inline(always)]
    fn mul(self, a: F32x16, b: F32x16) -> F32x16 {
        quarters!(vmulq_f32, a, b)
    }

    #[inline(always)]
    fn mul_add(self, a: F32x16, b: F32x16, c: F32x16) -> F32x16 {
        quarters!(vfmaq_f32, c, a, b)
    }

    #[inline(always)]
    fn max(self, a: F32x16, b: F32x16) -> F32x16 {
        quarters!(larger, a, b)
    }

    #[inline(always)]
    fn abs(self, a: F32x16) -> F32x16 {
        quarters!(vabsq_f32, a)
    }

    #[inline(always)]
    fn where_positive(self, a: F32x16, test: F32x16) -> F32x16 {
        quarters!(where_positive, a, test)
    }

    #[inline(always)]
    fn sum_of_lanes(self, a: F32x16) -> f32 {
        fold!(vaddq_f32, a)
    }

    #[inline(always)]
    fn max_of_lanes(self, a: F32x16) -> f32 {
        fold!(larger, a)
    }

    #[inline(always)]
    fn to_bytes(self, a: F32x16) -> [u8; LANES] {
        let [a, b, c, d]: [uint16x8_t; 4] = quarters!(vcvtnq_u32_f32, a);
        cast(unsafe { vuzp1q_u8(cast(vuzp1q_u16(a, b)), cast(vuzp1q_u16(c, d))) })
    }

    #[inline(always)]
    fn to_floats(self, a: I32x16) -> F32x16 {
        quarters!(vcvtq_f32_s32, a)
    }

    /// Both factors must be signed here, so each input counts 128 less.
    #[inline(always)]
    fn dot(self, sums: I32x16, inputs: [u8; 4], weights: &I8x64) -> I32x16 {
        let inputs = [u32::from_ne_bytes(inputs) ^ 0x8080_8080; LANES];

        if DOT {
            quarters!(dot_at_once, sums, inputs, *weights)
        } else {
            quarters!(dot_by_pairs, sums, inputs, *weights)
        }
    }
}
