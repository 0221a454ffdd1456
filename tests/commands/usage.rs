//! Help, completions, mistyped commands and `doctor`.

use std::io::Read;

use crate::sandbox::{Ran, Sandbox};

/// Released commands never go away.
const COMMANDS: &str = "train selfplay reanalyse fit puzzles analyse solve nimstring review book show arena play serve engine sample stats \
    export report shard bench doctor completions";

/// The commands in a help text's examples, without the shell's pipes and redirections around them.
fn examples(help: &str) -> Vec<&str> {
    let rows = help.lines().skip_while(|row| !row.starts_with("Example"));
    let commands = rows.filter(|row| row.starts_with("  ")).flat_map(|row| row.split(" | "));

    commands
        .filter_map(|command| command.trim().strip_prefix("dotzero "))
        .map(|command| command.split(" >").next().unwrap())
        .collect()
}

#[test]
fn every_command_has_examples_whose_flags_and_values_it_takes() {
    let sandbox = Sandbox::new();
    let help = sandbox.ok("--help").out;
    let rows = help.lines().skip_while(|row| *row != "Commands:").skip(1);
    let listed: Vec<&str> = rows.map_while(|row| row.split_whitespace().next()).collect();
    assert_eq!(listed.join(" "), format!("{COMMANDS} help"));

    for command in COMMANDS.split(' ') {
        let help = sandbox.ok(&format!("{command} --help")).out;
        let examples = examples(&help);
        assert!(examples.iter().any(|example| example.starts_with(command)), "{help}");

        // The parser gets as far as this flag only if all before it is right.
        for example in examples {
            sandbox.refuses(&format!("{example} --nonesuch"), 2, "'--nonesuch'");
        }
    }
}

#[test]
fn slips_get_a_clear_error_and_leave_nothing_behind() {
    let sandbox = Sandbox::new();
    sandbox.write("notes.txt", "these are not weights");
    for (arguments, status, expected) in [
        ("show 3x3:0,1,1", 1, "move 3: line 1 is already drawn; the nearest free line is 2"),
        ("show 3x3:24", 1, "lines are 0 to 23"),
        ("show berlekamp-14", 1, "berlekamp-1 to berlekamp-13"),
        ("show berlekmp-3", 1, "did you mean"),
        ("show missing.dbl", 1, "no such file"),
        ("show 3x3:0 --move 2", 1, "no move 2"),
        ("show berlekamp --row 14", 1, "13 positions"),
        ("show berlekamp", 1, "--row"),
        ("train --board 25x5", 2, "the nearest is 20x5"),
        ("train --set selfplay.simz=3", 2, "did you mean `selfplay.sims`"),
        ("train --time 10", 2, "90s"),
        ("train --device gpu", 2, "cuda"),
        ("train --from nowhere", 1, "no model at nowhere"),
        ("train --run .", 1, "not a run"),
        ("trian", 2, "train"),
        ("puzzles --player mcts:cpuc=1", 2, "did you mean `cpuct`"),
        ("puzzles --model notes.txt", 1, "notes.txt: it is not a safetensors file"),
        ("analyse 2x2 --player hard", 2, "no search"),
        ("analyse 1x1:0,1,2,3 --player rollout --dot tree.dot", 1, "game is over"),
        ("selfplay --player hard --games 1 --out x --moves-left 70..80", 2, "1..60"),
        ("fit notes.txt --out notes.txt", 2, "is an input too"),
        ("fit notes.txt --out model", 1, "notes.txt: no position found"),
    ] {
        sandbox.refuses(arguments, status, expected);
    }
    assert_eq!(sandbox.list(""), ["notes.txt"]);
}

#[test]
fn a_closed_pipe_ends_the_program_quietly() {
    let sandbox = Sandbox::new();
    let mut child = sandbox.spawn("solve 5x5-late --json");
    child.stdout.take().unwrap().read_exact(&mut [0; 10]).unwrap();
    assert_eq!(Ran::from(child.wait_with_output().unwrap()).ok().err, "");
}

#[test]
fn doctor_finds_libtorch_and_loads_its_cuda_library_if_it_has_one() {
    let facts = Sandbox::new().json("doctor");
    let fact = |name: &str| facts.iter().find(|row| row["name"] == name).unwrap()["value"].as_str().unwrap();
    assert_eq!(fact("libtorch"), "2.11.0");
    assert!(Sandbox::new().ok("--version").out.ends_with("(libtorch 2.11.0)\n"));
    assert_eq!(
        fact("cuda library") == "loaded",
        std::path::Path::new(fact("folder")).join("libtorch_cuda.so").exists()
    );
    assert!(fact("network").starts_with("runs on c"));
    let why = if fact("gpus") == "0" { "CUDA is not available" } else { "there is no cuda:200" };
    Sandbox::new().refuses("train --device cuda:200", 1, why);
}

#[test]
fn bash_completes_commands_and_flags() {
    let sandbox = Sandbox::new();
    let ask =
        "COMP_WORDS=(dotzero train --gener); COMP_CWORD=2; _dotzero dotzero --gener train; echo $COMPREPLY";
    let script = sandbox.ok("completions bash").out + ask;
    assert_eq!(sandbox.run_program("bash", "", &script).ok().out, "--generations\n");
}
