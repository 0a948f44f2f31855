CREATE TABLE offers (
    id INTEGER PRIMARY KEY,
    customer_id INTEGER NOT NULL REFERENCES customers (id),
    valid_until TEXT NOT NULL, -- YYYY-MM-DD
    state TEXT NOT NULL DEFAULT 'open' -- open, accepted or expired
);
