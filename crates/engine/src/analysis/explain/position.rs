//! The facts of a position, in words.

use std::cmp::Reverse;

use dotzero_core::game::{Margin, Offer, Side};
use dotzero_core::words::{counted, joined};
use dotzero_solver::nimstring::NimValue;

use super::chains::{ChainKind, lengths};
use super::control::{controlled_value, favoured_by_rule, has_junctions, is_control_at_stake};
use super::facts::Facts;
use super::line_kind::{LineKind, oddness};
use super::{Basis, Statement, Topic, ending};

/// Of lengths, regions or lines in one sentence.
const MOST_LISTED: usize = 6;

pub fn statements(facts: &Facts) -> Vec<Statement> {
    let position = &facts.position;
    if position.is_over() {
        let text = format!("The game is over: {}.", ending(position.mover(), position.lead()));
        return vec![Statement::new(Topic::Result, Basis::Counted, text)];
    }

    let topics = [result, double_dealing, sacrifice, census, long_chain_rule, control, nimstring];
    topics.into_iter().filter_map(|topic| topic(facts)).collect()
}

fn result(facts: &Facts) -> Option<Statement> {
    let text = format!("With best play, {}.", ending(facts.position.mover(), facts.final_lead()?));
    Some(Statement::new(Topic::Result, Basis::Proven, text))
}

fn double_dealing(Facts { position, names, settled, solved, .. }: &Facts) -> Option<Statement> {
    let mover = position.mover();
    let sure = position.open_boxes() - settled.open_boxes();

    let Offer::Choice { take, decline, boxes } = settled.offer() else {
        let text = format!("{mover} can take {}, and gives up nothing by that.", counted(sure, "box"));
        return (sure > 0).then(|| Statement::new(Topic::DoubleDealing, Basis::Counted, text));
    };

    let mut text = format!(
        "{mover} can take the {} boxes on offer, or double-deal: leave the last {boxes} to {} with {}, and so pass the move.",
        sure + boxes,
        mover.other(),
        names.name(decline)
    );
    let Some(solved) = solved else {
        return Some(Statement::new(Topic::DoubleDealing, Basis::Counted, text));
    };

    let [taking, declining] = [take, decline].map(|line| solved.final_lead_after(line));
    text += &format!(
        " After taking all, {}. After double-dealing, {}.",
        ending(mover, taking?),
        ending(mover, declining?)
    );
    Some(Statement::new(Topic::DoubleDealing, Basis::Proven, text))
}

fn sacrifice(Facts { position, names, solved, .. }: &Facts) -> Option<Statement> {
    let final_leads = &solved.as_ref().filter(|_| position.offer() == Offer::Nothing)?.final_leads;
    let &(best, lead) =
        final_leads.iter().min_by_key(|&&(line, lead)| (Reverse(lead), oddness(position, line)))?;
    let safe_leads = final_leads.iter().filter(|&&(line, _)| position.is_safe(line)).map(|&(_, lead)| lead);

    let best = format!("{} {}", names.name(best), LineKind::of(position, best));
    let text = match safe_leads.max() {
        Some(safe) if safe == lead => return None,
        Some(safe) => {
            format!(
                "{} does best to sacrifice: {best}. After even the best safe line, {}.",
                position.mover(),
                ending(position.mover(), safe)
            )
        }
        None => format!("No line is safe, and this is the best: {best}."),
    };
    Some(Statement::new(Topic::Sacrifice, Basis::Proven, text))
}

fn census(Facts { position, chains, .. }: &Facts) -> Option<Statement> {
    let mut parts = Vec::new();
    for (kind, noun) in
        [(ChainKind::Long, "long chain"), (ChainKind::Loop, "loop"), (ChainKind::Short, "short chain")]
    {
        let lengths = lengths(chains, kind);
        if !lengths.is_empty() {
            parts.push(format!("{} ({})", counted(lengths.len(), noun), listed(&lengths)));
        }
    }
    if parts.is_empty() {
        parts.push(if chains.is_empty() { "no chain, no loop" } else { "no other chain" }.into());
    }

    let safe_lines = position.safe_count();
    let text = format!("The board has {}, and {}.", parts.join(", "), counted(safe_lines, "safe line"));
    Some(Statement::new(Topic::Chains, Basis::Counted, text))
}

fn long_chain_rule(facts: &Facts) -> Option<Statement> {
    let favoured = facts.rule_favours()?;
    let even = favoured_by_rule(&facts.position, 0);
    let may_change = has_junctions(&facts.settled);
    let so_far = if may_change { " so far" } else { "" };

    let mut text = format!(
        "{even} wants an even number of long chains, and {} an odd one. With {}{so_far}, the rule favours {favoured}.",
        even.other(),
        facts.long_chains()
    );

    // That the count so far names the loser is no fault of the rule, which is about the final count.
    let other = favoured.other();
    let upset = facts.final_lead().filter(|&lead| seen_by(favoured, facts, lead) <= 0);
    let upset = upset.map(|lead| ending(facts.position.mover(), lead));

    text += &match (facts.control(), upset) {
        (Some(holder), _) if holder == other => format!(" But {other} can still change the count."),
        (None, Some(ending)) if may_change => {
            format!(" But the count is not final, and the solver shows that {ending}.")
        }
        (_, Some(ending)) => format!(" But control is not enough here: the solver shows that {ending}."),
        (_, None) => String::new(),
    };
    Some(Statement::new(Topic::LongChainRule, Basis::RuleOfThumb, text))
}

fn control(facts: &Facts) -> Option<Statement> {
    let estimate = controlled_value(&facts.chains).map(|value| {
        let worth = if value > 0 { format!("about {}", counted(value, "box")) } else { "nothing".into() };
        format!("Going by the chains and loops so far, control is likely worth {worth}.")
    });
    let Some(holder) = facts.control() else {
        return Some(Statement::new(Topic::Control, Basis::Estimate, estimate?));
    };

    let has_control = format!("{holder} wins the fight for control.");
    Some(match (facts.final_lead(), estimate) {
        (Some(lead), _) => {
            let worth = exact_worth(facts, holder, seen_by(holder, facts, lead));
            Statement::new(Topic::Control, Basis::Proven, format!("{has_control} {worth}"))
        }
        (None, Some(estimate)) => {
            Statement::new(Topic::Control, Basis::Estimate, format!("{has_control} {estimate}"))
        }
        (None, None) => Statement::new(Topic::Control, Basis::Proven, has_control),
    })
}

/// `lead` is the holder's at the end of best play.
fn exact_worth(Facts { settled, .. }: &Facts, holder: Side, lead: Margin) -> String {
    let open = settled.open_boxes() as Margin;
    let margin = lead - settled.lead_of(holder);
    let share = format!("With best play {holder} gets {} of the last {open} boxes", (open + margin) / 2);

    if margin <= 0 {
        format!("{share}, so control does not pay here.")
    } else if lead <= 0 {
        format!("{share}, a gain of {margin}, which is too little to win.")
    } else {
        format!("{share}, a gain of {margin}.")
    }
}

fn nimstring(facts: &Facts) -> Option<Statement> {
    let analysis = facts.nimstring.as_ref().filter(|_| is_control_at_stake(&facts.position))?;
    let mover = facts.position.mover();

    let mut text = match (analysis.value, &analysis.regions[..]) {
        (NimValue::Loony, _) => format!("The position is loony: {mover} may choose whether to have the move"),
        (value, regions) if regions.iter().filter(|region| region.value.mover_wins()).count() < 2 => {
            format!("The Nimstring value is {value}")
        }
        (value, regions) => {
            let values = Vec::from_iter(regions.iter().map(|region| region.value));
            format!(
                "The {} regions have the Nimstring values {}, which add up to {value}",
                values.len(),
                listed(&values)
            )
        }
    };

    let lines = Vec::from_iter(analysis.winning_lines.iter().map(|&line| facts.names.name(line)));
    text += &match &lines[..] {
        [] => format!(". No line gets {mover} control."),
        [line] => format!(". {mover} gets control with {line}."),
        _ => format!(". {mover} gets control with any of {}.", listed(&lines)),
    };
    Some(Statement::new(Topic::Nimstring, Basis::Proven, text))
}

/// A lead of the mover's, from the view of `side`.
fn seen_by(side: Side, facts: &Facts, number: Margin) -> Margin {
    if side == facts.position.mover() { number } else { -number }
}

fn listed(items: &[impl std::fmt::Display]) -> String {
    let first = joined(items.iter().take(MOST_LISTED), ", ");
    match items.len().saturating_sub(MOST_LISTED) {
        0 => first,
        more => format!("{first} and {more} more"),
    }
}
