import io.bloomwire.Codec;
import io.bloomwire.KeyType;
import io.bloomwire.RedisFilter;
import java.util.List;
import redis.clients.jedis.RedisClient;

/** What the docs' samples take as given. test-samples.sh makes each a subclass. */
abstract class SampleNames {
  static RedisClient client = RedisClient.create(System.getProperty("redis"));
  static Database database = () -> List.of("16987544", "16987545");
  static long userId = 7;
  static long postId = 8;
  static String idempotencyKey = "c0ffee";
  static byte[] body = {1};

  static {
    RedisFilter.createRedisson(
            client, "boolFilter:user", 100_000, 0.001, Codec.KRYO5, KeyType.STRING)
        .update(database.allUserIds());
  }

  /** An application's source of truth. */
  interface Database {
    List<String> allUserIds();
  }

  static void countLike() {}

  static String charge() {
    return "charged";
  }

  static void replay(byte[] result) {}
}
