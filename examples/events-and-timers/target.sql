CREATE SCHEMA bank;
CREATE TABLE bank.accounts (id integer PRIMARY KEY, balance numeric(12, 2) NOT NULL);
CREATE TABLE bank.scratch (note text);
CREATE TABLE public.runs (event text, at timestamptz DEFAULT clock_timestamp());
