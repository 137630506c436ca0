package io.bloomwire.spring;

import io.bloomwire.Params;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.util.Assert;
import org.springframework.util.unit.DataSize;

/**
 * The starter's settings.
 *
 * @param namespace What the guard's keys in Redis start with.
 * @param lease How long a dead worker blocks retries. A live one renews it.
 * @param timeout How long a request waits for Redis.
 * @param maxBody The largest body of a guarded request, unless it is multipart.
 * @param noRepeat Settings of NoRepeatSubmit.
 * @param idempotent Settings of Idempotent.
 * @param filters Filters in Redis, by the names of their beans.
 */
@ConfigurationProperties("bloomwire")
public record BloomwireProperties(
    @DefaultValue("bloomwire") String namespace,
    @DefaultValue("30s") Duration lease,
    @DefaultValue("5s") Duration timeout,
    @DefaultValue("2MB") DataSize maxBody,
    @DefaultValue NoRepeat noRepeat,
    @DefaultValue Idempotency idempotent,
    @DefaultValue Map<String, NamedFilter> filters) {

  /** Refuses values that are out of range. */
  public BloomwireProperties {
    checkTime("lease", lease);
    checkTime("timeout", timeout);
    checkSize("max-body", maxBody, 1024);
  }

  /** A bare number is milliseconds, so a window of "10" would quietly stop nothing. */
  private static void checkTime(String name, Duration time) {
    Assert.isTrue(
        time.toMillis() >= 100 && time.toDays() <= 36_500,
        () -> name + " must be from 100ms to 36500d, with a unit as in 10s, but is " + time);
  }

  private static void checkSize(String name, DataSize size, int megabytes) {
    Assert.isTrue(
        !size.isNegative() && size.compareTo(DataSize.ofMegabytes(megabytes)) <= 0,
        () -> name + " must be from 0 to " + megabytes + "MB, but is " + size);
  }

  /** What applies to one handler. */
  sealed interface Rule {}

  /**
   * Settings of {@link NoRepeatSubmit}.
   *
   * @param paths Path patterns that are guarded without the annotation.
   * @param window How long a repeat is stopped.
   * @param header The name of the token header.
   * @param required Whether a request without the token header gets 400.
   * @param allowStrangers Whether a stranger with no random token runs unguarded, or gets 400.
   * @param status The status that a repeat gets.
   * @param message The detail of the problem that a repeat gets.
   */
  public record NoRepeat(
      @DefaultValue List<String> paths,
      @DefaultValue("10s") Duration window,
      @DefaultValue("Submit-Token") String header,
      @DefaultValue("false") boolean required,
      @DefaultValue("false") boolean allowStrangers,
      @DefaultValue("409") int status,
      @DefaultValue("This request was already submitted.") String message)
      implements Rule {
    /** Refuses values that are out of range. */
    public NoRepeat {
      checkTime("window", window);
      Assert.hasText(header, "header must not be empty");
      Assert.isTrue(status >= 200 && status <= 599, "status must be from 200 to 599");
    }
  }

  /**
   * Settings of {@link Idempotent}.
   *
   * @param keep How long a response is kept.
   * @param maxReplay The largest body that is replayed.
   */
  public record Idempotency(
      @DefaultValue("24h") Duration keep, @DefaultValue("1MB") DataSize maxReplay) implements Rule {
    /** Refuses values that are out of range. */
    public Idempotency {
      checkTime("keep", keep);
      checkSize("max-replay", maxReplay, 15);
    }
  }

  /**
   * A filter in Redis.
   *
   * @param capacity How many distinct keys it should hold.
   * @param errorRate The false-positive rate at that capacity.
   * @param shards How many keys in Redis it is spread over, if not the fewest.
   * @param ttl Its life, if it should expire.
   * @param key Its key in Redis, if not its name.
   * @param source The name of a bean that is a Supplier of an Iterable of all its keys.
   */
  public record NamedFilter(
      long capacity,
      @DefaultValue("" + Params.DEFAULT_ERROR_RATE) double errorRate,
      Integer shards,
      Duration ttl,
      String key,
      String source) {
    /** Refuses values that are out of range. */
    public NamedFilter {
      Assert.isTrue(capacity > 0, "a filter needs a capacity above 0");
      if (ttl != null) {
        checkTime("ttl", ttl);
      }
    }
  }
}
