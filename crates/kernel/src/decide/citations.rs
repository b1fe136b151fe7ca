//! The provenance index: numbering passages, and finding the markers that cite them.

use std::ops::Range;

use super::Decision;
use crate::ports::{Citation, Passage};

impl Decision<'_> {
    /// A passage that the task has lately retrieved keeps its number.
    pub(super) fn number(&self, passages: impl Iterator<Item = Passage>) -> Vec<Citation> {
        let index = &self.task.passages;
        let mut next = (index.len() as u32 + 1)..;
        let mut citations: Vec<Citation> = Vec::new();
        for passage in passages {
            if citations.iter().any(|citation| *citation.passage == passage) {
                continue;
            }
            let known = index.at_hand().find(|(_, known)| ***known == passage).map(|(n, _)| *n);
            let n = known.or_else(|| next.next()).unwrap_or(u32::MAX);
            citations.push(Citation { n, passage: passage.into() });
        }
        citations
    }

    /// The retrieved passages that `text` cites, in the order in which it first does.
    pub(super) fn cited_in(&self, text: &str) -> Vec<Citation> {
        let mut citations: Vec<Citation> = Vec::new();
        if self.task.passages.len() > 0 {
            for n in markers(text).flat_map(|(_, numbers)| numbers) {
                let is_new = citations.iter().all(|citation| citation.n != n);
                let passage = self.task.passage(n).filter(|_| is_new).cloned();
                citations.extend(passage.map(|passage| Citation { n, passage }));
            }
        }
        citations
    }

    /// Another task's `text`, which cites `theirs`, with the markers and citations of this one.
    pub(super) fn adopt_citations(
        &self,
        text: &str,
        theirs: &[Citation],
    ) -> (String, Vec<Citation>) {
        let readable =
            theirs.iter().filter(|it| self.task.details.may_read(it.passage.readers.as_deref()));
        let ours = self.number(readable.map(|citation| Passage::clone(&citation.passage)));
        let renumbered = |n: &u32| {
            let passage = &theirs.iter().find(|citation| citation.n == *n)?.passage;
            Some(ours.iter().find(|citation| citation.passage == *passage)?.n.to_string())
        };
        let (mut adopted, mut copied) = (String::new(), 0);
        for (inside, numbers) in markers(text) {
            let (before, known) =
                (&text[copied..inside.start - 1], numbers.iter().filter_map(renumbered));
            let marker = match known.collect::<Vec<_>>() {
                known if !known.is_empty() => format!("[{}]", known.join(", ")),
                // Left as it is, it could cite one of our passages. An index such as `a[1]` stays.
                _ if before.ends_with(' ') => format!("({})", &text[inside.clone()]),
                _ => continue,
            };
            adopted.extend([before, &marker]);
            copied = inside.end + 1;
        }
        (adopted + &text[copied..], ours)
    }
}

/// Each marker such as `[1]` or `[2, 3]`: where its inside is, and its numbers.
fn markers(text: &str) -> impl Iterator<Item = (Range<usize>, Vec<u32>)> {
    text.match_indices('[').filter_map(|(at, _)| {
        let rest = &text[at + 1..];
        let length = rest.find(|c: char| !c.is_ascii_digit() && c != ',' && c != ' ')?;
        let numbers = rest[..length].split(',').map(|number| number.trim().parse().ok());
        let numbers = numbers.collect::<Option<_>>().filter(|_| rest[length..].starts_with(']'))?;
        Some((at + 1..at + 1 + length, numbers))
    })
}
