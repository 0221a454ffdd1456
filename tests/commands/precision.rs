//! int8 and the other precisions, and which commands load libtorch.

use std::io::{BufRead, BufReader, Write};

use dotzero_network::GraphModel;
use dotzero_network::cpu::Kernel;
use serde_json::Value;

use crate::sandbox::{DOTZERO, ROOT, Sandbox, number};
use crate::training::train;

/// The prior of each line, by its number, and the remarks.
fn priors(sandbox: &Sandbox, player: &str) -> (Vec<f64>, String) {
    let ran = sandbox.ok(&format!("analyse berlekamp-9 --player {player} --device cpu --json"));
    let analysis: Value = serde_json::from_str(&ran.out).unwrap();

    let mut lines = analysis["lines"].as_array().unwrap().clone();
    lines.sort_by_key(|line| line["line"].as_u64());
    (lines.iter().map(|line| number(&line["prior"])).collect(), ran.err)
}

#[test]
fn a_player_takes_int8_on_a_cpu_unless_it_names_f32() {
    let sandbox = Sandbox::new();
    let (by_default, remarks) = priors(&sandbox, "net");
    assert!(remarks.contains("device cpu (int8)"), "{remarks}");
    assert_eq!(priors(&sandbox, "net:precision=INT8").0, by_default);

    assert_eq!(priors(&sandbox, "net:precision=bf16").0, by_default);

    let (exact, remarks) = priors(&sandbox, "net:precision=f32");
    let distance: f64 = exact.iter().zip(&by_default).map(|(a, b)| (a - b).abs()).sum();
    assert!(distance > 0.0 && distance < 0.2 && remarks.contains("device cpu (f32)"), "{distance} {remarks}");
    sandbox.refuses("analyse 2x2 --player net:precision=int4", 2, "did you mean `int8`");
}

/// The same network, but its last hidden unit is far larger than the others, and is read that much more faintly.
fn lopsided(file: &str) -> Vec<u8> {
    let mut model = GraphModel::from_bytes(&std::fs::read(file).unwrap()).unwrap();
    let width = model.shape.width;
    let weights = &mut model.weights;

    for array in
        [&mut weights.node_up, &mut weights.node_whole, &mut weights.node_bias, &mut weights.node_options]
    {
        for row in array.values.chunks_mut(2 * width) {
            row[2 * width - 1] *= 65_536.0;
        }
    }

    let units = weights.node_down.shape[1];
    for layer in weights.node_down.values.chunks_mut(units * width) {
        for weight in &mut layer[(units - 1) * width..] {
            *weight /= 65_536.0;
        }
    }
    model.to_bytes().unwrap()
}

#[test]
fn a_model_that_quantises_badly_runs_in_f32_with_a_remark() {
    let sandbox = Sandbox::new();
    let (plain, gated) = ("tests/fixtures/features-3/built-in.safetensors", "models/default.safetensors");

    for file in [plain, gated].map(|file| format!("{ROOT}/{file}")) {
        sandbox.write("lopsided", lopsided(&file));
        let (found, remarks) = priors(&sandbox, "net:model=lopsided");

        assert!(remarks.contains("quantises badly") && remarks.contains("device cpu (f32)"), "{remarks}");
        assert_eq!(found, priors(&sandbox, &format!("net:precision=f32 --model '{file}'")).0);
    }
}

#[test]
fn games_are_the_same_on_every_kernel_and_any_threads() {
    let sandbox = Sandbox::new();
    let play = "selfplay --player mcts:sims=20,solve=0 --board 3x3 --games 4 --seed 1 --device cpu";
    sandbox.ok(&format!("{play} --threads 1 --out expected"));

    for kernel in Kernel::available() {
        let name = kernel.name();
        let command = format!("DOTZERO_KERNEL={name} '{DOTZERO}' {play} --threads 3 --out {name}");
        sandbox.run_program("env", &command, "").ok();
        assert!(sandbox.read(name) == sandbox.read("expected"), "{name}");
    }

    let ran = sandbox.run_program("env", &format!("DOTZERO_KERNEL=sse '{DOTZERO}' {play} --out x"), "");
    assert!(ran.status == Some(1) && ran.err.contains("kernels are "), "{}", ran.err);
}

#[test]
fn a_run_resumes_in_its_precision_where_the_device_has_that() {
    let sandbox = Sandbox::new();
    let config = |run: &str| String::from_utf8(sandbox.read(&format!("{run}/config.toml"))).unwrap();

    for (run, first, then) in [("auto", "int8", "int8"), ("f32", "f32", "f32"), ("bf16", "bf16", "int8")] {
        let begin = format!("{} --set precision={run}", train(run, 1));
        sandbox.ok(&if run == "bf16" { begin.replace("--device cpu", "--device cpu-as-gpu") } else { begin });
        assert!(config(run).contains(&format!("precision = \"{first}\"")));

        let remarks = sandbox.ok(&train(run, 2)).err;
        assert!(config(run).contains(&format!("precision = \"{then}\"")));
        assert_eq!(remarks.contains("lacks the run's precision"), first != then, "{remarks}");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn only_what_needs_libtorch_loads_it() {
    let sandbox = Sandbox::new();

    for (device, needs_it) in [("cpu", false), ("cpu-as-gpu", true)] {
        let mut engine = sandbox.spawn(&format!("engine --device {device}"));
        writeln!(engine.stdin.as_mut().unwrap(), "go nodes 5").unwrap();
        let mut rows = BufReader::new(engine.stdout.take().unwrap()).lines();
        assert!(rows.any(|row| row.unwrap().starts_with("bestmove")));

        let maps = std::fs::read_to_string(format!("/proc/{}/maps", engine.id())).unwrap();
        assert_eq!(maps.contains("libtorch_cpu"), needs_it, "{device}");
        engine.wait().unwrap();
    }
}

#[test]
#[cfg(target_os = "linux")]
fn training_on_a_cpu_never_loads_libtorch() {
    let sandbox = Sandbox::new();
    sandbox.write("settings.toml", sandbox.ok("train --print-config").out);

    let mut trainer = sandbox.spawn(&format!("{} --config settings.toml", train("run", 100_000)));
    sandbox.wait_for("run/models/000001.safetensors");
    let maps = std::fs::read_to_string(format!("/proc/{}/maps", trainer.id())).unwrap();
    trainer.kill().unwrap();
    trainer.wait().unwrap();
    assert!(maps.contains("dotzero") && !maps.contains("libtorch"));
}

#[test]
fn a_copy_of_dotzero_alone_trains_and_names_the_program_that_a_gpu_needs() {
    let sandbox = Sandbox::new();
    sandbox.run_program("cp", &format!("'{DOTZERO}' dotzero"), "").ok();
    let copy = sandbox.path("dotzero");
    let run = |arguments: &str| sandbox.run_program(copy.to_str().unwrap(), arguments, "");

    assert!(run(&train("run", 1)).ok().out.contains(" of 13"));
    run("fit run/datasets/000001-000.jsonl.zst --out model --device cpu").ok();
    assert!(run("doctor").ok().out.contains("kernel"));

    let ran = run("train --device cuda");
    assert!(ran.status == Some(1) && ran.err.contains("keep dotzero-libtorch beside dotzero"), "{}", ran.err);
    assert_eq!(sandbox.list("runs"), [""; 0]);
}

#[test]
#[cfg(target_os = "linux")]
fn a_libtorch_of_another_version_is_refused_when_it_is_loaded() {
    let sandbox = Sandbox::new();
    let facts = sandbox.json("doctor");
    let folder = facts.iter().find(|row| row["name"] == "folder").unwrap()["value"].as_str().unwrap();

    // It finds CUDA's libraries by where it lies.
    sandbox.run_program("mkdir", "-p torch/lib torch/include/torch/headeronly", "").ok();
    sandbox.run_program("cp", &format!("'{folder}/libtorch_cpu.so' torch/lib"), "").ok();
    std::os::unix::fs::symlink(format!("{folder}/../../nvidia"), sandbox.path("nvidia")).unwrap();

    let parts = ["MAJOR 2", "MINOR 12", "PATCH 1"].map(|part| format!("#define TORCH_VERSION_{part}\n"));
    sandbox.write("torch/include/torch/headeronly/version.h", parts.concat());

    let ran =
        sandbox.run_program("env", &format!("'LD_LIBRARY_PATH=torch/lib:{folder}' '{DOTZERO}' doctor"), "");
    assert!(ran.status == Some(1) && ran.err.contains("is 2.12.1, and dotzero needs 2.11.0"), "{}", ran.err);
}
