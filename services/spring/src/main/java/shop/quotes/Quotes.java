package shop.quotes;

/** Asks payment what a product costs in instalments. Payment allows only one open call for each product. */
interface Quotes {
    /** Returns payment's answer, which is JSON. */
    String quote(long product);
}
