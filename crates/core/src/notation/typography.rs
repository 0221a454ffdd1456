//! Text as word processors and forums leave it.

/// Turns the dashes, spaces and bars of word processors and forums into plain ones.
pub fn plain(text: &str) -> String {
    let plain = |c: char| match c {
        '\u{2010}'..='\u{2015}' | '\u{2212}' | '─' => Some('-'),
        '│' | '¦' => Some('|'),
        '×' => Some('x'),
        '\u{feff}' | '\u{200b}' => None,
        '\n' | '\t' => Some(c),
        _ if c.is_whitespace() => Some(' '),
        _ => Some(c),
    };
    text.chars().filter_map(plain).collect()
}
