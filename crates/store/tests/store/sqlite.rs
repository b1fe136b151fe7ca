//! What is particular to the file: its lock, its format and its backup.

use std::{fs, os::unix::fs::PermissionsExt, path::Path};

use kernel::ports::{LoadFrom, Query};
use store::{OpenError, ServerLock, back_up};

use crate::scene::{Handle, batch, join, new_task, refusal};

fn url(file: &Path) -> String {
    format!("sqlite:{}", file.display())
}

#[test]
fn a_second_server_is_told_where_the_first_is_under_any_name_of_the_file() {
    let folder = tempfile::tempdir().unwrap();
    let (file, alias) = (folder.path().join("harness.db"), folder.path().join("alias.db"));
    fs::write(&file, "").unwrap();
    std::os::unix::fs::symlink(&file, &alias).unwrap();
    let first = ServerLock::acquire(&file).unwrap();
    first.announce("http://127.0.0.1:7").unwrap();

    for name in [&file, &alias] {
        let Err(OpenError::InUse { url, .. }) = ServerLock::acquire(name) else {
            panic!("it is free")
        };
        assert_eq!(url.as_deref(), Some("http://127.0.0.1:7"));
    }
    drop(first);
    assert_eq!(ServerLock::announced(&file), None);
}

#[tokio::test]
async fn a_file_that_is_newer_or_not_ours_is_refused_untouched() {
    let folder = tempfile::tempdir().unwrap();
    let ours = format!("PRAGMA application_id = {};", i32::from_be_bytes(*b"tiny"));
    let cases = [
        (format!("{ours} PRAGMA user_version = 2"), "has format 2, and this release reads up to 1"),
        (String::new(), "is a database of some other program"),
    ];
    for (case, (header, complaint)) in cases.into_iter().enumerate() {
        let file = folder.path().join(format!("{case}.db"));
        let sql = format!("CREATE TABLE later (x); {header}");
        rusqlite::Connection::open(&file).unwrap().execute_batch(&sql).unwrap();
        let before = fs::read(&file).unwrap();

        let refusal = refusal(&url(&file)).await;

        assert!(refusal.contains(complaint), "{refusal}");
        assert_eq!(fs::read(&file).unwrap(), before);
    }
}

#[tokio::test]
async fn a_backup_made_during_appends_holds_all_that_came_before_it() {
    let folder = tempfile::tempdir().unwrap();
    let (file, copy) = (folder.path().join("harness.db"), folder.path().join("new/copy.db"));
    let store: Handle = join(&url(&file)).await;
    let early = new_task(&store, 3).await;

    let paths = (file.clone(), copy.clone());
    let backup = tokio::task::spawn_blocking(move || back_up(&paths.0, &paths.1));
    while !backup.is_finished() {
        new_task(&store, 2).await;
    }
    backup.await.unwrap().unwrap();

    assert_eq!(copy.metadata().unwrap().permissions().mode() & 0o777, 0o600);
    let restored = join(&url(&copy)).await;
    assert_eq!(restored.signing_key(), store.signing_key());
    assert_eq!(
        restored.load(early, LoadFrom::After(0)).await.unwrap().batches,
        [1, 2, 3].map(batch)
    );
    let query = Query { participant: Some("alice".into()), limit: usize::MAX, ..Query::default() };
    let page = restored.list(&query).await.unwrap();
    assert_eq!(page.total, page.tasks.len() as u64);

    let overwrite = back_up(&file, &copy).unwrap_err().to_string();
    assert!(overwrite.ends_with("that file exists; name a new one"), "{overwrite}");
    let missing = back_up(&folder.path().join("typo.db"), &folder.path().join("x")).unwrap_err();
    assert!(missing.to_string().ends_with("the store does not exist"), "{missing}");
}

#[tokio::test]
async fn after_an_orderly_stop_the_file_alone_holds_everything() {
    let folder = tempfile::tempdir().unwrap();
    let (file, copy) = (folder.path().join("harness.db"), folder.path().join("copy.db"));
    let store = join(&url(&file)).await;
    let task = new_task(&store, 1).await;

    store.leave().await;

    assert_eq!(fs::metadata(folder.path().join("harness.db-wal")).unwrap().len(), 0);
    fs::copy(&file, &copy).unwrap();
    assert_eq!(join(&url(&copy)).await.version(task).await, Ok(1));
}
