//! Appending, loading, alarms and purging.

use futures::future::join_all;
use kernel::{
    TaskId,
    ports::{AppendError, Commit, Due, LoadFrom, Log, Query, Spend},
};

use crate::scene::{Handle, at, batch, commit, new_task};

async fn a_log_comes_back_from_any_version_or_its_checkpoint(a: &Handle, b: &Handle) {
    let task = new_task(a, 1).await;
    let log = |checkpoint: Option<&[u8]>, versions: &[u64]| Log {
        checkpoint: checkpoint.map(Vec::from),
        batches: versions.iter().copied().map(batch).collect(),
    };
    assert_eq!(b.load(task, LoadFrom::Checkpoint).await, Ok(log(None, &[1])));
    for (version, checkpoint) in [(2, Some("old")), (3, Some("new\0")), (4, None), (5, None)] {
        let checkpoint = checkpoint.map(Vec::from);
        a.append(Commit { checkpoint, ..commit(task, version) }).await.unwrap();
    }

    assert_eq!(b.version(task).await, Ok(5));
    assert_eq!(b.load(task, LoadFrom::Checkpoint).await, Ok(log(Some(b"new\0"), &[4, 5])));
    assert_eq!(b.load(task, LoadFrom::After(0)).await, Ok(log(None, &[1, 2, 3, 4, 5])));
    assert_eq!(b.load(task, LoadFrom::After(2)).await, Ok(log(None, &[3, 4, 5])));
    assert_eq!(b.load(task, LoadFrom::After(5)).await, Ok(Log::default()));
    assert_eq!(b.version(TaskId::generate()).await, Ok(0));
    assert_eq!(b.load(TaskId::generate(), LoadFrom::Checkpoint).await, Ok(Log::default()));
    assert_eq!(a.signing_key(), b.signing_key());
}

async fn a_refused_commit_leaves_no_trace(a: &Handle, b: &Handle) {
    let (task, day) = (new_task(a, 2).await, jiff::civil::date(2027, 1, 4));
    for (task, version) in [(task, 1), (task, 2), (task, 4), (TaskId::generate(), 2)] {
        let late = Commit {
            checkpoint: Some(vec![1]),
            wake_at: Some(at(0)),
            message: Some(("alice".into(), "m".into())),
            spend: Some(Spend { payer: "alice".into(), day, tokens: 5 }),
            ..commit(task, version)
        };
        assert_eq!(b.append(late).await, Err(AppendError::Conflict));
    }

    let log = Log { checkpoint: None, batches: vec![batch(1), batch(2)] };
    assert_eq!(a.load(task, LoadFrom::Checkpoint).await, Ok(log));
    assert_eq!(a.find_message(&"alice".into(), &"m".into()).await, Ok(None));
    assert_eq!(a.spent(None, day).await, Ok(0));
    assert_eq!(a.due(at(9)).await, Ok(Due::default()));
}

async fn of_racing_appends_one_wins(a: &Handle, b: &Handle) {
    let tasks: Vec<_> = (0..20).map(|_| TaskId::generate()).collect();
    for version in 1..=3 {
        let race = async |task| {
            let rivals = [a, b, a, b].into_iter().zip(0..).map(async |(store, rival)| {
                (rival, store.append(Commit { batch: vec![rival], ..commit(task, version) }).await)
            });
            let mut results = join_all(rivals).await;
            results.retain(|(_, result)| *result != Err(AppendError::Conflict));
            let [(winner, Ok(()))] = results[..] else { panic!("{results:?}") };
            assert_eq!(
                a.load(task, LoadFrom::After(version - 1)).await.unwrap().batches,
                [[winner]]
            );
        };
        join_all(tasks.iter().copied().map(race)).await;
    }
    let of_alice = Query { participant: Some("alice".into()), ..Query::default() };
    assert_eq!(a.list(&of_alice).await.unwrap().total, 20);
}

async fn a_senders_message_is_accepted_once(a: &Handle, b: &Handle) {
    let race = async |(sender, id): (&str, u32)| {
        let message = (sender.into(), format!("m{id}").into());
        let tries = [a, b, a, b].map(async |store| {
            let task = TaskId::generate();
            (task, store.append(Commit { message: Some(message.clone()), ..commit(task, 1) }).await)
        });
        let results = join_all(tries).await;
        let holder = b.find_message(&message.0, &message.1).await.unwrap().unwrap();
        for (task, result) in results {
            let expected =
                if task == holder { Ok(()) } else { Err(AppendError::Duplicate(holder)) };
            assert_eq!((result, a.version(task).await), (expected, Ok((task == holder).into())));
        }
    };
    join_all((0..10).flat_map(|id| [("alice", id), ("bob", id)]).map(race)).await;

    assert_eq!(a.list(&Query::default()).await.unwrap().total, 20);
}

async fn the_newest_commit_says_when_a_task_is_due(a: &Handle, b: &Handle) {
    let mut tasks = Vec::new();
    for (first, then) in [(Some(1), None), (None, Some(10)), (Some(2), Some(30)), (None, Some(20))]
    {
        let task = TaskId::generate();
        a.append(Commit { wake_at: first.map(at), ..commit(task, 1) }).await.unwrap();
        a.append(Commit { wake_at: then.map(at), ..commit(task, 2) }).await.unwrap();
        tasks.push(task);
    }

    assert_eq!(b.due(at(9)).await, Ok(Due { tasks: vec![], next: Some(at(10)) }));
    assert_eq!(b.due(at(10)).await, Ok(Due { tasks: vec![tasks[1]], next: Some(at(20)) }));
    assert_eq!(b.due(at(30)).await.map(|due| (due.tasks.len(), due.next)), Ok((3, None)));
}

async fn a_purge_removes_all_of_a_task_that_has_not_moved(a: &Handle, b: &Handle) {
    let (task, other) = (new_task(a, 1).await, new_task(a, 1).await);
    let (message, checkpoint) = (Some(("alice".into(), "m".into())), Some(vec![1]));
    a.append(Commit { message, checkpoint, wake_at: Some(at(0)), ..commit(task, 2) })
        .await
        .unwrap();

    assert_eq!(b.purge(task, 1).await, Ok(false));
    assert_eq!(b.purge(task, 2).await, Ok(true));
    assert_eq!(b.purge(task, 2).await, Ok(false));

    assert_eq!(a.load(task, LoadFrom::Checkpoint).await, Ok(Log::default()));
    assert_eq!(a.find_message(&"alice".into(), &"m".into()).await, Ok(None));
    assert_eq!(a.due(at(9)).await, Ok(Due::default()));
    assert_eq!(a.append(commit(task, 3)).await, Err(AppendError::Conflict));
    let of_alice = Query { participant: Some("alice".into()), limit: 9, ..Query::default() };
    let page = a.list(&of_alice).await.unwrap();
    assert_eq!((page.total, page.tasks.iter().map(|it| it.task).collect()), (1, vec![other]));
}

super::contract! {
    a_log_comes_back_from_any_version_or_its_checkpoint,
    a_refused_commit_leaves_no_trace,
    of_racing_appends_one_wins,
    a_senders_message_is_accepted_once,
    the_newest_commit_says_when_a_task_is_due,
    a_purge_removes_all_of_a_task_that_has_not_moved,
}
