package io.bloomwire.storefront;

/** What never changes about a product, and so may be cached. */
record Product(long id, String name, int cents) {}
