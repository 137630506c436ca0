package io.bloomwire;

import java.time.Duration;
import java.util.Arrays;
import java.util.Objects;

/**
 * A filter's shape and the request it was sized for. Fixed native filters that agree in blocks,
 * rounds, shards and seed can be combined. Under another library's {@link Scheme} those four only
 * describe the memory, and of a growing filter or a window its first layer. Parameters are
 * immutable, and allocate no filter.
 */
public final class Params {
  /** The error rate that is used when none is given. */
  public static final double DEFAULT_ERROR_RATE = 0.001;

  private static final int SEED = 3;
  private static final int SCHEME = 6;
  private static final int KIND = 10;
  private static final int BLOCK_BITS = 512;
  private static final int BITS_A_ROUND = 8;

  /** What happens to a filter as keys are added and time passes. */
  public enum Kind {
    /** It keeps its size and its keys. */
    FIXED,
    /** It adds layers as it fills. */
    GROWING,
    /** It forgets keys that were not added lately. */
    WINDOW
  }

  /** What a filter can be written as. The library knows these by their order. */
  enum Form {
    BITMAP,
    STORED,
    GUAVA
  }

  /** In the order of the C struct, with the error rate as its bits. */
  final long[] fields;

  final boolean keepsSurrogates;
  private final long[] sizes;

  Params(long[] fields) {
    sizes = Native.sizes(fields);
    this.fields = fields;
    keepsSurrogates = sizes[sizes.length - 1] != 0;
  }

  long length(Form form) {
    return sizes[form.ordinal()];
  }

  boolean isNative() {
    return fields[SCHEME] == 0;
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
   * Sizes a filter that starts with room for 4,096 keys, and adds layers as it fills.
   *
   * @param errorRate the false-positive rate of all layers together, between 0 and 1
   * @return the parameters, with seed 0
   */
  public static Params growing(double errorRate) {
    return new Params(Native.planGrowing(0, errorRate));
  }

  /**
   * Sizes a filter that adds layers as it fills.
   *
   * @param errorRate the false-positive rate of all layers together, between 0 and 1
   * @param initialCapacity how many distinct keys the first layer holds
   * @return the parameters, with seed 0
   */
  public static Params growing(double errorRate, long initialCapacity) {
    return new Params(Native.planGrowing(positive("initialCapacity", initialCapacity), errorRate));
  }

  /**
   * Sizes a window, which forgets a key within 1.25 times its length.
   *
   * @param capacity the most distinct keys that are added within one length
   * @param errorRate the false-positive rate at that capacity, between 0 and 1
   * @param length how long a key is found after its last add, from 1 millisecond to 100 years
   * @return the parameters, with seed 0
   */
  public static Params window(long capacity, double errorRate, Duration length) {
    return new Params(
        Native.planWindow(
            positive("capacity", capacity), errorRate, RedisFilter.seconds("length", length)));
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
          Double.doubleToLongBits(errorRate),
          0,
          1,
          (long) rounds * BITS_A_ROUND,
          blocks * shards * BLOCK_BITS,
          Kind.FIXED.ordinal(),
          0,
          capacity
        });
  }

  /**
   * Sizes a filter as Redisson's {@code tryInit} does.
   *
   * @param capacity how many distinct keys the filter should hold
   * @param errorRate the false-positive rate at that capacity, between 0 and 1
   * @param codec Redisson's codec
   * @param keyType the type of Redisson's keys
   * @return the parameters
   */
  public static Params redisson(long capacity, double errorRate, Codec codec, KeyType keyType) {
    return new Params(
        Native.planRedisson(
            positive("capacity", capacity),
            errorRate,
            Choices.required("codec", codec),
            Choices.required("keyType", keyType)));
  }

  /**
   * Sizes a filter as Guava's {@code BloomFilter.create} does.
   *
   * @param capacity how many distinct keys the filter should hold
   * @param errorRate the false-positive rate at that capacity, between 0 and 1
   * @param funnel how a key becomes bytes
   * @return the parameters
   */
  public static Params guava(long capacity, double errorRate, Funnel funnel) {
    return funnelled(true, capacity, errorRate, funnel);
  }

  /**
   * Sizes a filter as the Spring recipe's {@code BloomFilterHelper} does.
   *
   * @param capacity how many distinct keys the filter should hold
   * @param errorRate the false-positive rate at that capacity, between 0 and 1
   * @param funnel how a key becomes bytes
   * @return the parameters
   */
  public static Params springRecipe(long capacity, double errorRate, Funnel funnel) {
    return funnelled(false, capacity, errorRate, funnel);
  }

  private static Params funnelled(boolean guava, long capacity, double errorRate, Funnel funnel) {
    byte[] name = Choices.required("funnel", funnel);
    return new Params(Native.planFunnelled(guava, positive("capacity", capacity), errorRate, name));
  }

  /** The library's numbers are unsigned, so it would see a negative one as huge. */
  static long positive(String name, long value) {
    if (value < 1) {
      throw new IllegalArgumentException(name + " must be at least 1, not " + value);
    }
    return value;
  }

  /**
   * Chooses another seed. Other libraries' schemes have none, and stay as they are.
   *
   * @param seed the seed of the hash, read as unsigned
   * @return parameters that differ only in the seed
   */
  public Params withSeed(long seed) {
    if (!isNative()) {
      return this;
    }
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

  /** {@return how many distinct keys the filter was sized for, at first if it grows} */
  public long capacity() {
    return fields[4];
  }

  /** {@return the false-positive rate that was asked for at that capacity} */
  public double errorRate() {
    return Double.longBitsToDouble(fields[5]);
  }

  /** {@return the size of the bitmap in bits} */
  public long bits() {
    return fields[9];
  }

  /** {@return how many bits a key sets} */
  public int hashes() {
    return (int) fields[8];
  }

  /** {@return how many filters lie end to end in the bitmap} */
  public int layers() {
    return (int) fields[7];
  }

  /** {@return whether the filter is fixed, grows or forgets} */
  public Kind kind() {
    return Kind.values()[(int) fields[KIND]];
  }

  /** {@return how long a window finds a key, or else null} */
  public Duration windowLength() {
    return kind() == Kind.WINDOW ? Duration.ofMillis(fields[11]) : null;
  }

  /** {@return the most distinct keys at which the rate holds: the capacity, unless it grows} */
  public long ceiling() {
    return fields[12];
  }

  /** {@return whose way the filter has of turning a key into bits} */
  public Scheme scheme() {
    return Choices.of(this, 0, Scheme.class);
  }

  /** {@return the codec of a Redisson filter, or else null} */
  public Codec codec() {
    return Choices.of(this, 1, Codec.class);
  }

  /** {@return the key type of a Redisson filter, or else null} */
  public KeyType keyType() {
    return Choices.of(this, 2, KeyType.class);
  }

  /** {@return the funnel of a filter from Guava or the Spring recipe, or else null} */
  public Funnel funnel() {
    return Choices.of(this, 3, Funnel.class);
  }

  /**
   * Finds the bits that a key sets.
   *
   * @param key text
   * @return its SETBIT offsets
   */
  public long[] positions(String key) {
    return positions(Native.utf8(key.toCharArray(), keepsSurrogates));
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
    if (!isNative()) {
      String keys =
          codec() != null
              ? ", codec=" + codec() + ", keyType=" + keyType()
              : funnel() != null ? ", funnel=" + funnel() : ", layers=" + layers();
      return String.format(
          "Params[scheme=%s%s, bits=%s, hashes=%s, capacity=%s, errorRate=%s]",
          scheme(), keys, bits(), hashes(), capacity(), errorRate());
    }
    if (kind() != Kind.FIXED) {
      String reach =
          kind() == Kind.WINDOW ? "windowLength=" + windowLength() : "ceiling=" + ceiling();
      return String.format(
          "Params[kind=%s, %s, layers=%s, bits=%s, seed=%s, capacity=%s, errorRate=%s]",
          kind(), reach, layers(), bits(), Long.toUnsignedString(seed()), capacity(), errorRate());
    }
    return String.format(
        "Params[blocks=%s, rounds=%s, shards=%s, seed=%s, capacity=%s, errorRate=%s]",
        blocks(), rounds(), shards(), Long.toUnsignedString(seed()), capacity(), errorRate());
  }
}
