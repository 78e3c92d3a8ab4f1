INSERT INTO shop.customers VALUES
    (1, ' Ingrid ', 'Berg', '555-0101', 'NO', 1984, 2, 29, '0000 1111 2222 3333'),
    (2, 'Tomas', 'Ruiz', '   ', 'ES', 1999, 12, 31, '0000 4444 5555 6666');

INSERT INTO shop.orders VALUES
    (1, 'WEB-0071', 'N', 2, 9.99, NULL, '2024-02-01', '2024-03-01'),
    (2, 'WEB-0072', 'N', 40, 5.00, NULL, '2024-02-02', '2024-02-09'),
    (3, 'TEL-0073', 'P', 12, 10.00, 'spring', '2024-02-03', '2024-02-04'),
    (4, 'TEL-0074', 'N', 1, 500.00, NULL, '2024-02-04', '2024-02-05');
UPDATE shop.orders SET qty = 20 WHERE id = 1;
UPDATE shop.orders SET qty = 4 WHERE id = 2;
DELETE FROM shop.orders WHERE id IN (3, 4);

INSERT INTO shop.products VALUES ('A1', 'Kettle', 30, 'North'), ('B2', 'Toaster', 45, 'South');
UPDATE shop.products SET price = 28 WHERE sku = 'A1';
DELETE FROM shop.products WHERE sku = 'B2';

INSERT INTO shop.scans VALUES (1, '\x0102', 'box\000seven');
DELETE FROM shop.scans;
