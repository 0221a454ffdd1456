//! Progress on `sys.stderr`: a bar on a terminal and in a notebook, and otherwise a plain line now and then.

use std::time::{Duration, Instant};

use dotzero::host::ProgressBoard;
use dotzero_core::words::printable;
use pyo3::exceptions::PyException;
use pyo3::prelude::*;

/// A loop of quick calls must not flicker.
const BEFORE_FIRST_BAR: Duration = Duration::from_secs(1);
const BETWEEN_BARS: Duration = Duration::from_millis(250);
const BAR_WIDTH: usize = 16;
/// A row that wraps could not be drawn over.
const ROW_WIDTH: usize = 79;

pub struct ProgressPrinter<'a> {
    /// `None` if no progress is wanted.
    board: Option<&'a ProgressBoard>,
    next: Instant,
    has_drawn: bool,
}

impl<'a> ProgressPrinter<'a> {
    pub fn new(board: Option<&'a ProgressBoard>) -> ProgressPrinter<'a> {
        ProgressPrinter { board, next: Instant::now() + BEFORE_FIRST_BAR, has_drawn: false }
    }

    pub fn refresh(&mut self, py: Python) -> PyResult<()> {
        let Some(board) = self.board.filter(|_| Instant::now() >= self.next) else { return Ok(()) };
        self.next = Instant::now() + BETWEEN_BARS;

        match self.print(py, board) {
            // A closed or missing stream is no reason to lose the work, but Ctrl-C may come at any time.
            Err(error) if error.is_instance_of::<PyException>(py) => Ok(()),
            printed => printed,
        }
    }

    pub fn clear(&self, py: Python) {
        if self.has_drawn {
            _ = write(py, &format!("\r{:ROW_WIDTH$}\r", ""));
        }
    }

    fn print(&mut self, py: Python, board: &ProgressBoard) -> PyResult<()> {
        if !can_draw_over(py)? {
            return board.tick().map_or(Ok(()), |line| write(py, &(printable(&line) + "\n")));
        }

        let filled = board.share_done().map(|share| "█".repeat((share * BAR_WIDTH as f64) as usize));
        let bar = filled.map_or(String::new(), |filled| format!("{filled:░<BAR_WIDTH$} "));

        self.has_drawn = true;
        write(py, &format!("\r{:ROW_WIDTH$.ROW_WIDTH$}", bar + &printable(&board.plain_line())))
    }
}

fn can_draw_over(py: Python) -> PyResult<bool> {
    let sys = py.import("sys")?;
    let is_notebook = sys.getattr("modules")?.contains("ipykernel")?;
    Ok(is_notebook || sys.getattr("stderr")?.call_method0("isatty")?.is_truthy()?)
}

fn write(py: Python, text: &str) -> PyResult<()> {
    let stream = py.import("sys")?.getattr("stderr")?;
    stream.call_method1("write", (text,))?;
    stream.call_method0("flush")?;
    Ok(())
}
