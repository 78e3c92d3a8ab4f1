CREATE SCHEMA hr;
CREATE TABLE hr.staff (id integer PRIMARY KEY, job varchar(20), grade integer);

CREATE ROLE clerk;
CREATE ROLE supervisor;
CREATE ROLE nightly_job;
GRANT USAGE ON SCHEMA hr TO clerk, supervisor, nightly_job;
GRANT SELECT, INSERT, UPDATE, DELETE ON hr.staff TO clerk, supervisor, nightly_job;
