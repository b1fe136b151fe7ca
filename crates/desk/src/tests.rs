//! The desk as an MCP client sees it.

use std::path::Path;

use rmcp::{RoleClient, ServiceExt, model::CallToolRequestParams, service::RunningService};
use serde_json::{Value, json};

use crate::server::Desk;

struct Client(RunningService<RoleClient, ()>);

impl Client {
    async fn connect(folder: &Path) -> Self {
        let (ours, theirs) = tokio::io::duplex(1 << 16);
        let desk = Desk::open(&folder.join("desk.db")).unwrap();
        tokio::spawn(async { desk.serve(theirs).await.unwrap().waiting().await });
        Self(().serve(ours).await.unwrap())
    }

    async fn call(&self, tool: &'static str, arguments: Value) -> Result<Value, String> {
        let arguments = serde_json::from_value(arguments).unwrap();
        let request = CallToolRequestParams::new(tool).with_arguments(arguments);
        let result = self.0.call_tool(request).await.unwrap();
        result.structured_content.ok_or_else(|| result.content[0].as_text().unwrap().text.clone())
    }

    async fn rows(&self, tool: &'static str, arguments: Value) -> Vec<Value> {
        self.call(tool, arguments).await.unwrap()["rows"].as_array().unwrap().clone()
    }
}

#[tokio::test]
async fn filing_a_ticket_is_the_only_write() {
    let folder = tempfile::tempdir().unwrap();
    let tools = Client::connect(folder.path()).await.0.list_all_tools().await.unwrap();
    let writes =
        tools.iter().filter(|t| t.annotations.as_ref().unwrap().read_only_hint != Some(true));
    assert_eq!(writes.map(|tool| &tool.name).collect::<Vec<_>>(), ["file_ticket"]);
}

#[tokio::test]
async fn a_filed_ticket_is_there_after_a_restart() {
    let folder = tempfile::tempdir().unwrap();
    let ticket = json!({ "title": "Leg is loose", "order": "ord 1042", "priority": "high" });
    let filed = Client::connect(folder.path()).await.call("file_ticket", ticket).await;
    assert_eq!(filed, Ok(json!({ "reference": "TCK-107" })));

    let desk = Client::connect(folder.path()).await;
    let open = desk.rows("list_tickets", json!({ "status": "open" })).await;
    assert_eq!(open.len(), 4);
    let fields = ["ticket", "title", "order", "priority"].map(|field| &open[0][field]);
    assert_eq!(fields, ["TCK-107", "Leg is loose", "ORD-1042", "high"]);
}

#[tokio::test]
async fn a_bad_ticket_is_refused_and_not_stored() {
    let folder = tempfile::tempdir().unwrap();
    let desk = Client::connect(folder.path()).await;
    let unknown = desk.call("file_ticket", json!({ "title": "Lost", "order": "ORD-9" })).await;
    assert_eq!(unknown.unwrap_err(), "there is no order \"ORD-9\"; list_orders shows the numbers");
    let blank = desk.call("file_ticket", json!({ "title": " " })).await;
    assert_eq!(blank.unwrap_err(), "a ticket needs a title");
    assert_eq!(desk.rows("list_tickets", json!({})).await.len(), 6);
}

#[tokio::test]
async fn every_report_agrees_with_the_orders() {
    let folder = tempfile::tempdir().unwrap();
    let desk = Client::connect(folder.path()).await;
    let sum = |rows: &[Value], field: &str| -> f64 {
        let kept = rows.iter().filter(|row| row["status"] != "returned");
        kept.map(|row| row[field].as_f64().unwrap()).sum()
    };
    let orders = desk.rows("list_orders", json!({ "limit": 1000 })).await;
    let delayed = desk.rows("list_orders", json!({ "status": "delayed" })).await;
    let revenue = sum(&orders, "total");

    assert_eq!((orders.len(), delayed.len()), (240, 3));
    assert_eq!(desk.call("get_order", json!({ "order": "ORD-1240" })).await.unwrap(), orders[0]);
    assert_eq!(sum(&desk.rows("sales_by_month", json!({})).await, "revenue"), revenue);
    assert_eq!(sum(&desk.rows("sales_by_item", json!({})).await, "revenue"), revenue);
    assert_eq!(
        desk.call("overview", json!({})).await.unwrap(),
        json!({ "open_tickets": 3, "orders_in_progress": 15, "delayed_orders": 3, "revenue": revenue })
    );
}

#[test]
fn the_folder_holds_all_that_its_configuration_names() {
    let (_, config) = crate::files().find(|(path, _)| *path == "tiny-harness.toml").unwrap();
    let config: Value = toml::from_slice(&config).unwrap();
    assert_eq!(config.get("model"), None);

    let lists = ["/agent/skills", "/agent/views", "/knowledge/paths"];
    let folders = lists.iter().flat_map(|key| config.pointer(key).unwrap().as_array().unwrap());
    for named in folders.chain([&config["agent"]["instructions_file"]]) {
        let named = named.as_str().unwrap();
        assert!(crate::files().any(|(path, _)| Path::new(&*path).starts_with(named)), "{named}");
    }
}
