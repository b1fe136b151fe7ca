//! The desk's MCP tools. All but `file_ticket` are marked read-only, so only that one is confirmed.

use std::{path::Path, sync::LazyLock};

use parking_lot::Mutex;
use rmcp::{
    Json, ServerHandler,
    handler::server::{router::tool::ToolRouter, wrapper::Parameters},
    tool, tool_handler, tool_router,
};

use crate::{
    DeskError,
    records::{
        Filed, ItemSales, MonthlySales, NewTicket, Order, OrderFilter, OrderNumber, Overview, Rows,
        Ticket, TicketFilter,
    },
    store::{Store, StoreError},
};

/// An `Err` reaches the client as a result with `isError`, which a model can act on.
type Answer<T> = Result<Json<T>, String>;

pub(crate) struct Desk(Mutex<Store>);

impl Desk {
    pub(crate) fn open(path: &Path) -> Result<Self, DeskError> {
        let store = Store::open(path);
        Ok(Self(store.map_err(|cause| DeskError::Database { path: path.into(), cause })?.into()))
    }

    fn answer<T>(&self, query: impl FnOnce(&Store) -> Result<T, StoreError>) -> Answer<T> {
        query(&self.0.lock()).map(Json).map_err(|error| error.to_string())
    }
}

#[tool_router]
impl Desk {
    /// Lists the newest orders.
    #[tool(title = "List orders", annotations(read_only_hint = true))]
    fn list_orders(&self, Parameters(filter): Parameters<OrderFilter>) -> Answer<Rows<Order>> {
        self.answer(|store| store.orders(&filter))
    }

    /// Looks up one order by its number.
    #[tool(title = "Look up an order", annotations(read_only_hint = true))]
    fn get_order(&self, Parameters(number): Parameters<OrderNumber>) -> Answer<Order> {
        self.answer(|store| store.order(&number.order))
    }

    /// Lists support tickets, newest first.
    #[tool(title = "List tickets", annotations(read_only_hint = true))]
    fn list_tickets(&self, Parameters(filter): Parameters<TicketFilter>) -> Answer<Rows<Ticket>> {
        self.answer(|store| store.tickets(&filter))
    }

    /// Gives the revenue of each month, in euros and without returns.
    #[tool(title = "Sales by month", annotations(read_only_hint = true))]
    fn sales_by_month(&self) -> Answer<Rows<MonthlySales>> {
        self.answer(Store::sales_by_month)
    }

    /// Gives the revenue of each item, in euros and without returns, best first.
    #[tool(title = "Sales by item", annotations(read_only_hint = true))]
    fn sales_by_item(&self) -> Answer<Rows<ItemSales>> {
        self.answer(Store::sales_by_item)
    }

    /// Gives the desk's key figures: open tickets, orders under way and revenue to date.
    #[tool(title = "Overview", annotations(read_only_hint = true))]
    fn overview(&self) -> Answer<Overview> {
        self.answer(Store::overview)
    }

    /// Files a support ticket, and returns its number.
    #[tool(title = "File a ticket", annotations(read_only_hint = false, destructive_hint = false))]
    fn file_ticket(&self, Parameters(ticket): Parameters<NewTicket>) -> Answer<Filed> {
        self.answer(|store| store.file(&ticket))
    }
}

/// Without this, every call would build all the tools again.
static TOOLS: LazyLock<ToolRouter<Desk>> = LazyLock::new(Desk::tool_router);

#[tool_handler(router = TOOLS, name = "tiny-harness-desk")]
impl ServerHandler for Desk {}
