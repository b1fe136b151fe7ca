//! One collection in memory: its documents, and for each term the passages that hold it.

use std::{collections::BTreeMap, sync::Arc};

use crate::{
    document::Document,
    terms::{Analyzer, QuickMap, Term},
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
    /// In the order of their passages. Those of removed passages stay until they are half of it, so
    /// that removing a document does not move all the postings of its common terms.
    pub list: Vec<Posting>,
    /// How many passages on the shelf hold the term.
    pub holders: u32,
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
                (run[0], Posting { passage, count: small(run.len()), length: small(terms.len()) })
            }));
        }
        Self { document, postings, length }
    }
}

/// By the number of their first passage. None is without passages.
type Documents = BTreeMap<PassageNumber, Arc<Document>>;

#[derive(Default)]
pub(crate) struct Shelf {
    documents: Documents,
    sources: BTreeMap<String, PassageNumber>,
    terms: QuickMap<Term, Postings>,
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
            let unseen = || Postings {
                list: Vec::new(),
                holders: 0,
                greatest_count: 0,
                least_length: u16::MAX,
            };
            let known = self.terms.entry(term).or_insert_with(unseen);
            known.list.push(Posting { passage: self.next + posting.passage, ..posting });
            known.holders += 1;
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
        for (term, _) in postings {
            let Some(Postings { list, holders, .. }) = self.terms.get_mut(&term) else { continue };
            *holders -= 1;
            if *holders == 0 {
                self.terms.remove(&term);
            } else if list.len() > 2 * *holders as usize {
                list.retain(|posting| locate(&self.documents, posting.passage).is_some());
            }
        }
        self.passages -= document.content.spans.len() as u64;
        self.length -= length;
    }

    /// Numbers are not used again, so a file that is rewritten for months would run them out.
    fn renumber(&mut self) {
        let mut analyzer = Analyzer::default();
        for document in std::mem::take(self).documents.into_values() {
            self.add(Analyzed::new(document, &mut analyzer));
        }
    }

    pub(crate) fn postings(&self, term: &Term) -> Option<&Postings> {
        self.terms.get(term)
    }

    /// The document that holds a passage, and the passage's index in it, unless it was removed.
    pub(crate) fn locate(&self, passage: PassageNumber) -> Option<(&Document, usize)> {
        locate(&self.documents, passage)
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

fn locate(documents: &Documents, passage: PassageNumber) -> Option<(&Document, usize)> {
    let (first, document) = documents.range(..=passage).next_back()?;
    let index = (passage - first) as usize;
    (index < document.content.spans.len()).then_some((document, index))
}
