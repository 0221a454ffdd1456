//! Training rows in memory, packed to about 50 bytes each on 5x5.

use dotzero_core::game::{Board, Line, LineSet, Margin, Position, Side};
use dotzero_engine::rows::Row;
use dotzero_network::{Example, LineLabels};

/// A value from -1 to 1 is kept as a whole number of these steps.
const VALUE_STEPS: f32 = 127.0;
const NO_VALUE: i8 = i8::MIN;

/// Rows end to end. Each is a [`Header`], the free lines as bits, and a label of one byte for each free line.
#[derive(Default)]
pub struct PackedRows {
    bytes: Vec<u8>,
    /// Where in `bytes` each row begins.
    starts: Vec<usize>,
}

impl PackedRows {
    pub fn len(&self) -> usize {
        self.starts.len()
    }

    /// Adds a row, if it has something to learn from.
    pub fn push(&mut self, row: &Row) -> bool {
        let position = row.position();
        if position.is_over() {
            return false;
        }
        let Some(margin) = row.margin else { return false };
        let labels = match (&row.margins, &row.policy) {
            (Some(margins), _) => pack_margins(margins, margin),
            (None, Some(policy)) => pack_policy(policy, position),
            (None, None) => return false,
        };

        let header = Header {
            board: position.board(),
            has_margins: row.margins.is_some(),
            margin,
            movers_boxes: position.score()[0],
            // A proof outranks the search's opinion.
            value: if row.exact { None } else { row.search_value },
        };

        self.starts.push(self.bytes.len());
        self.bytes.extend(header.to_bytes());
        self.bytes.extend(position.free().to_bytes(header.board));
        self.bytes.extend(labels);
        true
    }

    pub(super) fn get(&self, index: usize) -> Example {
        let row = &self.bytes[self.starts[index]..];
        let (header, rest) = row.split_first_chunk().expect("a row begins with its header");
        let header = Header::from_bytes(*header);

        let (free, rest) = rest.split_at(header.board.line_count().div_ceil(8));
        let unscored = Position::unscored(header.board, LineSet::from_bytes(free));
        let closed_boxes = unscored.score()[1];
        let score = [header.movers_boxes, closed_boxes - header.movers_boxes];
        let position = unscored.with_score(score, Side::A).expect("packed from a real score");

        let labels = &rest[..position.free_count()];
        let lines =
            if header.has_margins { unpack_margins(labels, header.margin) } else { unpack_policy(labels) };
        Example { position, margin: header.margin, value: header.value, lines, worth: Default::default() }
    }

    pub(super) fn as_bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub(super) fn shrink_to_fit(&mut self) {
        self.bytes.shrink_to_fit();
    }
}

/// The part of a packed row that is equally long on every board.
struct Header {
    board: Board,
    /// Whether the labels are exact margins, and not a policy.
    has_margins: bool,
    margin: Margin,
    movers_boxes: usize,
    value: Option<f32>,
}

impl Header {
    const BYTES: usize = 8;

    fn to_bytes(&self) -> [u8; Header::BYTES] {
        let width = self.board.width() as u8;
        let height = self.board.height() as u8;
        let has_margins = u8::from(self.has_margins);
        let [margin_low, margin_high] = (self.margin as i16).to_le_bytes();
        let [boxes_low, boxes_high] = (self.movers_boxes as u16).to_le_bytes();
        let value = self.value.map_or(NO_VALUE, |value| (value * VALUE_STEPS).round() as i8) as u8;

        [width, height, has_margins, margin_low, margin_high, boxes_low, boxes_high, value]
    }

    fn from_bytes(bytes: [u8; Header::BYTES]) -> Header {
        let [width, height, has_margins, margin_low, margin_high, boxes_low, boxes_high, value] = bytes;

        Header {
            board: Board::new(width.into(), height.into()).expect("packed from a real board"),
            has_margins: has_margins == 1,
            margin: i16::from_le_bytes([margin_low, margin_high]).into(),
            movers_boxes: u16::from_le_bytes([boxes_low, boxes_high]).into(),
            value: match value as i8 {
                NO_VALUE => None,
                steps => Some(f32::from(steps) / VALUE_STEPS),
            },
        }
    }
}

/// The boxes that each line loses against the best. A box lost is two of margin.
fn pack_margins(margins: &[(Line, Margin)], best: Margin) -> Vec<u8> {
    margins.iter().map(|&(_, margin)| ((best - margin) / 2).min(255) as u8).collect()
}

fn unpack_margins(labels: &[u8], best: Margin) -> LineLabels {
    LineLabels::Margins(labels.iter().map(|&boxes_lost| best - 2 * Margin::from(boxes_lost)).collect())
}

/// Each free line's weight, scaled so that the largest is 255.
fn pack_policy(policy: &[(Line, f32)], position: &Position) -> Vec<u8> {
    let mut weights = vec![0.0; position.board().line_count()];
    for &(line, weight) in policy {
        weights[line.index()] += weight;
    }

    let largest = weights.iter().copied().fold(0.0, f32::max);
    position.free_lines().map(|line| (weights[line.index()] / largest * 255.0).round() as u8).collect()
}

fn unpack_policy(labels: &[u8]) -> LineLabels {
    let sum: f32 = labels.iter().map(|&weight| f32::from(weight)).sum();
    LineLabels::Shares(labels.iter().map(|&weight| f32::from(weight) / sum).collect())
}

#[cfg(test)]
pub(super) mod tests {
    use super::*;

    pub fn solved_rows() -> Vec<Row> {
        let rows = crate::dataset::open_set("large").unwrap().into_bare_rows();
        rows.map(Result::unwrap).collect()
    }

    pub fn pack(rows: &[Row]) -> PackedRows {
        let mut packed = PackedRows::default();
        for row in rows {
            assert!(packed.push(row));
        }
        packed
    }

    #[test]
    fn rows_come_back_as_they_went_in() {
        let mut rows = solved_rows();

        // The first row becomes a searched one. The second gets a value beside its proof.
        let free: Vec<Line> = rows[0].position().free_lines().collect();
        rows[0].margins = None;
        rows[0].exact = false;
        rows[0].policy = Some(vec![(free[2], 0.75), (free[0], 0.25)]);
        rows[0].search_value = Some(-1.0);
        rows[1].search_value = Some(0.0);

        let packed = pack(&rows);

        for (index, row) in rows.iter().enumerate() {
            let example = packed.get(index);
            assert_eq!(example.position.free(), row.position().free());
            assert_eq!(example.position.score(), row.position().score());
            assert_eq!(Some(example.margin), row.margin);
            assert_eq!(example.value, (index == 0).then_some(-1.0), "a proof outranks a value");

            match (example.lines, &row.margins) {
                (LineLabels::Shares(shares), None) => assert_eq!(shares[..4], [0.25, 0.0, 0.75, 0.0]),
                (labels, known) => {
                    let margins = known.iter().flatten().map(|&(_, margin)| margin).collect();
                    assert_eq!(labels, LineLabels::Margins(margins));
                }
            }
        }
    }
}
