//! Ranks passages by their words, by their meaning, or by both.

use std::collections::BTreeMap;

use crate::{
    bm25,
    shelf::{PassageNumber, Shelf},
    terms::Term,
};

/// How many passages each ranking puts forward for fusion, at the least.
const CANDIDATES: usize = 50;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Ranking {
    /// BM25.
    Words,
    /// The cosine of embeddings.
    Meaning,
    /// Both, or words alone when there is no embedder or it fails.
    Hybrid,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Hit {
    /// An index into the shelves that were searched.
    pub shelf: usize,
    pub passage: PassageNumber,
    pub score: f32,
}

/// The best hits so far, best first. Of two equals the earlier stays ahead.
pub(crate) struct Best {
    hits: Vec<Hit>,
    limit: usize,
}

impl Best {
    pub(crate) fn new(limit: usize) -> Self {
        Self { hits: Vec::new(), limit }
    }

    /// The score that a hit must beat.
    pub(crate) fn floor(&self) -> f32 {
        self.hits.last().filter(|_| self.hits.len() == self.limit).map_or(0.0, |last| last.score)
    }

    pub(crate) fn offer(&mut self, hit: Hit) {
        if hit.score > self.floor() {
            self.hits.insert(self.hits.partition_point(|other| other.score >= hit.score), hit);
            self.hits.truncate(self.limit);
        }
    }

    pub(crate) fn into_hits(self) -> Vec<Hit> {
        self.hits
    }
}

pub(crate) fn rank(
    shelves: &[&Shelf],
    terms: &[Term],
    vector: Option<&[f32]>,
    limit: usize,
) -> Vec<Hit> {
    let Some(vector) = vector else { return bm25::search(shelves, terms, limit) };
    let candidates = limit.max(CANDIDATES);
    let lists = [bm25::search(shelves, terms, candidates), nearest(shelves, vector, candidates)];

    // Scores are added and not ranks, so that the one passage that holds an order number stays far
    // ahead of many that are somewhat like the question.
    let mut sums = BTreeMap::new();
    for hits in &lists {
        let Some(top) = hits.first() else { continue };
        // What a passage that missed the list may have scored.
        let floor = hits.get(candidates - 1).map_or(0.0, |last| last.score * 0.999);
        for hit in hits {
            *sums.entry((hit.shelf, hit.passage)).or_insert(0.0) +=
                (hit.score - floor) / (top.score - floor);
        }
    }
    let mut best = Best::new(limit);
    for ((shelf, passage), score) in sums {
        best.offer(Hit { shelf, passage, score });
    }
    best.into_hits()
}

fn nearest(shelves: &[&Shelf], query: &[f32], limit: usize) -> Vec<Hit> {
    let mut best = Best::new(limit);
    for (index, shelf) in shelves.iter().enumerate() {
        for (passage, vector) in shelf.vectors().filter(|(_, vector)| vector.len() == query.len()) {
            best.offer(Hit { shelf: index, passage, score: dot(query, vector) });
        }
    }
    best.into_hits()
}

/// Separate sums let the compiler use vector instructions, which one running sum forbids.
fn dot(a: &[f32], b: &[f32]) -> f32 {
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<16>(), b.as_chunks::<16>());
    let mut sums = [0.0; 16];
    for (a, b) in a.iter().zip(b) {
        for ((sum, a), b) in sums.iter_mut().zip(a).zip(b) {
            *sum += a * b;
        }
    }
    sums.into_iter().chain(a_rest.iter().zip(b_rest).map(|(a, b)| a * b)).sum()
}

/// The same direction with length one, so that a dot product is a cosine.
pub(crate) fn unit(vector: &[f32]) -> Box<[f32]> {
    let length = dot(vector, vector).sqrt().max(f32::MIN_POSITIVE);
    vector.iter().map(|part| part / length).collect()
}
