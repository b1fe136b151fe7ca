//! Each filter of ListTasks, by the number of stored tasks.

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use super::{
    sizes::{briefly, growths, on_both_stores, up_to},
    tasks,
};
use crate::{
    Bench,
    a2a::Page,
    report::Line,
    server::{SYNTHETIC, Server},
};

const WORKS: [(&str, &str); 4] = [
    ("ListTasks of one context, by stored tasks", "ms"),
    ("ListTasks in a rare state, by stored tasks", "ms"),
    ("ListTasks since a date before them all, by stored tasks", "ms"),
    ("A page of ListTasks from the middle, by stored tasks", "ms"),
];

pub async fn filters(bench: &Bench) -> Result<Vec<Line>> {
    on_both_stores(async |store| {
        let server = Server::harness(bench, &format!("{SYNTHETIC}{store}")).await?;
        let mut connection = server.connect().await?;
        let oldest = json!({ "id": connection.new_task().await? }).to_string();
        let oldest: Value = connection.call("CancelTask", &oldest).await?;
        let mut stored = 1;

        let sizes = up_to(bench.size(100_000), async |size| {
            tasks::store(&server, size - std::mem::replace(&mut stored, size)).await?;
            let list = async |filter: Value, expected| {
                let filter = filter.to_string();
                let page = briefly(bench, &server, async |connection| {
                    let page: Page = connection.call("ListTasks", &filter).await?;
                    let found = (page.tasks.len(), page.total_size);
                    ensure!(found == expected, "{filter} found {found:?}, not {expected:?}");
                    Ok(())
                });
                page.await
            };
            let middle = token_after(&server, size / 2).await?;
            Ok([
                list(json!({ "contextId": oldest["contextId"] }), (1, 1)).await?,
                list(json!({ "status": "TASK_STATE_CANCELED" }), (1, 1)).await?,
                list(json!({ "statusTimestampAfter": "2020-01-01T00:00:00Z" }), (50, size)).await?,
                list(json!({ "pageToken": middle }), (50, size)).await?,
            ])
        });
        Ok(growths(WORKS, sizes.await?))
    })
    .await
}

async fn token_after(server: &Server, tasks: usize) -> Result<String> {
    let (mut connection, mut token) = (server.connect().await?, String::new());
    for _ in 0..tasks / 100 {
        let next = json!({ "pageSize": 100, "pageToken": token }).to_string();
        token = connection.call::<Page>("ListTasks", &next).await?.next_page_token;
    }
    Ok(token)
}
