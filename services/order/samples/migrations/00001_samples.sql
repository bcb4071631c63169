-- +goose Up
-- A shop that has any product is left as it is: it has the samples already, or it is somebody's own.
WITH stocked AS (
    INSERT INTO products (sku, price_cents, stock, received)
    SELECT 'SKU-' || n, 100 * (1 + n % 50) + 99, 1000000000, 1000000000 FROM generate_series(1, 1000) AS n
    WHERE NOT EXISTS (SELECT FROM products)
    RETURNING sku, price_cents
), samples AS (
    -- Samples are there to be read by anyone. They were never charged and hold no stock.
    INSERT INTO orders (id, user_id, status, total_cents)
    SELECT n, 0, 'sample', price_cents FROM generate_series(1, 100) AS n JOIN stocked ON sku = 'SKU-' || n
    RETURNING id, total_cents
)
INSERT INTO order_items (order_id, sku, quantity, price_cents)
SELECT id, 'SKU-' || id, 1, total_cents FROM samples;
