-- +goose Up
-- The latest whole explanation of each order. With no foreign key, creating it takes no lock on orders.
CREATE TABLE explanations (
    order_id   bigint PRIMARY KEY,
    text       text NOT NULL,
    written_at timestamptz NOT NULL DEFAULT now()
);
