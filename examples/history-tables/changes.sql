INSERT INTO app.keyed VALUES (1, 'red', 'small');

BEGIN;
UPDATE app.keyed SET v = 'large';
UPDATE app.keyed SET v = v;
UPDATE app.keyed SET n = n;
UPDATE app.keyed SET n = 2;
COMMIT;

DELETE FROM app.keyed;

INSERT INTO app.keyless VALUES ('blue', 'round');

BEGIN;
UPDATE app.keyless SET v = v;
UPDATE app.keyless SET v = 'square';
DELETE FROM app.keyless;
COMMIT;

TRUNCATE app.keyed, app.keyless;
