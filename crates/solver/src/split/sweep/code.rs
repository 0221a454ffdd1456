//! Packs margins into less than three bits each, so that they unpack at the speed of copying.
//!
//! Each byte stands for a word of several margins, and the words are the likeliest ones, much as in Tunstall's
//! "Synthesis of Noiseless Compression Codes", 1967. A margin's parity is that of its boxes, so only its half is kept.

use dotzero_core::game::Margin;

/// The margins of the middle game, where nearly all pairs are, lie on a bell curve. These are for their halves.
const MEAN: f64 = 0.4;
const DEVIATION: f64 = 1.5;

const CODES: usize = 256;
/// Unpacking writes so many halves for each word, whatever its length.
pub const LONGEST_WORD: usize = 8;

pub struct Code {
    /// The words of one half come first, from the least half up.
    words: [[i8; LONGEST_WORD]; CODES],
    lengths: [u8; CODES],
    single_words: u8,
    /// For each next half and word: the word that is longer by that half, or else the word of that half alone.
    next_words: Box<[[u8; CODES]; CODES]>,
}

impl Code {
    /// For the margins of positions with at most so many boxes.
    pub fn new(boxes: Margin) -> Code {
        let halves = (-boxes >> 1) as i8..=(boxes >> 1) as i8;
        let density = |half: i8| libm::exp(-0.5 * libm::pow((f64::from(half) - MEAN) / DEVIATION, 2.0));
        let total: f64 = halves.clone().map(density).sum();

        let mut code = Code {
            words: [[0; LONGEST_WORD]; CODES],
            lengths: [0; CODES],
            single_words: halves.len() as u8,
            next_words: Box::new([[0; CODES]; CODES]),
        };
        let mut offers: Vec<NewWord> = halves
            .clone()
            .rev()
            .map(|half| NewWord { stem: None, half, chance: density(half) / total })
            .collect();
        let mut longer_offers = Vec::new();

        for word in 0..=u8::MAX {
            let Some(offer) = offers.pop().or_else(|| take_likeliest(&mut longer_offers)) else { break };
            code.add(word, offer);

            if usize::from(code.lengths[usize::from(word)]) < LONGEST_WORD {
                let longer =
                    |half| NewWord { stem: Some(word), half, chance: offer.chance * density(half) / total };
                longer_offers.extend(halves.clone().map(longer));
            }
        }
        code
    }

    fn add(&mut self, word: u8, NewWord { stem, half, .. }: NewWord) {
        let next_words = &mut self.next_words[usize::from(half as u8)];
        let (mut halves, mut length) = ([0; LONGEST_WORD], 0);

        if let Some(stem) = stem.map(usize::from) {
            next_words[stem] = word;
            (halves, length) = (self.words[stem], self.lengths[stem]);
        } else {
            next_words.fill(word);
        }
        halves[usize::from(length)] = half;
        self.words[usize::from(word)] = halves;
        self.lengths[usize::from(word)] = length + 1;
    }

    /// Appends the longest words that spell the halves of `margins`.
    pub fn pack(&self, margins: &[i8], packed: &mut Vec<u8>) {
        let Some((first, rest)) = margins.split_first() else { return };
        let next_words = |margin: i8| &self.next_words[usize::from((margin >> 1) as u8)];

        let mut end = packed.len();
        packed.resize(end + margins.len(), 0);
        // The last word is the stem of no other, so after it any half begins a new one.
        let mut word = next_words(*first)[CODES - 1];

        // A branch would be mispredicted at most ends of words.
        for &margin in rest {
            packed[end] = word;
            word = next_words(margin)[usize::from(word)];
            end += usize::from(word < self.single_words);
        }
        packed[end] = word;
        packed.truncate(end + 1);
    }

    /// `halves` needs room for `LONGEST_WORD` more than were packed.
    #[inline]
    pub fn unpack(&self, packed: &[u8], halves: &mut [i8]) {
        let mut end = 0;
        for &word in packed {
            halves[end..end + LONGEST_WORD].copy_from_slice(&self.words[usize::from(word)]);
            end += usize::from(self.lengths[usize::from(word)]);
        }
    }
}

/// A word that might get a code: another word and one more half, or a half alone.
#[derive(Clone, Copy)]
struct NewWord {
    stem: Option<u8>,
    half: i8,
    chance: f64,
}

fn take_likeliest(offers: &mut Vec<NewWord>) -> Option<NewWord> {
    let likeliest = (0..offers.len()).max_by(|&a, &b| offers[a].chance.total_cmp(&offers[b].chance))?;
    Some(offers.swap_remove(likeliest))
}
