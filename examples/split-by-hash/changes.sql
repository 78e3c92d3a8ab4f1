INSERT INTO bank.accounts SELECT n, 0, '0000' FROM generate_series(1, 300) AS n;
UPDATE bank.accounts SET id = id + 1000 WHERE id % 10 = 0;
DELETE FROM bank.accounts WHERE id % 7 = 0;

BEGIN;
INSERT INTO bank.postings SELECT id, amount FROM bank.accounts, generate_series(1, 3) AS amount;
UPDATE bank.accounts SET balance = balance + 6;
COMMIT;
