//! The solver's tables on disk: sweeps that are cut short, estimates, and tables that are kept.

use std::time::Duration;

use serde_json::{Value, json};

use crate::sandbox::{DOTZERO, Sandbox, json_rows, number};

const TABLES: &str = ".cache/dotzero/tables";
/// Its table does not fit the memory.
const SWEEP: &str = "solve 5x5-swedish --json --memory 60MB --threads 1";

/// The paths of all sheets.
fn sheets(sandbox: &Sandbox) -> Vec<String> {
    let in_table = |table: String| {
        let files = sandbox.list(&format!("{TABLES}/{table}")).into_iter().filter(|file| !file.contains('.'));
        files.map(move |file| format!("{TABLES}/{table}/{file}"))
    };
    sandbox.list(TABLES).into_iter().flat_map(in_table).collect()
}

fn spoil_the_largest_sheet(sandbox: &Sandbox) {
    let sheet = sheets(sandbox)
        .into_iter()
        .max_by_key(|sheet| sandbox.path(sheet).metadata().unwrap().len())
        .unwrap();
    let mut bytes = sandbox.read(&sheet);
    let middle = bytes.len() / 2;
    bytes[middle] ^= 1;
    sandbox.write(&sheet, bytes);
}

#[test]
fn a_sweep_that_is_killed_carries_on_and_then_leaves_nothing() {
    let sandbox = Sandbox::new();

    let mut child = sandbox.spawn(SWEEP);
    while sheets(&sandbox).len() < 100 {
        assert!(child.try_wait().unwrap().is_none(), "nothing was saved");
        std::thread::sleep(Duration::from_millis(5));
    }
    child.kill().unwrap();
    child.wait().unwrap();

    // A run that gets nowhere loses nothing.
    let saved = sheets(&sandbox);
    sandbox.ok(&format!("{SWEEP} --time 1ms"));
    assert_eq!(sheets(&sandbox), saved);

    let ran = sandbox.ok(SWEEP);
    assert!(ran.err.contains("Carrying on"), "{}", ran.err);
    assert_eq!(json_rows(&ran.out), sandbox.json("solve 5x5-swedish"));
    assert_eq!(sandbox.list(TABLES), [""; 0]);
}

#[test]
fn a_sweep_that_cannot_write_says_why_and_carries_on_later() {
    let sandbox = Sandbox::new();
    let limited = format!("-c \"trap '' XFSZ; ulimit -f 100; exec '{DOTZERO}' {SWEEP}\"");

    let ran = sandbox.run_program("sh", &limited, "");
    assert!(
        ran.status == Some(1) && ran.err.contains("cannot write") && ran.err.contains("too large"),
        "{}",
        ran.err
    );
    assert!(!sheets(&sandbox).is_empty());
    assert_eq!(json_rows(&sandbox.ok(SWEEP).out)[0]["margin"], -3);
}

#[test]
fn a_solve_that_cannot_fit_says_what_it_needs_and_with_that_it_fits() {
    let sandbox = Sandbox::new();
    let estimate = |limits: &str| sandbox.json(&format!("solve 5x5-swedish --estimate {limits}")).remove(0);
    let method = |estimate: &Value| json!([estimate["method"], estimate["fits"]]);

    assert_eq!(method(&estimate("")), json!(["product_table", true]));
    assert_eq!(method(&estimate("--memory 1MB")), json!(["whole_graphs", false]));

    let cramped = estimate("--memory 40MB --disk 1MB");
    assert_eq!(method(&cramped), json!(["search_into_table", false]));
    let [memory, disk] = ["memory_bytes", "disk_bytes"].map(|field| number(&cramped[field]) + 100.0);
    assert_eq!(method(&estimate(&format!("--memory {memory}B --disk {disk}B"))), json!(["sweep", true]));

    let [least, taken] =
        ["least_memory_bytes", "memory_bytes"].map(|field| number(&estimate("--memory 70MB")[field]));
    assert!(least < taken && taken <= 71e6, "a sweep takes memory that it could do without: {least} {taken}");

    let said = sandbox.ok("solve 5x5 --memory 8MB --time 1s").err;
    assert!(said.contains("does not fit") && said.contains("--memory"), "{said}");
}

#[test]
fn a_kept_table_serves_later_commands_but_no_match_and_is_mended() {
    let sandbox = Sandbox::new();
    sandbox.refuses("solve 4x4 --check 10", 1, "no table is kept");
    assert_eq!(sandbox.json("solve 4x4")[0]["margins"], json!(vec![0; 40]));

    assert_eq!(sandbox.json("solve 4x4:3,20 --estimate")[0]["method"], "kept_table");
    let later = "4x4:0,5,11,17,22,28,31,38";
    assert_eq!(sandbox.json(&format!("solve {later}")), sandbox.json(&format!("solve {later} --seed 1")));
    assert!(number(&sandbox.json("solve 4x4 --check 200")[0]["checked"]) > 180.0);

    let is_exact =
        |spec: &str| sandbox.json(&format!("analyse 4x4:7 --player {spec}"))[0]["lines"][0]["exact"] == true;
    assert!(is_exact("mcts:sims=10") && !is_exact("mcts:sims=10,tables=false"));

    assert!(sandbox.ok("analyse 4x4:7").out.contains("With best play"));

    let leads = |spec: &str| {
        sandbox.ok(&format!("arena {spec} random --board 4x4 --games 2 --seed 1 --out games"));
        sandbox.rows("games").iter().map(|game| game["moves"].clone()).collect::<Vec<_>>()
    };
    assert_eq!(leads("solver"), leads("solver:tables=false"));
    assert_ne!(leads("solver"), leads("solver:tables=true"));

    spoil_the_largest_sheet(&sandbox);
    sandbox.refuses("solve 4x4 --check 200", 1, "is damaged");
    assert_eq!(sandbox.json("solve 4x4")[0]["margins"], json!(vec![0; 40]));
    sandbox.ok("solve 4x4 --check 200");
}

#[test]
fn the_rows_of_a_file_keep_no_table() {
    let sandbox = Sandbox::new();
    let large = "4x4:0,8,23";
    assert_eq!(sandbox.json(&format!("solve {large} --estimate"))[0]["method"], "sweep");

    sandbox.write("rows.jsonl", r#"{"width":4,"height":4,"moves":[0,8,23]}"#);
    assert_eq!(sandbox.json("solve rows.jsonl")[0]["exact"], true);
    assert_eq!(sandbox.list(TABLES), [""; 0]);
}
