package io.bloomwire.bench;

import io.bloomwire.Guard;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.stream.Stream;
import redis.clients.jedis.UnifiedJedis;
import redis.clients.jedis.params.SetParams;

/**
 * The guard's {@code first} beside a bare SET through the same client. The contenders take short
 * turns on new keys, and each one's median turn counts, since the best one is only the luckiest
 * placing of the server on a core.
 */
final class GuardRace {
  private static final long NANOS = 3_000_000_000L;
  private static final int TURN = 100;

  private GuardRace() {}

  static void run(UnifiedJedis jedis) {
    var guard = new Guard(jedis);
    var once = SetParams.setParams().nx().px(10_000);
    byte[] token = new byte[16];
    Map<String, Predicate<String>> contenders = new LinkedHashMap<>();
    contenders.put("bloomwire", guard::first);
    contenders.put(
        "floor: SET NX PX",
        key -> jedis.set(key.getBytes(StandardCharsets.UTF_8), token, once) != null);
    Map<String, List<Double>> turns = new LinkedHashMap<>();
    long end = System.nanoTime() + NANOS;
    while (System.nanoTime() < end) {
      contenders.forEach(
          (who, call) -> turns.computeIfAbsent(who, none -> new ArrayList<>()).add(time(call)));
    }
    turns.forEach(
        (who, times) -> {
          times.sort(null);
          double median = times.get(times.size() / 2);
          Best.print("Java guard\tuuids\t-\tfirst\tone\t" + who, median);
        });
  }

  private static double time(Predicate<String> first) {
    var keys =
        Stream.generate(UUID::randomUUID).limit(TURN).map(UUID::toString).toArray(String[]::new);
    long start = System.nanoTime();
    for (String key : keys) {
      if (!first.test(key)) {
        throw new AssertionError("a new key was not first");
      }
    }
    return (double) (System.nanoTime() - start) / TURN;
  }
}
