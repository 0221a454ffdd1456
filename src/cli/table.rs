//! Tables for a spreadsheet, a forum or a paper. In each, a name stays text.

use anyhow::Result;
use dotzero_core::words::printable;

use super::output::put;

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum TableFormat {
    Csv,
    Markdown,
    Latex,
}

pub enum TableCell {
    Text(String),
    /// With so many decimals. `None` if it was not measured.
    Number(Option<f64>, usize),
}

impl TableCell {
    pub fn text(text: impl ToString) -> TableCell {
        TableCell::Text(text.to_string())
    }

    pub fn count(count: usize) -> TableCell {
        TableCell::Number(Some(count as f64), 0)
    }

    pub fn percent(share: impl Into<Option<f64>>) -> TableCell {
        TableCell::Number(share.into().map(|share| 100.0 * share), 1)
    }
}

impl TableFormat {
    pub fn print(self, headings: &[&str], rows: &[Vec<TableCell>]) -> Result<()> {
        put(self.write(headings, rows)?)
    }

    pub fn write(self, headings: &[&str], rows: &[Vec<TableCell>]) -> Result<String> {
        let mut table = vec![Vec::from_iter(headings.iter().map(|heading| self.text(heading)))];
        table.extend(rows.iter().map(|row| row.iter().map(|cell| self.cell(cell)).collect()));

        let is_number = |column| rows.iter().any(|row| matches!(row[column], TableCell::Number(..)));
        let are_numbers = Vec::from_iter((0..headings.len()).map(is_number));

        Ok(match self {
            TableFormat::Csv => csv(&table)?,
            TableFormat::Markdown => markdown(&table, &are_numbers),
            TableFormat::Latex => latex(&table, &are_numbers),
        })
    }

    fn cell(self, cell: &TableCell) -> String {
        match (cell, self) {
            (TableCell::Text(text), _) => self.text(text),
            (TableCell::Number(None, _), _) => String::new(),
            (&TableCell::Number(Some(number), decimals), TableFormat::Latex) => {
                format!("${number:.decimals$}$")
            }
            (&TableCell::Number(Some(number), decimals), _) => format!("{number:.decimals$}"),
        }
    }

    fn text(self, text: &str) -> String {
        let text = printable(text);
        match self {
            TableFormat::Csv if could_be_no_text(&text) => format!("'{text}"),
            TableFormat::Csv => text,
            TableFormat::Markdown => text.chars().map(for_markdown).collect(),
            TableFormat::Latex => text.chars().map(for_latex).collect(),
        }
    }
}

/// Whether a spreadsheet would take it for a formula, a number, a date or a truth value. An apostrophe prevents that.
fn could_be_no_text(text: &str) -> bool {
    let text = text.trim().to_lowercase();
    let has_word = text.chars().any(|c| c.is_alphabetic() && c != 'e');
    text.starts_with(['=', '+', '-', '@', '\'']) || !has_word || text == "true" || text == "false"
}

fn for_markdown(c: char) -> String {
    if r"\|`*_~[]<>&$:@#".contains(c) { format!(r"\{c}") } else { c.into() }
}

fn for_latex(c: char) -> String {
    match c {
        '#' | '$' | '%' | '&' | '_' | '{' | '}' => format!(r"\{c}"),
        '\\' => r"\textbackslash{}".into(),
        '~' => r"\textasciitilde{}".into(),
        '^' => r"\textasciicircum{}".into(),
        '<' => r"\textless{}".into(),
        '>' => r"\textgreater{}".into(),
        '|' => r"\textbar{}".into(),
        // These would join the end of the row before, or a ligature.
        '[' | '*' | '-' | '`' | '\'' => format!("{{{c}}}"),
        _ => c.into(),
    }
}

fn csv(table: &[Vec<String>]) -> Result<String> {
    // Some spreadsheets also split at semicolons, so all text is quoted.
    let mut writer =
        csv::WriterBuilder::new().quote_style(csv::QuoteStyle::NonNumeric).from_writer(Vec::new());
    for row in table {
        writer.write_record(row)?;
    }
    Ok(String::from_utf8(writer.into_inner()?)?)
}

fn markdown(table: &[Vec<String>], are_numbers: &[bool]) -> String {
    let rule = Vec::from_iter(
        are_numbers.iter().map(|&is_number| if is_number { "---:" } else { "---" }.to_owned()),
    );
    let rows = [&table[0], &rule].into_iter().chain(&table[1..]);
    rows.map(|row| format!("| {} |\n", row.join(" | "))).collect()
}

/// It needs no package.
fn latex(table: &[Vec<String>], are_numbers: &[bool]) -> String {
    let columns: String = are_numbers.iter().map(|&is_number| if is_number { 'r' } else { 'l' }).collect();
    let rows = |rows: &[Vec<String>]| {
        String::from_iter(rows.iter().map(|row| format!("{} \\\\\n", row.join(" & "))))
    };
    format!(
        "\\begin{{tabular}}{{{columns}}}\n\\hline\n{}\\hline\n{}\\hline\n\\end{{tabular}}\n",
        rows(&table[..1]),
        rows(&table[1..])
    )
}
