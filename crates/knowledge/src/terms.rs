//! Turns text into the terms that search matches: words without case, accents or endings.

use std::{borrow::Cow, collections::HashMap, sync::Arc};

use rust_stemmers::{Algorithm, Stemmer};
use unicode_normalization::UnicodeNormalization;
use unicode_segmentation::UnicodeSegmentation;

pub(crate) type Term = Arc<str>;

/// Anything longer is encoded data.
const LONGEST_WORD: usize = 80;

/// Words that carry the grammar of a question and not its subject.
const FUNCTION_WORDS: &str = "a about am an and any are as at be been but by can could d did do \
    does for from had has have he her his how i if in into is it its ll m me my of on or our \
    please re s she should so t than that the their them then there these they this those to ve \
    was we were what when where which who whom whose why will with would you your";

pub(crate) struct Analyzer {
    stemmer: Stemmer,
    /// Most words have been seen before, and looking one up is cheaper than stemming it.
    stems: HashMap<Box<str>, Term>,
}

impl Analyzer {
    pub(crate) fn new() -> Self {
        Self { stemmer: Stemmer::create(Algorithm::English), stems: HashMap::new() }
    }

    pub(crate) fn terms(&mut self, text: &str) -> Vec<Term> {
        words(&fold(text)).map(|word| self.stem(word)).collect()
    }

    /// Each term once. Function words count only in a query that has no others.
    pub(crate) fn query(&mut self, text: &str) -> Vec<Term> {
        let folded = fold(text);
        let (function, content): (Vec<_>, Vec<_>) =
            words(&folded).partition(|word| FUNCTION_WORDS.split(' ').any(|known| known == *word));
        let words = if content.is_empty() { function } else { content };
        let mut terms: Vec<_> = words.into_iter().map(|word| self.stem(word)).collect();
        terms.sort_unstable();
        terms.dedup();
        terms
    }

    fn stem(&mut self, word: &str) -> Term {
        if let Some(stem) = self.stems.get(word) {
            return stem.clone();
        }
        let stem = Term::from(self.stemmer.stem(word));
        self.stems.insert(word.into(), stem.clone());
        stem
    }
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
