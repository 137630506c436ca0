package io.bloomwire;

import io.bloomwire.Batch.Operation;
import io.bloomwire.Params.Form;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.LongConsumer;

/**
 * A Bloom filter in native memory. A key that was added is always found.
 *
 * <p>Any number of threads may use a filter at once. Of several that add one new key exactly one is
 * told that it is new, barring a false positive. The garbage collector frees a forgotten filter,
 * but cannot see its size, so {@link #close} large ones.
 */
public final class BloomFilter extends Filter implements AutoCloseable {
  /** The longest array that every JVM can make. */
  private static final int MAX_ARRAY = Integer.MAX_VALUE - 8;

  /** Not a lambda, since a JVM's first one is slow. */
  private static final LongConsumer FREE =
      new LongConsumer() {
        @Override
        public void accept(long address) {
          Native.free(address);
        }
      };

  final Handle handle;

  /** As they were at first. A growing filter outgrows their layers and lengths. */
  private final Params params;

  /**
   * Makes an empty filter with an error rate of 0.001.
   *
   * @param capacity how many distinct keys the filter should hold
   */
  public BloomFilter(long capacity) {
    this(capacity, Params.DEFAULT_ERROR_RATE);
  }

  /**
   * Makes an empty filter.
   *
   * @param capacity how many distinct keys the filter should hold
   * @param errorRate the false-positive rate at that capacity, between 0 and 1
   */
  public BloomFilter(long capacity, double errorRate) {
    this(Params.plan(capacity, errorRate));
  }

  /**
   * Makes an empty filter with a chosen seed or shards, or like another.
   *
   * @param params its shape
   */
  public BloomFilter(Params params) {
    this(own(Native.create(params.fields)));
  }

  BloomFilter(Handle handle) {
    this.handle = handle;
    params = currentParams();
  }

  static Handle own(long address) {
    return new Handle(address, FREE);
  }

  /** {@return an empty filter that adds layers as it fills, with an error rate of 0.001} */
  public static BloomFilter growing() {
    return growing(Params.DEFAULT_ERROR_RATE);
  }

  /**
   * Makes an empty filter that starts with room for 4,096 keys, and adds layers as it fills.
   *
   * @param errorRate the false-positive rate of all layers together, between 0 and 1
   * @return the filter
   */
  public static BloomFilter growing(double errorRate) {
    return new BloomFilter(Params.growing(errorRate));
  }

  /**
   * Makes an empty filter that adds layers as it fills.
   *
   * @param errorRate the false-positive rate of all layers together, between 0 and 1
   * @param initialCapacity how many distinct keys the first layer holds
   * @return the filter
   */
  public static BloomFilter growing(double errorRate, long initialCapacity) {
    return new BloomFilter(Params.growing(errorRate, initialCapacity));
  }

  /**
   * Makes an empty window, which forgets a key within 1.25 times its length.
   *
   * @param capacity the most distinct keys that are added within one length
   * @param errorRate the false-positive rate at that capacity, between 0 and 1
   * @param length how long a key is found after its last add, from 1 millisecond to 100 years
   * @return the filter
   */
  public static BloomFilter window(long capacity, double errorRate, Duration length) {
    return new BloomFilter(Params.window(capacity, errorRate, length));
  }

  /**
   * Makes an empty filter with the bits of Redisson's {@code RBloomFilter}.
   *
   * @param capacity how many distinct keys the filter should hold
   * @param errorRate the false-positive rate at that capacity, between 0 and 1
   * @param codec Redisson's codec
   * @param keyType the type of Redisson's keys
   * @return the filter
   */
  public static BloomFilter redisson(
      long capacity, double errorRate, Codec codec, KeyType keyType) {
    return new BloomFilter(Params.redisson(capacity, errorRate, codec, keyType));
  }

  /**
   * Makes an empty filter with the bits of Guava's {@code BloomFilter}.
   *
   * @param capacity how many distinct keys the filter should hold
   * @param errorRate the false-positive rate at that capacity, between 0 and 1
   * @param funnel how a key becomes bytes
   * @return the filter
   */
  public static BloomFilter guava(long capacity, double errorRate, Funnel funnel) {
    return new BloomFilter(Params.guava(capacity, errorRate, funnel));
  }

  /**
   * Makes an empty filter with the bits of the Spring recipe's {@code BloomFilterHelper}.
   *
   * @param capacity how many distinct keys the filter should hold
   * @param errorRate the false-positive rate at that capacity, between 0 and 1
   * @param funnel how a key becomes bytes
   * @return the filter
   */
  public static BloomFilter springRecipe(long capacity, double errorRate, Funnel funnel) {
    return new BloomFilter(Params.springRecipe(capacity, errorRate, funnel));
  }

  /**
   * Reads Guava's form, which has no checksum and does not record the funnel.
   *
   * @param data what Guava's {@code writeTo} wrote
   * @param funnel the one that Guava used
   * @return the filter
   */
  public static BloomFilter fromGuava(byte[] data, Funnel funnel) {
    Objects.requireNonNull(data, "data");
    return new BloomFilter(own(Native.fromGuava(data, Choices.required("funnel", funnel))));
  }

  /**
   * Reads a dump of a RedisBloom filter.
   *
   * @param chunks the iterator and data of each reply of BF.SCANDUMP, in order, with or without the
   *     last one, whose iterator is 0
   * @return the filter
   */
  public static BloomFilter fromRedisBloom(List<? extends Map.Entry<Long, byte[]>> chunks) {
    long[] iterators = chunks.stream().mapToLong(Map.Entry::getKey).toArray();
    // Some servers end a dump with null.
    Object[] data =
        chunks.stream()
            .map(chunk -> Objects.requireNonNullElse(chunk.getValue(), new byte[0]))
            .toArray();
    long address = Batch.gathered(feed(data), false, all -> Native.fromRedisBloom(iterators, all));
    return new BloomFilter(own(address));
  }

  /**
   * Reads the stored form, and verifies its checksums.
   *
   * @param data what {@link #toBytes} gives
   * @return the filter
   */
  public static BloomFilter fromBytes(byte[] data) {
    return new BloomFilter(own(Native.fromBytes(Objects.requireNonNull(data, "data"))));
  }

  /**
   * Reads a raw bitmap. Nothing in it can show that the parameters are the wrong ones.
   *
   * @param data the bitmap
   * @param params its shape
   * @param pad whether to accept a short bitmap, as SETBIT leaves it
   * @return the filter
   */
  public static BloomFilter fromBitmap(byte[] data, Params params, boolean pad) {
    Objects.requireNonNull(data, "data");
    return new BloomFilter(own(Native.fromBitmap(data, params.fields, pad)));
  }

  /**
   * Reads a saved filter into memory, and verifies its checksums.
   *
   * @param path the file
   * @return the filter
   * @throws IOException if the file cannot be read
   */
  public static BloomFilter load(Path path) throws IOException {
    return new BloomFilter(own(Native.open(NativePath.of(path), false)));
  }

  /**
   * Maps a saved filter read-only, in constant time, and verifies only its trailer. Replace a
   * mapped file by rename, as {@link #save} does: changing it in place can crash the JVM.
   *
   * @param path the file
   * @return the filter
   * @throws IOException if the file cannot be mapped
   */
  public static BloomFilter mmap(Path path) throws IOException {
    return new BloomFilter(own(Native.open(NativePath.of(path), true)));
  }

  @Override
  boolean one(boolean add, String key) {
    return OneKey.run(handle, add, key, params.keepsSurrogates);
  }

  @Override
  boolean one(boolean add, byte[] key) {
    return OneKey.run(handle, add, key);
  }

  @Override
  boolean one(boolean add, long key) {
    return OneKey.run(handle, add, key);
  }

  @Override
  boolean[] many(Operation operation, Feed keys) {
    if (operation == Operation.ADD && !params.isNative()) {
      // In one call, so that nothing is added if the scheme refuses a key.
      return Batch.gathered(keys, params.keepsSurrogates, this::addGathered);
    }
    return keys.run(handle, operation);
  }

  private boolean[] addGathered(long keys) {
    boolean[] answers = new boolean[Batch.countGathered(keys)];
    return handle.use(
        filter -> {
          Native.addGathered(filter, keys, answers);
          return answers;
        });
  }

  /** {@return the parameters as they are now, for which a growing filter must be open} */
  @Override
  public Params params() {
    return params.kind() == Params.Kind.GROWING ? currentParams() : params;
  }

  private Params currentParams() {
    int slot = handle.enter();
    try {
      return new Params(Native.params(handle.address));
    } finally {
      handle.exit(slot);
    }
  }

  @Override
  public Stats stats() {
    return new Stats(handle.use(Native::stats));
  }

  /** {@return the raw bitmap, as SETBIT at each position would leave it; under 2 GiB only} */
  public byte[] bitmap() {
    return export(Form.BITMAP);
  }

  /** {@return the stored form, which every Bloomwire package reads; under 2 GiB only} */
  public byte[] toBytes() {
    return export(Form.STORED);
  }

  /** {@return what Guava's {@code readFrom} reads, if the scheme is Guava's; under 2 GiB only} */
  public byte[] toGuava() {
    return export(Form.GUAVA);
  }

  private byte[] export(Form form) {
    while (true) {
      long length = params().length(form);
      try {
        return export(form, length);
      } catch (IllegalArgumentException failure) {
        // If the length has changed, another thread has made the filter grow.
        if (params().length(form) == length) {
          throw failure;
        }
      }
    }
  }

  private byte[] export(Form form, long length) {
    if (length > MAX_ARRAY) {
      throw new BloomwireException(
          BloomwireException.Kind.OUT_OF_MEMORY,
          "the filter has " + length + " bytes, but an array holds under 2 GiB: save it to a file");
    }
    byte[] out = new byte[(int) length];
    handle.use(filter -> Native.export(filter, form.ordinal(), out, out.length));
    return out;
  }

  /**
   * Writes the stored form atomically: readers find the old file or the whole new one.
   *
   * @param path the file
   * @throws IOException if the file cannot be written
   */
  public void save(Path path) throws IOException {
    byte[] name = NativePath.of(path);
    handle.use(
        filter -> {
          Native.save(filter, name);
          return null;
        });
  }

  /** {@return an independent, changeable copy in memory} */
  public BloomFilter copy() {
    return new BloomFilter(own(handle.use(Native::copy)));
  }

  /**
   * Adds all the keys of another filter.
   *
   * @param other a filter of the same shape
   */
  public void unionWith(BloomFilter other) {
    with(other, Native::unionWith);
  }

  /**
   * Keeps only what another filter finds too.
   *
   * @param other a filter of the same shape
   */
  public void intersectWith(BloomFilter other) {
    with(other, Native::intersectWith);
  }

  /**
   * Combines two filters, and changes neither.
   *
   * @param other a filter of the same shape
   * @return a new filter with the keys of both
   */
  public BloomFilter union(BloomFilter other) {
    return copyWith(other, Native::unionWith);
  }

  /**
   * Intersects two filters, and changes neither.
   *
   * @param other a filter of the same shape
   * @return a new filter that finds what both find
   */
  public BloomFilter intersection(BloomFilter other) {
    return copyWith(other, Native::intersectWith);
  }

  private interface Pairwise {
    boolean apply(long filter, long other);
  }

  private boolean with(BloomFilter other, Pairwise call) {
    return handle.use(ours -> other.handle.use(theirs -> call.apply(ours, theirs)));
  }

  private BloomFilter copyWith(BloomFilter other, Pairwise call) {
    BloomFilter result = copy();
    try {
      result.with(other, call);
      return result;
    } catch (RuntimeException failure) {
      result.close();
      throw failure;
    }
  }

  /** Forgets every key. One that another thread adds meanwhile may be forgotten too. */
  public void clear() {
    handle.use(Native::clear);
  }

  /** Frees the filter once running calls end. Later calls throw {@link IllegalStateException}. */
  @Override
  public void close() {
    handle.close();
  }

  /** Compares shapes and bits. A closed filter equals only itself. */
  @Override
  public boolean equals(Object other) {
    try {
      return this == other
          || other instanceof BloomFilter && with((BloomFilter) other, Native::same);
    } catch (IllegalStateException closed) {
      return false;
    }
  }

  /** Depends on the shape alone, so adding keys does not change it. */
  @Override
  public int hashCode() {
    return Objects.hash(params.blocks(), params.rounds(), params.shards(), params.seed());
  }

  @Override
  public String toString() {
    try {
      return "BloomFilter[" + params() + (handle.isClosed() ? ", closed]" : "]");
    } catch (IllegalStateException closed) {
      return "BloomFilter[closed]";
    }
  }
}
