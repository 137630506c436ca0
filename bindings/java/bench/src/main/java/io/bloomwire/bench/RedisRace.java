package io.bloomwire.bench;

import static io.bloomwire.bench.Contender.ERROR_RATE;

import io.bloomwire.Codec;
import io.bloomwire.KeyType;
import io.bloomwire.RedisFilter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToLongFunction;
import org.redisson.Redisson;
import org.redisson.api.RBloomFilter;
import org.redisson.api.RedissonClient;
import org.redisson.client.codec.StringCodec;
import org.redisson.config.Config;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.RedisClient;

/**
 * Bloomwire through Jedis, beside Redisson, on one server. Each round adds new keys to empty
 * filters and then looks up as many, half of them present. The contenders take turns, and each
 * one's best round counts.
 */
public final class RedisRace {
  private static final String HOST = "127.0.0.1";
  private static final int PORT = Integer.parseInt(System.getenv("REDIS_PORT"));
  private static final int ROUNDS = 6;
  private static final List<String> KEYS = Arrays.asList(Keys.read("urls", "added").texts);
  private static final List<String> PROBES = Arrays.asList(Keys.read("urls", "probes").texts);
  private static final String MILLION = "1M keys";
  private static final String IN_THEIR_FORMAT = MILLION + "\tRedisson's format";

  private final Jedis admin = new Jedis(HOST, PORT);
  private final RedisClient jedis = RedisClient.create(HOST, PORT);
  private final RedissonClient redisson;
  private final Map<String, Double> times = new LinkedHashMap<>();
  private final Map<String, Double> serverTimes = new LinkedHashMap<>();

  private RedisRace() {
    var config = new Config().setCodec(StringCodec.INSTANCE).setUseScriptCache(true);
    // One connection on one thread suits one caller best.
    config
        .setNettyThreads(1)
        .useSingleServer()
        .setAddress("redis://" + HOST + ":" + PORT)
        .setConnectionMinimumIdleSize(1)
        .setConnectionPoolSize(1);
    redisson = Redisson.create(config);
  }

  public static void main(String[] args) {
    var race = new RedisRace();
    try {
      for (int round = 0; round < ROUNDS; round++) {
        race.both("one", 1, 3000);
        race.roundTrips(3000);
        race.both("batch of 100", 100, 10_000);
        race.both("batch of 1,000", 1000, 10_000);
        race.theirs(MILLION, 10_000, 10_000);
        race.million();
        race.millionInTheirFormat();
      }
    } finally {
      race.redisson.shutdown();
    }
    race.report();
    GuardRace.run(race.jedis);
  }

  private void both(String mode, int size, int count) {
    admin.flushAll();
    var filter = RedisFilter.create(jedis, "ours", KEYS.size(), ERROR_RATE);
    race(
        mode + "\tbloomwire",
        size,
        count,
        keys -> size == 1 ? count(filter.add(keys.get(0))) : count(filter.addMany(keys)),
        keys -> size == 1 ? count(filter.contains(keys.get(0))) : count(filter.containsMany(keys)));
    theirs(mode, size, count);
  }

  private void theirs(String mode, int size, int count) {
    admin.flushAll();
    RBloomFilter<String> filter = redisson.getBloomFilter("theirs");
    filter.tryInit(KEYS.size(), ERROR_RATE);
    // Its bitmap grows with the first keys, and ours is allocated before the clock starts.
    filter.add(KEYS.subList(KEYS.size() - 100, KEYS.size()));
    race(
        mode + "\tRedisson",
        size,
        count,
        keys -> size == 1 ? count(filter.add(keys.get(0))) : filter.add(keys),
        keys -> size == 1 ? count(filter.contains(keys.get(0))) : filter.contains(keys));
  }

  private void roundTrips(int count) {
    for (String call : List.of("add", "lookup")) {
      String row = call + "\tone\tfloor: one round trip";
      time(row, KEYS.subList(0, count), 1, keys -> count(!jedis.exists(keys.get(0))), 1);
    }
  }

  private void million() {
    admin.flushAll();
    million(MILLION + "\tbloomwire", RedisFilter.create(jedis, "ours", KEYS.size(), ERROR_RATE));
  }

  private void million(String who, RedisFilter filter) {
    ToLongFunction<List<String>> update =
        keys -> {
          filter.update(keys);
          return keys.size();
        };
    time("add\t" + who, KEYS, KEYS.size(), update, 1);
    time("lookup\t" + who, PROBES, KEYS.size(), keys -> count(filter.containsMany(keys)), 0.5);
  }

  private void millionInTheirFormat() {
    admin.flushAll();
    million(
        IN_THEIR_FORMAT,
        RedisFilter.createRedisson(
            jedis, "ours", KEYS.size(), ERROR_RATE, Codec.STRING, KeyType.STRING));
    List<String> sample = KEYS.subList(KEYS.size() - 1000, KEYS.size());
    if (redisson.<String>getBloomFilter("ours").contains(sample) != sample.size()) {
      throw new AssertionError("Redisson misses keys that Bloomwire loaded");
    }
  }

  private void race(
      String who,
      int size,
      int count,
      ToLongFunction<List<String>> add,
      ToLongFunction<List<String>> lookUp) {
    List<String> probes = new ArrayList<>();
    for (int index = 0; index < count; index++) {
      probes.add(KEYS.get(index + index % 2 * count));
    }
    time("add\t" + who, KEYS.subList(0, count), size, add, 1);
    time("lookup\t" + who, probes, size, lookUp, 0.5);
  }

  /** About {@code share} of the answers must be yes. */
  private void time(
      String row, List<String> keys, int size, ToLongFunction<List<String>> call, double share) {
    double serverStart = serverNanos();
    long start = System.nanoTime();
    double yes = 0;
    for (int at = 0; at < keys.size(); at += size) {
      yes += call.applyAsLong(keys.subList(at, at + size));
    }
    times.merge(row, (double) (System.nanoTime() - start) / keys.size(), Math::min);
    serverTimes.merge(row, (serverNanos() - serverStart) / keys.size(), Math::min);
    if (Math.abs(yes / keys.size() - share) > 0.01) {
      throw new AssertionError(row + " said yes to " + yes + " of " + keys.size());
    }
  }

  private double serverNanos() {
    return admin
        .info("cpu")
        .lines()
        .filter(line -> line.matches("used_cpu_(sys|user):.*"))
        .mapToDouble(line -> 1e9 * Double.parseDouble(line.split(":")[1]))
        .sum();
  }

  private static long count(boolean... answers) {
    long count = 0;
    for (boolean answer : answers) {
      count += answer ? 1 : 0;
    }
    return count;
  }

  private void report() {
    print("", times);
    print(", the server's CPU", serverTimes);
    System.out.println(
        "# Java: beside 1M keys, Redisson has its best time a key in batches of 100, 1,000 or"
            + " 10,000.");
  }

  private static void print(String clock, Map<String, Double> rows) {
    for (String call : List.of("add\t", "lookup\t")) {
      for (String mode : List.of("batch of 100", "batch of 1,000")) {
        rows.merge(call + MILLION + "\tRedisson", rows.get(call + mode + "\tRedisson"), Math::min);
      }
      String title = "Java on Redis, Redisson's format" + clock;
      print(title, call + MILLION + "\tbloomwire", rows.remove(call + IN_THEIR_FORMAT));
      print(title, call + MILLION + "\tRedisson", rows.get(call + MILLION + "\tRedisson"));
    }
    rows.forEach((row, time) -> print("Java on Redis" + clock, row, time));
  }

  private static void print(String title, String row, double time) {
    Best.print(title + "\turls\t1M\t" + row, time);
  }
}
