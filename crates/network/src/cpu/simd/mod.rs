//! Vectors of 16 numbers, and the few operations on them that the network needs.
//!
//! The methods of [`Simd`] are the portable kernel, and the definition of each operation. A processor's kernel
//! replaces them by instructions that give the same bits. Only [`Simd::mul_add`] and [`Simd::dot`] may differ, as they say.

#[cfg(target_arch = "aarch64")]
#[allow(unsafe_code)]
mod arm;
mod kernel;
#[cfg(target_arch = "wasm32")]
mod wasm;
#[cfg(target_arch = "x86_64")]
#[allow(unsafe_code)]
mod x86;

use bytemuck::{Pod, Zeroable, must_cast};

pub use self::kernel::Kernel;
pub(super) use self::kernel::with_simd;

pub const LANES: usize = 16;

#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct F32x16(pub [f32; LANES]);

#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct I32x16(pub [i32; LANES]);

/// The weights from four inputs to each of 16 outputs.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct I8x64(pub [[i8; 4]; LANES]);

pub const ZERO: F32x16 = F32x16([0.0; LANES]);
/// At 2²³ the last bit of an f32 stands for 1. Adding this vectorises, where `round` and `as` do not.
pub const ROUNDS_TO_WHOLE: f32 = 8_388_608.0;

/// Everything that is generic over this must be `#[inline(always)]`, or it is compiled for no processor's kernel.
pub trait Simd: Copy {
    /// The vectors that the registers have room for.
    const REGISTERS: usize = 8;

    #[inline(always)]
    fn splat(self, value: f32) -> F32x16 {
        F32x16([value; LANES])
    }

    #[inline(always)]
    fn add(self, a: F32x16, b: F32x16) -> F32x16 {
        lane_by_lane(a, b, |a, b| a + b)
    }

    #[inline(always)]
    fn mul(self, a: F32x16, b: F32x16) -> F32x16 {
        lane_by_lane(a, b, |a, b| a * b)
    }

    /// `a b + c`, which some kernels round once and others twice. The int8 network never uses it.
    #[inline(always)]
    fn mul_add(self, a: F32x16, b: F32x16, c: F32x16) -> F32x16 {
        self.add(self.mul(a, b), c)
    }

    #[inline(always)]
    fn max(self, a: F32x16, b: F32x16) -> F32x16 {
        lane_by_lane(a, b, larger)
    }

    #[inline(always)]
    fn abs(self, a: F32x16) -> F32x16 {
        F32x16(a.0.map(f32::abs))
    }

    /// `a` where `test` is above zero, and zero elsewhere.
    #[inline(always)]
    fn where_positive(self, a: F32x16, test: F32x16) -> F32x16 {
        lane_by_lane(a, test, |a, test| if test > 0.0 { a } else { 0.0 })
    }

    #[inline(always)]
    fn sum_of_lanes(self, a: F32x16) -> f32 {
        fold_halves(a, |a, b| a + b)
    }

    #[inline(always)]
    fn max_of_lanes(self, a: F32x16) -> f32 {
        fold_halves(a, larger)
    }

    /// Rounds numbers from 0 to 255, ties to even.
    #[inline(always)]
    fn to_bytes(self, a: F32x16) -> [u8; LANES] {
        a.0.map(|value| (value + ROUNDS_TO_WHOLE).to_bits() as u8)
    }

    #[inline(always)]
    fn to_floats(self, a: I32x16) -> F32x16 {
        F32x16(a.0.map(|value| value as f32))
    }

    /// Adds the products of four inputs with their weights to each of 16 sums. A kernel may count every input less by
    /// some constant, which cancels out, since a matrix takes off what inputs of zero add up to.
    ///
    /// Without VNNI, each two products are first added up in 16 bits. Quantisation sees to it that they fit.
    #[inline(always)]
    fn dot(self, mut sums: I32x16, inputs: [u8; 4], weights: &I8x64) -> I32x16 {
        // Bytes are taken apart by shifts, which vectorise on any processor.
        let inputs: [u16; 2 * LANES] = must_cast([u32::from_ne_bytes(inputs); LANES]);
        let weights: [i16; 2 * LANES] = must_cast(*weights);

        let pairs: [i16; 2 * LANES] = std::array::from_fn(|at| {
            let low = (inputs[at] & 0xff).cast_signed() * (weights[at] << 8 >> 8);
            let high = (inputs[at] >> 8).cast_signed() * (weights[at] >> 8);
            low + high
        });
        for (sum, two_pairs) in sums.0.iter_mut().zip(must_cast::<_, [i32; LANES]>(pairs)) {
            *sum += (two_pairs << 16 >> 16) + (two_pairs >> 16);
        }
        sums
    }
}

/// Plain Rust, which the compiler vectorises as far as the target allows.
#[derive(Clone, Copy)]
pub struct Portable;

#[cfg(not(target_arch = "wasm32"))]
impl Simd for Portable {}

#[inline(always)]
fn larger(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}

#[inline(always)]
fn lane_by_lane(a: F32x16, b: F32x16, operation: impl Fn(f32, f32) -> f32) -> F32x16 {
    F32x16(std::array::from_fn(|lane| operation(a.0[lane], b.0[lane])))
}

/// The order of a sum decides its last bits, so every kernel folds the upper half onto the lower.
#[inline(always)]
fn fold_halves(F32x16(mut lanes): F32x16, operation: impl Fn(f32, f32) -> f32) -> f32 {
    for half in [8, 4, 2, 1] {
        for lane in 0..half {
            lanes[lane] = operation(lanes[lane], lanes[lane + half]);
        }
    }
    lanes[0]
}
