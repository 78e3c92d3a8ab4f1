CREATE SCHEMA dw;
CREATE TABLE dw.customers (
    id integer PRIMARY KEY, name text, phone text, market text, born date, loaded_at timestamp);
CREATE TABLE dw.orders (
    id integer PRIMARY KEY,
    serial integer,
    status text,
    size text,
    total numeric(10, 2),
    tax numeric(12, 4),
    coupon text,
    days_allowed integer
);
CREATE TABLE dw.big_orders (id integer PRIMARY KEY, qty integer);
CREATE TABLE dw.products (sku text PRIMARY KEY, title text, withdrawn boolean);
CREATE TABLE dw.price_log (sku text, price numeric(8, 2), operation text);
CREATE TABLE dw.scans (id integer PRIMARY KEY, device integer, label text);
