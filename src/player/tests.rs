use std::time::Duration;

use super::*;
use crate::base::stop::Stop;
use crate::base::threads::Job;
use crate::evaluate::arena::Match;
use crate::game::testing::{BruteForce, board, random_position};
use crate::game::{Game, Line, Position};
use crate::network::Shape;
use crate::stats::Rng;

/// With an untrained model.
pub fn player(spec: &str) -> Player {
    let model = Model::untrained(Shape { width: 8, layers: 1, features: true }, &mut Rng::seeded(1));
    Player::new(
        spec.parse().unwrap(),
        Some((Arc::new(model), Backend::CPU)),
        Table::new(ByteSize::mib(4)).unwrap(),
    )
}

fn decide(player: &Player, position: Position, budget: Budget) -> Decision {
    let (game, mut rng) = (Game::starting_at(position, vec![]), Rng::seeded(1));
    let mut desk = Desk::new(player, 1, &mut rng).unwrap();
    desk.decide(&mut Mind::default(), &game, budget, &mut rng, &Stop::default(), |_| ()).unwrap()
}

fn with_drawn(size: &str, drawn: &[u16]) -> Position {
    Position::unscored(board(size), board(size).lines().filter(|line| !drawn.contains(&line.0)).collect())
}

#[test]
fn hard_opens_the_right_chain_and_declines_to_keep_control() {
    let cases: [(&str, &[u16], u16); 5] = [
        ("4x4", &[1, 4, 6, 8, 9, 11, 12, 13, 14, 19, 20, 21, 23, 25, 27, 33, 35, 36, 37, 38, 39], 18),
        ("4x4", &[0, 1, 2, 3, 4, 8, 10, 11, 13, 16, 17, 19, 20, 22, 26, 28, 29, 31, 35, 36, 37, 38, 39], 15),
        ("3x3", &[2, 3, 4, 8, 9, 10, 13, 14, 15, 17, 20, 22, 23], 5),
        ("3x2", &[0, 1, 2, 3, 5, 10, 11, 12, 16], 9),
        ("3x2", &[0, 1, 2, 3, 5, 6, 10, 11, 12, 16], 13),
    ];
    for (size, drawn, line) in cases {
        assert_eq!(Rule::Hard.lines(&with_drawn(size, drawn)), [Line(line)], "{size} {drawn:?}");
    }
    assert_eq!(Rule::Medium.lines(&with_drawn("3x2", cases[4].1)), [Line(9)]);
}

#[test]
fn medium_gives_away_the_fewest_boxes() {
    let mut rng = Rng::seeded(2);
    for _ in 0..200 {
        let mut position = *opening(board("4x4"), usize::MAX, &mut rng).position();
        let given = |line| {
            let mut rest = position.after(line);
            while let Some(capture) = { rest }.free_lines().find(|&line| rest.gain(line) > 0) {
                rest.draw(capture);
            }
            position.open_boxes() - rest.open_boxes()
        };
        let least = position.free_lines().map(given).min().unwrap();
        assert_eq!(
            Rule::Medium.lines(&position),
            position.free_lines().filter(|&line| given(line) == least).collect::<Vec<_>>()
        );
        position.draw(Rule::Easy.line(&position, &mut rng).unwrap());
        assert!(Rule::Easy.lines(&position).iter().all(|&line| position.gain(line) > 0));
    }
}

#[test]
fn specs_are_read_and_slips_get_the_nearest_right_form() {
    let spec: Spec = "MCTS: sims=40, time=2s,reduce=false,name=mine".parse().unwrap();
    assert_eq!(
        (spec.sims, spec.time, spec.reduce, &*spec.label),
        (Some(40), Some(Duration::from_secs(2)), false, "mine")
    );
    assert_eq!(Budget::of(&"mcts:time=1s".parse().unwrap()).sims, None);
    let outside: Spec = "ugi:time=1s,cmd=dotzero engine --player 'mcts:sims=1,name=a b'".parse().unwrap();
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
        let error = typed.parse::<Spec>().unwrap_err().to_string();
        assert!(error.contains(expected), "{error}");
    }
}

#[test]
fn the_solver_makes_play_perfect_and_solve_0_turns_it_off() {
    let (truth, mut rng) = (BruteForce::new(board("4x2")), Rng::seeded(3));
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
    assert_eq!((decision.line, decision.solved), (Line(17), None));
    assert!(decision.work.sims < 100_000, "the proof ends the search");
}

#[test]
fn a_search_does_its_simulations_and_net_does_one_evaluation() {
    let empty = Position::new(board("5x5"));
    let work = |spec| decide(&player(spec), empty, Budget::of(&player(spec).spec)).work;
    assert_eq!((work("net").sims, work("net").evaluations), (0, 1));
    assert_eq!((work("rollout:sims=333").sims, work("rollout:sims=333").evaluations), (333, 0));
    assert_eq!(work("mcts:sims=777").sims, 777);
}

#[test]
fn games_do_not_depend_on_the_threads() {
    let players = [player("mcts:sims=30,noise=0.25,temperature=1"), player("rollout:sims=20")];
    let games = |threads, seed| {
        let (mut games, stop) = (Vec::new(), Stop::default());
        let contest = Match {
            players: [&players[0], &players[1]],
            boards: &[board("4x3"), board("2x2")],
            games: 21,
            opening: 0,
        };
        contest
            .play(Job { seed, threads, stop: &stop }, |bout| {
                games.push(bout.game.clone());
                Ok(())
            })
            .unwrap();
        games
    };
    assert!(games(1, 5) == games(3, 5) && games(1, 5) != games(1, 6));
    assert!(games(2, 5).iter().filter(|game| game.position().is_over()).count() == 21);
}
