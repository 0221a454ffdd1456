//! trmph's links: after the `#`, a size, a comma, and Little Golem's names of lines, run together.

use std::ops::RangeInclusive;

use anyhow::{Context, Result, ensure};
use percent_encoding::percent_decode_str;

use super::moves::play_all;
use super::{Reading, golem};
use crate::game::{Board, Game};
use crate::message::Message;
use crate::words::quoted;

const SITE: &str = "http://www.trmph.com/";
const PAGE: &str = "dnb/board#";
/// The lengths at which mail programs break a row.
const BROKEN_ROWS: RangeInclusive<usize> = 60..=80;
/// What mail programs and spreadsheets put into a link, besides white space.
const BREAKS: [char; 5] = ['=', '\u{ad}', '"', ',', ';'];

pub(super) fn has_link(content: &str) -> bool {
    unescaped(content).contains(PAGE)
}

/// The game of each link in the text.
pub(super) fn parse(content: &str) -> Result<Reading> {
    let content = unescaped(content);
    let mut games: Vec<Game> = Vec::new();
    let mut remark = None;

    let mut pieces = content.split(PAGE);
    let mut before = pieces.next().unwrap_or_default();
    let mut row = 1;

    for after in pieces {
        row += before.matches('\n').count();
        let start_of_row = before.rsplit('\n').next().unwrap_or_default();
        let link =
            Link::read(after, start_of_row.len() + PAGE.len()).with_context(|| format!("row {row}"))?;

        if let Some(piece) = link.doubtful_piece {
            remark = Some(format!(
                "{} is read as the end of the link in row {row}. If it is not, delete it.",
                quoted(piece)
            ));
        }

        // In Markdown and in mail, a link is often its own text too.
        let may_repeat = !before.contains('\n') || start_of_row.starts_with('<');
        if !may_repeat || games.last() != Some(&link.game) {
            games.push(link.game);
        }
        before = after;
    }
    Ok(Reading { remark: remark.map(Message::from), ..Reading::of(games) })
}

/// In lower case, and without comments. A link that is passed inside another has been escaped twice.
fn unescaped(content: &str) -> String {
    let is_comment = |row: &str| row.trim_start().starts_with("# ");
    let content: String =
        content.split_inclusive('\n').map(|row| if is_comment(row) { "\n" } else { row }).collect();

    let once = percent_decode_str(&content).decode_utf8_lossy();
    percent_decode_str(&once).decode_utf8_lossy().to_lowercase()
}

struct Link<'a> {
    game: Game,
    /// An end that is so short that it might be a note below the link.
    doubtful_piece: Option<&'a str>,
}

impl Link<'_> {
    /// Reads what follows a link's `#`, which begins in this `column`, as far as the link goes.
    fn read(text: &str, mut column: usize) -> Result<Link<'_>> {
        let (side, mut rest) = split_word(text);
        let side = side.parse().ok().context("the link's size is missing after its `#`")?;
        let board = Board::new(side, side)?;
        ensure!(!rest.starts_with('&'), "a comma must follow the link's size, and not {}", quoted(rest));

        let mut moves = String::new();
        let mut doubtful_piece = None;
        column += text.len() - rest.len();

        loop {
            let next = rest.trim_start_matches(|c: char| c.is_whitespace() || BREAKS.contains(&c));
            let gap = &rest[..rest.len() - next.len()];
            let (piece, after) = split_word(next);

            if piece.is_empty() {
                break;
            }

            // A single name or number may as well be a note. It counts where the link needs it, or was broken.
            let is_first = gap == "," && moves.is_empty();
            if !is_first && !is_run_of_lines(piece) {
                let is_whole = play(board, &moves).is_ok();
                let is_at_break = gap == "," || (gap.contains('\n') && BROKEN_ROWS.contains(&column));

                if (is_whole && !is_at_break) || play(board, &format!("{moves}{piece}")).is_err() {
                    break;
                }
                doubtful_piece = is_whole.then_some(piece);
            }

            column = piece.len() + if gap.contains('\n') { 0 } else { column + gap.len() };
            moves += piece;
            rest = after;
            ensure!(moves.len() <= 3 * board.line_count(), "the link has more lines than a {board} board");
        }

        ensure!(
            !rest.starts_with("..") && !rest.starts_with('…'),
            "the link is cut short; copy its address, and not its text"
        );
        Ok(Link { game: play(board, &moves).context("the link is cut short or spoilt")?, doubtful_piece })
    }
}

/// Whether it has several letters, and no two of them together.
fn is_run_of_lines(word: &str) -> bool {
    let are_together = word.as_bytes().windows(2).any(|pair| pair.iter().all(u8::is_ascii_alphabetic));
    word.matches(char::is_alphabetic).count() > 1 && !are_together
}

fn split_word(text: &str) -> (&str, &str) {
    text.split_at(text.find(|c: char| !c.is_ascii_alphanumeric()).unwrap_or(text.len()))
}

fn play(board: Board, moves: &str) -> Result<Game> {
    let mut game = Game::new(board);
    play_all(&mut game, moves)?;
    Ok(game)
}

pub fn write(game: &Game) -> Result<String> {
    golem::ensure_fits(game)?;

    let moves: String = game.moves().iter().map(|&line| golem::name(game.board(), line)).collect();
    Ok(format!("{SITE}{PAGE}{},{moves}\n", game.board().width()))
}
