//! What is never indexed, and who may see the rest.

use kernel::{ParticipantId, ports::Knowledge};
use serde_json::json;

use crate::scene::*;

fn people(ids: &[&str]) -> Vec<ParticipantId> {
    ids.iter().copied().map(ParticipantId::from).collect()
}

#[tokio::test]
async fn a_private_collection_exists_only_when_everyone_may_read_it() {
    let folder = Folder::with(&[
        ("docs/a.md", "The salary day."),
        ("docs/hr/pay.md", "A salary of ninety."),
    ]);
    let hr = json!({ "path": "docs/hr", "readers": ["alice", "bob"] });
    let config = json!({ "paths": ["docs"], "collections": { "staff": hr } });
    let library = folder.open(config, None).unwrap();

    for outsiders in [people(&["carol"]), people(&["alice", "carol"]), people(&[])] {
        let found = library.search("salary ninety", 5, &outsiders).await.unwrap();
        assert_eq!(found.iter().map(|p| &p.source).collect::<Vec<_>>(), ["docs/a.md"]);
        let collections = library.collections(&outsiders).await.unwrap();
        assert_eq!(
            collections.into_iter().map(|c| c.documents).collect::<Vec<_>>(),
            [["docs/a.md"]]
        );
        for source in ["staff/pay.md", "docs/hr/pay.md", "docs/../docs/hr/pay.md"] {
            let error = library.read(source, &outsiders).await.unwrap_err();
            assert_eq!(error.0, format!("There is no document {source:?}."));
        }
    }

    let readers = people(&["alice", "bob"]);
    let found = library.search("salary ninety", 5, &readers).await.unwrap();
    assert_eq!(found[0], library.read("staff/pay.md", &readers[..1]).await.unwrap());
    assert_eq!((&found[0].readers, &found[1].readers), (&Some(readers), &None));
}

#[tokio::test]
async fn hidden_and_ignored_files_are_never_indexed() {
    let folder = Folder::with(&[
        (".gitignore", "*.txt\n"),
        ("docs/.gitignore", "drafts/\r\nsecret.md\r\n!.private.md\r\n"),
        ("docs/.private.md", "lamp"),
        ("docs/.notes/a.md", "lamp"),
        ("docs/drafts/a.md", "lamp"),
        ("docs/deep/secret.md", "lamp"),
        ("docs/log.txt", "lamp"),
        ("docs/deep/open.md", "lamp"),
    ]);
    assert_eq!(find(&*folder.indexed().await, "lamp").await, ["docs/deep/open.md"]);
}

#[cfg(unix)]
#[tokio::test]
async fn a_link_leads_nowhere_unless_it_is_the_collection_itself() {
    use std::os::unix::fs::symlink;
    let folder = Folder::with(&[("docs/a.md", "lamp"), ("outside/b.md", "kettle")]);
    symlink(folder.path("outside/b.md"), folder.path("docs/b.md")).unwrap();
    let library = folder.indexed().await;
    assert_eq!(find(&library, "kettle").await, [""; 0]);
    assert!(library.progress().warnings[0].starts_with("docs/b.md: links are not followed"));

    symlink(folder.path("outside"), folder.path("current")).unwrap();
    let library = folder.open(json!({ "paths": ["current"] }), None).unwrap();
    assert_eq!(find(&library, "kettle").await, ["current/b.md"]);
}

#[cfg(unix)]
#[tokio::test]
async fn only_its_owner_can_read_the_index() {
    use std::os::unix::fs::PermissionsExt;
    let folder = Folder::with(&[("docs/a.md", "lamp")]);
    let _library = folder.indexed().await;
    for name in ["index.db", "index.db-wal", "index.db-shm"] {
        assert_eq!(
            folder.path(name).metadata().unwrap().permissions().mode() & 0o777,
            0o600,
            "{name}"
        );
    }
}

#[tokio::test]
async fn collections_are_named_by_their_paths() {
    let folder =
        Folder::with(&[("a/docs/x.md", "x"), ("b/docs/x.md", "x"), ("c/manual/x.md", "x")]);
    let config = json!({ "paths": ["./a/docs/", "b/docs", folder.path("c/manual")] });
    let collections = folder.open(config, None).unwrap().collections(&[]).await.unwrap();
    let sources: Vec<_> = collections.into_iter().flat_map(|c| c.documents).collect();
    assert_eq!(sources, ["a/docs/x.md", "b/docs/x.md", "manual/x.md"]);
}

#[test]
fn a_bad_section_names_its_key() {
    let folder = Folder::with(&[("hr/a.md", "")]);
    let private = |name: &str, path| json!({ name: { "path": path, "readers": ["alice"] } });
    let cases = [
        (json!({ "paths": ["dcos"] }), "knowledge.paths: cannot read"),
        (
            json!({ "paths": ["hr"], "collections": private("x", "./hr/") }),
            "is already in knowledge.paths",
        ),
        (
            json!({ "paths": ["docs"], "collections": private("docs", "hr") }),
            "two collections are called docs",
        ),
    ];
    for (config, words) in cases {
        let error = folder.open(config, None).err().unwrap().to_string();
        assert!(error.contains(words), "{error}");
    }
}
