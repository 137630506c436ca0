package io.bloomwire;

import java.time.Duration;
import java.util.Objects;
import java.util.function.Supplier;

/** Settings of {@link RedisFilter#create(Object, String, Params, CreateOptions)}. */
public final class CreateOptions {
  double ttl;
  double lease;
  boolean allowEmpty;
  Supplier<? extends Iterable<?>> source;

  /** Starts with an empty filter that never expires. */
  public CreateOptions() {}

  /**
   * Makes a new filter expire.
   *
   * @param ttl its life, from 1 millisecond to 100 years
   * @return these options
   */
  public CreateOptions ttl(Duration ttl) {
    this.ttl = RedisFilter.seconds("ttl", ttl);
    return this;
  }

  /**
   * Fills a new filter before anyone can see it. Of callers that race, one does that and the others
   * wait.
   *
   * @param source gives the keys, and is called only if this caller is the one
   * @return these options
   */
  public CreateOptions source(Supplier<? extends Iterable<?>> source) {
    this.source = Objects.requireNonNull(source, "source");
    return this;
  }

  /**
   * Sets how long a caller that has died blocks the next.
   *
   * @param lease how long this caller may go without progress
   * @return these options
   */
  public CreateOptions lease(Duration lease) {
    this.lease = RedisFilter.seconds("lease", lease);
    return this;
  }

  /**
   * Accepts a Redisson filter that exists with no bitmap, which is either new or evicted.
   *
   * @param allowEmpty whether you know that it is new
   * @return these options
   */
  public CreateOptions allowEmpty(boolean allowEmpty) {
    this.allowEmpty = allowEmpty;
    return this;
  }
}
