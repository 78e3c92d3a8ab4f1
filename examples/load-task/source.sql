CREATE SCHEMA depot;
CREATE TABLE depot.parcels (id integer PRIMARY KEY, state text);
CREATE TABLE depot.scans (parcel integer, day date);

INSERT INTO depot.parcels VALUES (1, 'delivered'), (2, 'packed');
INSERT INTO depot.scans VALUES (1, '2019-05-01'), (2, '2024-05-01');
