//! `dotzero.Position`.

use std::hash::{Hash, Hasher};

use anyhow::Context;
use dotzero_core::game::{Candidates, Game, Line, Margin};
use dotzero_core::notation::dbl::{Dialect, DialectHint};
use dotzero_core::notation::figure::Figure;
use dotzero_core::notation::picture::Picture;
use dotzero_core::notation::{self, Hints, Numbering, moves};
use dotzero_core::words::{unknown, within};
use dotzero_engine::rows::Row;
use dotzero_engine::typed;
use pyo3::prelude::*;
use pyo3::types::{PyString, PyTuple, PyType};

use crate::error::{Result, wrong_type};
use crate::{input, json};

/// A position, with the moves that led to it where they are known. It never changes.
///
/// `position` is whatever a command takes, such as "3x3:0,1,2", "berlekamp-3" or a file's name.
/// It may also be a file's text, a path, or a position row as a dict. The keywords are the
/// commands' flags.
///
/// Two positions are equal if their lines, score and mover are, in whatever order they came about.
#[pyclass(frozen, eq, hash, module = "dotzero")]
pub struct Position(pub Game);

impl PartialEq for Position {
    fn eq(&self, other: &Position) -> bool {
        self.0.position() == other.0.position()
    }
}

impl Hash for Position {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.0.position().hash(hasher);
    }
}

#[pymethods]
impl Position {
    #[new]
    #[pyo3(signature = (position, *, row=None, r#move=None, size=None, mover=None, numbering=None, dbl=None))]
    fn new(
        position: &Bound<PyAny>,
        row: Option<i64>,
        r#move: Option<i64>,
        size: Option<&Bound<PyAny>>,
        mover: Option<&str>,
        numbering: Option<&str>,
        dbl: Option<&str>,
    ) -> Result<Position> {
        let numberings = [("dotzero", Numbering::Dotzero), ("openspiel", Numbering::OpenSpiel)];
        let dialects = [("dabble", Dialect::Dabble), ("ksquares", Dialect::KSquares)];

        let hints = Hints {
            size: size.map(json::value_of).transpose()?.map(typed::board).transpose().context("size")?,
            mover: mover.map(str::parse).transpose().context("mover")?,
            numbering: choice("numbering", numbering, numberings)?,
            dialect: DialectHint { chosen: choice("dbl", dbl, dialects)?, by_name: None },
        };

        let row = row.map(|row| count("row", row, 1)).transpose()?;
        let moves = r#move.map(|moves| count("move", moves, 0)).transpose()?;
        Ok(Position(input::one(position, row, hints)?.rewound(moves, hints)?.row.game))
    }

    /// The position after these lines, each given by its number or its dots: `play(3, "a1-b1")`.
    #[pyo3(signature = (*lines))]
    fn play(&self, lines: &Bound<PyTuple>) -> Result<Position> {
        let mut game = self.0.clone();

        for line in lines {
            game.play(self.line(&line)?)?;
        }
        Ok(Position(game))
    }

    /// A line's dots, such as "a1-b1".
    fn name_of(&self, line: &Bound<PyAny>) -> Result<String> {
        Ok(moves::name(self.0.board(), self.line(line)?))
    }

    /// The board's width, in boxes.
    #[getter]
    fn width(&self) -> usize {
        self.0.board().width()
    }

    /// The board's height, in boxes.
    #[getter]
    fn height(&self) -> usize {
        self.0.board().height()
    }

    /// The lines that can be drawn, lowest first.
    #[getter]
    fn free(&self) -> Vec<usize> {
        self.0.position().free_lines().map(Line::index).collect()
    }

    /// The lines that the search considers, one for each group of equal lines. One of them is a best line.
    #[getter]
    fn candidates(&self) -> Vec<usize> {
        Candidates::of(self.0.position(), true).lines().map(Line::index).collect()
    }

    /// The lines that are known to have come last, in order.
    #[getter]
    fn moves(&self) -> Vec<usize> {
        self.0.moves().iter().map(|line| line.index()).collect()
    }

    /// Whose turn it is: "A" or "B".
    #[getter]
    fn mover(&self) -> String {
        self.0.position().mover().to_string()
    }

    /// The boxes of the mover, and those of the other player.
    #[getter]
    fn score(&self) -> (usize, usize) {
        self.0.position().score().into()
    }

    /// The mover's boxes minus the other player's.
    #[getter]
    fn lead(&self) -> Margin {
        self.0.position().lead()
    }

    /// Whether every line is drawn.
    #[getter]
    fn is_over(&self) -> bool {
        self.0.position().is_over()
    }

    /// The position row, as `dotzero show --json` prints it.
    fn to_row<'py>(&self, py: Python<'py>) -> Result<Bound<'py, PyAny>> {
        json::to_python(py, &Row::new(self.0.clone()))
    }

    fn __str__(&self) -> String {
        Picture::default().draw(&self.0).trim_end().into()
    }

    fn __repr__(&self, py: Python) -> PyResult<String> {
        Ok(format!("Position({})", PyString::new(py, &notation::write(&self.0)).repr()?))
    }

    fn _repr_svg_(&self) -> String {
        let labels: &dyn Fn(Line) -> String = &|line| line.to_string();
        let figure = Figure {
            title: "Dots and Boxes",
            labels: Some(labels),
            coordinates: true,
            last_line: true,
            ..Figure::default()
        };
        figure.to_svg(&self.0)
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> (Bound<'py, PyType>, (String,)) {
        (py.get_type::<Position>(), (notation::write(&self.0),))
    }
}

impl Position {
    fn line(&self, line: &Bound<PyAny>) -> Result<Line> {
        let typed = match line.cast::<PyString>() {
            Ok(dots) => dots.clone(),
            Err(_) => line
                .call_method0("__index__")
                .map_err(|_| wrong_type("a line's number or dots", line))?
                .str()?,
        };
        Ok(moves::parse_line(self.0.board(), typed.to_str()?)?)
    }
}

fn choice<T: Copy>(keyword: &str, typed: Option<&str>, choices: [(&str, T); 2]) -> anyhow::Result<Option<T>> {
    let Some(typed) = typed else { return Ok(None) };

    match choices.iter().find(|(name, _)| name.eq_ignore_ascii_case(typed)) {
        Some(&(_, chosen)) => Ok(Some(chosen)),
        None => Err(unknown(keyword, typed, &choices.map(|(name, _)| name))),
    }
}

fn count(keyword: &str, given: i64, least: i64) -> anyhow::Result<usize> {
    Ok(within(keyword, given, least..=1_000_000_000)? as usize)
}
