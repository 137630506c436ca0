package io.bloomwire;

/** How Guava and the Spring recipe turn a key into bytes. A wrong one misses every key. */
public enum Funnel {
  /** {@code stringFunnel(UTF_8)}. */
  UTF8,
  /** {@code unencodedCharsFunnel()}. */
  UTF16,
  /** {@code longFunnel()}. */
  LONG,
  /** {@code integerFunnel()}. */
  INT,
  /** {@code byteArrayFunnel()}. */
  BYTES,
  /** {@code putString(key, UTF_8)} twice, as a common copy of the Spring recipe has it. */
  UTF8_TWICE
}
