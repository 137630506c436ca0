package io.bloomwire;

import io.bloomwire.Batch.Operation;

/**
 * What filters in memory and in Redis have in common. A key that was added is always found.
 *
 * <p>A key is bytes. Text is its UTF-8, with each lone surrogate as U+FFFD, and a number is its
 * decimal text. A batch may mix String, Character, byte[], Long, Integer and Short. Null is a
 * {@link NullPointerException}, and any other object an {@link IllegalArgumentException}.
 *
 * <p>Under another library's {@link Scheme} a key is encoded as that library does, and one that its
 * key type or funnel cannot take is an {@link IllegalArgumentException}.
 */
public abstract class Filter {
  /** A batch of any type, which {@link Batch} can run. */
  interface Feed {
    boolean[] run(Handle handle, Operation operation);
  }

  Filter() {}

  abstract boolean one(boolean add, String key);

  abstract boolean one(boolean add, byte[] key);

  abstract boolean one(boolean add, long key);

  abstract boolean[] many(Operation operation, Feed keys);

  static Feed feed(Iterable<?> keys) {
    return (handle, operation) -> Batch.run(handle, operation, keys);
  }

  static Feed feed(Object[] keys) {
    return (handle, operation) -> Batch.run(handle, operation, keys);
  }

  static Feed feed(long[] keys) {
    return (handle, operation) -> Batch.run(handle, operation, keys);
  }

  static Feed feed(int[] keys) {
    return (handle, operation) -> Batch.run(handle, operation, keys);
  }

  /**
   * Adds a key.
   *
   * @param key text
   * @return whether it is new
   */
  public final boolean add(String key) {
    return one(true, key);
  }

  /**
   * Adds a key.
   *
   * @param key bytes
   * @return whether it is new
   */
  public final boolean add(byte[] key) {
    return one(true, key);
  }

  /**
   * Adds a key.
   *
   * @param key a number, the same key as its decimal text
   * @return whether it is new
   */
  public final boolean add(long key) {
    return one(true, key);
  }

  /**
   * Adds a key.
   *
   * @param key a character, the same key as its text and never a number
   * @return whether it is new
   */
  public final boolean add(char key) {
    return add(String.valueOf(key));
  }

  /**
   * Checks a key.
   *
   * @param key text
   * @return false if it was never added
   */
  public final boolean contains(String key) {
    return one(false, key);
  }

  /**
   * Checks a key.
   *
   * @param key bytes
   * @return false if it was never added
   */
  public final boolean contains(byte[] key) {
    return one(false, key);
  }

  /**
   * Checks a key.
   *
   * @param key a number, the same key as its decimal text
   * @return false if it was never added
   */
  public final boolean contains(long key) {
    return one(false, key);
  }

  /**
   * Checks a key.
   *
   * @param key a character, the same key as its text and never a number
   * @return false if it was never added
   */
  public final boolean contains(char key) {
    return contains(String.valueOf(key));
  }

  /**
   * Adds keys in the fastest way. If one is refused, a filter in memory has added those before it,
   * and one in Redis none.
   *
   * @param keys the keys
   */
  public final void update(Iterable<?> keys) {
    many(Operation.UPDATE, feed(keys));
  }

  /**
   * Adds keys in the fastest way. If one is refused, a filter in memory has added those before it,
   * and one in Redis none.
   *
   * @param keys the keys
   */
  public final void update(Object[] keys) {
    many(Operation.UPDATE, feed(keys));
  }

  /**
   * Adds keys in the fastest way.
   *
   * @param keys the keys
   */
  public final void update(long[] keys) {
    many(Operation.UPDATE, feed(keys));
  }

  /**
   * Adds keys in the fastest way.
   *
   * @param keys the keys
   */
  public final void update(int[] keys) {
    many(Operation.UPDATE, feed(keys));
  }

  /**
   * Adds keys in order. If one is refused, none was added.
   *
   * @param keys the keys
   * @return whether each was new
   */
  public final boolean[] addMany(Iterable<?> keys) {
    return many(Operation.ADD, feed(keys));
  }

  /**
   * Adds keys in order. If one is refused, none was added.
   *
   * @param keys the keys
   * @return whether each was new
   */
  public final boolean[] addMany(Object[] keys) {
    return many(Operation.ADD, feed(keys));
  }

  /**
   * Adds keys in order.
   *
   * @param keys the keys
   * @return whether each was new
   */
  public final boolean[] addMany(long[] keys) {
    return many(Operation.ADD, feed(keys));
  }

  /**
   * Adds keys in order.
   *
   * @param keys the keys
   * @return whether each was new
   */
  public final boolean[] addMany(int[] keys) {
    return many(Operation.ADD, feed(keys));
  }

  /**
   * Checks keys.
   *
   * @param keys the keys
   * @return whether each may be present
   */
  public final boolean[] containsMany(Iterable<?> keys) {
    return many(Operation.CONTAINS, feed(keys));
  }

  /**
   * Checks keys.
   *
   * @param keys the keys
   * @return whether each may be present
   */
  public final boolean[] containsMany(Object[] keys) {
    return many(Operation.CONTAINS, feed(keys));
  }

  /**
   * Checks keys.
   *
   * @param keys the keys
   * @return whether each may be present
   */
  public final boolean[] containsMany(long[] keys) {
    return many(Operation.CONTAINS, feed(keys));
  }

  /**
   * Checks keys.
   *
   * @param keys the keys
   * @return whether each may be present
   */
  public final boolean[] containsMany(int[] keys) {
    return many(Operation.CONTAINS, feed(keys));
  }

  /**
   * Finds the bits that a key sets.
   *
   * @param key text
   * @return its SETBIT offsets
   */
  public final long[] positions(String key) {
    return params().positions(key);
  }

  /**
   * Finds the bits that a key sets.
   *
   * @param key bytes
   * @return its SETBIT offsets
   */
  public final long[] positions(byte[] key) {
    return params().positions(key);
  }

  /**
   * Finds the bits that a key sets.
   *
   * @param key a number, the same key as its decimal text
   * @return its SETBIT offsets
   */
  public final long[] positions(long key) {
    return params().positions(key);
  }

  /**
   * Finds the bits that a key sets.
   *
   * @param key a character, the same key as its text and never a number
   * @return its SETBIT offsets
   */
  public final long[] positions(char key) {
    return params().positions(key);
  }

  /** {@return the shape, and the request it was sized for} */
  public abstract Params params();

  /** {@return how full the filter is, from reading the whole bitmap} */
  public abstract Stats stats();
}
