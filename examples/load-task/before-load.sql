-- Both the load and the trail will hold these.
INSERT INTO depot.parcels VALUES (3, 'packed');
INSERT INTO depot.scans VALUES (3, '2024-05-02');
