//! Explanations against brute force and against theory.

use dotzero_core::game::{Candidates, Game, Line, Offer, Outcome, Position};
use dotzero_core::notation::moves::parse_line;
use dotzero_core::rng::Rng;
use dotzero_core::testing::{BruteForce, board, position};

use super::chains::ChainKind;
use super::control::controlled_value;
use super::*;
use crate::analysis::review::review;
use crate::host::{JobOptions, Silent};
use crate::player::{Heuristic, sloppy_line};
use crate::puzzles::PuzzleRow;
use crate::rows::Row;
use crate::testing::{player, stop};

fn explained(position: &Position) -> Explanation {
    explain(&Game::starting_at(*position, Vec::new()), &mut player("solver").solver(1), &stop()).unwrap()
}

fn about(statements: &[Statement], topic: Topic) -> &str {
    statements.iter().find(|statement| statement.topic == topic).map_or("", |statement| &statement.text)
}

fn sloppy_game(size: &str, rng: &mut Rng) -> Game {
    let mut game = Game::new(board(size));
    while !game.position().is_over() {
        game.extend(sloppy_line(game.position(), rng));
    }
    game
}

#[test]
fn the_first_player_wants_the_dots_and_long_chains_to_be_even() {
    for (size, wanted) in [("5x5", "A wants an even"), ("4x4", "B wants an even"), ("5x4", "A wants an even")]
    {
        assert!(
            about(&explained(&position(size)).statements, Topic::LongChainRule).starts_with(wanted),
            "{size}"
        );
    }
}

#[test]
fn every_box_with_one_or_two_free_sides_is_in_one_chain_and_an_offer_can_be_taken_in_order() {
    for position in BruteForce::new(board("3x2")).positions(13) {
        let chains = chains(&position);

        let mut boxes = Vec::from_iter(chains.iter().flat_map(|chain| &chain.boxes).map(|cell| cell.index()));
        boxes.sort();
        let expected = position.board().cells().filter(|&cell| (1..=2).contains(&position.degree(cell)));
        assert_eq!(boxes, Vec::from_iter(expected.map(|cell| cell.index())));

        for offer in chains.iter().filter(|chain| chain.kind == ChainKind::Offered) {
            let mut rest = position;
            assert!(offer.lines.iter().all(|&line| rest.draw(line) > 0), "{position:?}");
        }
    }
}

#[test]
fn once_the_chains_are_final_the_rule_names_the_winner_of_nimstring() {
    let mut rng = Rng::seeded(1);
    let mut checked = 0;

    for _ in 0..30 {
        for (position, _) in sloppy_game("4x4", &mut rng).history() {
            let is_final = position.board().cells().all(|cell| [0, 2].contains(&position.degree(cell)));
            if !is_final {
                continue;
            }

            let explanation = explained(&position);
            assert_eq!(explanation.rule_favours, explanation.control, "{position:?}");
            checked += usize::from(explanation.control.is_some());
        }
    }
    assert!(checked > 20);
}

#[test]
fn margins_and_the_failures_of_the_rule_agree_with_brute_force() {
    let truth = BruteForce::new(board("3x2"));
    let mut solver = player("solver").solver(1);
    let mut failures = 0;

    for position in truth.positions(37) {
        let explanation = explain(&Game::starting_at(position, Vec::new()), &mut solver, &stop()).unwrap();
        let margin = truth.margin(&position);
        assert_eq!(explanation.margin, Some(margin));

        if let Some(favoured) = explanation.rule_favours {
            let outcome = Outcome::of(position.lead() + margin);
            let wins = outcome == if favoured == position.mover() { Outcome::Win } else { Outcome::Loss };
            let rule = about(&explanation.statements, Topic::LongChainRule);
            let has_control = explanation.control == Some(favoured);
            assert_eq!(rule.contains("control is not enough"), has_control && !wins, "{rule}");
            assert_eq!(rule.contains("can still change the count"), !has_control, "{rule}");
            failures += usize::from(!wins);
        }
    }
    assert!(failures > 10);
}

#[test]
fn two_long_chains_are_worth_their_boxes_less_four() {
    let two_chains = position("4x2:0,1,2,3,9,10,11,12,18,19,20,21");
    assert_eq!(controlled_value(&chains(&two_chains)), Some(4));

    let statements = explained(&two_chains).statements;
    assert_eq!(about(&statements, Topic::Chains), "The board has 2 long chains (4, 4), and 0 safe lines.");
    assert!(about(&statements, Topic::Control).ends_with("B gets 6 of the last 8 boxes, a gain of 4."));

    let opened = explained(&position("4x2:0,1,2,3,9,10,11,12,18,19,20,21,4")).statements;
    assert!(
        about(&opened, Topic::DoubleDealing).ends_with("it is a draw. After double-dealing, B wins by 4.")
    );
}

#[test]
fn berlekamps_third_problem_is_a_sacrifice() {
    let statements = explained(&position("3x3:0,1,2,4,6,10,11,12,13,18,19")).statements;
    assert!(
        about(&statements, Topic::Sacrifice)
            .starts_with("B does best to sacrifice: a3-b3 gives away 2 boxes that cannot be declined.")
    );
}

#[test]
fn beyond_the_solvers_reach_nothing_is_called_proven() {
    let mut game = Game::new(board("12x12"));
    let mut rng = Rng::seeded(1);
    while game.moves().len() < 130 {
        game.extend(Heuristic::Easy.line(game.position(), &mut rng));
    }

    let statements = explained(game.position()).statements;
    assert!(statements.iter().all(|statement| statement.basis != Basis::Proven));
    assert!(about(&statements, Topic::Control).contains("likely"), "{statements:?}");
}

#[test]
fn a_refutation_reaches_the_true_ending_and_the_rule_is_the_reason_only_where_its_player_wins() {
    let truth = BruteForce::new(board("3x3"));
    let job = JobOptions { seed: 1, threads: 1, stop: &stop() };
    let mut rng = Rng::seeded(2);
    let mut reasons = 0;

    for _ in 0..25 {
        let game = sloppy_game("3x3", &mut rng);
        let review = review(&game, &player("solver"), &Silent, job).unwrap();

        for ((position, line), reviewed) in game.history().zip(review.moves) {
            let final_lead = position.lead() + truth.line_margin(&position, line);
            let best_lead = position.lead() + truth.margin(&position);
            assert_eq!(reviewed.explanation.is_some(), final_lead < best_lead);
            let Some(explanation) = reviewed.explanation else { continue };

            let end = explanation.refutation.iter().fold(position.after(line), |end, &line| end.after(line));
            assert!(end.is_over() && end.lead_of(position.mover()) == final_lead);

            for rule in
                explanation.statements.iter().filter(|statement| statement.topic == Topic::LongChainRule)
            {
                let turns_the_game = best_lead > 0 && final_lead < 0 && position.offer() == Offer::Nothing;
                assert!(rule.basis == Basis::RuleOfThumb && turns_the_game);
                reasons += 1;
            }
        }
    }
    assert!(reasons > 0);
}

/// The statements about each wrong candidate of a puzzle.
fn mistakes_in(puzzle: &PuzzleRow) -> Vec<(Line, Vec<Statement>)> {
    let job = JobOptions { seed: 1, threads: 1, stop: &stop() };
    let player = player("solver:solve=64");

    let explained = |line| {
        let mut game = Game::starting_at(*puzzle.position(), Vec::new());
        game.extend([line]);
        let mistake = review(&game, &player, &Silent, job).unwrap().moves.remove(0);
        (line, mistake.explanation.unwrap().statements)
    };
    Candidates::of(puzzle.position(), true)
        .lines()
        .filter(|&line| !puzzle.is_solved_by(line))
        .map(explained)
        .collect()
}

#[test]
fn berlekamps_problems_turn_on_control_and_the_long_chain_rule_is_never_denied() {
    for (number, row) in (1..).zip(include_str!("../../../../../datasets/berlekamp.jsonl").lines()) {
        let puzzle =
            PuzzleRow::from_row(Row::from_fields(serde_json::from_str(row).unwrap()).unwrap()).unwrap();
        let position = puzzle.position();
        let (mover, other) = (position.mover(), position.mover().other());

        // The sixth is won on boxes, without control. Where a chain is on offer, the question is whether to double-deal.
        let explanation = explained(position);
        assert_eq!(explanation.control, Some(if number == 6 { other } else { mover }), "{number}");
        assert_eq!(about(&explanation.statements, Topic::LongChainRule).contains("not enough"), number == 6);
        let is_about_the_count = number != 6 && position.offer() == Offer::Nothing;

        let mut reasons = Vec::new();
        for (line, statements) in mistakes_in(&puzzle) {
            let rule = about(&statements, Topic::LongChainRule);
            if rule.is_empty() {
                continue;
            }
            assert!(rule.ends_with(&format!("So the long chain rule favours {other}.")), "{number}: {rule}");
            assert_eq!(about(&statements, Topic::Control), format!("It hands control to {other}."));

            // A wants the dots and the long chains to be even.
            let chains: usize = rule.split(' ').find_map(|word| word.parse().ok()).unwrap();
            let dots = (position.board().width() + 1) * (position.board().height() + 1);
            assert_eq!((dots + chains).is_multiple_of(2), other == Side::A, "{number}: {rule}");
            reasons.push(line);
        }

        assert_eq!(!reasons.is_empty(), is_about_the_count, "{number}");
        if number == 3 {
            let equals =
                Candidates::of(position, true).equals(parse_line(position.board(), "b3-c3").unwrap());
            assert!(reasons.iter().any(|line| equals.contains(line)));
        }
    }
}

#[test]
fn of_two_equal_handouts_the_hard_hearted_one_is_recommended() {
    let mut solver = player("solver").solver(1);

    for position in BruteForce::new(board("3x2")).positions(11) {
        let explanation = explain(&Game::starting_at(position, Vec::new()), &mut solver, &stop()).unwrap();
        assert!(!about(&explanation.statements, Topic::Sacrifice).contains("at an end"), "{position:?}");
    }
}
