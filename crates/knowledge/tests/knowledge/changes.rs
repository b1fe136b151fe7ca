//! Files that change while the library is open, and the index file between runs.

use std::{fs, sync::Arc};

use kernel::ports::Knowledge;
use serde_json::json;

use crate::scene::*;

#[tokio::test]
async fn files_are_followed_as_they_come_change_and_go() {
    let folder = Folder::with(&[("docs/a.md", "A hammock.")]);
    let library = folder.indexed().await;

    folder.write("docs/a.md", "A lantern.");
    until_found(&library, "lantern", &["docs/a.md"]).await;
    assert_eq!(find(&library, "hammock").await, [""; 0]);

    folder.write("docs/new/deep/b.md", "A kettle.");
    until_found(&library, "kettle", &["docs/new/deep/b.md"]).await;
    fs::rename(folder.path("docs/new"), folder.path("docs/old")).unwrap();
    until_found(&library, "kettle", &["docs/old/deep/b.md"]).await;
    folder.write("docs/old/deep/b.md", "A teapot.");
    until_found(&library, "teapot", &["docs/old/deep/b.md"]).await;

    folder.write("docs/.gitignore", "old/\n");
    until_found(&library, "teapot", &[]).await;
    fs::remove_file(folder.path("docs/a.md")).unwrap();
    until_found(&library, "lantern", &[]).await;
    library.indexed().await;
    assert_eq!(library.progress().to_string(), "0 documents in 0 passages");
}

#[tokio::test]
async fn a_folder_or_file_that_is_replaced_whole_is_still_followed() {
    let folder = Folder::with(&[("docs/a.md", "A hammock."), ("faq.md", "A kettle.")]);
    let library = folder.open(json!({ "paths": ["docs", "faq.md"] }), None).unwrap();
    until_found(&library, "hammock", &["docs/a.md"]).await;

    fs::remove_dir_all(folder.path("docs")).unwrap();
    until_found(&library, "hammock", &[]).await;
    for word in ["lantern", "bench"] {
        folder.write("docs/b.md", word);
        until_found(&library, word, &["docs/b.md"]).await;
    }

    folder.write("faq.tmp", "A teapot.");
    fs::rename(folder.path("faq.tmp"), folder.path("faq.md")).unwrap();
    until_found(&library, "teapot", &["faq.md"]).await;
    folder.write("faq.md", "A saucer.");
    until_found(&library, "saucer", &["faq.md"]).await;
}

#[tokio::test]
async fn an_unchanged_file_is_not_read_again() {
    let folder =
        Folder::with(&[("docs/a.md", "Oak a."), ("docs/b.md", "Oak b."), ("docs/c.md", "Oak c.")]);
    folder.indexed().await;
    let index = rusqlite::Connection::open(folder.path("index.db")).unwrap();
    index.execute("UPDATE documents SET content = replace(content, 'Oak', 'Elm')", []).unwrap();
    folder.write("docs/b.md", "Ash b!!");
    fs::remove_file(folder.path("docs/c.md")).unwrap();

    let library = folder.indexed().await;
    assert_eq!(library.read("docs/a.md", &[]).await.unwrap().text, "Elm a.");
    assert_eq!(library.read("docs/b.md", &[]).await.unwrap().text, "Ash b!!");
    assert_eq!(index.query_row("SELECT count(*) FROM documents", [], |row| row.get(0)), Ok(2));
}

#[tokio::test]
async fn several_libraries_share_one_index_file() {
    let folder = Folder::with(&[("docs/a.md", "A hammock.")]);
    let libraries = [(); 3].map(|()| folder.open(json!({ "paths": ["docs"] }), None).unwrap());
    for word in ["lantern", "kettle"] {
        folder.write("docs/a.md", word);
        for library in &libraries {
            until_found(library, word, &["docs/a.md"]).await;
        }
    }
}

#[tokio::test]
async fn a_damaged_index_file_is_built_again() {
    let folder =
        Folder::with(&[("docs/a.md", "A hammock."), ("index.db", &"Not SQLite. ".repeat(99))]);
    assert_eq!(find(&*folder.indexed().await, "hammock").await, ["docs/a.md"]);
    assert!(fs::read(folder.path("index.db")).unwrap().starts_with(b"SQLite format 3"));
}

#[tokio::test]
async fn dropping_the_library_ends_its_thread() {
    let folder = Folder::with(&[("docs/a.md", "A hammock.")]);
    let embedder = Thesaurus::named("one");
    drop(folder.indexed_with(Some(embedder.clone())).await);
    until("the thread to let go", async || Arc::strong_count(&embedder) == 1).await;
}
