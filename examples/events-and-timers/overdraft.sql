BEGIN;
UPDATE bank.accounts SET balance = balance + 500 WHERE id = 1;
UPDATE bank.accounts SET balance = balance - 500 WHERE id = 2;
COMMIT;
