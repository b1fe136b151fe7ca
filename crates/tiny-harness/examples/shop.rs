//! A typed read and a typed write, in an agent that is mounted in an application's own router.
//!
//! Run `cargo run --example shop`, and open the link that it prints. With no model connected, try
//! the commands `/stock` and `/order`.

use std::{
    collections::BTreeMap,
    sync::{Arc, Mutex},
};

use axum::{Router, routing::get};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tiny_harness::{Agent, Tool};

#[derive(Deserialize, JsonSchema)]
struct Everything {}

#[derive(Serialize)]
struct Stock {
    product: String,
    left: u32,
}

#[derive(Deserialize, JsonSchema)]
struct Order {
    /// A product that `stock` lists.
    product: String,
    #[schemars(range(min = 1))]
    quantity: u32,
}

#[derive(Serialize)]
struct Receipt {
    reference: String,
}

#[derive(Clone)]
struct Shop(Arc<Mutex<BTreeMap<String, u32>>>);

impl Shop {
    async fn stock(self, _: Everything) -> Result<Vec<Stock>, String> {
        let shelves = self.0.lock().map_err(|error| error.to_string())?;
        Ok(shelves
            .iter()
            .map(|(product, left)| Stock { product: product.clone(), left: *left })
            .collect())
    }

    async fn order(self, Order { product, quantity }: Order) -> Result<Receipt, String> {
        let mut shelves = self.0.lock().map_err(|error| error.to_string())?;
        let left = shelves.get_mut(&product).ok_or(format!("we sell no {product}"))?;
        *left = left.checked_sub(quantity).ok_or(format!("only {left} are left"))?;
        Ok(Receipt { reference: format!("{product}-{left}") })
    }
}

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    let shop = Shop(Arc::new(Mutex::new([("shelf".into(), 4), ("stool".into(), 17)].into())));
    let till = shop.clone();
    let agent = Agent::builder()
        .name("Shop")
        .instructions("Help people to order furniture. Check the stock first.")
        .tool(Tool::read("stock", "List what is in stock", move |it| shop.clone().stock(it)))
        .tool(
            Tool::write("order", "Order a product", move |it| till.clone().order(it))
                .title("Place an order"),
        )
        .start()
        .await?;

    let app =
        Router::new().route("/", get("The shop's own home page")).nest("/agent", agent.router());
    let address = std::env::args().nth(1).unwrap_or("127.0.0.1:3000".into());
    let listener = tokio::net::TcpListener::bind(address).await?;
    println!("http://{}/agent/ui/", listener.local_addr()?);
    tiny_harness::serve(listener, app, async move {
        let _ = tokio::signal::ctrl_c().await;
        agent.shut_down().await;
    })
    .await?;
    Ok(())
}
