use std::collections::HashSet;
use std::sync::Mutex;
use std::thread::{self, ThreadId};
use std::time::Duration;

use dotzero_core::game::{Game, Offer, Position};
use dotzero_core::notation::moves;
use dotzero_core::rng::Rng;
use dotzero_core::search::{Evaluation, Evaluator};
use dotzero_core::testing::{BruteForce, board, random_position};
use dotzero_solver::Solver;
use rand::seq::{IndexedRandom, IteratorRandom};

use super::*;
use crate::host::JobOptions;
use crate::matches::Match;
use crate::testing::{CLOCK, host, player, stop};

fn decide(player: &Player, position: Position, budget: Budget) -> Decision {
    let game = Game::starting_at(position, vec![]);
    let mut rng = Rng::seeded(1);
    let mut agent = Agent::new(player, 1, CLOCK, &mut rng).unwrap();
    agent.decide(&mut GameMemory::default(), &game, budget, &mut rng, &stop(), |_| ()).unwrap()
}

fn with_drawn(size: &str, drawn: &[usize]) -> Position {
    Position::unscored(
        board(size),
        board(size).lines().filter(|line| !drawn.contains(&line.index())).collect(),
    )
}

#[test]
fn hard_opens_the_right_chain_and_declines_to_keep_control() {
    let cases: [(&str, &[usize], usize); 5] = [
        ("4x4", &[1, 4, 6, 8, 9, 11, 12, 13, 14, 19, 20, 21, 23, 25, 27, 33, 35, 36, 37, 38, 39], 18),
        ("4x4", &[0, 1, 2, 3, 4, 8, 10, 11, 13, 16, 17, 19, 20, 22, 26, 28, 29, 31, 35, 36, 37, 38, 39], 15),
        ("3x3", &[2, 3, 4, 8, 9, 10, 13, 14, 15, 17, 20, 22, 23], 5),
        ("3x2", &[0, 1, 2, 3, 5, 10, 11, 12, 16], 9),
        ("3x2", &[0, 1, 2, 3, 5, 6, 10, 11, 12, 16], 13),
    ];

    for (size, drawn, line) in cases {
        assert_eq!(
            Heuristic::Hard.lines(&with_drawn(size, drawn)),
            [board(size).line(line).unwrap()],
            "{size} {drawn:?}"
        );
    }
    assert_eq!(Heuristic::Medium.lines(&with_drawn("3x2", cases[4].1)), [board("3x2").line(9).unwrap()]);
}

#[test]
fn medium_gives_away_the_fewest_boxes() {
    let mut rng = Rng::seeded(2);

    for _ in 0..200 {
        let mut position = *opening(board("4x4").into(), usize::MAX, &mut rng).position();
        let given = |line| {
            let mut rest = position.after(line);
            while let Some(capture) = { rest }.free_lines().find(|&line| rest.gain(line) > 0) {
                rest.draw(capture);
            }
            position.open_boxes() - rest.open_boxes()
        };
        let least = position.free_lines().map(given).min().unwrap();
        assert_eq!(
            Heuristic::Medium.lines(&position),
            position.free_lines().filter(|&line| given(line) == least).collect::<Vec<_>>()
        );
        position.draw(Heuristic::Easy.line(&position, &mut rng).unwrap());
        assert!(Heuristic::Easy.lines(&position).iter().all(|&line| position.gain(line) > 0));
    }
}

#[test]
fn specs_are_read_and_slips_get_the_nearest_right_form() {
    let spec: PlayerSpec = "MCTS: sims=40, time=2s,reduce=false,name=mine".parse().unwrap();
    assert_eq!(
        (spec.sims, spec.time, spec.reduces(), &*spec.label),
        (Some(40), Some(Duration::from_secs(2)), false, "mine")
    );
    assert_eq!(Budget::of(&"mcts:time=1s".parse().unwrap()).sims, None);
    let outside: PlayerSpec =
        "ugi:time=1s,cmd=dotzero engine --player 'mcts:sims=1,name=a b'".parse().unwrap();
    assert_eq!(outside.command, ["dotzero", "engine", "--player", "mcts:sims=1,name=a b"]);

    for (typed, expected) in [
        ("mtcs", "did you mean `mcts`"),
        ("mcts:simms=3", "did you mean `sims`"),
        ("hard:sims=3", "its keys are name"),
        ("mcts:sims=0", "from 1 to"),
        ("mcts:noise=nan", "from 0 to 1"),
        ("mcts:sims=1,sims=2", "twice"),
        ("mcts:time=5", "90s"),
        ("runs/a", "mcts:model=PATH"),
        ("ugi", "cmd="),
    ] {
        let error = typed.parse::<PlayerSpec>().unwrap_err().to_string();
        assert!(error.contains(expected), "{error}");
    }
}

#[test]
fn the_solver_makes_play_perfect_and_solve_0_turns_it_off() {
    let truth = BruteForce::new(board("4x2"));
    let mut rng = Rng::seeded(3);
    let positions: Vec<Position> = (0..60).map(|_| random_position(board("4x2"), 17, &mut rng)).collect();
    let mistakes = |spec: &str| {
        let player = player(spec);
        let is_mistake = |p: &&Position| {
            truth.line_margin(p, decide(&player, **p, Budget::of(&player.spec)).line) < truth.margin(p)
        };
        positions.iter().filter(is_mistake).count()
    };
    assert_eq!(
        ["solver", "mcts", "mcts:sims=1,solve=17", "mcts:solve=17,reduce=false"].map(mistakes),
        [0; 4]
    );
    assert!(mistakes("mcts:sims=1,solve=0") > 3 && mistakes("solver:solve=16") > 3);
}

#[test]
fn exact_leaves_prove_a_root_that_is_not_solved_outright() {
    let problem: Position =
        "5x5:0,11,22,44,28,39,45,41,35,36,52,54,23,24,25,26,32,18,7,2,9,14".parse().unwrap();
    let decision =
        decide(&player("mcts:solve=1"), problem, Budget { sims: Some(100_000), ..Budget::default() });
    assert_eq!((decision.line.index(), decision.solved), (17, None));
    assert!(decision.cost.sims < 100_000, "the proof ends the search");
}

#[test]
fn a_search_does_its_simulations_and_net_does_one_evaluation() {
    let empty = Position::new(board("5x5"));
    let cost = |spec| decide(&player(spec), empty, Budget::of(&player(spec).spec)).cost;
    assert_eq!((cost("net").sims, cost("net").evaluations), (0, 1));
    assert_eq!((cost("rollout:sims=333").sims, cost("rollout:sims=333").evaluations), (333, 0));
    assert_eq!(cost("mcts:sims=777").sims, 777);
}

#[test]
fn games_do_not_depend_on_the_threads() {
    let players = [player("mcts:sims=30,noise=0.25,temperature=1"), player("rollout:sims=20")];
    let games = |threads, seed| {
        let mut games = Vec::new();
        let stop = stop();
        let contest = Match {
            players: [&players[0], &players[1]],
            boards: &["4x3", "2x2"].map(|size| board(size).into()),
            games: 21,
            opening: 0,
        };
        contest
            .play(JobOptions { seed, threads, stop: &stop }, |played| {
                games.push(played.game.clone());
                Ok(())
            })
            .unwrap();
        games
    };
    assert!(games(1, 5) == games(3, 5) && games(1, 5) != games(1, 6));
    assert!(games(2, 5).iter().filter(|game| game.position().is_over()).count() == 21);
}

fn built_in(spec: &str) -> Player {
    Player::load(spec.parse().unwrap(), None, host(&stop())).unwrap()
}

/// A game by rule up to the first position of at most this difficulty.
fn game_at(size: &str, difficulty: usize, rng: &mut Rng) -> Game {
    let mut game = Game::new(board(size));
    while Solver::difficulty(game.position()).is_none_or(|found| found > difficulty) {
        game.extend(sloppy_line(game.position(), rng));
    }
    game
}

fn in_a_game(sims: Option<u32>, milliseconds: Option<u64>) -> Budget {
    Budget { sims, time: milliseconds.map(Duration::from_millis), has_opponent: true, ..Budget::default() }
}

#[test]
fn a_player_that_has_proven_a_result_never_ends_with_less() {
    // Each proves something now and then: by the solver outright, by the tree, and by the solver on one line.
    let ample = [in_a_game(Some(300), None), in_a_game(Some(20), Some(40)), in_a_game(None, Some(8))];
    let scarce = [in_a_game(Some(1), None), in_a_game(None, Some(0)), in_a_game(Some(2), Some(1))];
    let mut rng = Rng::seeded(1);
    let stop = stop();
    let mut proofs = 0;

    for spec in ["mcts", "mcts:solve=1", "mcts:temperature=1,reduce=false", "mcts:threads=2"] {
        let player = player(spec);
        let mut agent = Agent::new(&player, 1, CLOCK, &mut rng).unwrap();
        let mut referee = Solver::new(TranspositionTable::new(ByteSize::mib(16)).unwrap(), 1);
        for round in 0..40 {
            let mut game = game_at(["5x5", "4x4"][round % 2], 15 + round % 4, &mut rng);
            let mut memory = GameMemory::default();
            let side = game.position().mover();
            let mut proven = None;

            while !game.position().is_over() {
                let position = *game.position();
                let line = if position.mover() == side {
                    let budget = *if proven.is_some() { &scarce } else { &ample }.choose(&mut rng).unwrap();
                    let decision = agent.decide(&mut memory, &game, budget, &mut rng, &stop, |_| ()).unwrap();
                    proven = proven.max(decision.secures);
                    decision.line
                } else {
                    // Any line of the best margin, so also those that are no candidates and in no tree.
                    let margins = referee.margins(&position, &stop).unwrap();
                    let best = margins.iter().map(|&(_, margin)| margin).max();
                    margins.iter().filter(|&&(_, margin)| Some(margin) == best).choose(&mut rng).unwrap().0
                };
                game.play(line).unwrap();
            }
            assert!(Some(game.position().lead_of(side)) >= proven, "{spec}: {}", moves::write(&game));
            proofs += usize::from(proven.is_some());
        }
    }
    assert!(proofs >= 40, "{proofs}");
}

#[test]
fn a_lost_position_is_played_for_the_opponents_mistakes() {
    let mut rng = Rng::seeded(2);
    let stop = stop();
    let free = built_in("mcts");
    let perfect = built_in("mcts:solve=64");
    let mut referee = Solver::new(TranspositionTable::new(ByteSize::mib(16)).unwrap(), 1);
    // For a line of the best margin, for the trap among those, and for the trap among all lines.
    let mut wrong_replies = [0.0; 3];

    for _ in 0..120 {
        let position = *game_at("5x5", 14, &mut rng).position();
        let margins = referee.margins(&position, &stop).unwrap();
        let best = margins.iter().map(|&(_, margin)| margin).max().unwrap();
        if position.lead() + best >= 0 || position.offer() != Offer::Nothing {
            continue;
        }
        let plain = decide(&free, position, Budget::of(&free.spec)).line;
        let [careful, bold] =
            [&perfect, &free].map(|player| decide(player, position, in_a_game(Some(1500), None)).line);
        assert!(margins.contains(&(plain, best)) && margins.contains(&(careful, best)));

        for (sum, line) in wrong_replies.iter_mut().zip([plain, careful, bold]) {
            let mut after = position.after(line);
            after.take_forced(|_| ());
            let sensible = Heuristic::Medium.lines(&after);
            let replies = referee.margins(&after, &stop).unwrap();
            let wrong = replies
                .iter()
                .filter(|(reply, margin)| sensible.contains(reply) && after.lead() + margin <= 0);
            *sum += wrong.count() as f64 / sensible.len() as f64;
        }
    }
    let [plain, careful, bold] = wrong_replies;
    assert!(careful > 1.1 * plain && bold > 1.3 * plain, "{wrong_replies:?}");
}

#[test]
fn a_clock_that_is_too_short_for_the_network_gets_a_line_by_rule() {
    let player = built_in("mcts:time=1s");
    let empty = Position::new(board("20x20"));
    assert_eq!(decide(&player, empty, in_a_game(None, Some(0))).cost.evaluations, 0);
    assert!(decide(&player, empty, in_a_game(Some(1), Some(600_000))).cost.evaluations > 0);
}

/// Knows the true margin of every position of its board, and no line from another.
#[derive(Clone)]
struct Oracle(Arc<BruteForce>);

impl Evaluator for Oracle {
    fn evaluate(&mut self, positions: &[Position]) -> Result<Vec<Evaluation>> {
        let evaluate = |position| Evaluation::new(position, |_| 0.0, [(self.0.margin(position), 1.0)]);
        Ok(positions.iter().map(evaluate).collect())
    }
}

impl EvaluatorFactory for Oracle {
    fn new_evaluator(&self, _: &mut Rng) -> Result<Box<dyn Evaluator + Send>> {
        Ok(Box::new(self.clone()))
    }
}

#[test]
fn any_evaluator_can_play_a_match() {
    let board = board("3x2");
    let table = TranspositionTable::new(ByteSize::kib(1)).unwrap();
    let oracle = Arc::new(Oracle(Arc::new(BruteForce::new(board))));
    let ours = Player::with_evaluators("mcts:sims=300,solve=0".parse().unwrap(), oracle, table);

    // Each opening is played from both sides, so perfect play gets exactly half the points from the solver.
    let contest =
        Match { players: [&ours, &player("solver")], boards: &[board.into()], games: 40, opening: 3 };
    let job = JobOptions { seed: 1, threads: 2, stop: &stop() };
    assert_eq!(contest.play(job, |_| Ok(())).unwrap().score.share(), 0.5);
}

/// Notes the threads that it is called on.
#[derive(Clone, Default)]
struct ThreadSpy(Arc<Mutex<HashSet<ThreadId>>>);

impl Evaluator for ThreadSpy {
    fn evaluate(&mut self, positions: &[Position]) -> Result<Vec<Evaluation>> {
        self.0.lock().unwrap().insert(thread::current().id());
        thread::sleep(Duration::from_micros(200));
        Ok(positions.iter().map(|position| Evaluation::new(position, |_| 0.0, [])).collect())
    }
}

impl EvaluatorFactory for ThreadSpy {
    fn new_evaluator(&self, _: &mut Rng) -> Result<Box<dyn Evaluator + Send>> {
        Ok(Box::new(self.clone()))
    }
}

#[test]
fn a_search_is_shared_out_only_under_a_clock_or_on_request() {
    for (keys, is_shared) in
        [("", false), ("threads=2", true), ("time=1h", true), ("time=1h,threads=1", false)]
    {
        let spy = ThreadSpy::default();
        let spec = format!("mcts:sims=400,solve=0,{keys}").parse().unwrap();
        let player = Player::with_evaluators(
            spec,
            Arc::new(spy.clone()),
            TranspositionTable::new(ByteSize(0)).unwrap(),
        );

        let mut rng = Rng::seeded(1);
        let mut agent = Agent::new(&player, 2, CLOCK, &mut rng).unwrap();
        let game = Game::new(board("5x5"));
        let mut memory = GameMemory::default();
        let decision = agent.decide(&mut memory, &game, Budget::of(&player.spec), &mut rng, &stop(), |_| ());

        assert_eq!(spy.0.lock().unwrap().len() > 1, is_shared, "{keys}");
        assert_eq!(decision.unwrap().cost.sims, 400);
        assert_eq!(memory.tree(game.position()).unwrap().waiting(), 0);
    }
}
