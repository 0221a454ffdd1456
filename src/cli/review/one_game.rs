//! Prints the review of one game, move by move.

use anyhow::Result;
use dotzero_core::game::{Game, Notation, Outcome};
use dotzero_core::words::{counted, joined};
use dotzero_engine::analysis::review::{BestAndPlayed, Comparison, Review, ReviewedMove};

use crate::cli::output::{say, say_table};

/// A smaller loss of value would be shown as 0.00.
const LEAST_COST_SHOWN: f32 = 0.005;

/// What decided the game comes first, and what only cost boxes comes last.
pub fn print_review(review: &Review, game: &Game) -> Result<()> {
    if review.moves.is_empty() {
        return Ok(());
    }
    if review.is_whole() {
        say(joined(verdict(review, game), "\n"))?;
    } else {
        say(format!("Interrupted, after the last {}.", counted(review.moves.len(), "move")))?;
    }

    let decisive = review.decisive_move().map(|reviewed| reviewed.number);
    let (deciding, others): (Vec<_>, Vec<_>) =
        review.moves.iter().partition(|reviewed| Some(reviewed.number) == decisive);
    let (idle, telling): (Vec<_>, Vec<_>) =
        others.into_iter().partition(|reviewed| kept_outcome(reviewed).is_some());

    for reviewed in deciding {
        print_explanation(reviewed, game)?;
    }

    say("")?;
    let headings = [
        &format!(">{}", game.names().notation.unit()),
        "by",
        "played",
        "best",
        ">value",
        ">cost",
        "proven",
        "",
    ];
    say_table(&headings, review.moves.iter().map(|reviewed| cells(reviewed, game)))?;

    telling.into_iter().chain(idle).try_for_each(|reviewed| print_explanation(reviewed, game))
}

/// Where the game turned, or else how far back its outcome is proven.
fn verdict(review: &Review, game: &Game) -> Vec<String> {
    let decisive = review.decisive_move();
    let mut sentences = Vec::new();

    match decisive {
        Some(decisive) if decisive.is_outcome_proven() => {
            sentences.push(format!("The game was lost at {}.", describe_mistake(decisive, game)));
        }
        Some(decisive) => {
            let mistake = describe_mistake(decisive, game);
            sentences.push(format!(
                "By the search's estimate, which is no proof, the game was lost at {mistake}."
            ));
            sentences.extend(reach_of_proofs(review, game));
        }
        None => {
            let last_turn = review.last_turn().filter(|_| review.loser().is_none());
            sentences.extend(
                last_turn.map(|turn| format!("The game last turned at {}.", describe_mistake(turn, game))),
            );
            sentences.extend(reach_of_proofs(review, game));
        }
    }

    match review.first_losing_move() {
        Some(first) if decisive.is_some_and(|decisive| decisive.number == first.number) => {}
        Some(first) => {
            sentences
                .push(format!("The first losing line that is proven is {}.", describe_mistake(first, game)));
        }
        None if sentences.is_empty() => {
            sentences.push("No line is proven to lose a game that was not lost before it.".into());
        }
        None => {}
    }
    sentences
}

fn reach_of_proofs(review: &Review, game: &Game) -> Option<String> {
    const FURTHER: &str = "A larger budget, such as --player mcts:time=10s, reaches further.";

    if let Some((loser, from)) = review.loser().zip(review.proven_lost_from()) {
        return Some(match from {
            1 => format!(
                "The game is proven lost for {loser} from its start, and {} never let it go.",
                loser.other()
            ),
            _ => format!(
                "The game is proven lost for {loser} from {} on, so no later move decided it. {FURTHER}",
                game.place_of(from)
            ),
        });
    }

    let (ReviewedMove { number, mover, .. }, outcome) =
        review.earliest_proof().filter(|(first, _)| first.number > 1)?;
    let outcome = outcome.name();
    Some(format!(
        "The proofs reach back to {}, which perfect play makes a {outcome} for {mover}. {FURTHER}",
        game.place_of(*number)
    ))
}

/// The mover's, if it is proven to be the same after the line played as after the best one.
fn kept_outcome(reviewed: &ReviewedMove) -> Option<Outcome> {
    reviewed.outcomes().filter(|outcomes| outcomes.played == outcomes.best).map(|outcomes| outcomes.best)
}

fn print_explanation(reviewed: &ReviewedMove, game: &Game) -> Result<()> {
    let Some(explanation) = &reviewed.explanation else { return Ok(()) };

    let standing = match kept_outcome(reviewed) {
        Some(Outcome::Loss) => ", who had already lost",
        Some(Outcome::Win) => ", who still wins",
        _ => "",
    };
    let mut place = game.place_of(reviewed.number);
    place[..1].make_ascii_uppercase();
    say(format!("\n{place}, by {}{standing}:", reviewed.mover))?;
    for statement in &explanation.statements {
        say(format!("  {}", statement.text))?;
    }

    if !explanation.refutation.is_empty() {
        let heading = if explanation.refutation_proven { "Refutation" } else { "The search expects" };
        say(format!(
            "  {heading}: {}",
            joined(explanation.refutation.iter().map(|&line| game.names().name(line)), " ")
        ))?;
    }
    Ok(())
}

fn describe_mistake(mistake: &ReviewedMove, game: &Game) -> String {
    let played = game.names().describe(mistake.line);
    let best = game.names().describe(mistake.best);
    format!("{}, where {} drew {played} and not {best}", game.place_of(mistake.number), mistake.mover)
}

fn cells(reviewed: &ReviewedMove, game: &Game) -> Vec<String> {
    let better_line =
        if reviewed.best == reviewed.line { String::new() } else { game.names().describe(reviewed.best) };
    let proven = match reviewed.comparison {
        Comparison::Leads(_) => "yes",
        Comparison::Outcomes(_) => "result",
        Comparison::Estimates(_) | Comparison::Unknown => "",
    };
    let warning = if !reviewed.is_losing() {
        ""
    } else if reviewed.is_outcome_proven() {
        "loses"
    } else {
        "seems to lose"
    };

    vec![
        if game.names().notation == Notation::Golem { reviewed.turn } else { reviewed.number }.to_string(),
        reviewed.mover.to_string(),
        game.names().describe(reviewed.line),
        better_line,
        value_cell(reviewed),
        cost_cell(reviewed),
        proven.into(),
        warning.into(),
    ]
}

fn value_cell(reviewed: &ReviewedMove) -> String {
    match reviewed.comparison {
        Comparison::Leads(leads) if leads.played == 0 => Outcome::Draw.name().into(),
        Comparison::Leads(leads) => format!("{} {:+}", Outcome::of(leads.played).name(), leads.played),
        Comparison::Outcomes(outcomes) => outcomes.played.name().into(),
        Comparison::Estimates(values) => format!("{:+.2}", values.played),
        Comparison::Unknown => String::new(),
    }
}

fn cost_cell(reviewed: &ReviewedMove) -> String {
    if let Some(boxes @ 1..) = reviewed.boxes_lost() {
        return counted(boxes, "box");
    }

    match reviewed.comparison {
        Comparison::Outcomes(BestAndPlayed { best, played }) if played < best => {
            format!("the {}", best.name())
        }
        Comparison::Estimates(BestAndPlayed { best, played }) if best - played >= LEAST_COST_SHOWN => {
            format!("{:.2}", best - played)
        }
        _ => String::new(),
    }
}
