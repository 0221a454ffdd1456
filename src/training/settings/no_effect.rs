//! Remarks on settings that the user gave, and that have no effect.

use dotzero_core::words::joined;

use super::{Overrides, PolicyTarget, Settings};

const OF_SEARCH: [&str; 6] = [
    "selfplay.sims",
    "selfplay.solve_leaves",
    "selfplay.cpuct",
    "selfplay.noise",
    "selfplay.alpha",
    "selfplay.temperature",
];
const OF_STARTS: [&str; 4] =
    ["selfplay.searched", "selfplay.pace", "selfplay.own_openings", "selfplay.random_lines"];
const OF_SOLVING: [&str; 7] = [
    "selfplay.difficulty",
    "selfplay.growth",
    "selfplay.spread",
    "selfplay.variations",
    "selfplay.thinning",
    "selfplay.exact_generations",
    "selfplay.small_boards",
];
const OF_FIT: [&str; 10] = [
    "seed",
    "precision",
    "search.margin_share",
    "search.halfway_lead",
    "fit.optimiser",
    "fit.augment",
    "fit.batch",
    "fit.rate",
    "fit.decay",
    "fit.average",
];

/// For a run that has finished `generation`, and whose model has `stage` generations behind it.
pub fn no_effect_in_training(
    given: &Overrides,
    settings: &Settings,
    generation: u32,
    stage: u32,
) -> Vec<String> {
    let selfplay = &settings.selfplay;
    let remark_on = |keys: &[&str], when: &str| remark(given, |key| keys.contains(&key), when);
    let mut remarks = Vec::new();

    if settings.reach().is_off() {
        let mut keys = [&OF_STARTS[..], &OF_SOLVING].concat();
        if settings.pure {
            keys.push("selfplay.solve");
        }
        keys.push("selfplay.solve_leaves");
        remarks.extend(remark_on(&keys, "without the solver"));
    } else if selfplay.searched == 0.0 || selfplay.pace == 0.0 {
        let when = "while selfplay.searched or selfplay.pace is 0, since no game is searched";
        remarks.extend(remark_on(&OF_SEARCH, when));
    } else if stage < selfplay.exact_generations {
        let first_searched = u64::from(generation)
            + u64::from(selfplay.exact_generations - stage)
            + u64::from(settings.lag)
            + 1;
        let when = format!(
            "before generation {first_searched}, since every game is solved until then; \
             selfplay.exact_generations changes that"
        );
        remarks.extend(remark_on(&[&OF_SEARCH[..], &OF_STARTS].concat(), &when));
    }

    if settings.search.gumbel > 0 {
        let keys = ["selfplay.noise", "selfplay.alpha", "selfplay.temperature", "search.temperature_until"];
        remarks.extend(remark_on(&keys, "in a Gumbel search"));

        if selfplay.policy_target == PolicyTarget::Visits {
            remarks.push(
                "A Gumbel search's visits only show its schedule; set selfplay.policy_target=improved."
                    .into(),
            );
        }
    } else {
        let keys = ["search.gumbel_noise", "search.gumbel_visits", "search.gumbel_scale"];
        remarks.extend(remark_on(&keys, "while search.gumbel is 0"));
    }
    if !settings.network.is_graph() {
        let keys = ["network.features", "network.gated", "network.option_states", "precision"];
        remarks.extend(remark_on(&keys, "but on the graph network"));
    }
    if selfplay.noise == 0.0 {
        remarks.extend(remark_on(&["selfplay.alpha"], "while selfplay.noise is 0"));
    }
    if selfplay.shards > selfplay.games {
        let when = format!("beyond selfplay.games, which is {}", selfplay.games);
        remarks.extend(remark_on(&["selfplay.shards"], &when));
    }
    remarks
}

/// For fitting to files, outside any run.
pub fn no_effect_in_fit(given: &Overrides) -> Option<String> {
    remark(given, |key| !OF_FIT.contains(&key) && !key.starts_with("network."), "on `fit`")
}

fn remark(given: &Overrides, has_no_effect: impl Fn(&str) -> bool, when: &str) -> Option<String> {
    let keys: Vec<&str> = given.changed().filter(|key| has_no_effect(key)).collect();
    if keys.is_empty() {
        return None;
    }

    let verb = if keys.len() == 1 { "has" } else { "have" };
    Some(format!("{} {verb} no effect {when}.", joined(keys, ", ")))
}
