package io.bloomwire;

import java.time.Duration;

/** Settings of {@link RedisFilter#rebuild(java.util.function.Supplier, RebuildOptions)}. */
public final class RebuildOptions {
  long capacity;
  double errorRate;
  double lease;

  /** Starts with the capacity and the error rate that the filter has. */
  public RebuildOptions() {}

  /**
   * Changes the capacity.
   *
   * @param capacity how many distinct keys the filter should hold
   * @return these options
   */
  public RebuildOptions capacity(long capacity) {
    this.capacity = Params.positive("capacity", capacity);
    return this;
  }

  /**
   * Changes the error rate.
   *
   * @param errorRate the false-positive rate at the capacity, between 0 and 1
   * @return these options
   */
  public RebuildOptions errorRate(double errorRate) {
    // The library checks the rest of the range, but would take 0 for "unchanged".
    if (errorRate == 0) {
      throw new IllegalArgumentException("errorRate must be between 0 and 1, not 0");
    }
    this.errorRate = errorRate;
    return this;
  }

  /**
   * Sets how long an abandoned rebuild blocks the next.
   *
   * @param lease how long the source may take to give more keys
   * @return these options
   */
  public RebuildOptions lease(Duration lease) {
    this.lease = RedisFilter.seconds("lease", lease);
    return this;
  }
}
