CREATE SCHEMA app;
CREATE TABLE app.keyed (n integer PRIMARY KEY, c char(10), v varchar(10));
CREATE TABLE app.keyless (c char(10), v varchar(10));
