CREATE SCHEMA shop;
CREATE TABLE shop.customers (
    id integer PRIMARY KEY,
    first_name varchar(20),
    last_name varchar(20),
    phone varchar(20),
    country char(2),
    born_year integer,
    born_month integer,
    born_day integer,
    card_number text
);
CREATE TABLE shop.orders (
    id integer PRIMARY KEY,
    reference text,
    status char(1),
    qty integer,
    price numeric(8, 2),
    coupon text,
    ordered_on date,
    due_on date
);
CREATE TABLE shop.products (sku text PRIMARY KEY, title text, price numeric(8, 2), supplier text);
CREATE TABLE shop.scans (id integer PRIMARY KEY, device bytea, label bytea);
