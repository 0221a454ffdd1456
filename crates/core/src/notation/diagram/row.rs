//! A row of a diagram's text.

const TAB_WIDTH: usize = 8;

pub struct DiagramRow {
    /// From 1.
    pub number: usize,
    /// By column, with tabs expanded.
    pub chars: Vec<char>,
}

impl DiagramRow {
    pub fn split(content: &str) -> Vec<DiagramRow> {
        (1..).zip(content.lines()).map(|(number, text)| DiagramRow::new(number, text)).collect()
    }

    fn new(number: usize, text: &str) -> DiagramRow {
        let mut chars = Vec::new();
        for c in text.chars() {
            match c {
                '\t' => chars.resize((chars.len() + 1).next_multiple_of(TAB_WIDTH), ' '),
                _ => chars.push(c),
            }
        }
        DiagramRow { number, chars }
    }

    /// What messages call it.
    pub fn name(&self) -> String {
        format!("row {}", self.number)
    }

    pub fn text(&self) -> String {
        String::from_iter(&self.chars)
    }

    pub fn is_blank(&self) -> bool {
        self.chars.iter().all(|c| c.is_whitespace())
    }

    pub fn is_dots(&self) -> bool {
        self.dots().len() >= 2
    }

    /// The columns of its dots. A note may stand on either side of them.
    pub fn dots(&self) -> Vec<usize> {
        let mut dots = self.columns_of('+');
        let Some(&first) = dots.first() else { return dots };

        if self.word_from(0).is_some() {
            let is_drawing = |c: &&char| matches!(c, '+' | '-' | '=' | ' ' | '0'..='9');
            let note = first + self.chars[first..].iter().take_while(is_drawing).count();
            dots.retain(|&column| column < note);

            // Signs that touch are a title's ornament.
            if dots.windows(2).any(|pair| pair[0] + 1 == pair[1]) {
                dots.clear();
            }
        }

        // The sign of a number, as in `+3 for A`.
        while dots.last().is_some_and(|&last| self.chars.get(last + 1).is_some_and(char::is_ascii_digit)) {
            dots.pop();
        }
        dots
    }

    /// Where the first two letters in a row stand, from `column` on.
    pub fn word_from(&self, column: usize) -> Option<usize> {
        let mut pairs = self.chars.windows(2).skip(column);
        pairs.position(|pair| pair.iter().all(|c| c.is_alphabetic())).map(|offset| column + offset)
    }

    pub fn columns_of(&self, wanted: char) -> Vec<usize> {
        (0..self.chars.len()).filter(|&column| self.chars[column] == wanted).collect()
    }

    /// Whether it has a vertical line in one of the columns of `dots`.
    pub fn has_line_under(&self, dots: &[usize]) -> bool {
        dots.iter().any(|&column| self.chars.get(column) == Some(&'|'))
    }
}
