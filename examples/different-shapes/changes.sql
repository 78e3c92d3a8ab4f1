CREATE TABLE a.parts (col1 integer, col2 varchar(10), col3 varchar(10));
INSERT INTO a.parts VALUES (1, 'bolt', 'grey'), (2, 'nut', 'black'), (3, 'washer', 'white');
UPDATE a.parts SET col3 = 'blue' WHERE col1 = 2;
DELETE FROM a.parts WHERE col1 = 3;
