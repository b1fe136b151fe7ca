//! The desk's SQLite database.

use std::path::Path;

use rusqlite::{Connection, Params, Row, TransactionBehavior};
use serde::Serialize;

use crate::records::{
    Filed, ItemSales, MonthlySales, NewTicket, Order, OrderFilter, Overview, Rows, Ticket,
    TicketFilter,
};

#[derive(Debug, thiserror::Error)]
pub(crate) enum StoreError {
    #[error("there is no order {0:?}; list_orders shows the numbers")]
    NoSuchOrder(String),
    #[error("a ticket needs a title")]
    NoTitle,
    #[error("the desk's database failed: {0}")]
    Database(#[from] rusqlite::Error),
}

type Result<T> = std::result::Result<T, StoreError>;

pub(crate) struct Store(Connection);

impl Store {
    pub(crate) fn open(path: &Path) -> rusqlite::Result<Self> {
        let mut connection = Connection::open(path)?;
        // `doctor` may start a second desk at the same moment.
        let setup = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
        if setup.pragma_query_value(None, "user_version", |row| row.get::<_, u32>(0))? == 0 {
            setup.execute_batch(include_str!("sample.sql"))?;
        }
        setup.commit()?;
        Ok(Self(connection))
    }

    pub(crate) fn orders(&self, filter: &OrderFilter) -> Result<Rows<Order>> {
        let sql = "SELECT * FROM sales WHERE status = coalesce(?, status) ORDER BY id DESC LIMIT ?";
        self.rows(sql, (word(&filter.status), filter.limit), order_from)
    }

    pub(crate) fn order(&self, number: &str) -> Result<Order> {
        let found =
            self.rows("SELECT * FROM sales WHERE id = ?", [order_id(number)], order_from)?;
        found.rows.into_iter().next().ok_or_else(|| StoreError::NoSuchOrder(number.into()))
    }

    pub(crate) fn tickets(&self, filter: &TicketFilter) -> Result<Rows<Ticket>> {
        let sql = "SELECT 'TCK-' || id, opened, title, 'ORD-' || order_id, priority, status
                   FROM tickets WHERE status = coalesce(?, status) ORDER BY id DESC";
        self.rows(sql, [word(&filter.status)], |row| {
            let (ticket, opened, title, order, priority, status) = row.try_into()?;
            Ok(Ticket { ticket, opened, title, order, priority, status })
        })
    }

    pub(crate) fn sales_by_month(&self) -> Result<Rows<MonthlySales>> {
        let sql = "SELECT strftime('%Y-%m', placed), sum(total) FROM sales
                   WHERE status != 'returned' GROUP BY 1 ORDER BY 1";
        self.rows(sql, [], |row| Ok(MonthlySales { month: row.get(0)?, revenue: row.get(1)? }))
    }

    pub(crate) fn sales_by_item(&self) -> Result<Rows<ItemSales>> {
        let sql = "SELECT item, sum(total) FROM sales
                   WHERE status != 'returned' GROUP BY 1 ORDER BY 2 DESC";
        self.rows(sql, [], |row| Ok(ItemSales { item: row.get(0)?, revenue: row.get(1)? }))
    }

    pub(crate) fn overview(&self) -> Result<Overview> {
        let sql = "SELECT (SELECT count(*) FROM tickets WHERE status = 'open'),
                          count(*) FILTER (WHERE status NOT IN ('delivered', 'returned')),
                          count(*) FILTER (WHERE status = 'delayed'),
                          total(total) FILTER (WHERE status != 'returned')
                   FROM sales";
        let (open_tickets, orders_in_progress, delayed_orders, revenue) =
            self.0.query_row(sql, [], |row| row.try_into())?;
        Ok(Overview { open_tickets, orders_in_progress, delayed_orders, revenue })
    }

    pub(crate) fn file(&self, ticket: &NewTicket) -> Result<Filed> {
        let NewTicket { title, details, order, priority } = ticket;
        if title.trim().is_empty() {
            return Err(StoreError::NoTitle);
        }
        if !order.trim().is_empty() {
            self.order(order)?;
        }
        self.0.execute(
            "INSERT INTO tickets (title, details, order_id, priority) VALUES (?, ?, ?, ?)",
            (title.trim(), details, order_id(order), word(priority)),
        )?;
        Ok(Filed { reference: format!("TCK-{}", self.0.last_insert_rowid()) })
    }

    fn rows<T>(
        &self,
        sql: &str,
        params: impl Params,
        read: fn(&Row) -> rusqlite::Result<T>,
    ) -> Result<Rows<T>> {
        let mut statement = self.0.prepare_cached(sql)?;
        let rows = statement.query_map(params, read)?.collect::<rusqlite::Result<_>>()?;
        Ok(Rows { rows })
    }
}

fn order_from(row: &Row) -> rusqlite::Result<Order> {
    let (id, placed, item, quantity, total, city, status): (u32, _, _, _, _, _, _) =
        row.try_into()?;
    Ok(Order { order: format!("ORD-{id}"), placed, item, quantity, total, city, status })
}

/// People write `ORD-1042`, `ord 1042` and `#1042`.
fn order_id(number: &str) -> Option<u32> {
    let number = number.trim().to_ascii_uppercase();
    number.trim_start_matches("ORD").trim_start_matches(['-', ' ', '#']).parse().ok()
}

/// A choice as it is stored, which is as it is written in JSON.
fn word(choice: &impl Serialize) -> Option<String> {
    serde_json::to_value(choice).and_then(serde_json::from_value).ok()
}
