INSERT INTO bank.accounts VALUES (1, 100), (2, 50), (3, 0);
UPDATE bank.accounts SET balance = 80 WHERE id = 1;
DELETE FROM bank.accounts WHERE id = 3;
