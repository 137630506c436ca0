package io.bloomwire.storefront;

/** The name is only a label: two shoppers may have the same one. */
record Shopper(long id, String name, boolean verified) {}
