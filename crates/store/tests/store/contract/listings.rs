//! Lists, compared with a filter over everything that was committed.

use std::cmp::Reverse;

use futures::future::join_all;
use kernel::{
    State, TaskId,
    ports::{Commit, Listing, Query},
};

use crate::scene::{Handle, at, commit, listing};

/// Tasks that change state, gain people and tie on time, and how each is listed in the end.
async fn populate(a: &Handle, b: &Handle) -> Vec<Listing> {
    let people = ["alice", "bob", "zoë\0'"];
    let life = async |n: usize| {
        let (task, context) = (TaskId::generate(), ["one", "twö\0"][n % 2]);
        let listed = |people, state: usize, updated: usize| Listing {
            context: context.into(),
            ..listing(task, people, State::ALL[state % 7], updated as i64 % 9)
        };
        let (first, all) = (&people[n % 3..][..1], &people[n % 3..]);
        let steps = [listed(first, n, n), listed(all, n, n), listed(all, n / 2, n * 5)];
        let (steps, stores) = (&steps[..=n / 3 % 3], [a, b].into_iter().cycle().skip(n));
        for ((listing, version), store) in steps.iter().zip(1..).zip(stores) {
            let listing = Some(listing.clone());
            store.append(Commit { listing, ..commit(task, version) }).await.unwrap();
        }
        a.append(commit(task, steps.len() as u64 + 1)).await.unwrap();
        steps[steps.len() - 1].clone()
    };
    let mut all = join_all((0..60).map(life)).await;
    all.sort_by_key(|it| Reverse((it.updated, it.task)));
    all
}

fn queries() -> Vec<Query> {
    let some_states = vec![State::Working, State::Failed, State::AwaitingMessage];
    let mut queries = Vec::new();
    for participant in [None, Some("alice"), Some("zoë\0'"), Some("nobody")] {
        for context in [None, Some("twö\0")] {
            for states in [None, Some(some_states.clone()), Some(Vec::new())] {
                queries.extend([None, Some(at(1)), Some(at(4)), Some(at(99))].map(|since| Query {
                    participant: participant.map(Into::into),
                    context: context.map(Into::into),
                    states: states.clone(),
                    since,
                    after: None,
                    limit: 7,
                }));
            }
        }
    }
    queries
}

async fn every_filter_pages_through_what_matches_it(a: &Handle, b: &Handle) {
    let all = populate(a, b).await;
    for mut query in queries() {
        let mut expected = all.clone();
        expected.retain(|it| {
            query.participant.as_ref().is_none_or(|id| it.details.participant(id).is_some())
                && query.context.as_ref().is_none_or(|context| *context == it.context)
                && query.states.as_ref().is_none_or(|states| states.contains(&it.state))
                && query.since.is_none_or(|since| it.updated >= since)
        });
        for tasks in expected.chunks(query.limit).chain([&[][..]]) {
            let page = b.list(&query).await.unwrap();
            assert_eq!((&page.tasks[..], page.total), (tasks, expected.len() as u64), "{query:?}");
            query.after = tasks.last().map(|last| (last.updated, last.task));
        }
    }
}

super::contract! {
    every_filter_pages_through_what_matches_it,
}
