package io.bloomwire;

/** How full a filter was at one moment. Every number is finite, even with every bit set. */
public final class Stats {
  private final long estimatedCount;
  private final double fillRatio;
  private final double currentErrorRate;
  private final boolean overCapacity;

  Stats(long[] fields) {
    // The library's count is unsigned.
    estimatedCount = fields[0] < 0 ? Long.MAX_VALUE : fields[0];
    fillRatio = Double.longBitsToDouble(fields[1]);
    currentErrorRate = Double.longBitsToDouble(fields[2]);
    overCapacity = fields[3] != 0;
  }

  /** {@return about how many distinct keys were added} */
  public long estimatedCount() {
    return estimatedCount;
  }

  /** {@return the share of bits that are set, from 0 to 1} */
  public double fillRatio() {
    return fillRatio;
  }

  /** {@return the chance that a key that was never added is found} */
  public double currentErrorRate() {
    return currentErrorRate;
  }

  /** {@return whether the filter holds clearly more keys than it was sized for} */
  public boolean overCapacity() {
    return overCapacity;
  }

  @Override
  public String toString() {
    return String.format(
        "Stats[estimatedCount=%s, fillRatio=%s, currentErrorRate=%s, overCapacity=%s]",
        estimatedCount, fillRatio, currentErrorRate, overCapacity);
  }
}
