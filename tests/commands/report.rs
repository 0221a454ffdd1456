use serde_json::json;

use crate::sandbox::{ROOT, Sandbox, TINY, json_rows, python};

/// A run of one generation, whose name must stay text, and one of 10,000.
fn short_and_long_run() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.ok(&format!("train --run '<img src=x>' --generations 1 --seed 1 {TINY}"));
    sandbox.ok(&format!("train --run long --generations 2 --seed 1 {TINY}"));
    let last = sandbox.rows("long/metrics.jsonl").remove(1);
    let row = |generation: u32| {
        let mut row = last.clone();
        for field in ["generation", "seconds", "rows", "sims"] {
            row[field] = generation.into();
        }
        format!("{row}\n")
    };
    sandbox.write("long/metrics.jsonl", (1..=10_000).map(row).collect::<String>());
    sandbox
}

#[test]
fn train_keeps_the_report_fresh_and_a_long_run_keeps_it_small() {
    let sandbox = short_and_long_run();
    let by_train = sandbox.read("<img src=x>/report.html");
    sandbox.ok("report '<img src=x>' --out page.html");
    assert!(sandbox.read("page.html") == by_train);
    sandbox.ok("report long");
    assert!(sandbox.read("long/report.html").len() < by_train.len() + 50_000);
    sandbox.refuses("report long nowhere", 1, "nowhere is not a run");
}

#[test]
fn runs_are_ranked_by_their_games_against_the_anchors_and_not_by_their_own_progress() {
    let sandbox = Sandbox::new();
    let once = "--board 3x3 --generations 1 --seed 1 --set selfplay.games=64 --set evaluate.positions=0";
    sandbox.ok(&format!("train --run novice {once}"));
    sandbox.ok(&format!("train --run master --from builtin {once} --set selfplay.spread=0"));

    sandbox.ok("report novice master");
    let page = String::from_utf8(sandbox.read("report.html")).unwrap();
    assert!(page.find("</span>master").unwrap() < page.find("</span>novice").unwrap());

    let table = sandbox.ok("report novice master --table csv").out;
    assert!(table.find("master").unwrap() < table.find("novice").unwrap());
}

mod needs_chromium {
    use super::*;

    #[test]
    #[ignore = "needs Chromium and Playwright"]
    fn a_browser_shows_the_plots_and_boards_with_no_error_and_no_request() {
        let python = python();
        let sandbox = short_and_long_run();
        sandbox.ok("report long '<img src=x>'");
        for (page, plots, runs) in [("report.html", 8, 2), ("'<img src=x>/report.html'", 7, 1)] {
            let seen =
                sandbox.run_program(&python, &format!("'{ROOT}/tests/browser.py' {page}"), "").ok().out;
            let expected = |paper| {
                json!({
                    "plots": plots, "boards": 13 * runs, "expected": 13 * runs, "chosen": 13 * runs, "images": 0,
                    "overflow": 0, "paper": paper, "ink_shows": true, "errors": [], "requests": [],
                })
            };
            assert_eq!(json_rows(&seen), [expected("light"), expected("dark")]);
        }
    }
}
