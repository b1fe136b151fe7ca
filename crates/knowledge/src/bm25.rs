//! The exact best passages by BM25, found without scoring those that cannot be among them.
//!
//! This is MaxScore. Once the list of the best is full, the common terms alone cannot lift a passage
//! into it, so only the rarer terms' postings are walked, and the common ones' are looked up.

use crate::{
    ranking::{Best, Hit},
    shelf::{PassageNumber, Posting, Shelf},
    terms::Term,
};

const K1: f32 = 1.2;
const B: f32 = 0.75;
/// Of a pasted page, only the rarest terms are searched for.
const MOST_TERMS: usize = 32;

/// All statistics come from `shelves`, so a collection that is not among them changes no score.
pub(crate) fn search(shelves: &[&Shelf], terms: &[Term], limit: usize) -> Vec<Hit> {
    let passages = shelves.iter().map(|shelf| shelf.passages).sum::<u64>() as f32;
    let mean_length = shelves.iter().map(|shelf| shelf.length).sum::<u64>() as f32 / passages;
    let weigh = |term: &Term| {
        let lists = shelves.iter().filter_map(|shelf| shelf.postings(term));
        let holders = lists.map(|postings| u64::from(postings.holders)).sum::<u64>() as f32;
        let rarity = ((passages - holders + 0.5) / (holders + 0.5)).ln_1p();
        (holders > 0.0).then_some(Weight { rarity, mean_length })
    };
    let mut weighted: Vec<_> = terms.iter().filter_map(|term| Some((term, weigh(term)?))).collect();
    weighted.sort_by(|(_, a), (_, b)| b.rarity.total_cmp(&a.rarity));
    weighted.truncate(MOST_TERMS);

    let mut best = Best::new(limit);
    for (index, shelf) in shelves.iter().enumerate() {
        let cursors = weighted.iter().rev().filter_map(|(term, weight)| {
            let postings = shelf.postings(term)?;
            let ceiling = weight.score(postings.greatest_count, postings.least_length);
            Some(Cursor { rest: &postings.list, weight: *weight, ceiling })
        });
        collect(cursors.collect(), shelf, index, &mut best);
    }
    best.into_hits()
}

/// `cursors` are ordered from the commonest term to the rarest.
fn collect(mut cursors: Vec<Cursor>, shelf: &Shelf, index: usize, best: &mut Best) {
    // The most that each term and all commoner ones can add together.
    let ceilings = cursors.iter().scan(0.0, |sum, cursor| {
        *sum += cursor.ceiling;
        Some(*sum)
    });
    let ceilings: Vec<f32> = ceilings.collect();
    loop {
        let floor = best.floor();
        let (common, rare) = cursors.split_at_mut(ceilings.partition_point(|most| *most <= floor));
        let upcoming = rare.iter().filter_map(|cursor| cursor.rest.first());
        let Some(passage) = upcoming.map(|posting| posting.passage).min() else { return };
        let mut score: f32 = rare.iter_mut().rev().map(|cursor| cursor.take(passage)).sum();
        for (cursor, ceiling) in common.iter_mut().zip(&ceilings).rev() {
            if score + ceiling <= floor {
                break;
            }
            cursor.skip_to(passage);
            score += cursor.take(passage);
        }
        if score > floor && shelf.locate(passage).is_some() {
            best.offer(Hit { shelf: index, passage, score });
        }
    }
}

#[derive(Clone, Copy)]
struct Weight {
    rarity: f32,
    mean_length: f32,
}

impl Weight {
    fn score(self, count: u16, length: u16) -> f32 {
        let count = f32::from(count);
        let damping = K1 * (1.0 - B + B * f32::from(length) / self.mean_length);
        self.rarity * count * (K1 + 1.0) / (count + damping)
    }
}

struct Cursor<'a> {
    rest: &'a [Posting],
    weight: Weight,
    ceiling: f32,
}

impl Cursor<'_> {
    fn take(&mut self, passage: PassageNumber) -> f32 {
        match self.rest.split_first() {
            Some((posting, rest)) if posting.passage == passage => {
                self.rest = rest;
                self.weight.score(posting.count, posting.length)
            }
            _ => 0.0,
        }
    }

    /// The target is usually near, so the search widens from here before it narrows.
    fn skip_to(&mut self, passage: PassageNumber) {
        let mut reach = 1;
        while self.rest.get(reach).is_some_and(|posting| posting.passage < passage) {
            reach *= 4;
        }
        let near = &self.rest[..reach.min(self.rest.len())];
        self.rest = &self.rest[near.partition_point(|posting| posting.passage < passage)..];
    }
}
