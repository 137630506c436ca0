package io.bloomwire;

import java.time.Duration;
import java.util.function.LongFunction;

/**
 * Makes a repeated request take effect once. Unlike a filter it is exact, and a fault is a {@link
 * RedisFilterException}, never an answer.
 *
 * <p>A key or a fingerprint is a String, Character, byte[], Long, Integer or Short, or a List of
 * those, whose boundaries count. Only its digest is kept. Times run from 1 millisecond to 100
 * years.
 *
 * <p>Any number of threads may use a guard at once, and it needs no closing.
 */
public final class Guard {
  // These are in bloomwire.h.
  static final Duration DEFAULT_WINDOW = Duration.ofSeconds(10);
  static final Duration DEFAULT_LEASE = Duration.ofSeconds(30);
  static final Duration DEFAULT_KEEP = Duration.ofHours(24);

  /** Null in a local guard, whose operations send nothing. */
  private final Adapter adapter;

  private final String namespace;
  private final Handle handle;

  /**
   * Makes a guard in Redis, in the namespace "bloomwire".
   *
   * @param client any client that {@link RedisFilter} takes, which stays yours to close
   */
  public Guard(Object client) {
    this(client, "bloomwire");
  }

  /**
   * Makes a guard in Redis, which programs in any language share.
   *
   * @param client any client that {@link RedisFilter} takes, which stays yours to close
   * @param namespace starts each of its keys in Redis, before a colon
   */
  public Guard(Object client, String namespace) {
    adapter = Adapter.of(client);
    this.namespace = namespace;
    handle = new Handle(Native.guardNew(Native.utf8("namespace", namespace)), Native::freeGuard);
  }

  private Guard(long local) {
    adapter = null;
    namespace = null;
    handle = new Handle(local, Native::freeGuard);
  }

  /** {@return a guard in this process alone, for a million keys and 256 MiB of results} */
  public static Guard local() {
    return new Guard(Native.guardLocal(0, 0));
  }

  /**
   * Makes a guard in this process alone. At a limit it throws {@link RedisFilterException.Full},
   * and forgets nothing.
   *
   * @param maxKeys how many live keys it may hold
   * @param maxResultBytes how many bytes of results it may hold
   * @return the guard
   */
  public static Guard local(long maxKeys, long maxResultBytes) {
    if (maxKeys <= 0 || maxResultBytes <= 0) {
      throw new IllegalArgumentException(
          "maxKeys and maxResultBytes must be positive, not " + maxKeys + " and " + maxResultBytes);
    }
    return new Guard(Native.guardLocal(maxKeys, maxResultBytes));
  }

  /**
   * Lets one caller through in 10 seconds.
   *
   * @param key what must happen once
   * @return whether this is that caller
   */
  public boolean first(Object key) {
    return first(key, DEFAULT_WINDOW);
  }

  /**
   * Lets one caller through in a window. It is apart from any claim on the same key.
   *
   * @param key what must happen once
   * @param ttl the window, which starts with the call that is let through
   * @return whether this is that caller
   */
  public boolean first(Object key, Duration ttl) {
    Parts parts = Parts.of("key", key);
    double window = RedisFilter.seconds("ttl", ttl);
    return call(
        self -> Native.guardFirst(self, parts.data, parts.ends, parts.ends.length, window),
        done -> Native.takeAnswers(done, 1)[0]);
  }

  /**
   * Tries to own a key for 30 seconds, with no fingerprint.
   *
   * @param key what must happen once
   * @return what was found
   */
  public Claim claim(Object key) {
    return claim(key, null);
  }

  /**
   * Tries to own a key for 30 seconds.
   *
   * @param key what must happen once
   * @param fingerprint what the request asks for, or null
   * @return what was found
   */
  public Claim claim(Object key, Object fingerprint) {
    return claim(key, fingerprint, DEFAULT_LEASE);
  }

  /**
   * Tries to own a key.
   *
   * @param key what must happen once
   * @param fingerprint what the request asks for, or null; another under one key is a conflict
   * @param lease how long the claim lasts unless it is extended
   * @return what was found
   */
  public Claim claim(Object key, Object fingerprint, Duration lease) {
    Parts parts = Parts.of("key", key);
    Parts print = fingerprint == null ? Parts.NONE : Parts.of("fingerprint", fingerprint);
    double seconds = RedisFilter.seconds("lease", lease);
    return call(
        self ->
            Native.guardClaim(
                self,
                parts.data,
                parts.ends,
                parts.ends.length,
                print.data,
                print.ends,
                print.ends.length,
                seconds),
        done -> new Claim(this, done));
  }

  <T> T call(Handle.Call<Long, RuntimeException> start, LongFunction<T> result) {
    return new Conversation(adapter, handle.use(start), null).run(result);
  }

  @Override
  public String toString() {
    return adapter == null ? "Guard[in this process]" : "Guard[" + namespace + "]";
  }
}
