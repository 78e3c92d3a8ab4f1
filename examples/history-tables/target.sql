CREATE SCHEMA history;
CREATE TABLE history.keyless (
    c char(10),
    v varchar(10),
    committed_at timestamp NOT NULL,
    csn bigint NOT NULL,
    seq bigint NOT NULL,
    operation text NOT NULL,
    image text NOT NULL
);
CREATE TABLE history.keyed (n integer, LIKE history.keyless);
