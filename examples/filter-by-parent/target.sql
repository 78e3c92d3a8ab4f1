CREATE SCHEMA geo;
CREATE TABLE geo.province (id integer PRIMARY KEY, name varchar(20) NOT NULL);
CREATE TABLE geo.city (
  id integer PRIMARY KEY,
  name varchar(20) NOT NULL,
  province_id integer NOT NULL REFERENCES geo.province);

CREATE SCHEMA guide;
CREATE TABLE guide.manager (id integer PRIMARY KEY, name text);
CREATE TABLE guide.region (province_id integer PRIMARY KEY, code char(2), manager_id integer);
CREATE TABLE guide.airport (city text PRIMARY KEY, code char(3));
CREATE TABLE guide.entry (
  id integer PRIMARY KEY, name text, region char(2), manager text, airport char(3), slug text);
INSERT INTO guide.manager VALUES (7, 'East desk');
INSERT INTO guide.region VALUES (1, 'ON', 7);
INSERT INTO guide.airport VALUES ('Toronto', 'YYZ'), ('Ottawa', 'YOW');

CREATE PROCEDURE guide.make_slug(city_name text, INOUT slug text) LANGUAGE plpgsql AS $$
BEGIN
  slug := lower(replace(city_name, ' ', '-'));
END $$;
