//! Each kernel against the portable one, and int8 against f32. `dotzero-torch` holds f32 to libtorch.

use dotzero_core::game::Position;
use dotzero_core::rng::Rng;
use dotzero_core::testing::{board, position, random_position};
use rand::RngExt;

use super::int8_product::{ByteRange, QuantisedMatrix};
use super::network::{Product, Scratch};
use super::tiles::Activation;
use super::*;
use crate::NetworkShape;

/// Between them they have every size of tile, and every kind of padding.
const WIDTHS: [usize; 6] = [2, 9, 24, 48, 64, 100];

/// With larger outputs than an untrained model has, so that differences show.
fn model(width: usize) -> GraphModel {
    let mut rng = Rng::seeded(1);
    let mut model = GraphModel::untrained(
        NetworkShape {
            width,
            layers: 2,
            features: width != 9,
            gated: width != 24,
            option_states: width != 24,
            ..NetworkShape::GRAPH
        },
        &mut rng,
    );

    for array in model.weights.each_mut().into_vec() {
        for (index, weight) in array.values.iter_mut().enumerate() {
            *weight = 3.0 * *weight + if index % 7 == 0 { 0.02 } else { 0.0 };
        }
    }
    model
}

fn positions() -> Vec<Position> {
    let mut rng = Rng::seeded(2);
    let boards = ["1x1", "5x3", "4x4", "1x6", "5x5", "9x8"].map(board).into_iter().cycle().take(12);
    let mut positions: Vec<Position> =
        boards.map(|board| random_position(board, board.line_count() * 3 / 4, &mut rng)).collect();

    // A loop and a chain, which have no node.
    positions.push(position("3x2:0,1,3,5,6,10,12,13,14,15"));
    positions
}

/// The bits of the options' logits, and of the margins'.
fn logit_bits(network: &CpuNetwork, positions: &[Position], batch_size: usize) -> [Vec<u32>; 2] {
    let mut pass = network.forward_pass();
    let mut options = Vec::new();
    let mut margins = Vec::new();

    for positions in positions.chunks(batch_size) {
        let logits = pass.run(&Batch::new(positions, network.encoding)).unwrap();
        options.extend(logits.options.iter().map(|logit| logit.to_bits()));
        margins.extend(logits.margins.iter().map(|logit| logit.to_bits()));
    }
    [options, margins]
}

#[test]
fn int8_gives_the_same_bits_on_every_kernel_and_in_every_batch() {
    let positions = positions();
    let mut checksum = crc32fast::Hasher::new();

    for width in WIDTHS {
        let model = model(width);
        let expected = logit_bits(&CpuNetwork::in_int8(&model, Kernel::Portable), &positions, 1);
        checksum.update(bytemuck::cast_slice(&expected.concat()));

        for kernel in Kernel::available() {
            for batch_size in [1, 5, 13] {
                let found = logit_bits(&CpuNetwork::in_int8(&model, kernel), &positions, batch_size);
                assert!(found == expected, "width {width}, {}, {batch_size} at a time", kernel.name());
            }
        }
    }
    // No processor has the kernels of both x86 and Arm, so each is held to this.
    assert_eq!(checksum.finalize(), 2_757_954_782);
}

#[test]
fn a_model_that_comes_quantised_gives_the_same_bits() {
    for model in WIDTHS.map(model) {
        let expected = logit_bits(&CpuNetwork::in_int8(&model, Kernel::Portable), &positions(), 5);
        let bytes = to_int8_file(&model).unwrap();

        for kernel in Kernel::available() {
            let (_, network) = from_int8_file(&bytes, kernel).unwrap();
            assert!(logit_bits(&network, &positions(), 5) == expected, "{:?}", model.shape);
        }
    }
}

#[test]
fn int8_is_close_to_f32() {
    for width in &WIDTHS[1..] {
        let model = model(*width);
        let kernel = Kernel::available()[0];
        let quantised = CpuNetwork::in_int8(&model, kernel);
        let exact = CpuNetwork::in_f32(&model, kernel);

        let error = QuantisationError::measure(&quantised, &exact, &positions()).unwrap();
        assert!(error.priors > 0.0 && error.priors < 0.03 && error.value < 0.03, "width {width}: {error:?}");
    }
}

#[test]
fn a_gradient_in_int8_is_close_to_f32_and_the_same_on_every_kernel() {
    let mut rng = Rng::seeded(3);

    for (rows, inputs, outputs) in [(1, 16, 3), (7, 48, 96), (258, 32, 64), (1001, 112, 48)] {
        let [input, d_output] = [inputs, outputs].map(|columns| {
            let numbers = Vec::from_iter((0..rows * columns).map(|_| rng.random_range(-1.0..1.0)));
            Matrix::from_numbers(&numbers, columns)
        });
        let gradient = |add: fn(Kernel, &Matrix, &Matrix, &mut Matrix), kernel| {
            let mut sums = Matrix::zeros(inputs, d_output.width);
            add(kernel, &input, &d_output, &mut sums);
            sums
        };

        let exact = gradient(float_product::add_weight_gradient, Kernel::Portable);
        let rough = gradient(int8_gradient::add_weight_gradient, Kernel::Portable);
        let pairs = exact.all_numbers().iter().zip(rough.all_numbers());
        let error: f32 = pairs.clone().map(|(exact, rough)| (exact - rough).powi(2)).sum();
        let size: f32 = pairs.map(|(exact, _)| exact * exact).sum();
        assert!((error / size).sqrt() < 0.02, "{rows} rows: {error} of {size}");

        for kernel in Kernel::available() {
            assert!(gradient(int8_gradient::add_weight_gradient, kernel) == rough, "{}", kernel.name());
        }
    }
}

#[test]
fn small_gradients_in_int8_still_balance_a_large_one() {
    // As those of a softmax do. Each small one is less than half of what a step of 1 stands for.
    let d_output = Matrix::from_numbers(&[vec![-1.0], vec![1.0 / 500.0; 255]].concat(), 1);
    let input = Matrix::from_numbers(&[1.0; 256], 1);

    let mut sums = Matrix::zeros(16, 1);
    int8_gradient::add_weight_gradient(Kernel::available()[0], &input, &d_output, &mut sums);
    assert!((sums.numbers(0)[0] + 0.49).abs() < 0.02, "{}", sums.numbers(0)[0]);
}

#[test]
fn the_largest_inputs_and_weights_do_not_overflow() {
    let rows = 1536;

    for (range, input) in [(ByteRange::UNSIGNED, 1.0), (ByteRange::SIGNED, 1.0), (ByteRange::SIGNED, -1.0)] {
        // Each column repeats one of these pairs.
        for pair in [[1.0, 1.0], [-1.0, -1.0], [1.0, 0.0], [-0.3, -0.7], [1.0, -0.5]] {
            let weights: Vec<f32> = (0..rows).map(|row| pair[row % 2]).collect();
            let expected = input * weights.iter().sum::<f32>();

            for kernel in Kernel::available() {
                let matrix = QuantisedMatrix::new(kernel, &Matrix::from_numbers(&weights, 1), range);
                let inputs = Matrix::from_numbers(&vec![input; rows], rows);
                let mut output = Matrix::zeros(1, 1);
                matrix.add_product(
                    kernel,
                    &mut Scratch::default(),
                    &inputs.vectors,
                    &mut output.vectors,
                    Activation::None,
                );

                let found = output.numbers(0)[0];
                assert!(
                    (found / expected - 1.0).abs() < 0.02,
                    "{pair:?} on {}: {found} for {expected}",
                    kernel.name()
                );
            }
        }
    }
}
