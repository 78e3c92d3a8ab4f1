CREATE SCHEMA a;
CREATE SCHEMA b CREATE TABLE parts (col1 integer, col3 varchar(10), col2 varchar(10));
CREATE SCHEMA c CREATE TABLE parts (LIKE b.parts);
CREATE SCHEMA d CREATE TABLE parts (LIKE b.parts);
CREATE SCHEMA e CREATE TABLE parts (old_col1 integer, col3_text varchar(10), kind varchar(10));
CREATE SCHEMA f CREATE TABLE parts (col1 integer, colour varchar(10), col2 varchar(10));
