-- The desk's tables, and a year of made-up trade that ends on the day the database is created.

CREATE TABLE items (id INTEGER PRIMARY KEY, name TEXT NOT NULL, cents INTEGER NOT NULL) STRICT;

CREATE TABLE orders (
    id INTEGER PRIMARY KEY,
    placed TEXT NOT NULL,
    item INTEGER NOT NULL REFERENCES items,
    quantity INTEGER NOT NULL,
    city TEXT NOT NULL,
    status TEXT NOT NULL
) STRICT;

CREATE TABLE tickets (
    id INTEGER PRIMARY KEY,
    opened TEXT NOT NULL DEFAULT (date()),
    title TEXT NOT NULL,
    details TEXT NOT NULL DEFAULT '',
    order_id INTEGER REFERENCES orders,
    priority TEXT NOT NULL,
    status TEXT NOT NULL DEFAULT 'open'
) STRICT;

CREATE VIEW sales AS
SELECT orders.id, placed, name AS item, quantity, quantity * cents / 100.0 AS total, city, status
FROM orders JOIN items ON items.id = orders.item;

INSERT INTO items VALUES
    (0, 'Oak shelf', 8900),
    (1, 'Walnut desk', 34900),
    (2, 'Pine stool', 4550),
    (3, 'Brass lamp', 12900),
    (4, 'Ash bench', 21900),
    (5, 'Cork board', 2450);

-- `dice` is a fixed pseudo-random sequence, so every copy of the example has the same orders.
WITH RECURSIVE rolls (n, dice) AS (
    VALUES (1, 4711)
    UNION ALL SELECT n + 1, dice * 48271 % 2147483647 FROM rolls WHERE n < 240
)
INSERT INTO orders SELECT
    1000 + n,
    -- The days between orders shrink, so the shop grows.
    date('now', format('-%d days', (240 - n) * (600 - n) / 400)),
    dice % 6,
    1 + dice / 7 % 3,
    '["Lisbon", "Oslo", "Ghent", "Turin", "Leipzig", "Cork", "Tartu"]' ->> (dice / 100 % 7),
    CASE
        WHEN n > 235 THEN 'processing'
        WHEN n IN (221, 226, 230) THEN 'delayed'
        WHEN n > 227 THEN 'shipped'
        WHEN n % 30 = 0 THEN 'returned'
        ELSE 'delivered'
    END
FROM rolls;

INSERT INTO tickets (id, opened, title, order_id, priority, status) VALUES
    (101, date('now', '-58 days'), 'Wrong colour delivered', 1180, 'normal', 'closed'),
    (102, date('now', '-40 days'), 'Screws missing from the box', 1194, 'low', 'closed'),
    (103, date('now', '-21 days'), 'Refund has not arrived', 1210, 'high', 'closed'),
    (104, date('now', '-9 days'), 'Corner dented in transit', 1218, 'normal', 'open'),
    (105, date('now', '-5 days'), 'Invoice needs a VAT number', 1224, 'low', 'open'),
    (106, date('now', '-2 days'), 'No tracking update for a week', 1221, 'high', 'open');

PRAGMA user_version = 1;
