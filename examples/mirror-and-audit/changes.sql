SET SESSION AUTHORIZATION clerk;
INSERT INTO hr.staff VALUES (1, 'driver', 3);
INSERT INTO hr.staff VALUES (2, 'packer', 2);
UPDATE hr.staff SET grade = 4 WHERE id = 1;
DELETE FROM hr.staff WHERE id = 2;
UPDATE hr.staff SET id = 10 WHERE id = 1;

SET SESSION AUTHORIZATION nightly_job;
INSERT INTO hr.staff VALUES (99, 'placeholder', 0);

SET SESSION AUTHORIZATION supervisor;
INSERT INTO hr.staff VALUES (3, 'planner', 5);
