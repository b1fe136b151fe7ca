//! Webhooks as leased cursors into a log.

use futures::future::join_all;
use kernel::{
    TaskId,
    ports::{Leased, Webhook},
};

use crate::scene::{Handle, at, commit, new_task, soon};

fn webhook(task: TaskId, owner: &str, id: &str, delivered: u64) -> Webhook {
    Webhook {
        task,
        owner: owner.into(),
        id: id.into(),
        config: vec![0, 255],
        delivered,
        failures: 0,
    }
}

/// Leases at `now` for ten seconds.
async fn lease(store: &Handle, now: i64) -> (Vec<Webhook>, Option<jiff::Timestamp>) {
    let Leased { webhooks, next } = store.lease_webhooks(at(now), at(now + 10), 5).await.unwrap();
    (webhooks, next)
}

async fn webhooks_are_replaced_removed_and_purged(a: &Handle, b: &Handle) {
    let task = new_task(a, 1).await;
    let replacement = Webhook { config: vec![7], ..webhook(task, "bob", "a", 1) };
    let (upper, lower) = (webhook(task, "alice", "Z", 0), webhook(task, "alice", "a", 0));
    for it in [&webhook(task, "bob", "a", 0), &lower, &upper, &replacement] {
        a.put_webhook(it.clone()).await.unwrap();
    }

    assert_eq!(b.webhooks(task).await, Ok(vec![upper.clone(), lower, replacement.clone()]));
    assert_eq!(b.remove_webhook(task, &"alice".into(), "a").await, Ok(true));
    assert_eq!(b.remove_webhook(task, &"alice".into(), "a").await, Ok(false));
    assert_eq!(a.webhooks(task).await, Ok(vec![upper.clone(), replacement]));

    a.purge(task, 1).await.unwrap();
    b.put_webhook(upper.clone()).await.unwrap();
    b.settle_webhook(&upper, at(0)).await.unwrap();
    assert_eq!(b.webhooks(task).await, Ok(vec![]));
    assert_eq!(lease(b, 0).await, (vec![], None));
}

async fn a_webhook_is_leased_while_it_is_behind_and_not_held(a: &Handle, b: &Handle) {
    let task = new_task(a, 1).await;
    let hook = |delivered| webhook(task, "alice", "a", delivered);
    a.put_webhook(hook(1)).await.unwrap();
    soon(a.webhooks_changed()).await;
    assert_eq!(lease(a, 0).await, (vec![], None));

    a.append(commit(task, 2)).await.unwrap();
    soon(a.webhooks_changed()).await;
    assert_eq!(lease(a, 0).await, (vec![hook(1)], Some(at(10))));
    assert_eq!(lease(b, 9).await, (vec![], Some(at(10))));
    assert_eq!(lease(b, 10).await, (vec![hook(1)], Some(at(20))));

    let failed = Webhook { failures: 3, ..hook(1) };
    b.settle_webhook(&failed, at(15)).await.unwrap();
    assert_eq!(lease(a, 14).await, (vec![], Some(at(15))));
    assert_eq!(lease(a, 15).await, (vec![failed], Some(at(25))));

    b.append(commit(task, 3)).await.unwrap();
    a.settle_webhook(&hook(2), at(16)).await.unwrap();
    assert_eq!(lease(b, 16).await, (vec![hook(2)], Some(at(26))));
    b.settle_webhook(&hook(3), at(17)).await.unwrap();
    a.settle_webhook(&hook(1), at(17)).await.unwrap();
    assert_eq!(lease(a, 99).await, (vec![], None));
    assert_eq!(a.webhooks(task).await, Ok(vec![hook(3)]));
}

async fn racing_leases_share_no_webhook_and_miss_none(a: &Handle, b: &Handle) {
    let falls_behind = async |_| {
        let task = new_task(a, 1).await;
        let put = b.put_webhook(webhook(task, "alice", "a", 1));
        assert_eq!(tokio::join!(a.append(commit(task, 2)), put), (Ok(()), Ok(())));
        task
    };
    let mut tasks = join_all((0..18).map(falls_behind)).await;

    let leases = join_all([a, b, a, b].map(|store| lease(store, 0))).await;

    assert!(leases.iter().all(|(webhooks, _)| webhooks.len() <= 5));
    let mut leased: Vec<_> = leases.iter().flat_map(|it| &it.0).map(|it| it.task).collect();
    leased.sort();
    tasks.sort();
    assert_eq!(leased, tasks);
}

super::contract! {
    webhooks_are_replaced_removed_and_purged,
    a_webhook_is_leased_while_it_is_behind_and_not_held,
    racing_leases_share_no_webhook_and_miss_none,
}
