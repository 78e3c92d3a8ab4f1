DELETE FROM depot.parcels WHERE id = 1;
UPDATE depot.parcels SET state = 'delivered' WHERE id = 2;
INSERT INTO depot.parcels VALUES (4, 'packed');
INSERT INTO depot.scans VALUES (4, '2024-05-03');
