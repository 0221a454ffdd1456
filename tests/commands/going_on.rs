//! A model that is trained on goes on as it left off.

use dotzero_network::Model;
use toml::Table;

use crate::fixtures::with_fixtures;
use crate::sandbox::{ROOT, Sandbox, json_rows, number};
use crate::training::train;

const RULES_ONLY: &str = "--pure --set selfplay.reduce=false --set network.features=false";

/// Those that say how a run learns.
fn settings(sandbox: &Sandbox, arguments: &str) -> Table {
    let mut settings: Table = sandbox.ok(&format!("train --print-config {arguments}")).out.parse().unwrap();
    settings.retain(|key, _| !["seed", "precision"].contains(&key));
    settings["fit"].as_table_mut().unwrap().remove("warm_up");
    settings
}

#[test]
fn a_run_carries_on_from_a_model_alone_at_its_stage() {
    let sandbox = Sandbox::new();
    sandbox.ok(&train("first", 2));
    sandbox.ok("train --run second --from first --generations 1");
    assert!(
        sandbox.read("second/models/000000.safetensors") == sandbox.read("first/models/000002.safetensors")
    );
    assert!(
        number(&sandbox.rows("second/metrics.jsonl")[0]["sims"]) > 0.0,
        "it is past the exact generations"
    );

    sandbox.refuses("train --from first --set network.layers=3", 2, "network.layers cannot change");
    let grown = settings(&sandbox, "--from first --grow --set network.layers=3");
    assert_eq!([&grown["network"]["width"], &grown["network"]["layers"]], [&8.into(), &3.into()]);
}

#[test]
fn a_copy_of_a_model_brings_its_runs_settings_and_others_win_over_them() {
    let sandbox = Sandbox::new();
    sandbox.ok(&format!("{} {RULES_ONLY} --set fit.rate=0.0007 --set keep=3", train("run", 1)));
    sandbox.write("copy", sandbox.read("run/models/000001.safetensors"));

    // Another run's files are not deleted because this one's were.
    assert_eq!(settings(&sandbox, "--from copy"), settings(&sandbox, "--run run --set keep=0"));

    sandbox.ok("train --run next --from copy --generations 1");
    assert!(sandbox.rows("next/datasets/000001-000.jsonl.zst").iter().all(|row| row["exact"] == false));

    // What was left to its default follows the method.
    let backward = settings(&sandbox, "--from copy --set pure=false --set fit.rate=0.5");
    assert_eq!(backward["selfplay"]["temperature"], settings(&sandbox, "")["selfplay"]["temperature"]);
    assert_eq!([&backward["selfplay"]["sims"], &backward["fit"]["rate"]], [&12.into(), &0.5.into()]);
}

#[test]
fn the_rate_rises_until_the_new_run_has_as_many_rows_as_the_model_had() {
    let sandbox = Sandbox::new();
    sandbox.ok(&format!("{} --set fit.window=9000", train("first", 8)));
    let had = number(&sandbox.rows("first/metrics.jsonl")[7]["window_rows"]);

    let begin = |run: &str, more: &str| {
        sandbox.ok(&format!("train --run {run} --from first --seed 1 --generations 1 {more}"));
        Model::from_bytes(&sandbox.read(&format!("{run}/models/000001.safetensors"))).unwrap()
    };
    let gentle = begin("second", "");
    let share = number(&sandbox.rows("second/metrics.jsonl")[0]["window_rows"]) / had;
    let lowered = begin("lowered", &format!("--set fit.warm_up=0 --set fit.rate={}", 0.006 * share));
    assert!(share < 0.5 && gentle.weights == lowered.weights, "{share}");

    // A short run passes on what its model had, and drops no row that it needs.
    assert_eq!(gentle.training.window_rows as f64, had);
    let metrics = sandbox.json("train --run second --generations 3").remove(1);
    assert_eq!(number(&metrics["window_rows"]), number(&metrics["rows"]).min(had));
}

#[test]
fn fit_goes_on_at_the_models_rate_and_passes_its_settings_on() {
    let sandbox = Sandbox::new();
    sandbox.ok(&format!("{} --pure --set fit.rate=0.0007", train("run", 1)));

    let fit = |out: &str, more: &str| {
        sandbox.ok(&format!("fit run/datasets/000001-000.jsonl.zst --from run --seed 1 --out {out} {more}"));
        sandbox.read(out)
    };
    assert!(
        fit("plain", "")
            == fit("told", "--set fit.rate=0.0007 --set fit.batch=64 --set selfplay.reduce=false")
    );
    assert_eq!(settings(&sandbox, "--from plain"), settings(&sandbox, "--from run"));
}

#[test]
fn an_older_file_takes_the_settings_of_its_run_or_those_that_its_header_suggests() {
    let sandbox = with_fixtures("features-3");
    for from in ["run", "run/models/000002.safetensors"] {
        assert_eq!(settings(&sandbox, &format!("--from {from}")), settings(&sandbox, "--run run"));
    }

    let inferred = settings(&sandbox, "--from rules-only.safetensors");
    let plain = "--set network.gated=false --set network.option_states=false --set selfplay.growth=0";
    let expected = format!("{RULES_ONLY} {plain} --board 2x2 --set network.width=8 --set network.layers=1");
    assert_eq!(inferred, settings(&sandbox, &expected));

    let recipe =
        settings(&sandbox, &format!("--config '{ROOT}/src/training/migrations/finished_model.toml'"));
    assert_eq!(settings(&sandbox, "--from built-in.safetensors"), recipe);
}

#[test]
fn a_model_of_the_rules_alone_is_scored_without_the_help_of_candidates() {
    let sandbox = Sandbox::new();
    let lines =
        |rows: &[serde_json::Value]| Vec::from_iter(rows.iter().take(13).map(|row| row["line"].clone()));
    let chosen_by = |player: &str| sandbox.json(&format!("puzzles --model run --player {player} --seed 5"));

    let closing = json_rows(&sandbox.ok(&format!("{} {RULES_ONLY} --json", train("run", 1))).out);
    let unhelped = chosen_by("net:reduce=false");
    assert_eq!(closing[1]["player"], "net:reduce=false");
    assert_eq!(lines(&closing[1..]), lines(&unhelped));

    assert_eq!(lines(&chosen_by("net")), lines(&unhelped));
    assert_ne!(lines(&chosen_by("net:reduce=true")), lines(&unhelped));
}

mod slow_strength {
    use super::*;

    #[test]
    #[ignore = "slow"]
    fn a_copy_of_the_built_in_model_is_as_strong_after_four_generations() {
        let sandbox = Sandbox::new();
        sandbox.write("copy", std::fs::read(format!("{ROOT}/models/default.safetensors")).unwrap());

        // One at a time, since the sandbox gives a command only minutes.
        for generations in 1..=4 {
            sandbox.ok(&format!("train --run run --from copy --seed 1 --generations {generations}"));
        }

        let result = sandbox.json("arena net:model=run net:model=copy --games 2000 --seed 1").remove(0);
        assert!(number(&result["share"]) >= 0.48, "{result}");
    }
}
