CREATE SCHEMA depot;
CREATE TABLE depot.parcels (id integer PRIMARY KEY, state text);
CREATE TABLE depot.scans (parcel integer, day date);
