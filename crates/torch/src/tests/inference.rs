use std::collections::HashMap;

use dotzero_core::game::{Line, MARGIN_BINS};
use dotzero_network::Precision;
use dotzero_network::cpu::{CpuNetwork, Kernel};
use dotzero_network::device::OutOfMemory;
use dotzero_network::encoding::{Batch, BatchSizes};
use tch::{Kind, Tensor};

use super::*;
use crate::libtorch::explain;

/// Every free line's logit, and then every position's margin logits.
fn run(model: &GraphModel, backend: Backend, batch: Batch) -> Vec<f32> {
    let logits = Libtorch.forward_pass(model, backend).unwrap().run(&batch).unwrap();
    logits.of_lines(&batch).chain(logits.margins.clone()).collect()
}

fn batch(positions: &[Position]) -> Batch {
    Batch::new(positions, model().encoding())
}

fn outputs(backend: Backend, positions: &[Position]) -> Vec<f32> {
    run(&model(), backend, batch(positions))
}

#[test]
fn every_symmetry_maps_outputs_as_it_maps_lines() {
    for position in mixed_positions() {
        let plain = outputs(Backend::CPU_IN_F32, &[position]);
        let (lines, margins) = plain.split_at(position.free_count());
        assert!(position.free_count() < 10 || lines.iter().any(|logit| (logit - lines[0]).abs() > 0.05));

        for symmetry in position.board().symmetries() {
            let image = Position::unscored(position.board(), symmetry.free_lines(&position));
            let image = image.with_score(position.score(), position.mover()).unwrap();
            let mirrored = outputs(Backend::CPU_IN_F32, &[image]);

            let by_line: HashMap<Line, f32> = image.free_lines().zip(mirrored.iter().copied()).collect();
            let mapped: Vec<f32> = position.free_lines().map(|line| by_line[&symmetry.line(line)]).collect();
            assert_close(lines, &mapped, 1e-3);
            assert_close(margins, &mirrored[lines.len()..], 1e-3);
        }
    }
}

#[test]
fn a_position_gets_the_same_answer_alone_as_among_other_boards() {
    let positions = mixed_positions();
    let alone: Vec<Vec<f32>> =
        positions.iter().map(|&position| outputs(Backend::CPU_IN_F32, &[position])).collect();
    let (lines, margins): (Vec<_>, Vec<_>) =
        alone.iter().map(|all| all.split_at(all.len() - MARGIN_BINS)).unzip();

    assert_close(
        &outputs(Backend::CPU_IN_F32, &positions),
        &[lines.concat(), margins.concat()].concat(),
        1e-4,
    );
}

#[test]
fn the_lead_changes_the_priors_but_not_the_margin() {
    let position = mixed_positions()[4];
    let closed = position.board().box_count() - position.open_boxes();
    let with_score =
        |score| outputs(Backend::CPU_IN_F32, &[position.with_score(score, position.mover()).unwrap()]);
    let ahead = with_score([closed, 0]);
    let behind = with_score([0, closed]);

    let lines = position.free_count();
    assert_ne!(ahead[..lines], behind[..lines]);
    assert_eq!(ahead[lines..], behind[lines..]);
}

#[test]
fn a_grown_network_gives_the_same_answers() {
    let positions = mixed_positions();

    for shape in [SHAPE, PLAIN] {
        let model = model_of(shape);
        let grown = model.grown(NetworkShape { width: 31, layers: 3, ..shape }, &mut Rng::seeded(3)).unwrap();
        let [before, after] =
            [&model, &grown].map(|model| run(model, Backend::CPU_IN_F32, batch(&positions)));

        assert_close(&before, &after, 1e-4);
        assert!(grown.grown(shape, &mut Rng::seeded(3)).is_err());
    }
    assert!(model_of(PLAIN).grown(SHAPE, &mut Rng::seeded(3)).is_err());
}

#[test]
fn our_own_kernels_give_libtorchs_answers_at_any_width() {
    for (width, features) in [(2, true), (9, false), (24, true), (48, true), (100, true)] {
        let (gated, option_states) = (width % 24 != 0, width > 24 || width == 2);
        let model = model_of(NetworkShape { width, features, gated, option_states, ..SHAPE });
        let batch = || Batch::new(&mixed_positions(), model.encoding());
        let expected = run(&model, Backend::CPU_IN_F32, batch());

        for kernel in Kernel::available() {
            let batch = batch();
            let logits = CpuNetwork::in_f32(&model, kernel).forward_pass().run(&batch).unwrap();
            let found: Vec<f32> = logits.of_lines(&batch).chain(logits.margins.clone()).collect();
            assert_close(&expected, &found, 1e-3);
        }
    }
}

#[test]
fn padding_changes_no_answer() {
    let positions = mixed_positions();
    let mut padded = batch(&positions);
    padded.pad(BatchSizes { node: 50, option: 30, position: 12 });

    assert_eq!(padded.rows().position, 32);
    assert_close(
        &outputs(Backend::CPU_IN_F32, &positions),
        &run(&model(), Backend::CPU_IN_F32, padded),
        1e-5,
    );
}

/// Each batch in three parcels, and the next is filled before the last is finished.
fn assert_device_agrees_with_the_cpu(backend: Backend, tolerance: f32) {
    let mut positions = mixed_positions();
    positions.rotate_left(1);
    let batches = [&positions[..3], &positions[3..], &positions[1..4]];

    for model in [model(), model_of(NetworkShape { features: false, ..PLAIN })] {
        let encode = |positions| Batch::new(positions, model.encoding());
        let mut device = Libtorch.device_pass(&model, backend).unwrap();
        let mut found = Vec::new();

        for (index, positions) in batches.into_iter().enumerate() {
            let parcels = [&positions[..1], &positions[1..2], &positions[2..]].map(encode);
            device.fill(&parcels.each_ref()).unwrap();
            found.extend((index > 0).then(|| device.finish().unwrap()));
            device.start().unwrap();
        }
        found.push(device.finish().unwrap());

        for (positions, found) in batches.into_iter().zip(found) {
            let mut on_cpu = CpuNetwork::in_f32(&model, Kernel::chosen().unwrap()).forward_pass();
            let expected = on_cpu.run(&encode(positions)).unwrap();
            assert_close(&expected.options, &found.options, tolerance);
            assert_close(&expected.margins, &found.margins, tolerance);
        }
    }
}

#[test]
fn joining_and_padding_change_no_answer() {
    assert_device_agrees_with_the_cpu(cpu_as_gpu(), 1e-3);
    assert_device_agrees_with_the_cpu(cpu_as_gpu().with_precision(Precision::Bf16), 0.1);
}

#[test]
fn bf16_is_close_to_f32() {
    let positions = mixed_positions();
    let exact = outputs(Backend::CPU_IN_F32, &positions);
    let rough = outputs(cpu_as_gpu().with_precision(Precision::Bf16), &positions);

    assert_ne!(exact, rough);
    assert_close(&exact, &rough, 0.05);
}

#[test]
fn running_out_of_memory_is_told_from_other_failures() {
    let error =
        explain(&Tensor::f_empty([1 << 50], (Kind::Float, tch::Device::Cpu)).unwrap_err(), "lower it");
    assert!(error.is::<OutOfMemory>());
    assert_eq!(error.to_string(), "the device ran out of memory; lower it");
}

mod needs_cuda {
    use super::*;

    #[test]
    #[ignore = "needs a GPU"]
    fn cuda_agrees_with_the_cpu() {
        let cuda = Backend::on(Device::Cuda(0));
        let _turn = with_tf32_off();
        assert_device_agrees_with_the_cpu(cuda.with_precision(Precision::F32), 1e-4);
        assert_device_agrees_with_the_cpu(cuda, 0.1);
    }
}
