//! The rules and the first ideas of the game, each with positions to play.

use serde::Serialize;
use ts_rs::TS;

#[derive(Serialize, TS)]
pub struct Lesson {
    title: &'static str,
    /// In paragraphs.
    text: &'static [&'static str],
    exercises: &'static [Exercise],
}

#[derive(Serialize, TS)]
struct Exercise {
    board: &'static str,
    moves: &'static [usize],
    task: &'static str,
    /// All the lines that get the most boxes.
    answers: &'static [usize],
    /// It is shown with the answer, and ends in the score of perfect play.
    why: &'static str,
}

pub const LESSONS: [Lesson; 5] = [
    Lesson {
        title: "The rules",
        text: &[
            "Two players, A and B, take turns drawing a line between two neighbouring dots. A begins.",
            "Whoever draws the fourth side of a box scores it, and must draw another line. When all lines are \
             drawn, the player with more boxes wins.",
        ],
        exercises: &[
            Exercise {
                board: "2x1",
                moves: &[0, 2, 5],
                task: "You are B. Click the line that completes a box.",
                answers: &[3],
                why: "The box is yours, whoever drew its other sides, and you move again. With best play, B wins 2 to 0.",
            },
            Exercise {
                board: "2x2",
                moves: &[0, 2, 4, 6, 7, 11],
                task: "You are A. Find the line that gives no box its third side.",
                answers: &[10],
                why: "Such a line is called safe. Now B has none, and must give boxes away. With best play, A wins 4 to 0.",
            },
        ],
    },
    Lesson {
        title: "Chains",
        text: &[
            "Boxes with two free sides join up into chains, which the board shows with their lengths. Draw any \
             line of a chain, and your opponent can take all of it. A chain of three or more is long, and \
             one that closes on itself is a loop.",
            "Once no line is safe, somebody must open a chain. Whoever takes it must then open the next.",
        ],
        exercises: &[
            Exercise {
                board: "3x2",
                moves: &[2, 4, 6, 7, 8, 13, 14, 15, 16],
                task: "You are B, and no line is safe. Give away as little as you can.",
                answers: &[0, 3],
                why: "A takes the single box, and must then open the long chain for you. With best play, B wins 5 to 1.",
            },
            Exercise {
                board: "4x3",
                moves: &[0, 1, 2, 3, 4, 6, 12, 13, 15, 17, 18, 19, 20, 26, 27, 28, 29, 30],
                task: "You are A, and must open the loop or the long chain. Which costs less?",
                answers: &[5, 9, 10, 14],
                why: "It is the loop, though nothing saves this game. The next lesson shows how B goes on. With best play, B wins 8 to 4.",
            },
        ],
    },
    Lesson {
        title: "Double-dealing",
        text: &[
            "You need not take every box. Leave the last two of a chain by drawing the line at its far end. Your \
             opponent takes both with one line, and must open the next chain.",
            "This is double-dealing. Do it again in each long chain but the last, and your opponent must open them \
             all. That is called having control.",
        ],
        exercises: &[
            Exercise {
                board: "4x2",
                moves: &[0, 1, 2, 3, 9, 10, 11, 12, 18, 19, 20, 21, 4, 5, 6],
                task: "You are B, and have taken two boxes of a chain. Taking the rest only draws. Win.",
                answers: &[8],
                why: "You give up two boxes, and get the four of the other chain. With best play, B wins 6 to 2.",
            },
            Exercise {
                board: "4x3",
                moves: &[0, 1, 2, 3, 4, 6, 12, 13, 15, 17, 18, 19, 20, 26, 27, 28, 29, 30, 5],
                task: "You are B, and A has opened a loop. Keep control.",
                answers: &[14],
                why: "A loop costs four boxes to decline, as two pairs. Here that buys a chain of eight. With best play, B wins 8 to 4.",
            },
            Exercise {
                board: "3x2",
                moves: &[2, 4, 6, 7, 8, 13, 14, 15, 16, 10, 11, 12, 9],
                task: "You are A. Is control worth two boxes here? Get the most that you can.",
                answers: &[5],
                why: "Only one other box is left, so take them all. With best play, A wins 5 to 1.",
            },
            Exercise {
                board: "3x2",
                moves: &[3, 4, 5, 6, 10, 11, 13, 15, 16],
                task: "You are B. Open the chain of two so that A cannot hand it back.",
                answers: &[7],
                why: "Had you opened it at an end, A could have drawn its other end, and left you both boxes and \
                      the move. After the middle line, A has no such choice. With best play, B wins 4 to 2.",
            },
        ],
    },
    Lesson {
        title: "The long chain rule",
        text: &[
            "Whoever must open the first long chain gives control away. Who that is depends on how many there are.",
            "A wants the number of dots plus the number of long chains to be even, and B wants it odd. Loops do not \
             count. So on 3x3 and 5x5 boxes, A wants an even number of long chains.",
        ],
        exercises: &[
            Exercise {
                board: "3x3",
                moves: &[0, 1, 2, 7, 8, 14, 15, 16, 21, 22, 23],
                task: "You are B. Make the number of long chains odd.",
                answers: &[9],
                why: "That makes three. After any other safe line, A joins the upper two into one. With best play, B wins 5 to 4.",
            },
            Exercise {
                board: "3x3",
                moves: &[0, 1, 2, 3, 8, 9, 10, 14, 15, 17, 20, 22],
                task: "You are A. Make the number of long chains even.",
                answers: &[16],
                why: "That cuts the board into chains of six and three. With best play, A wins 7 to 2.",
            },
        ],
    },
    Lesson {
        title: "Sacrifices",
        text: &[
            "When every safe line leaves the wrong number of long chains, give a box or two away to change it.",
            "A sacrifice can cut a chain in two, or keep one from growing long. Control is usually worth more.",
        ],
        exercises: &[
            Exercise {
                board: "3x3",
                moves: &[1, 2, 3, 4, 10, 12, 13, 14, 19, 20, 21, 22],
                task: "You are A. The safe line loses. Give one box away, and make two long chains.",
                answers: &[5, 8],
                why: "Without that box, the board falls into chains of five and three. With best play, A wins 6 to 3.",
            },
            Exercise {
                board: "3x3",
                moves: &[0, 1, 2, 7, 8, 9, 12, 17, 19, 20, 22],
                task: "You are B, and want the top row to stay the only long chain. Stop the second.",
                answers: &[15],
                why: "Two boxes go, and those beside them are too few for a long chain. With best play, B wins 5 to 4.",
            },
        ],
    },
];

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use dotzero_core::game::{Game, Line, LineSet, Margin, Position};
    use dotzero_core::testing::board;

    use super::*;

    /// By trying everything.
    fn margin(position: &Position, line: Line, known: &mut HashMap<LineSet, Margin>) -> Margin {
        let (gain, after) = (position.gain(line) as Margin, position.after(line));
        if !known.contains_key(after.free()) {
            let best = after.free_lines().map(|next| margin(&after, next, known)).max();
            known.insert(*after.free(), best.unwrap_or(0));
        }
        if gain > 0 { gain + known[after.free()] } else { -known[after.free()] }
    }

    #[test]
    fn each_answer_and_each_score_is_that_of_brute_force() {
        for exercise in LESSONS.iter().flat_map(|lesson| lesson.exercises) {
            let board = board(exercise.board);
            let game = Game::from_moves(board, exercise.moves.iter().map(|&line| board.line(line).unwrap()));
            let position = *game.unwrap().position();

            let known = &mut HashMap::new();
            let margins =
                Vec::from_iter(position.free_lines().map(|line| (margin(&position, line, known), line)));
            let (best, _) = *margins.iter().max().unwrap();
            let answers = margins.iter().filter(|&&(margin, _)| margin == best).map(|(_, line)| line.index());
            assert_eq!(Vec::from_iter(answers), exercise.answers, "{}", exercise.task);

            let (mover, boxes) = (position.mover(), board.box_count() as Margin);
            let own = (boxes + position.lead() + best) / 2;
            assert!(exercise.task.starts_with(&format!("You are {mover}")), "{}", exercise.task);
            let (winner, most) = if 2 * own > boxes { (mover, own) } else { (mover.other(), boxes - own) };
            let score = format!("{winner} wins {most} to {}.", boxes - most);
            assert!(exercise.why.ends_with(&score), "{}", exercise.why);
        }
    }
}
