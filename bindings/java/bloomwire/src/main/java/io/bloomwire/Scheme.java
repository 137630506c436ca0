package io.bloomwire;

/** Whose way a filter has of turning a key into bits. */
public enum Scheme {
  /** Bloomwire's own. */
  NATIVE,
  /** Redisson's RBloomFilter. */
  REDISSON,
  /** Guava's BloomFilter. */
  GUAVA,
  /** Guava's first strategy, which only old files have. */
  GUAVA32,
  /** The BloomFilterHelper class that Spring projects copy from each other. */
  SPRING_RECIPE,
  /** The {@code BF.*} commands. */
  REDISBLOOM
}
