//! Matching by words.

use kernel::ports::Knowledge;
use serde_json::json;

use crate::scene::*;

#[tokio::test]
async fn words_match_whatever_their_form() {
    let folder = Folder::with(&[
        ("docs/a.md", "Hammocks can be returned to the Café."),
        ("docs/b.md", "Set tool_timeout for order SO-1042, the oﬃce's own."),
        ("docs/c.md", "東京の倉庫から発送します。"),
        ("docs/d.md", "Ask IT. 京都と東北。"),
        ("docs/e.md", "Доставка бесплатна. 배송은 무료입니다."),
    ]);
    let library = folder.indexed().await;
    let cases = [
        ("Can I return a hammock?", "docs/a.md"),
        ("CAFE", "docs/a.md"),
        ("what’s the timeout?", "docs/b.md"),
        ("1042", "docs/b.md"),
        ("office", "docs/b.md"),
        ("東京", "docs/c.md"),
        ("it", "docs/d.md"),
        ("доставка", "docs/e.md"),
        ("배송", "docs/e.md"),
    ];
    for (query, source) in cases {
        assert_eq!(
            find(&library, query).await.first().map(String::as_str),
            Some(source),
            "{query}"
        );
    }
    for query in ["", " \"(* -", "Is there a zebra?", "NEAR(x y) \0", &"ü ".repeat(100_000)] {
        assert_eq!(find(&library, query).await, [""; 0]);
    }
    assert_eq!(library.search("hammock", 0, &[]).await.unwrap(), []);
}

#[tokio::test]
async fn a_search_at_the_start_waits_for_the_files() {
    let folder = Folder::with(&[("docs/a.md", "A hammock.")]);
    let library = folder.open(json!({ "paths": ["docs"] }), None).unwrap();
    assert_eq!(find(&library, "hammock").await, ["docs/a.md"]);
}

/// BM25 as the textbook has it. A document's name is one more term.
fn score(documents: &[Vec<String>], document: &[String], query: &[String]) -> f64 {
    let total = documents.len() as f64;
    let mean = documents.iter().map(|words| words.len() + 1).sum::<usize>() as f64 / total;
    let term_score = |term: &String| {
        let holders = documents.iter().filter(|words| words.contains(term)).count() as f64;
        let count = document.iter().filter(|word| *word == term).count() as f64;
        let damping = 1.2 * (0.25 + 0.75 * (document.len() + 1) as f64 / mean);
        (1.0 + (total - holders + 0.5) / (holders + 0.5)).ln() * count * 2.2 / (count + damping)
    };
    query.iter().map(term_score).sum()
}

#[tokio::test]
async fn skipping_passages_never_changes_the_best_ones() {
    let mut random = fastrand::Rng::with_seed(7);
    let mut words = |most| -> Vec<String> {
        (0..random.usize(1..most))
            .map(|_| format!("w{}", 80f64.powf(random.f64()) as u32))
            .collect()
    };
    let folder = Folder::with(&[]);
    let name = |n: usize| format!("{}/{n}.txt", ["docs", "more"][n % 2]);
    let mut documents: Vec<_> = (0..120).map(|_| words(40)).collect();
    documents.iter().enumerate().for_each(|(n, text)| folder.write(&name(n), text.join(" ")));
    let library = folder.open(json!({ "paths": ["docs", "more"] }), None).unwrap();
    library.indexed().await;

    // The index must be as exact after edits as when it is new.
    for n in (0..120).filter(|n| n % 7 != 0) {
        documents[n] = words(40);
        folder.write(&name(n), documents[n].join(" "));
    }
    for (n, words) in documents.iter().enumerate() {
        let is_current =
            async || library.read(&name(n), &[]).await.is_ok_and(|d| d.text == words.join(" "));
        until("an edit", is_current).await;
    }

    for _ in 0..40 {
        let mut query = words(7);
        query.sort();
        query.dedup();
        let mut expected: Vec<_> = documents.iter().map(|d| score(&documents, d, &query)).collect();
        expected.retain(|score| *score > 0.0);
        expected.sort_by(|a, b| b.total_cmp(a));
        let found = library.search(&query.join(" "), 5, &[]).await.unwrap();
        assert_eq!(found.len(), expected.len().min(5));
        for (passage, best) in found.iter().zip(expected) {
            let words: Vec<_> = passage.text.split(' ').map(str::to_owned).collect();
            assert!((score(&documents, &words, &query) - best).abs() < 1e-4, "{query:?}");
        }
    }
}

#[tokio::test]
async fn equal_passages_rank_in_the_order_of_their_files() {
    let folder = Folder::with(&[]);
    let names: Vec<_> = (10..50).map(|n| format!("docs/{n}.txt")).collect();
    names.iter().for_each(|name| folder.write(name, "A hammock."));
    let found = folder.indexed().await.search("hammock", 99, &[]).await.unwrap();
    assert_eq!(found.into_iter().map(|passage| passage.source).collect::<Vec<_>>(), names);
}
