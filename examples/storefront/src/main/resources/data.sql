INSERT INTO products (id, name, cents, stock) VALUES
  (1001, 'Copper watering can', 3400, 40),
  (1002, 'Hand trowel', 1250, 120),
  (1003, 'Terracotta pot', 800, 300),
  (1004, 'Pruning shears', 2690, 60),
  (1005, 'Jute twine', 450, 500),
  (1006, 'Glass cloche', 4800, 5);

-- The rest of the catalogue is found by its number.
INSERT INTO products (id, name, cents, stock, on_shelf)
SELECT 1000000 + X * 37, 'Seed packet ' || X, 150 + MOD(X, 8) * 25, 100, FALSE
FROM SYSTEM_RANGE(1, 9994);

INSERT INTO shoppers (name) VALUES ('Sample otter'), ('Sample finch'), ('Sample hare');
