//! Remarks on settings that the user gave, and that have no effect.

use dotzero_core::words::joined;

use super::{Overrides, Settings};

const OF_SEARCH: [&str; 5] =
    ["selfplay.sims", "selfplay.cpuct", "selfplay.noise", "selfplay.alpha", "selfplay.temperature"];
const OF_STARTS: [&str; 2] = ["selfplay.searched", "selfplay.pace"];
const OF_SOLVING: [&str; 3] = ["selfplay.difficulty", "selfplay.exact_generations", "selfplay.small_boards"];
const OF_FIT: [&str; 6] = ["seed", "precision", "fit.batch", "fit.rate", "fit.decay", "fit.average"];

/// For a run that has finished `generation`, and whose model has `stage` generations behind it.
pub fn idle_in_training(given: &Overrides, settings: &Settings, generation: u32, stage: u32) -> Vec<String> {
    let selfplay = &settings.selfplay;
    let mut remarks = Vec::new();
    let mut note = |keys: &[&str], when: &str| remarks.extend(remark(given, |key| keys.contains(&key), when));

    if settings.reach().is_off() {
        let solve: &[&str] = if settings.pure { &["selfplay.solve"] } else { &[] };
        note(&[&OF_STARTS, &OF_SOLVING[..], solve].concat(), "without the solver");
    } else if selfplay.searched == 0.0 || selfplay.pace == 0.0 {
        note(&OF_SEARCH, "while selfplay.searched or selfplay.pace is 0, since no game is searched");
    } else if stage < selfplay.exact_generations {
        let first = u64::from(generation) + u64::from(selfplay.exact_generations - stage) + 1;
        let when = format!(
            "before generation {first}, since every game is solved until then; selfplay.exact_generations changes that"
        );
        note(&[&OF_SEARCH[..], &OF_STARTS].concat(), &when);
    }
    if selfplay.noise == 0.0 {
        note(&["selfplay.alpha"], "while selfplay.noise is 0");
    }
    if selfplay.shards > selfplay.games {
        note(&["selfplay.shards"], &format!("beyond selfplay.games, which is {}", selfplay.games));
    }
    remarks
}

pub fn idle_in_fit(given: &Overrides) -> Option<String> {
    remark(given, |key| !OF_FIT.contains(&key) && !key.starts_with("network."), "on `fit`")
}

fn remark(given: &Overrides, is_idle: impl Fn(&str) -> bool, when: &str) -> Option<String> {
    let keys: Vec<&str> = given.changed().filter(|key| is_idle(key)).collect();
    let verb = if keys.len() == 1 { "has" } else { "have" };
    (!keys.is_empty()).then(|| format!("{} {verb} no effect {when}.", joined(keys, ", ")))
}
