//! The page's tables: where each run stands, and its settings.

use dotzero_core::notation::svg::escape;
use dotzero_core::words::percent;

use super::groups::Group;
use super::plot::{Estimate, css_colour};
use super::{Run, RunSummary};

/// For several runs: each group's settings, and the mean of its runs with their range.
pub fn groups(runs: &[Run]) -> String {
    let row = |group: &Group| {
        let summaries = Vec::from_iter(group.runs.iter().map(|run| RunSummary::of(run)));
        let cell = |figure: fn(&RunSummary) -> Option<f64>, decimals: usize| {
            let found = Estimate::of_sample(&Vec::from_iter(summaries.iter().filter_map(figure)));
            found.map_or("-".into(), |Estimate { value, low, high }| {
                format!("{value:.decimals$} ({low:.decimals$} to {high:.decimals$})")
            })
        };

        let colour = css_colour(group.runs[0].colour);
        let legend =
            format!(r#"<span class="dot" style="background:{colour}"></span>{}"#, escape(&group.label));
        vec![
            legend,
            group.runs.len().to_string(),
            cell(|run| Some(100.0 * run.accuracy?), 1),
            cell(|run| run.rating, 0),
        ]
    };

    if runs.len() < 2 {
        return String::new();
    }
    table(
        &["group", "runs", "accuracy, %", "rating"].map(String::from),
        &Vec::from_iter(super::groups::groups(runs).iter().map(row)),
    )
}

pub fn overview(runs: &[Run]) -> String {
    let mut summaries = Vec::from_iter(runs.iter().map(|run| (run.legend(), RunSummary::of(run))));
    summaries.sort_by(|(_, first), (_, second)| first.rank(second));

    let headings =
        ["run", "boards", "generations", "processor minutes", "rows", "accuracy", "against hard", "rating"];
    let rows = Vec::from_iter(summaries.into_iter().map(|(legend, run)| overview_row(legend, run)));
    table(&headings.map(String::from), &rows)
}

fn overview_row(legend: String, run: RunSummary) -> Vec<String> {
    let with_interval = |(elo, [_, high]): (f64, [f64; 2])| format!("{elo:.0} ± {:.0}", high - elo);

    vec![
        legend,
        run.rated_on.replace(',', ", "),
        run.generation.to_string(),
        format!("{:.1}", run.processor_seconds / 60.0),
        run.rows.to_string(),
        run.accuracy.map_or("-".into(), percent),
        run.share_against_hard.map_or("-".into(), percent),
        run.rating.zip(run.rating_interval).map_or("-".into(), with_interval),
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
