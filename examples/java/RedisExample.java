import io.bloomwire.RedisFilter;
import java.util.Arrays;
import java.util.List;
import redis.clients.jedis.RedisClient;

/** Shares a filter through Redis, and then deletes it. Usage: RedisExample redis://HOST:PORT */
final class RedisExample {
  public static void main(String[] args) {
    try (var client = RedisClient.create(args[0])) {
      var seen = RedisFilter.create(client, "bloomwire:example", 1_000_000, 0.001);
      System.out.println("new: " + Arrays.toString(seen.addMany(List.of("a", "b", "a"))));
      // Another program, in any language, would open it like this.
      var same = RedisFilter.open(client, "bloomwire:example");
      System.out.println("a: " + same.contains("a") + ", c: " + same.contains("c"));
      seen.delete();
    }
  }
}
