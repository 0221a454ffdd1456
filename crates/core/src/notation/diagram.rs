//! Reads a board drawn with `+`, `-` and `|`.

use anyhow::{Context, Result, bail, ensure};

use super::moves::parse_lines;
use super::picture::Picture;
use crate::game::{Board, Game, LineSet, Position, Side};
use crate::words::{counted, joined};

/// Begins the row that gives the moves which led to a diagram, as far as they are known.
const LAST_MOVES: &str = "Last moves in order:";

/// A row of the text: its number from 1, and its characters by column.
type Row = (usize, Vec<char>);

pub(super) fn is_diagram(content: &str) -> bool {
    content.lines().any(|row| is_dots(&row.chars().collect::<Vec<_>>()))
}

/// Whether this is a row of dots: two or more, and no word that would make it a title.
fn is_dots(row: &[char]) -> bool {
    columns(row).len() >= 2 && !row.windows(2).any(|pair| pair.iter().all(|c| c.is_alphabetic()))
}

fn columns(row: &[char]) -> Vec<usize> {
    (0..row.len()).filter(|&at| row[at] == '+').collect()
}

fn expand_tabs(row: &str) -> Vec<char> {
    let mut expanded = Vec::new();
    for c in row.chars() {
        match c {
            '\t' => expanded.resize(expanded.len() / 8 * 8 + 8, ' '),
            _ => expanded.push(c),
        }
    }
    expanded
}

pub fn parse(content: &str) -> Result<Game> {
    let mut rows: Vec<Row> = (1..).zip(content.lines().map(expand_tabs)).collect();
    restore_marked_dots(&mut rows);
    let dot_rows: Vec<usize> = (0..rows.len()).filter(|&at| is_dots(&rows[at].1)).collect();
    let (first_number, first) = &rows[*dot_rows.first().context("no row of dots")?];
    let columns = columns(first);
    let all_dots: Vec<&[char]> = dot_rows.iter().map(|&at| &rows[at].1[..]).collect();
    ensure!(
        !are_side_by_side(&columns, &all_dots),
        "row {first_number}: two diagrams stand side by side; keep one"
    );
    let heading = rows[..dot_rows[0]].iter().rfind(|(_, row)| row.iter().any(|c| !c.is_whitespace()));
    let named_above = match heading {
        Some((number, row)) => {
            wilsons_mover(&String::from_iter(row)).with_context(|| format!("row {number}"))?
        }
        None => None,
    };
    let board =
        Board::new(columns.len() - 1, dot_rows.len() - 1).with_context(|| format!("row {first_number}"))?;
    let mut reader =
        Reader { board, columns, free: LineSet::all(board), owners: vec![None; board.box_count()] };
    for (y, &at) in dot_rows.iter().enumerate() {
        let between = &rows[at + 1..dot_rows.get(y + 1).copied().unwrap_or(at + 1)];
        reader.read_dots(y, &rows[at].1).with_context(|| format!("row {}", rows[at].0))?;
        for (number, row) in between {
            reader.read_boxes(y, row).with_context(|| format!("row {number}"))?;
        }
    }
    let row_of_box = |y: usize| rows[dot_rows[y]].0 + 1;
    let mover = mover(content)?.or(named_above);
    let listed = (1..).zip(content.lines()).find_map(|(number, row)| {
        Some((number, row.trim().to_lowercase().strip_prefix(&LAST_MOVES.to_lowercase())?.to_owned()))
    });
    let Some((number, list)) = listed else { return reader.finish(mover, row_of_box) };

    let lines = parse_lines(board, &list).with_context(|| format!("row {number}"))?;
    // A finished game names no mover. It is whoever closed the last box.
    let last_owner = lines.last().and_then(|&line| reader.owners[board.beside(line)[0]?.index()]);
    reader
        .finish(mover.or(last_owner), row_of_box)?
        .reached_by(&lines)
        .with_context(|| format!("row {number}"))
}

/// What [`parse`] reads back as the same game.
pub fn write(game: &Game) -> String {
    let picture = Picture::default().draw(game);
    if game.moves().is_empty() {
        picture
    } else {
        format!("{picture}{LAST_MOVES} {}\n", joined(game.moves(), " "))
    }
}

/// David Wilson's diagrams have `#` for the two dots of the last line drawn.
fn restore_marked_dots(rows: &mut [Row]) {
    let is_drawing = |row: &[char]| {
        row.iter().all(|c| matches!(c, '+' | '#' | '-' | ' ' | '0'..='9'))
            && row.iter().any(|c| matches!(c, '+' | '-'))
    };
    let dots: Vec<usize> =
        rows.iter().filter(|(_, row)| is_drawing(row)).flat_map(|(_, row)| columns(row)).collect();
    let marks =
        rows.iter_mut().filter(|(_, row)| is_drawing(row)).flat_map(|(_, row)| row.iter_mut().enumerate());
    let marks: Vec<(usize, &mut char)> = marks.filter(|(_, c)| **c == '#').collect();
    if marks.len() == 2 && marks.iter().all(|(at, _)| dots.contains(at)) {
        marks.into_iter().for_each(|(_, mark)| *mark = '+');
    }
}

/// Whether one gap between columns of dots has no line in any row, and is not as wide as its neighbours.
fn are_side_by_side(columns: &[usize], dot_rows: &[&[char]]) -> bool {
    let widths: Vec<usize> = columns.windows(2).map(|pair| pair[1] - pair[0]).collect();
    (1..widths.len() - 1).any(|x| {
        let has_line =
            |row: &&[char]| row.iter().take(columns[x + 1]).skip(columns[x]).any(|c| matches!(c, '-' | '='));
        widths[x] != widths[x - 1] && widths[x] != widths[x + 1] && !dot_rows.iter().any(has_line)
    })
}

/// Above David Wilson's diagrams stands a penalty for the last move, then perhaps two sizes and the mover.
fn wilsons_mover(row: &str) -> Result<Option<Side>> {
    let row = row.to_uppercase();
    let mut words: Vec<&str> = row.split_whitespace().collect();
    let mover = words
        .pop_if(|word| matches!(*word, "A" | "B"))
        .map(|word| if word == "A" { Side::A } else { Side::B });
    let numbers: Option<Vec<f64>> = words.iter().map(|word| word.parse().ok()).collect();
    match numbers.as_deref() {
        Some([0.0, ..]) => Ok(mover),
        Some([..0.0, ..]) => {
            bail!("it sets a penalty for the last move, which this game does not have; make it 0")
        }
        _ => Ok(None),
    }
}

fn mover(content: &str) -> Result<Option<Side>> {
    let lower = content.to_lowercase();
    let words: Vec<&str> =
        lower.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let says = |side: &str| words.windows(3).any(|three| three == [side, "to", "move"]);
    ensure!(!(says("a") && says("b")), "it says both `A to move` and `B to move`; keep one");
    Ok(says("a").then_some(Side::A).or(says("b").then_some(Side::B)))
}

struct Reader {
    board: Board,
    /// Where the dots stand.
    columns: Vec<usize>,
    free: LineSet,
    owners: Vec<Option<Side>>,
}

impl Reader {
    fn draw(&mut self, a: (usize, usize), b: (usize, usize)) {
        self.board.between(a, b).into_iter().for_each(|line| self.free.remove(line));
    }

    fn read_dots(&mut self, y: usize, row: &[char]) -> Result<()> {
        ensure!(
            columns(row) == self.columns,
            "its dots do not line up with the {} of the first row",
            counted(self.columns.len(), "dot")
        );
        for x in 0..self.board.width() {
            let gap = &row[self.columns[x] + 1..self.columns[x + 1]];
            if let Some(odd) = gap.iter().find(|&&c| !matches!(c, '-' | '=' | ' ' | '0'..='9')) {
                bail!("{odd:?} stands between two dots; draw a line with `-`");
            }
            // A number labels a free line.
            if gap.iter().any(|c| matches!(c, '-' | '=')) && !gap.iter().any(char::is_ascii_digit) {
                self.draw((x, y), (x + 1, y));
            }
        }
        Ok(())
    }

    fn read_boxes(&mut self, y: usize, row: &[char]) -> Result<()> {
        for (at, c) in row.iter().map(char::to_ascii_uppercase).enumerate() {
            match (c, self.columns.binary_search(&at)) {
                (' ' | '0'..='9', _) => {}
                ('-', _) if row.get(at + 1).is_some_and(char::is_ascii_digit) => {}
                ('|', Ok(x)) => self.draw((x, y), (x, y + 1)),
                ('|', Err(_)) => bail!("the `|` in column {} is not below a dot", at + 1),
                (_, Err(x)) if x == 0 || x == self.columns.len() => {}
                ('A' | 'B', Err(x)) => {
                    let owner = if c == 'A' { Side::A } else { Side::B };
                    self.owners[self.board.cell_at((x - 1, y)).index()] = Some(owner);
                }
                _ => bail!("{c:?} in column {} is neither a line `|` nor an owner `A` or `B`", at + 1),
            }
        }
        Ok(())
    }

    fn finish(self, mover: Option<Side>, row_of_box: impl Fn(usize) -> usize) -> Result<Game> {
        let position = Position::unscored(self.board, self.free);
        for cell in self.board.cells() {
            let (x, row) =
                (cell.index() % self.board.width() + 1, row_of_box(cell.index() / self.board.width()));
            match (position.degree(cell), self.owners[cell.index()]) {
                (0, None) => bail!("row {row}: box {x} is closed and needs an owner; write A or B in it"),
                (1.., Some(side)) => bail!("row {row}: box {x} is marked {side} but is not closed"),
                _ => {}
            }
        }
        let held = |side| self.owners.iter().filter(|&&owner| owner == Some(side)).count();
        ensure!(
            mover.is_some() || held(Side::A) == held(Side::B) || position.is_over(),
            "the score is not level, so the mover matters; add a row `A to move` or `B to move`"
        );
        let mover = mover.unwrap_or(position.likely_mover());
        let start = position.with_score([held(mover), held(mover.other())], mover)?;
        Ok(Game::starting_at(start, self.owners))
    }
}
