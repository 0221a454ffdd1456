//! Results go to standard output, and remarks to standard error.

use std::fmt::Display;
use std::io::{self, ErrorKind, Write};
use std::path::Path;

use anyhow::{Context, Result};
use comfy_table::{CellAlignment, Table, presets};
use console::Style;
use dotzero_core::game::{Margin, Side};
use dotzero_core::message::{Field, Message};
use dotzero_core::notation::picture::Part;
use dotzero_core::words::printable;
use serde::Serialize;

/// Whoever read our output has seen enough. This ends the program quietly.
#[derive(Debug, thiserror::Error)]
#[error("the output is closed")]
pub struct PipeClosed;

/// Prints as it is, and without a line break. Users' text must be made printable first.
pub fn put(text: impl Display) -> Result<()> {
    let mut out = io::stdout().lock();

    match write!(out, "{text}").and_then(|()| out.flush()) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Err(PipeClosed.into()),
        written => written.context("cannot write the output"),
    }
}

/// Prints rows of text. They may name users' files, so control characters are replaced.
pub fn say(text: impl Display) -> Result<()> {
    let rows: String = text.to_string().split('\n').map(|row| printable(row) + "\n").collect();
    put(rows)
}

/// Prints one row of JSON Lines.
pub fn say_json(row: &impl Serialize) -> Result<()> {
    let mut text = serde_json::to_string(row)?;

    // JSON allows the control characters above 126 in a string, but a terminal obeys them.
    while let Some(control) = text.chars().find(|c| c.is_control()) {
        text = text.replace(control, &format!("\\u{:04x}", u32::from(control)));
    }
    put(text + "\n")
}

/// One line. Remarks often quote users' files, so control characters are replaced.
pub fn remark(message: impl Into<Message>) {
    _ = writeln!(io::stderr(), "{}", printable(&message.into().spelled(as_flag)));
}

pub fn as_flag(Field { name, value }: Field) -> String {
    let flag = format!("--{}", name.replace('_', "-"));
    value.map_or(flag.clone(), |value| format!("{flag} {value}"))
}

/// Prints a table. A heading that begins with `>` is of a column that is aligned right.
pub fn say_table<H: AsRef<str>>(headings: &[H], rows: impl IntoIterator<Item = Vec<String>>) -> Result<()> {
    let mut table = Table::new();
    table.load_style(presets::NOTHING);
    table.set_header(headings.iter().map(|heading| heading.as_ref().trim_start_matches('>')));

    for row in rows {
        table.add_row(row.iter().map(|cell| printable(cell)));
    }

    for (column, heading) in table.column_iter_mut().zip(headings) {
        column.set_padding((0, 2));
        if heading.as_ref().starts_with('>') {
            column.set_cell_alignment(CellAlignment::Right);
        }
    }
    say(table.trim_fmt())
}

/// A confidence interval of a share, in percent.
pub fn interval([low, high]: [f64; 2]) -> String {
    format!("{:.1} to {:.1} %", 100.0 * low, 100.0 * high)
}

pub fn signed(margin: Margin) -> String {
    if margin == 0 { "0".into() } else { format!("{margin:+}") }
}

/// How the user calls this program, for commands that are printed to be copied.
pub fn program() -> String {
    let name = std::env::var_os("DOTZERO_COMMAND").or(std::env::args_os().next());
    for_shell(Path::new(&name.unwrap_or("dotzero".into())))
}

/// The path, quoted if a shell needs that.
pub fn for_shell(path: &Path) -> String {
    let path = path.to_string_lossy();
    shlex::try_quote(&path).map_or_else(|_| path.to_string(), String::from)
}

/// Colours a picture, where standard output takes colours.
pub fn colour(character: char, part: Part) -> String {
    let style = match part {
        Part::Board => Style::new(),
        Part::MarkedLine => Style::new().yellow().bold(),
        Part::Label => Style::new().green(),
        Part::Owner(Side::A) => Style::new().cyan().bold(),
        Part::Owner(Side::B) => Style::new().red().bold(),
    };
    style.apply_to(character).to_string()
}
