package shop;

/** Places an order and charges for it. */
public interface Checkout {
    /** Returns the order as it was saved. It is still pending if payment gave no answer. */
    Order buy(String sku, int quantity);
}
