//! The page's tables: where each run stands, and its settings.

use dotzero_core::notation::svg::escape;
use dotzero_core::words::percent;

use super::Run;

pub fn overview(runs: &[Run]) -> String {
    let headings = ["run", "generations", "minutes", "rows", "accuracy", "against hard", "Elo"];
    let rows: Vec<_> = runs.iter().map(overview_row).collect();
    table(&headings.map(String::from), &rows)
}

fn overview_row(run: &Run) -> Vec<String> {
    let latest = run.history.last().cloned().unwrap_or_default();
    vec![
        run.legend(),
        latest.generation.to_string(),
        format!("{:.1}", latest.seconds / 60.0),
        latest.rows.to_string(),
        latest.accuracy.map_or("-".into(), percent),
        latest.share_against_hard.map_or("-".into(), percent),
        latest.elo.map_or("-".into(), |elo| format!("{elo:.0}")),
    ]
}

/// Settings in which the runs differ are bold.
pub fn settings(runs: &[Run]) -> String {
    let mut headings = vec!["setting".to_owned()];
    headings.extend(runs.iter().map(Run::legend));

    let by_run: Vec<_> = runs.iter().map(|run| run.settings.flat()).collect();
    let mut rows = Vec::new();
    for (key, first_value) in &by_run[0] {
        let is_shared = by_run.iter().all(|settings| settings[key] == *first_value);
        let name = if is_shared { key.clone() } else { format!("<b>{key}</b>") };

        let mut row = vec![name];
        row.extend(by_run.iter().map(|settings| escape(&settings[key].to_string())));
        rows.push(row);
    }

    table(&headings, &rows)
}

/// The cells must be escaped already.
fn table(headings: &[String], rows: &[Vec<String>]) -> String {
    let headings: String = headings.iter().map(|heading| format!("<th>{heading}</th>")).collect();
    let rows: String =
        rows.iter().map(|row| format!("<tr><td>{}</td></tr>\n", row.join("</td><td>"))).collect();
    format!(r#"<div class="scroll"><table><tr>{headings}</tr>{rows}</table></div>"#)
}
