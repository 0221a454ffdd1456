//! Where training's games start, and where the solver takes over, as the run goes on.
//!
//! Early lines say almost nothing until the endgame is understood, so training goes backward. The first
//! generations only solve late positions. Then more and more games start before the solver's reach.
//!
//! A model's `stage` is the number of generations behind it.

use dotzero_core::game::{Board, StartingBoard};
use dotzero_core::rng::Rng;
use dotzero_engine::player::SolverReach;
use dotzero_engine::self_play::{SelfPlaySetup, Start, Variations};
use dotzero_solver::cost::solving_cost;
use rand::RngExt;
use rand::seq::IndexedRandom;

use super::Settings;
use super::settings::{MOST_VARIATIONS, SelfPlaySettings};

/// Up to this difficulty, an opening by the network would cost far more than solving the game does.
const EASY: usize = 17;
/// The steps of difficulty by which the solver's reach grows during the exact generations.
const STEPS_BELOW_AT_FIRST: u64 = 3;
/// After those, it has grown by `selfplay.growth` after this many, by as much again after twice as many more, and so on.
const GENERATIONS_TO_GROW: f64 = 16.0;
/// It grows no further once the hardest games are here, where one takes about a third of a second.
const HARDEST: usize = 35;
/// Of a square board whose boxes the solver takes all at once.
pub const LARGEST_SOLVED_SIDE: usize = 10;

/// The board and the start of a generation's game `index`.
pub fn plan_game(settings: &Settings, stage: u32, index: usize, rng: &mut Rng) -> SelfPlaySetup {
    let mut board = settings.boards[index % settings.boards.len()];
    if settings.reach().is_off() {
        return SelfPlaySetup::whole_game(board);
    }

    if rng.random_bool(settings.selfplay.small_boards) {
        board = small_board(board.size(), rng).into();
    }

    let game = SelfPlaySetup::whole_game(board);
    let earliest = earliest_start(settings, stage, board);

    if earliest == 0 || !rng.random_bool(settings.selfplay.searched) {
        let variations = draw_variations(settings, stage, rng);

        let is_hard = variations.reach.difficulty > Some(settings.selfplay.difficulty.min(EASY));
        let lines_by_rule = if is_hard && earliest > 0 { lines_by_rule(settings, rng) } else { usize::MAX };
        return SelfPlaySetup { start: Start::AtReach, variations: Some(variations), lines_by_rule, ..game };
    }

    // Most start near the reach, where a short search sees enough to improve on the network.
    let start = Start::BeforeReach { most: earliest, share: rng.random::<f64>().powi(2) };
    let lines_by_rule = lines_by_rule(settings, rng);
    let variations = variations_at(settings, stage, usual_difficulty(settings, stage));
    SelfPlaySetup { start, lines_by_rule, variations: Some(variations), ..game }
}

/// A trained network begins nearly every game alike, so even its own openings get a few lines by rule.
fn lines_by_rule(settings: &Settings, rng: &mut Rng) -> usize {
    match (rng.random_bool(settings.selfplay.own_openings), settings.selfplay.random_lines) {
        (false, _) => usize::MAX,
        (true, 0) => 0,
        (true, most) => rng.random_range(0..=most),
    }
}

/// At up to `spread` steps from the usual difficulty. A game is as much rarer as it has more variations, so each
/// difficulty gets as many rows, and no more time than any other.
fn draw_variations(settings: &Settings, stage: u32, rng: &mut Rng) -> Variations {
    let (usual, spread) = (usual_difficulty(settings, stage), settings.selfplay.spread);

    let difficulties = usual.saturating_sub(spread).max(1)..=usual + spread;
    let choices = Vec::from_iter(difficulties.map(|difficulty| variations_at(settings, stage, difficulty)));
    *choices.choose_weighted(rng, |choice| 1.0 / choice.count as f64).expect("the usual one is among them")
}

/// A harder game has as many more variations as it costs more.
fn variations_at(settings: &Settings, stage: u32, difficulty: usize) -> Variations {
    let without_growth = usual_difficulty(settings, stage).min(settings.selfplay.difficulty);
    let in_proportion =
        settings.selfplay.variations as f64 * solving_cost(difficulty) / solving_cost(without_growth);

    Variations {
        reach: SolverReach { difficulty: Some(difficulty), ..settings.reach() },
        count: in_proportion.round().clamp(1.0, MOST_VARIATIONS as f64) as usize,
        thinning: settings.selfplay.thinning,
    }
}

/// A random board that is no larger than `board`, or than the solver takes, and about half that at least.
fn small_board(board: Board, rng: &mut Rng) -> Board {
    let mut side = |side: usize| {
        let most = side.min(LARGEST_SOLVED_SIDE);
        rng.random_range((most / 2).max(2).min(most)..=most)
    };
    let width = side(board.width());
    let height = side(board.height());
    Board::new(width, height).unwrap_or(board)
}

/// How many lines before the solver's reach a game may start.
fn earliest_start(settings: &Settings, stage: u32, board: StartingBoard) -> usize {
    let searched_generations = stage.saturating_add(1).saturating_sub(settings.selfplay.exact_generations);
    let share = (f64::from(searched_generations) * settings.selfplay.pace).min(1.0);
    (share * board.position().free_count() as f64).ceil() as usize
}

pub fn solver_reach(settings: &Settings, stage: u32) -> SolverReach {
    SolverReach { difficulty: Some(usual_difficulty(settings, stage)), ..settings.reach() }
}

/// It starts below its setting, and later grows beyond it. A young network learns more from many easy rows than from
/// a few hard ones, which cost as much. An older one has the easy rows right.
fn usual_difficulty(settings: &Settings, stage: u32) -> usize {
    let SelfPlaySettings { difficulty, spread, growth, exact_generations, .. } = settings.selfplay;

    let still_to_come = u64::from(exact_generations.saturating_sub(stage));
    let steps_below = (STEPS_BELOW_AT_FIRST * still_to_come).div_ceil(exact_generations.max(1).into());

    let doublings = (f64::from(stage.saturating_sub(exact_generations)) / GENERATIONS_TO_GROW + 1.0).log2();
    let steps_above = ((growth * doublings) as usize).min(HARDEST.saturating_sub(difficulty + spread));

    (difficulty + steps_above).saturating_sub(steps_below as usize).max(1)
}

#[cfg(test)]
mod tests {
    use bytesize::ByteSize;
    use dotzero_engine::player::{Player, Task};
    use dotzero_engine::self_play::SelfPlayGame;
    use dotzero_solver::TranspositionTable;

    use super::*;
    use crate::training::tests::settings;

    #[test]
    fn the_solvers_reach_rises_to_its_setting() {
        let settings =
            settings("selfplay.exact_generations=24 selfplay.difficulty=18 selfplay.growth=0").unwrap();
        let difficulty = |stage| solver_reach(&settings, stage).difficulty;
        assert_eq!([0, 7, 8, 23, 24, u32::MAX].map(difficulty), [15, 15, 16, 17, 18, 18].map(Some));
    }

    #[test]
    fn the_difficulty_then_grows_until_the_hardest_games_are_at_the_limit() {
        let grown = |assignments, stage| usual_difficulty(&settings(assignments).unwrap(), stage);
        let usual = "selfplay.difficulty=20 selfplay.spread=6 selfplay.growth=2";
        assert_eq!([2, 17, 18, 50, u32::MAX].map(|stage| grown(usual, stage)), [20, 21, 22, 24, HARDEST - 6]);

        assert_eq!(grown("selfplay.difficulty=36", u32::MAX), 36);
    }

    #[test]
    fn the_networks_own_openings_begin_with_a_few_lines_by_rule() {
        let mut rng = Rng::seeded(1);
        let mut drawn = |most| {
            let settings =
                settings(&format!("selfplay.own_openings=1 selfplay.random_lines={most}")).unwrap();
            std::collections::BTreeSet::from_iter((0..100).map(|_| lines_by_rule(&settings, &mut rng)))
        };
        assert_eq!([drawn(0), drawn(3)], [[0].into(), [0, 1, 2, 3].into()]);
    }

    #[test]
    fn starts_move_from_the_solvers_reach_to_the_empty_board() {
        let settings = settings(
            "selfplay.exact_generations=24 selfplay.searched=0.15 selfplay.difficulty=17 selfplay.spread=0 selfplay.growth=0",
        )
        .unwrap();
        let mut rng = Rng::seeded(1);
        let mut player = Player::new(settings.spec(), TranspositionTable::new(ByteSize::kib(4)).unwrap());
        player.reach = solver_reach(&settings, 0);

        let mut most_free_lines = |stage| {
            let mut most = 0;
            for index in 0..2000 {
                let plan = plan_game(&settings, stage, index, &mut rng);
                if plan.lines_by_rule == usize::MAX && plan.board == settings.boards[0] {
                    let opened = SelfPlayGame::new(plan, &player, &mut rng);
                    most = most.max(opened.game().position().free_count());
                }
            }
            most
        };

        let first = most_free_lines(0);
        let middle = most_free_lines(40);
        let last = most_free_lines(200);
        assert!(first < 45 && first < middle && middle < 60 && last == 60, "{first} {middle} {last}");
    }
}
