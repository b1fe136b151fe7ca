//! One collection in memory: its documents, and for each term the passages that hold it.

use std::{
    collections::{BTreeMap, HashMap},
    sync::Arc,
};

use crate::{
    document::Document,
    terms::{Analyzer, Term},
};

/// A document's passages have consecutive numbers, and a later document's are higher.
pub(crate) type PassageNumber = u32;

#[derive(Debug, Clone, Copy)]
pub(crate) struct Posting {
    pub passage: PassageNumber,
    /// How often the passage holds the term.
    pub count: u16,
    /// How many terms the passage holds.
    pub length: u16,
}

pub(crate) struct Postings {
    /// In the order of their passages.
    pub list: Vec<Posting>,
    /// With `least_length`, bounds the score of any posting.
    pub greatest_count: u16,
    pub least_length: u16,
}

/// A document with its terms counted, which is the slow part and needs no lock.
pub(crate) struct Analyzed {
    pub document: Arc<Document>,
    /// Passages are numbered from zero.
    postings: Vec<(Term, Posting)>,
    length: u64,
}

impl Analyzed {
    pub(crate) fn new(document: Arc<Document>, analyzer: &mut Analyzer) -> Self {
        let small = |number: usize| u16::try_from(number).unwrap_or(u16::MAX);
        let (mut postings, mut length) = (Vec::new(), 0);
        for (index, passage) in (0..document.content.spans.len()).zip(0..) {
            let mut terms = analyzer.terms(&document.content.in_context(index));
            terms.sort_unstable();
            length += terms.len() as u64;
            postings.extend(terms.chunk_by(Term::eq).map(|run| {
                (
                    run[0].clone(),
                    Posting { passage, count: small(run.len()), length: small(terms.len()) },
                )
            }));
        }
        Self { document, postings, length }
    }
}

#[derive(Default)]
pub(crate) struct Shelf {
    /// By the number of their first passage. None is without passages.
    documents: BTreeMap<PassageNumber, Arc<Document>>,
    sources: BTreeMap<String, PassageNumber>,
    terms: HashMap<Term, Postings>,
    next: PassageNumber,
    pub passages: u64,
    /// Of all passages together, in terms.
    pub length: u64,
}

impl Shelf {
    /// Adds a document whose source is not on the shelf.
    pub(crate) fn add(&mut self, Analyzed { document, postings, length }: Analyzed) {
        let count = document.content.spans.len() as PassageNumber;
        if self.next.checked_add(count).is_none() {
            self.renumber();
        }
        for (term, posting) in postings {
            let unseen =
                || Postings { list: Vec::new(), greatest_count: 0, least_length: u16::MAX };
            let known = self.terms.entry(term).or_insert_with(unseen);
            known.list.push(Posting { passage: self.next + posting.passage, ..posting });
            known.greatest_count = known.greatest_count.max(posting.count);
            known.least_length = known.least_length.min(posting.length);
        }
        self.sources.insert(document.source.clone(), self.next);
        self.documents.insert(self.next, document);
        self.next += count;
        self.passages += u64::from(count);
        self.length += length;
    }

    pub(crate) fn remove(&mut self, Analyzed { document, postings, length }: Analyzed) {
        let Some(first) = self.sources.remove(&document.source) else { return };
        self.documents.remove(&first);
        let count = document.content.spans.len() as PassageNumber;
        for (term, _) in postings {
            let Some(Postings { list, .. }) = self.terms.get_mut(&term) else { continue };
            let before = |number| list.partition_point(|posting| posting.passage < number);
            list.drain(before(first)..before(first + count));
            if list.is_empty() {
                self.terms.remove(&term);
            }
        }
        self.passages -= u64::from(count);
        self.length -= length;
    }

    /// Numbers are not used again, so a file that is rewritten for months would run them out.
    fn renumber(&mut self) {
        let mut analyzer = Analyzer::new();
        for document in std::mem::take(self).documents.into_values() {
            self.add(Analyzed::new(document, &mut analyzer));
        }
    }

    pub(crate) fn postings(&self, term: &str) -> Option<&Postings> {
        self.terms.get(term)
    }

    /// The document that holds a passage, and the passage's index in it.
    pub(crate) fn locate(&self, passage: PassageNumber) -> Option<(&Document, usize)> {
        let (first, document) = self.documents.range(..=passage).next_back()?;
        Some((document, (passage - first) as usize))
    }

    pub(crate) fn document(&self, source: &str) -> Option<&Arc<Document>> {
        self.documents.get(self.sources.get(source)?)
    }

    /// Sorted.
    pub(crate) fn sources(&self) -> impl Iterator<Item = &String> {
        self.sources.keys()
    }

    pub(crate) fn vectors(&self) -> impl Iterator<Item = (PassageNumber, &[f32])> {
        self.documents.iter().flat_map(|(first, document)| {
            let numbered = document.vectors.iter().zip(*first..);
            numbered.filter_map(|(vector, passage)| Some((passage, &**vector.get()?)))
        })
    }
}
