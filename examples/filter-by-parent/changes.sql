INSERT INTO geo.province VALUES (1, 'Ontario'), (2, 'Alberta');
INSERT INTO geo.city VALUES
  (11, 'Toronto', 1), (12, 'Ottawa', 1), (13, 'Thunder Bay', 1), (21, 'Calgary', 2);
