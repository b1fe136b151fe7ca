//! Matching by meaning, and what happens when the embedder fails.

use std::sync::atomic::Ordering;

use crate::scene::*;

const FILES: &[(&str, &str)] = &[
    ("docs/a.md", "A refund takes a week."),
    ("docs/b.md", "# Care\n\nClean a lantern with vinegar.\n\n## Wicks\n\nTrim them."),
    ("docs/c.md", "Invoice 77813 is overdue."),
];

#[tokio::test]
async fn meaning_and_words_both_find_passages() {
    let folder = Folder::with(FILES);
    assert_eq!(find(&*folder.indexed().await, "my money").await, [""; 0]);

    let library = folder.indexed_with(Some(Thesaurus::named("one"))).await;
    assert_eq!(find(&library, "my money").await, ["docs/a.md"]);
    assert_eq!(find(&library, "77813").await, ["docs/c.md"]);
    assert_eq!(find(&library, "money for a lamp and vinegar").await, ["docs/b.md", "docs/a.md"]);
}

#[tokio::test]
async fn only_new_text_or_a_new_embedder_is_embedded() {
    let folder = Folder::with(FILES);
    let embedded = async |name| {
        let embedder = Thesaurus::named(name);
        let library = folder.indexed_with(Some(embedder.clone())).await;
        let texts = embedder.embedded.lock().clone();
        assert_eq!(find(&library, "lamp").await, ["docs/b.md"]);
        texts
    };
    assert_eq!(embedded("one").await.len(), 4);
    assert_eq!(embedded("one").await, [""; 0]);
    assert_eq!(embedded("two").await.len(), 4);

    folder.write("docs/b.md", FILES[1].1.replace("Trim", "Soak"));
    assert_eq!(embedded("one").await, ["Care › Wicks\nSoak them."]);
}

#[tokio::test]
async fn while_the_embedder_is_down_words_still_match() {
    let folder = Folder::with(FILES);
    let embedder = Thesaurus::named("one");
    embedder.is_down.store(true, Ordering::Relaxed);
    let library = folder.indexed_with(Some(embedder.clone())).await;
    assert_eq!(library.progress().to_string(), "3 documents in 4 passages, 4 still to embed");
    assert_eq!(library.progress().embedding_error.unwrap(), "the embedder is down");
    assert_eq!(find(&library, "refund").await, ["docs/a.md"]);

    embedder.is_down.store(false, Ordering::Relaxed);
    until_found(&library, "my money", &["docs/a.md"]).await;
    library.indexed().await;
    assert_eq!(library.progress().embedding_error, None);
}
