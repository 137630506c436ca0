/** Bloom filters that every Bloomwire package reads. Start at {@link io.bloomwire.BloomFilter}. */
package io.bloomwire;
