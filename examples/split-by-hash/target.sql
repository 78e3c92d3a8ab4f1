CREATE SCHEMA bank;
CREATE TABLE bank.accounts (id integer PRIMARY KEY, balance integer, part integer);
CREATE TABLE bank.postings (account integer, amount integer, part integer);
