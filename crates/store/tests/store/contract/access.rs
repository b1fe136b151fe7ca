//! Credentials, rate limits and allowances.

use std::time::Duration;

use futures::future::join_all;
use jiff::civil::date;
use kernel::{
    Kind, TaskId,
    ports::{Admission, Commit, Credential, Spend},
};

use crate::scene::{Handle, at, commit};

async fn a_credential_is_found_until_it_is_revoked(a: &Handle, b: &Handle) {
    let credential = |id: &str, kind, created, expires: Option<i64>| Credential {
        id: id.into(),
        participant: "zoë".into(),
        kind,
        created: at(created),
        expires: expires.map(at),
    };
    let (newer, older) =
        (credential("a", Kind::Human, 2, None), credential("b", Kind::Agent, 1, Some(5)));
    a.add_credential([1; 32], newer.clone()).await.unwrap();
    a.add_credential([2; 32], older.clone()).await.unwrap();

    let both = Ok(vec![older.clone(), newer.clone()]);
    assert_eq!(b.credentials(None).await, both);
    assert_eq!(b.credentials(Some(&"zoë".into())).await, both);
    assert_eq!(b.credentials(Some(&"zoe".into())).await, Ok(Vec::new()));
    assert_eq!(b.find_credential([1; 32]).await, Ok(Some(newer)));
    assert_eq!(a.revoke_credential("a").await, Ok(true));
    assert_eq!(a.revoke_credential("a").await, Ok(false));
    assert_eq!(b.find_credential([1; 32]).await, Ok(None));
    assert_eq!(b.find_credential([2; 32]).await, Ok(Some(older)));
}

async fn a_rate_limit_slides_and_counts_only_what_it_admits(a: &Handle, b: &Handle) {
    let wait = |seconds| Admission::RetryAfter(Duration::from_secs(seconds));
    let script = [
        ("alice", 0, Admission::Admitted),
        ("alice", 20, Admission::Admitted),
        ("alice", 30, wait(30)),
        ("bob", 30, Admission::Admitted),
        ("alice", 59, wait(1)),
        ("alice", 60, Admission::Admitted),
        ("alice", 61, wait(19)),
        ("alice", 500, Admission::Admitted),
    ];
    for ((key, second, expected), store) in script.into_iter().zip([a, b].into_iter().cycle()) {
        assert_eq!(store.admit(key, 2, at(second)).await, Ok(expected), "{key} at {second}");
    }
    assert_eq!(a.admit("carol", 0, at(500)).await, Ok(wait(60)));
}

async fn a_rush_gets_no_more_than_the_limit(a: &Handle, b: &Handle) {
    let rush = [a, b].into_iter().cycle().take(40).map(|store| store.admit("key", 7, at(0)));
    let mut admissions = join_all(rush).await;

    admissions.retain(|it| *it != Ok(Admission::RetryAfter(Duration::from_secs(60))));
    assert_eq!(admissions, vec![Ok(Admission::Admitted); 7]);
}

async fn spends_add_up_by_payer_and_day(a: &Handle, b: &Handle) {
    let (monday, tuesday) = (date(2027, 1, 4), date(2027, 1, 5));
    let spends = [
        (a, "alice", monday, 1),
        (b, "alice", monday, 20),
        (a, "bob", monday, 300),
        (b, "alice", tuesday, 4_000),
    ];
    let appends = spends.iter().cycle().take(40).map(|&(store, payer, day, tokens)| {
        let spend = Some(Spend { payer: payer.into(), day, tokens });
        store.append(Commit { spend, ..commit(TaskId::generate(), 1) })
    });
    assert_eq!(join_all(appends).await, vec![Ok(()); 40]);

    assert_eq!(a.spent(Some(&"alice".into()), monday).await, Ok(210));
    assert_eq!(a.spent(None, monday).await, Ok(3_210));
    assert_eq!(b.spent(None, tuesday).await, Ok(40_000));
    assert_eq!(b.spent(Some(&"bob".into()), tuesday).await, Ok(0));
}

super::contract! {
    a_credential_is_found_until_it_is_revoked,
    a_rate_limit_slides_and_counts_only_what_it_admits,
    a_rush_gets_no_more_than_the_limit,
    spends_add_up_by_payer_and_day,
}
