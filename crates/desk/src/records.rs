//! What the desk's tools take and return. The doc comments reach the model, and label the forms.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Deserialize, JsonSchema)]
pub(crate) struct OrderFilter {
    /// Only orders in this state.
    pub status: Option<OrderStatus>,
    /// How many to list, newest first.
    #[serde(default = "default_limit")]
    #[schemars(range(min = 1, max = 1000))]
    pub limit: u32,
}

fn default_limit() -> u32 {
    25
}

#[derive(Deserialize, JsonSchema)]
pub(crate) struct OrderNumber {
    /// The order's number, such as ORD-1042.
    pub order: String,
}

#[derive(Deserialize, JsonSchema)]
pub(crate) struct TicketFilter {
    /// Only tickets in this state.
    pub status: Option<TicketStatus>,
}

#[derive(Deserialize, JsonSchema)]
pub(crate) struct NewTicket {
    /// The problem, in one line.
    #[schemars(length(min = 1, max = 200))]
    pub title: String,
    /// What happened, and what the customer wants.
    #[serde(default)]
    pub details: String,
    /// The order that it concerns, such as ORD-1042.
    #[serde(default)]
    pub order: String,
    /// How soon it needs an answer.
    #[serde(default)]
    pub priority: Priority,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(inline)]
pub(crate) enum OrderStatus {
    Processing,
    Shipped,
    Delayed,
    Delivered,
    Returned,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(inline)]
pub(crate) enum TicketStatus {
    Open,
    Closed,
}

#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(inline)]
pub(crate) enum Priority {
    Low,
    #[default]
    Normal,
    High,
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct Rows<T> {
    pub rows: Vec<T>,
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct Order {
    pub order: String,
    pub placed: String,
    pub item: String,
    pub quantity: u32,
    /// In euros.
    pub total: f64,
    pub city: String,
    pub status: String,
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct Ticket {
    pub ticket: String,
    pub opened: String,
    pub title: String,
    pub order: Option<String>,
    pub priority: String,
    pub status: String,
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct MonthlySales {
    pub month: String,
    /// In euros.
    pub revenue: f64,
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct ItemSales {
    pub item: String,
    /// In euros.
    pub revenue: f64,
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct Overview {
    pub open_tickets: u32,
    pub orders_in_progress: u32,
    pub delayed_orders: u32,
    /// In euros.
    pub revenue: f64,
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct Filed {
    /// The new ticket's number.
    pub reference: String,
}
