//! Where each run's time went, as a bar.

use super::Run;
use crate::training::Metrics;

pub fn section(runs: &[Run]) -> String {
    runs.iter().map(bar).collect()
}

fn bar(run: &Run) -> String {
    let sum = |seconds: fn(&Metrics) -> f64| run.history.iter().map(seconds).sum::<f64>();
    let selfplay = sum(|row| row.selfplay_seconds);
    let fitting = sum(|row| row.fit_seconds);
    let measuring = sum(|row| row.evaluate_seconds);

    let in_phases = selfplay + fitting + measuring;
    let total = run.seconds().max(in_phases).max(1e-9);
    let other = if run.history.is_empty() { 0.0 } else { total - in_phases };

    // Each name is also a class in style.css.
    let phases = [("self-play", selfplay), ("fitting", fitting), ("measuring", measuring), ("other", other)];
    let mut parts = String::new();
    let mut keys = String::new();
    for (name, seconds) in phases {
        let percent = 100.0 * seconds / total;
        parts += &format!(r#"<span class="{name}" style="width:{percent:.2}%"></span>"#);
        keys += &format!(r#"<span><span class="key {name}"></span>{name} {percent:.0} %</span> "#);
    }

    format!(r#"<p>{}</p><div class="bar">{parts}</div><p class="note keys">{keys}</p>"#, run.legend())
}
