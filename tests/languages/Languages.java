import static java.lang.Integer.parseInt;
import static java.lang.Long.parseLong;
import static java.lang.Long.parseUnsignedLong;

import io.bloomwire.BloomFilter;
import io.bloomwire.Claim;
import io.bloomwire.Filter;
import io.bloomwire.Guard;
import io.bloomwire.OpenOptions;
import io.bloomwire.Params;
import io.bloomwire.RedisFilter;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import redis.clients.jedis.Jedis;

/** Runs a job of ../tests/languages.rs through the jar. */
final class Languages {
  private static final List<Object> KEYS = new ArrayList<>();

  public static void main(String[] args) throws IOException, InterruptedException {
    for (String line : new String(System.in.readAllBytes(), StandardCharsets.UTF_8).split("\n")) {
      String[] fields = line.split("\t");
      switch (fields[0]) {
        case "text":
          // A decoder would replace the lone surrogates itself.
          KEYS.add(ByteBuffer.wrap(unhex(fields[1])).asCharBuffer().toString());
          break;
        case "bytes":
          KEYS.add(unhex(fields[1]));
          break;
        case "integer":
          var number = new BigInteger(fields[1]);
          KEYS.add(number.bitLength() < Long.SIZE ? (Object) number.longValue() : fields[1]);
          break;
        case "positions":
          positions(
              Params.of(
                  parseLong(fields[1]),
                  parseInt(fields[2]),
                  parseInt(fields[3]),
                  parseUnsignedLong(fields[4]),
                  1,
                  0.5));
          break;
        case "build":
          var params =
              Params.plan(parseLong(fields[1]), Double.parseDouble(fields[2]), parseInt(fields[3]));
          build(params.withSeed(parseUnsignedLong(fields[4])), Path.of(fields[5]));
          break;
        case "check":
          try (var filter = BloomFilter.load(Path.of(fields[1]))) {
            check(filter);
          }
          break;
        case "redis-add":
        case "redis-check":
        case "redis-snapshot":
          try (var client = new Jedis("127.0.0.1", parseInt(fields[1]))) {
            onRedis(RedisFilter.open(client, fields[2]), fields);
          }
          break;
        case "redisson-add":
        case "redisson-check":
          try (var client = new Jedis("127.0.0.1", parseInt(fields[1]))) {
            var options = new OpenOptions().knownMember(fields[3]);
            onRedis(RedisFilter.openRedisson(client, fields[2], options), fields);
          }
          break;
        case "guard-race":
          try (var client = new Jedis("127.0.0.1", parseInt(fields[1]))) {
            var guard = new Guard(client, fields[2]);
            client.incr("ready");
            while (parseInt(client.get("ready")) < parseInt(fields[3])) {
              Thread.sleep(1);
            }
            race(guard);
          }
          break;
        default:
          throw new IllegalArgumentException("unknown line: " + line);
      }
    }
  }

  private static byte[] unhex(String field) {
    byte[] bytes = new byte[field.length() / 2];
    for (int index = 0; index < bytes.length; index++) {
      bytes[index] = (byte) parseInt(field, 1 + 2 * index, 3 + 2 * index, 16);
    }
    return bytes;
  }

  private static void positions(Params params) {
    for (Object key : KEYS) {
      long[] offsets =
          key instanceof String
              ? params.positions((String) key)
              : key instanceof Long ? params.positions((Long) key) : params.positions((byte[]) key);
      System.out.println(
          Arrays.stream(offsets).mapToObj(Long::toString).collect(Collectors.joining(" ")));
    }
  }

  private static void build(Params params, Path file) throws IOException {
    try (var filter = new BloomFilter(params)) {
      add(filter, KEYS.size() / 2, 0);
      filter.save(file);
    }
  }

  private static void onRedis(RedisFilter filter, String[] fields) throws IOException {
    if (fields[0].endsWith("-add")) {
      add(filter, 100, 1000);
    } else if (fields[0].endsWith("-check")) {
      check(filter);
    } else {
      try (var snapshot = filter.snapshot()) {
        snapshot.save(Path.of(fields[3]));
      }
    }
  }

  /** Adds so many keys singly, so many by addMany, and the rest by update. */
  private static void add(Filter filter, int singly, int answered) {
    int first = Math.min(singly, KEYS.size());
    int second = Math.min(first + answered, KEYS.size());
    for (Object key : KEYS.subList(0, first)) {
      if (key instanceof String) {
        filter.add((String) key);
      } else if (key instanceof Long) {
        filter.add((Long) key);
      } else {
        filter.add((byte[]) key);
      }
    }
    filter.addMany(KEYS.subList(first, second));
    filter.update(KEYS.subList(second, KEYS.size()));
  }

  private static void race(Guard guard) {
    var minute = Duration.ofMinutes(1);
    var firsts = new StringBuilder();
    var claims = new StringBuilder();
    for (Object key : KEYS) {
      firsts.append(guard.first(key, minute) ? '1' : '0');
      Claim claim = guard.claim(key, "f", minute);
      if (!claim.isAcquired() && !claim.isInProgress()) {
        throw new AssertionError(claim);
      }
      claims.append(claim.isAcquired() ? '1' : '0');
    }
    System.out.println(firsts);
    System.out.println(claims);
  }

  private static void check(Filter filter) {
    var answers = new StringBuilder();
    for (boolean found : filter.containsMany(KEYS)) {
      answers.append(found ? '1' : '0');
    }
    System.out.println(answers);
  }
}
