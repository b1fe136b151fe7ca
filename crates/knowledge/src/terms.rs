//! Turns text into the terms that search matches: words without case, accents or endings.

use std::{
    borrow::Cow,
    collections::{BTreeSet, HashMap},
    hash::{BuildHasher, RandomState},
    ops::Range,
    sync::LazyLock,
};

use compact_str::CompactString;
use rust_stemmers::{Algorithm, Stemmer};
use unicode_normalization::UnicodeNormalization;
use unicode_segmentation::UnicodeSegmentation;

/// A stem, as its hash under a key that only this process knows. Among a million stems, the odds
/// that any two share one are 1 in 37 million.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Term(u64);

/// For the lookups that indexing makes once for every word.
pub(crate) type QuickMap<K, V> = HashMap<K, V, foldhash::fast::RandomState>;

/// A longer run between spaces, such as a Chinese sentence, is unlikely to come again.
const LONGEST_REMEMBERED: usize = 24;
const MOST_REMEMBERED: usize = 100_000;

/// Anything longer is encoded data.
const LONGEST_WORD: usize = 80;

/// Words that carry the grammar of a question and not its subject.
const FUNCTION_WORDS: &str = "a about am an and any are as at be been but by can could d did do \
    does for from had has have he her his how i if in into is it its ll m me my of on or our \
    please re s she should so t than that the their them then there these they this those to ve \
    was we were what when where which who whom whose why will with would you your";

/// Most runs between spaces have been seen before, and looking one up is far cheaper than folding,
/// parting and stemming it.
#[derive(Default)]
pub(crate) struct Analyzer {
    runs: QuickMap<CompactString, Range<usize>>,
    /// The terms of `runs`.
    known: Vec<Term>,
}

impl Analyzer {
    pub(crate) fn terms(&mut self, text: &str) -> Vec<Term> {
        if self.runs.len() > MOST_REMEMBERED {
            *self = Self::default();
        }
        let mut terms = Vec::with_capacity(text.len() / 4);
        for run in text.split_ascii_whitespace() {
            if let Some(known) = self.runs.get(run) {
                terms.extend(self.known[known.clone()].iter().copied());
                continue;
            }
            let (start, first) = (terms.len(), self.known.len());
            terms.extend(words(&fold(run)).map(stem));
            if run.len() <= LONGEST_REMEMBERED {
                self.known.extend(&terms[start..]);
                self.runs.insert(run.into(), first..self.known.len());
            }
        }
        terms
    }
}

/// Each term once, in the order of its word, which is the same in every process. Function words
/// count only in a query that has no others.
pub(crate) fn of_query(text: &str) -> Vec<Term> {
    let folded = fold(text);
    let all: BTreeSet<_> = words(&folded).collect();
    let (function, content): (Vec<_>, Vec<_>) =
        all.into_iter().partition(|word| FUNCTION_WORDS.split(' ').any(|known| known == *word));
    let words = if content.is_empty() { function } else { content };
    let mut seen = BTreeSet::new();
    words.into_iter().map(stem).filter(|term| seen.insert(*term)).collect()
}

fn stem(word: &str) -> Term {
    static KEY: LazyLock<RandomState> = LazyLock::new(RandomState::new);
    Term(KEY.hash_one(Stemmer::create(Algorithm::English).stem(word)))
}

fn fold(text: &str) -> String {
    // Accents and soft hyphens. The marks of other scripts are letters, and stay.
    let is_optional = |c: &char| matches!(c, '\u{300}'..='\u{36f}' | '\u{ad}');
    let plain: Cow<str> = match text.is_ascii() {
        true => text.into(),
        false => text.nfkd().filter(|c| !is_optional(c)).nfc().collect(),
    };
    plain.to_lowercase()
}

/// Scripts without spaces give a term for each character and for each pair of neighbours.
fn words(folded: &str) -> impl Iterator<Item = &str> {
    let mut previous = 0..0;
    let with_pairs = folded.unicode_word_indices().flat_map(move |(at, word)| {
        let is_single = word.len() >= 3 && word.chars().nth(1).is_none();
        let joins = is_single && !previous.is_empty() && previous.end == at;
        let pair = joins.then(|| &folded[previous.start..at + word.len()]);
        previous = if is_single { at..at + word.len() } else { 0..0 };
        word.split(|c: char| c.is_ascii_punctuation() || c == '’')
            .chain(pair)
            .chain(korean_stem(word))
    });
    with_pairs.filter(|word| (1..=LONGEST_WORD).contains(&word.len()))
}

/// Korean joins particles to a word's end, and most of its nouns have two syllables.
fn korean_stem(word: &str) -> Option<&str> {
    let (end, _) = word.char_indices().nth(2)?;
    word.starts_with(|c| matches!(c, '가'..='힣')).then(|| &word[..end])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn remembering_runs_changes_no_term() {
        let text = "Café café,\tSO-1042 ΟΔΟΣ \u{301}a\u{a0}b 東京 の倉庫から発送します。\r\n배송은 it’s 1,5 Café";
        let expected: Vec<_> = words(&fold(text)).map(stem).collect();
        let mut analyzer = Analyzer::default();
        assert_eq!([analyzer.terms(text), analyzer.terms(text)], [&expected[..]; 2]);
    }
}
