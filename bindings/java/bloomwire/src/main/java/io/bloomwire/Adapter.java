package io.bloomwire;

import java.util.List;
import java.util.Objects;

/** Sends requests through a user's client, from any number of threads. */
interface Adapter {
  /** Settles each request. If this throws, that is the failure of those with no reply. */
  void send(List<Request> requests);

  /** Goes by names, so that only the classes of the client that is given are loaded. */
  static Adapter of(Object client) {
    Class<?> type = Objects.requireNonNull(client, "client").getClass();
    if (is(type, "redis.clients.jedis.Jedis")) {
      return JedisAdapters.ofConnection(client);
    } else if (is(type, "redis.clients.jedis.JedisPool")
        || is(type, "redis.clients.jedis.JedisSentinelPool")) {
      return JedisAdapters.ofPool(client);
    } else if (is(type, "redis.clients.jedis.JedisCluster")
        || is(type, "redis.clients.jedis.RedisClusterClient")) {
      return JedisAdapters.ofCluster(client);
    } else if (is(type, "redis.clients.jedis.UnifiedJedis")) {
      return JedisAdapters.ofUnified(client);
    } else if (is(type, "io.lettuce.core.api.StatefulRedisConnection")
        || is(type, "io.lettuce.core.cluster.api.StatefulRedisClusterConnection")) {
      return new LettuceAdapter(client);
    } else if (is(type, "org.springframework.data.redis.connection.RedisConnectionFactory")) {
      return new SpringAdapter(client);
    }
    throw new IllegalArgumentException(
        "the client is a "
            + type.getName()
            + ", but must be a Jedis, JedisPool, UnifiedJedis or JedisCluster, Lettuce's"
            + " StatefulRedisConnection or StatefulRedisClusterConnection, or Spring's"
            + " RedisConnectionFactory, and not a pipeline or transaction");
  }

  private static boolean is(Class<?> type, String name) {
    if (type == null) {
      return false;
    }
    if (type.getName().equals(name)) {
      // The client may be on the class path while this jar is on the module path.
      Adapter.class.getModule().addReads(type.getModule());
      return true;
    }
    for (Class<?> parent : type.getInterfaces()) {
      if (is(parent, name)) {
        return true;
      }
    }
    return is(type.getSuperclass(), name);
  }
}
