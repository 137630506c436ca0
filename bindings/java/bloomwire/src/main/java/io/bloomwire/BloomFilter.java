package io.bloomwire;

import io.bloomwire.Batch.Operation;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Objects;

/**
 * A Bloom filter in native memory. A key that was added is always found.
 *
 * <p>A key is bytes. Text is its UTF-8, with each lone surrogate as U+FFFD, and a number is its
 * decimal text. A batch may mix String, Character, byte[], Long, Integer and Short. Null is a
 * {@link NullPointerException}, and any other object an {@link IllegalArgumentException}.
 *
 * <p>Any number of threads may use a filter at once. Of several that add one new key exactly one is
 * told that it is new, barring a false positive. The garbage collector frees a forgotten filter,
 * but cannot see its size, so {@link #close} large ones.
 */
public final class BloomFilter implements AutoCloseable {
  /** The longest array that every JVM can make. */
  private static final int MAX_ARRAY = Integer.MAX_VALUE - 8;

  private final Handle handle;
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

  private BloomFilter(Handle handle) {
    this.handle = handle;
    params = new Params(handle.use(Native::params));
  }

  private static Handle own(long address) {
    return new Handle(address, Native::free);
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

  /**
   * Adds a key.
   *
   * @param key text
   * @return whether it is new
   */
  public boolean add(String key) {
    return OneKey.run(handle, true, key);
  }

  /**
   * Adds a key.
   *
   * @param key bytes
   * @return whether it is new
   */
  public boolean add(byte[] key) {
    return OneKey.run(handle, true, key);
  }

  /**
   * Adds a key.
   *
   * @param key a number, the same key as its decimal text
   * @return whether it is new
   */
  public boolean add(long key) {
    return OneKey.run(handle, true, key);
  }

  /**
   * Adds a key.
   *
   * @param key a character, the same key as its text and never a number
   * @return whether it is new
   */
  public boolean add(char key) {
    return add(String.valueOf(key));
  }

  /**
   * Checks a key.
   *
   * @param key text
   * @return false if it was never added
   */
  public boolean contains(String key) {
    return OneKey.run(handle, false, key);
  }

  /**
   * Checks a key.
   *
   * @param key bytes
   * @return false if it was never added
   */
  public boolean contains(byte[] key) {
    return OneKey.run(handle, false, key);
  }

  /**
   * Checks a key.
   *
   * @param key a number, the same key as its decimal text
   * @return false if it was never added
   */
  public boolean contains(long key) {
    return OneKey.run(handle, false, key);
  }

  /**
   * Checks a key.
   *
   * @param key a character, the same key as its text and never a number
   * @return false if it was never added
   */
  public boolean contains(char key) {
    return contains(String.valueOf(key));
  }

  /**
   * Adds keys in the fastest way. If one is refused, those before it were added.
   *
   * @param keys the keys
   */
  public void update(Iterable<?> keys) {
    Batch.run(handle, Operation.UPDATE, keys);
  }

  /**
   * Adds keys in the fastest way. If one is refused, those before it were added.
   *
   * @param keys the keys
   */
  public void update(Object[] keys) {
    Batch.run(handle, Operation.UPDATE, keys);
  }

  /**
   * Adds keys in the fastest way.
   *
   * @param keys the keys
   */
  public void update(long[] keys) {
    Batch.run(handle, Operation.UPDATE, keys);
  }

  /**
   * Adds keys in the fastest way.
   *
   * @param keys the keys
   */
  public void update(int[] keys) {
    Batch.run(handle, Operation.UPDATE, keys);
  }

  /**
   * Adds keys in order. If one is refused, none was added.
   *
   * @param keys the keys
   * @return whether each was new
   */
  public boolean[] addMany(Iterable<?> keys) {
    return Batch.run(handle, Operation.ADD, keys);
  }

  /**
   * Adds keys in order. If one is refused, none was added.
   *
   * @param keys the keys
   * @return whether each was new
   */
  public boolean[] addMany(Object[] keys) {
    return Batch.run(handle, Operation.ADD, keys);
  }

  /**
   * Adds keys in order.
   *
   * @param keys the keys
   * @return whether each was new
   */
  public boolean[] addMany(long[] keys) {
    return Batch.run(handle, Operation.ADD, keys);
  }

  /**
   * Adds keys in order.
   *
   * @param keys the keys
   * @return whether each was new
   */
  public boolean[] addMany(int[] keys) {
    return Batch.run(handle, Operation.ADD, keys);
  }

  /**
   * Checks keys.
   *
   * @param keys the keys
   * @return whether each may be present
   */
  public boolean[] containsMany(Iterable<?> keys) {
    return Batch.run(handle, Operation.CONTAINS, keys);
  }

  /**
   * Checks keys.
   *
   * @param keys the keys
   * @return whether each may be present
   */
  public boolean[] containsMany(Object[] keys) {
    return Batch.run(handle, Operation.CONTAINS, keys);
  }

  /**
   * Checks keys.
   *
   * @param keys the keys
   * @return whether each may be present
   */
  public boolean[] containsMany(long[] keys) {
    return Batch.run(handle, Operation.CONTAINS, keys);
  }

  /**
   * Checks keys.
   *
   * @param keys the keys
   * @return whether each may be present
   */
  public boolean[] containsMany(int[] keys) {
    return Batch.run(handle, Operation.CONTAINS, keys);
  }

  /**
   * Finds the bits that a key sets.
   *
   * @param key text
   * @return its SETBIT offsets
   */
  public long[] positions(String key) {
    return params.positions(key);
  }

  /**
   * Finds the bits that a key sets.
   *
   * @param key bytes
   * @return its SETBIT offsets
   */
  public long[] positions(byte[] key) {
    return params.positions(key);
  }

  /**
   * Finds the bits that a key sets.
   *
   * @param key a number, the same key as its decimal text
   * @return its SETBIT offsets
   */
  public long[] positions(long key) {
    return params.positions(key);
  }

  /**
   * Finds the bits that a key sets.
   *
   * @param key a character, the same key as its text and never a number
   * @return its SETBIT offsets
   */
  public long[] positions(char key) {
    return params.positions(key);
  }

  /** {@return the shape, and the request it was sized for} */
  public Params params() {
    return params;
  }

  /** {@return how full the filter is, from reading the whole bitmap} */
  public Stats stats() {
    return new Stats(handle.use(Native::stats));
  }

  /** {@return the raw bitmap, as SETBIT at each position would leave it; under 2 GiB only} */
  public byte[] bitmap() {
    return export(false, params.bitmapLength);
  }

  /** {@return the stored form, which every Bloomwire package reads; under 2 GiB only} */
  public byte[] toBytes() {
    return export(true, params.storedLength);
  }

  private byte[] export(boolean stored, long length) {
    if (length > MAX_ARRAY) {
      throw new BloomwireException(
          BloomwireException.Kind.OUT_OF_MEMORY,
          "the filter has " + length + " bytes, but an array holds under 2 GiB: save it to a file");
    }
    byte[] out = new byte[(int) length];
    handle.use(filter -> Native.export(filter, stored, out, out.length));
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
    return "BloomFilter[" + params + (handle.isClosed() ? ", closed]" : "]");
  }
}
