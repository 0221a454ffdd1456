//! Text as word processors and forums leave it.

/// A byte-order mark, and a zero-width space.
const INVISIBLE: [char; 2] = ['\u{feff}', '\u{200b}'];

/// Turns the dashes, spaces and bars of word processors and forums into plain ones, and skips what is invisible.
pub fn plain(text: &str) -> String {
    text.chars().filter(|character| !INVISIBLE.contains(character)).map(plain_character).collect()
}

fn plain_character(character: char) -> char {
    match character {
        '\u{2010}'..='\u{2015}' | '\u{2212}' | '─' => '-',
        '│' | '¦' => '|',
        '×' => 'x',
        '\n' | '\t' => character,
        _ if character.is_whitespace() => ' ',
        _ => character,
    }
}
