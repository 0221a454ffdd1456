//! The portable kernel in WebAssembly's 128-bit vectors. It cannot ask the processor for more, so there is no other.

use std::arch::wasm32::*;

use bytemuck::must_cast as cast;

use super::{F32x16, I32x16, LANES, Portable, Simd};

#[inline(always)]
fn quarters(a: F32x16, b: F32x16, operation: impl Fn(v128, v128) -> v128) -> F32x16 {
    let [a, b]: [[v128; 4]; 2] = cast([a, b]);
    cast([operation(a[0], b[0]), operation(a[1], b[1]), operation(a[2], b[2]), operation(a[3], b[3])])
}

/// As `fold_halves`.
#[inline(always)]
fn fold(vector: F32x16, operation: impl Fn(v128, v128) -> v128) -> f32 {
    let [a, b, c, d]: [v128; 4] = cast(vector);
    let four = operation(operation(a, c), operation(b, d));
    let two = operation(four, i32x4_shuffle::<2, 3, 2, 3>(four, four));
    f32x4_extract_lane::<0>(operation(two, i32x4_shuffle::<1, 1, 1, 1>(two, two)))
}

/// With its operands in this order, it treats a NaN and the two zeros as the other kernels do.
#[inline(always)]
fn larger(a: v128, b: v128) -> v128 {
    f32x4_pmax(b, a)
}

impl Simd for Portable {
    const REGISTERS: usize = 4;

    #[inline(always)]
    fn splat(self, value: f32) -> F32x16 {
        cast([f32x4_splat(value); 4])
    }

    #[inline(always)]
    fn add(self, a: F32x16, b: F32x16) -> F32x16 {
        quarters(a, b, |a, b| f32x4_add(a, b))
    }

    #[inline(always)]
    fn mul(self, a: F32x16, b: F32x16) -> F32x16 {
        quarters(a, b, |a, b| f32x4_mul(a, b))
    }

    #[inline(always)]
    fn max(self, a: F32x16, b: F32x16) -> F32x16 {
        quarters(a, b, larger)
    }

    #[inline(always)]
    fn abs(self, a: F32x16) -> F32x16 {
        quarters(a, a, |a, _| f32x4_abs(a))
    }

    #[inline(always)]
    fn sum_of_lanes(self, a: F32x16) -> f32 {
        fold(a, |a, b| f32x4_add(a, b))
    }

    #[inline(always)]
    fn max_of_lanes(self, a: F32x16) -> f32 {
        fold(a, larger)
    }

    #[inline(always)]
    fn to_bytes(self, a: F32x16) -> [u8; LANES] {
        // At 2²³ the last bit of an f32 stands for 1.
        let low_byte = |a, shift| v128_and(f32x4_add(a, shift), u32x4_splat(0xff));
        let [a, b, c, d]: [v128; 4] = cast(quarters(a, self.splat(8_388_608.0), low_byte));
        cast(u8x16_narrow_i16x8(i16x8_narrow_i32x4(a, b), i16x8_narrow_i32x4(c, d)))
    }

    #[inline(always)]
    fn to_floats(self, a: I32x16) -> F32x16 {
        quarters(cast(a), cast(a), |a, _| f32x4_convert_i32x4(a))
    }
}
