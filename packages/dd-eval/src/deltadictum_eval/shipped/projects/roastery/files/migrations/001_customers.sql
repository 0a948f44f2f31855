CREATE TABLE customers (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    email TEXT NOT NULL,
    fax TEXT,
    country TEXT NOT NULL DEFAULT 'DE'
);
