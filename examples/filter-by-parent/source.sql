CREATE SCHEMA geo;
CREATE TABLE geo.province (id integer PRIMARY KEY, name varchar(20) NOT NULL);
CREATE TABLE geo.city (
  id integer PRIMARY KEY,
  name varchar(20) NOT NULL,
  province_id integer NOT NULL REFERENCES geo.province);
