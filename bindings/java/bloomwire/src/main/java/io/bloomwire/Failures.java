package io.bloomwire;

import java.io.IOException;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;

/** Reads a client's exceptions. Spring and the cluster clients keep what happened in a cause. */
final class Failures {
  /** The limit also ends a cycle. */
  private static final int MAX_CAUSES = 8;

  /** By name, so that no client's classes are loaded. */
  private static final Set<String> OUTAGES =
      Set.of(
          "io.lettuce.core.RedisCommandTimeoutException",
          "io.lettuce.core.RedisConnectionException",
          "redis.clients.jedis.exceptions.JedisClusterOperationException",
          "redis.clients.jedis.exceptions.JedisConnectionException");

  private Failures() {}

  private static Stream<Throwable> causes(Throwable failure) {
    return Stream.iterate(failure, Objects::nonNull, Throwable::getCause).limit(MAX_CAUSES);
  }

  /** Each message once, and so the server's own words if it gave any. */
  static String describe(Throwable failure) {
    return causes(failure)
        .map(cause -> Objects.requireNonNullElse(cause.getMessage(), cause.toString()))
        .reduce((text, message) -> text.contains(message) ? text : text + ": " + message)
        .orElseThrow();
  }

  /** Whether the server gave no answer, as against an error about one request. */
  static boolean isOutage(Throwable failure) {
    return causes(failure)
        .anyMatch(
            cause -> cause instanceof IOException || OUTAGES.contains(cause.getClass().getName()));
  }
}
