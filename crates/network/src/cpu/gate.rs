//! Gated hidden units, as in Shazeer, "GLU Variants Improve Transformer", 2020.
//!
//! A row has the gates `a`, and then as many units `b`. It gives `(1 + a) relu(b)`. A product of two inputs comes
//! closer to their parity than a sum does.

use super::matrix::Matrix;
use super::simd::{Kernel, Simd, ZERO, with_simd};

pub fn gate(kernel: Kernel, input: &Matrix, output: &mut Matrix) {
    let width = input.width / 2;
    output.reshape(input.rows(), width);

    with_simd!(kernel, |simd| {
        for (row, output) in input.vectors.chunks_exact(2 * width).zip(output.vectors.chunks_exact_mut(width))
        {
            let (gates, units) = row.split_at(width);

            for ((output, &gate), &unit) in output.iter_mut().zip(gates).zip(units) {
                *output = simd.mul(simd.add(simd.splat(1.0), gate), simd.max(ZERO, unit));
            }
        }
    })
}

/// The gradient of the input, from that of the output.
pub fn gate_backward(kernel: Kernel, input: &Matrix, d_output: &Matrix) -> Matrix {
    let width = d_output.width;
    let mut d_input = input.clone();
    let rows = d_input.vectors.chunks_exact_mut(2 * width).zip(d_output.vectors.chunks_exact(width));

    with_simd!(kernel, |simd| {
        for (row, d_output) in rows {
            let (gates, units) = row.split_at_mut(width);

            for ((gate, unit), &d_output) in gates.iter_mut().zip(units).zip(d_output) {
                let d_output = simd.where_positive(d_output, *unit);
                (*gate, *unit) = (simd.mul(d_output, *unit), simd.mul_add(d_output, *gate, d_output));
            }
        }
    });
    d_input
}
