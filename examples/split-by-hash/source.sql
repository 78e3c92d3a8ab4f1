CREATE SCHEMA bank;
CREATE TABLE bank.accounts (id integer PRIMARY KEY, balance integer, pin text);
CREATE TABLE bank.postings (account integer, amount integer);
