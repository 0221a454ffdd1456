//! `dotzero.arrays`.

use anyhow::bail;
use dotzero::dataset::Arrays;
use dotzero_core::game::Board;
use dotzero_engine::rows::InputRow;
use numpy::{Element, PyArray1, PyArray2, PyArrayMethods};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::error::Result;
use crate::input;

/// Positions or rows of one board as NumPy arrays, named as `dotzero export` names them.
///
/// There are always `drawn` (bool, positions by lines) and `lead` (int16). If each is a row with a
/// margin, there are also `policy` (float32, positions by lines), `margin` (int16) and `exact` (bool).
#[pyfunction]
pub fn arrays<'py>(positions: &Bound<'py, PyAny>) -> Result<Bound<'py, PyDict>> {
    let py = positions.py();
    let inputs = input::many(positions)?.rows;
    let board = common_board(&inputs)?;
    let has_targets = inputs.iter().all(|input| input.row.margin.is_some());

    let mut arrays = Arrays::new(board);
    for InputRow { row, .. } in &inputs {
        if has_targets { arrays.push(row) } else { arrays.push_position(row.position()) }
    }

    let named = PyDict::new(py);
    named.set_item("drawn", by_line(py, arrays.drawn, board)?)?;
    named.set_item("lead", PyArray1::from_vec(py, arrays.lead))?;

    if has_targets {
        named.set_item("policy", by_line(py, arrays.policy, board)?)?;
        named.set_item("margin", PyArray1::from_vec(py, arrays.margin))?;
        named.set_item("exact", PyArray1::from_vec(py, arrays.exact))?;
    }
    Ok(named)
}

pub fn common_board(inputs: &[InputRow]) -> anyhow::Result<Board> {
    let mut boards = inputs.iter().map(|input| input.row.game.board());
    let Some(board) = boards.next() else { bail!("there are no positions") };

    match boards.find(|&other| other != board) {
        Some(other) => bail!("an array holds one board, and these positions are on {board} and {other}"),
        None => Ok(board),
    }
}

/// `[positions, lines]`
pub fn by_line<T: Element>(
    py: Python<'_>,
    numbers: Vec<T>,
    board: Board,
) -> PyResult<Bound<'_, PyArray2<T>>> {
    let shape = [numbers.len() / board.line_count(), board.line_count()];
    PyArray1::from_vec(py, numbers).reshape(shape)
}
