//! Prints the reviews of many games: a row for each, one for each player, and what one player can learn from them.

use anyhow::Result;
use dotzero_core::game::{Game, Side};
use dotzero_core::words::counted;
use dotzero_engine::analysis::review::{GameRow, PlayerSummary, Results};

use crate::cli::output::{say, say_table};

const HEADINGS: [&str; 9] = [
    "player",
    ">games",
    ">wins",
    ">draws",
    ">losses",
    ">moves",
    ">proven mistakes",
    ">losing moves",
    ">boxes lost",
];

pub fn print_game(GameRow { row, first, second, summary, resigned }: &GameRow, game: &Game) -> Result<()> {
    let name = |side| if side == Side::A { first } else { second };
    let by = summary.loser.map_or(String::new(), |loser| format!(" by {}", name(loser)));

    let turning_point = match (summary.decisive_move, summary.proven_lost_from) {
        _ if resigned.is_some() && summary.loser == resigned.map(Side::other) => {
            ", with the better game".into()
        }
        (Some(number), _) if summary.decisive_proven == Some(true) => {
            format!(", lost{by} at {}", game.place_of(number))
        }
        (Some(number), _) => format!(", lost{by} at {}, the search estimates", game.place_of(number)),
        (None, Some(number)) => format!(", proven lost{by} from {} on", game.place_of(number)),
        (None, None) => String::new(),
    };
    let ending = resigned.map_or(String::new(), |side| format!(", {} resigned", name(side)));

    let [a, b] = [Side::A, Side::B].map(|side| game.position().boxes_of(side));
    say(format!("Row {row}: {first} {a}, {second} {b}{ending}{turning_point}."))
}

pub fn print_players(players: &[PlayerSummary], chosen: Option<&PlayerSummary>) -> Result<()> {
    if players.is_empty() {
        return Ok(());
    }

    let cells = |summary: &PlayerSummary| {
        let counts = [summary.moves, summary.mistakes, summary.losing_moves, summary.boxes_lost as usize];
        [vec![summary.player.clone()], result_cells(summary.results), count_cells(&counts)].concat()
    };
    say("")?;
    say_table(&HEADINGS, players.iter().map(cells))?;

    match chosen {
        Some(player) => print_player(player)?,
        None => say("--name NAME shows where one player's games turn, and which mistakes come again.")?,
    }
    say("--row N shows one game move by move.")
}

fn print_player(summary: &PlayerSummary) -> Result<()> {
    let PlayerSummary { player, results, .. } = summary;
    say(format!("\n{player}, in {}", counted(results.games, "game")))?;

    let by_side = summary.by_side.iter().map(|group| {
        [vec![group.board.clone(), group.side.to_string()], result_cells(group.results)].concat()
    });
    print_section("By side", &["board", "side", ">games", ">wins", ">draws", ">losses"], by_side)?;

    let by_opening = summary.by_opening.iter().map(|group| {
        let opening = group.opening.clone().unwrap_or_default();
        [vec![group.board.clone(), group.side.to_string(), opening], result_cells(group.results)].concat()
    });
    let headings = ["board", "side", "first line", ">games", ">wins", ">draws", ">losses"];
    print_section("By opening, with its mirrors", &headings, by_opening)?;

    let turning_points = summary.turning_points.iter().map(|stretch| {
        let [first, last] = stretch.lines_drawn;
        let counts = count_cells(&[stretch.lost, stretch.won, stretch.proven]);
        [vec![stretch.board.clone(), format!("{first} to {last}")], counts].concat()
    });
    let headings = ["board", "lines drawn", ">lost there", ">won there", ">of those proven"];
    print_section("Where the games turned", &headings, turning_points)?;

    let kinds = summary.mistake_kinds.iter().map(|kind| {
        let [row, _] = kind.example;
        let counts = count_cells(&[kind.count, kind.changed_outcome, kind.boxes_lost as usize]);
        [vec![kind.in_words.into()], counts, vec![format!("row {row}, {}", kind.place)]].concat()
    });
    print_section(
        "Proven mistakes",
        &["kind", ">times", ">cost the result", ">boxes lost", "the worst"],
        kinds,
    )?;
    say("")
}

fn print_section(
    title: &str,
    headings: &[&str],
    rows: impl ExactSizeIterator<Item = Vec<String>>,
) -> Result<()> {
    if rows.len() == 0 {
        return Ok(());
    }
    say(format!("\n{title}:"))?;
    say_table(headings, rows)
}

fn result_cells(Results { games, wins, draws, losses }: Results) -> Vec<String> {
    count_cells(&[games, wins, draws, losses])
}

fn count_cells(counts: &[usize]) -> Vec<String> {
    counts.iter().map(usize::to_string).collect()
}
