package io.bloomwire;

/** The {@code T} of Redisson's {@code RBloomFilter<T>}. */
public enum KeyType {
  /** {@link String}. */
  STRING,
  /** {@link Long}. */
  LONG,
  /** {@link Integer}. */
  INT
}
