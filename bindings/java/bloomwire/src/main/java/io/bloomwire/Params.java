package io.bloomwire;

import java.util.Arrays;
import java.util.Objects;

/**
 * A filter's shape and the request it was sized for. Filters that agree in blocks, rounds, shards
 * and seed can be combined. Parameters are immutable, and allocate no filter.
 */
public final class Params {
  /** The error rate that is used when none is given. */
  public static final double DEFAULT_ERROR_RATE = 0.001;

  private static final int SEED = 3;

  /** In the order of the C struct, with the error rate as its bits. */
  final long[] fields;

  final long bitmapLength;
  final long storedLength;

  Params(long[] fields) {
    long[] sizes = Native.sizes(fields);
    this.fields = fields;
    bitmapLength = sizes[0];
    storedLength = sizes[1];
  }

  /**
   * Sizes a filter, with the fewest shards that each fit in a Redis value.
   *
   * @param capacity how many distinct keys the filter should hold
   * @param errorRate the false-positive rate at that capacity, between 0 and 1
   * @return the parameters, with seed 0
   */
  public static Params plan(long capacity, double errorRate) {
    return new Params(Native.plan(positive("capacity", capacity), errorRate, 0));
  }

  /**
   * Sizes a filter with a given number of shards.
   *
   * @param capacity how many distinct keys the filter should hold
   * @param errorRate the false-positive rate at that capacity, between 0 and 1
   * @param shards the parts of the bitmap
   * @return the parameters, with seed 0
   */
  public static Params plan(long capacity, double errorRate, int shards) {
    positive("shards", shards);
    return new Params(Native.plan(positive("capacity", capacity), errorRate, shards));
  }

  /**
   * Takes a shape as given, such as one that another program reports.
   *
   * @param blocks the blocks in each shard
   * @param rounds the blocks that a key touches
   * @param shards the parts of the bitmap
   * @param seed the seed of the hash, read as unsigned
   * @param capacity how many distinct keys the filter should hold
   * @param errorRate the false-positive rate at that capacity, between 0 and 1
   * @return the parameters
   */
  public static Params of(
      long blocks, int rounds, int shards, long seed, long capacity, double errorRate) {
    return new Params(
        new long[] {
          positive("blocks", blocks),
          positive("rounds", rounds),
          positive("shards", shards),
          seed,
          positive("capacity", capacity),
          Double.doubleToLongBits(errorRate)
        });
  }

  /** The library's numbers are unsigned, so it would see a negative one as huge. */
  static long positive(String name, long value) {
    if (value < 1) {
      throw new IllegalArgumentException(name + " must be at least 1, not " + value);
    }
    return value;
  }

  /**
   * Chooses another seed.
   *
   * @param seed the seed of the hash, read as unsigned
   * @return parameters that differ only in the seed
   */
  public Params withSeed(long seed) {
    long[] seeded = fields.clone();
    seeded[SEED] = seed;
    return new Params(seeded);
  }

  /** {@return the blocks of 512 bits in each shard} */
  public long blocks() {
    return fields[0];
  }

  /** {@return the blocks that a key touches, setting eight bits in each} */
  public int rounds() {
    return (int) fields[1];
  }

  /** {@return the parts of the bitmap, of which a key touches one} */
  public int shards() {
    return (int) fields[2];
  }

  /** {@return the seed of the hash, to be read as unsigned} */
  public long seed() {
    return fields[SEED];
  }

  /** {@return how many distinct keys the filter was sized for} */
  public long capacity() {
    return fields[4];
  }

  /** {@return the false-positive rate that was asked for at that capacity} */
  public double errorRate() {
    return Double.longBitsToDouble(fields[5]);
  }

  /** {@return the size of the bitmap in bits} */
  public long bits() {
    return bitmapLength * Byte.SIZE;
  }

  /**
   * Finds the bits that a key sets.
   *
   * @param key text
   * @return its SETBIT offsets
   */
  public long[] positions(String key) {
    return positions(Native.utf8(key.toCharArray()));
  }

  /**
   * Finds the bits that a key sets.
   *
   * @param key bytes
   * @return its SETBIT offsets
   */
  public long[] positions(byte[] key) {
    return Native.positions(fields, Objects.requireNonNull(key, "key"));
  }

  /**
   * Finds the bits that a key sets.
   *
   * @param key a number, the same key as its decimal text
   * @return its SETBIT offsets
   */
  public long[] positions(long key) {
    return positions(Long.toString(key));
  }

  /**
   * Finds the bits that a key sets.
   *
   * @param key a character, the same key as its text and never a number
   * @return its SETBIT offsets
   */
  public long[] positions(char key) {
    return positions(String.valueOf(key));
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof Params && Arrays.equals(fields, ((Params) other).fields);
  }

  @Override
  public int hashCode() {
    return Arrays.hashCode(fields);
  }

  @Override
  public String toString() {
    return String.format(
        "Params[blocks=%s, rounds=%s, shards=%s, seed=%s, capacity=%s, errorRate=%s]",
        blocks(), rounds(), shards(), Long.toUnsignedString(seed()), capacity(), errorRate());
  }
}
