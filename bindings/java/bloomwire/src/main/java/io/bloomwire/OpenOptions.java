package io.bloomwire;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.LongUnaryOperator;

/**
 * What you know of a filter that Redisson or the Spring recipe keeps. Redis does not record how its
 * keys are encoded, so name that, or give known members to work it out from, or do both.
 */
public final class OpenOptions {
  private final List<Object> knownMembers = new ArrayList<>();
  private Codec codec;
  private KeyType keyType;
  private Funnel funnel;
  private boolean allowEmpty;

  /** Starts with nothing known. */
  public OpenOptions() {}

  /**
   * Names Redisson's codec.
   *
   * @param codec that of the program that fills the filter
   * @return these options
   */
  public OpenOptions codec(Codec codec) {
    this.codec = Objects.requireNonNull(codec, "codec");
    return this;
  }

  /**
   * Names the type of Redisson's keys.
   *
   * @param keyType that of the program that fills the filter
   * @return these options
   */
  public OpenOptions keyType(KeyType keyType) {
    this.keyType = Objects.requireNonNull(keyType, "keyType");
    return this;
  }

  /**
   * Names the Spring recipe's funnel.
   *
   * @param funnel that of the program that fills the filter
   * @return these options
   */
  public OpenOptions funnel(Funnel funnel) {
    this.funnel = Objects.requireNonNull(funnel, "funnel");
    return this;
  }

  /**
   * Gives one more key that the filter must find.
   *
   * @param key one that was added, of any type that a batch may hold
   * @return these options
   */
  public OpenOptions knownMember(Object key) {
    knownMembers.add(Objects.requireNonNull(key, "key"));
    return this;
  }

  /**
   * Gives more keys that the filter must find.
   *
   * @param keys some that were added
   * @return these options
   */
  public OpenOptions knownMembers(Iterable<?> keys) {
    keys.forEach(this::knownMember);
    return this;
  }

  /**
   * Accepts a filter that has no bitmap, which is either new or evicted.
   *
   * @param allowEmpty whether you know that it is new
   * @return these options
   */
  public OpenOptions allowEmpty(boolean allowEmpty) {
    this.allowEmpty = allowEmpty;
    return this;
  }

  long openRedisson(byte[] name) {
    if (funnel != null) {
      throw new IllegalArgumentException("Redisson has a codec and a key type, and no funnel");
    }
    return withMembers(
        members ->
            Native.redisOpenRedisson(
                name, Choices.optional(codec), Choices.optional(keyType), members, allowEmpty));
  }

  long openSpringRecipe(byte[] name, long capacity, double errorRate) {
    if (codec != null || keyType != null) {
      throw new IllegalArgumentException(
          "the Spring recipe has a funnel, and no codec or key type");
    }
    Params.positive("capacity", capacity);
    return withMembers(
        members ->
            Native.redisOpenSpringRecipe(
                name, capacity, errorRate, Choices.optional(funnel), members, allowEmpty));
  }

  private long withMembers(LongUnaryOperator start) {
    // Under the other choices, text is a Java string or must be a number.
    return Batch.gathered(Filter.feed(knownMembers), funnel != Funnel.BYTES, start::applyAsLong);
  }
}
