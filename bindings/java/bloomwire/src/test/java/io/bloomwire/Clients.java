package io.bloomwire;

import io.lettuce.core.ClientOptions;
import io.lettuce.core.RedisURI;
import io.lettuce.core.codec.CompressionCodec;
import io.lettuce.core.codec.StringCodec;
import io.lettuce.core.protocol.ProtocolVersion;
import io.lettuce.core.resource.ClientResources;
import io.netty.util.HashedWheelTimer;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import org.springframework.data.redis.connection.RedisClusterConfiguration;
import org.springframework.data.redis.connection.RedisStandaloneConfiguration;
import org.springframework.data.redis.connection.jedis.JedisConnectionFactory;
import org.springframework.data.redis.connection.lettuce.LettuceClientConfiguration;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;
import redis.clients.jedis.DefaultJedisClientConfig;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.JedisCluster;
import redis.clients.jedis.JedisPool;
import redis.clients.jedis.RedisClient;
import redis.clients.jedis.RedisClusterClient;
import redis.clients.jedis.util.IOUtils;
import redis.clients.jedis.util.PrefixedKeyArgumentPreProcessor;

/** Every kind of client, on the servers of with_redis in scripts/tools.sh. */
@SuppressWarnings("deprecation") // Jedis's older clients are the ones that most programs have.
enum Clients {
  JEDIS(false, "", at -> closing(new Jedis(at, config("").resp2().build()))),
  JEDIS_POOL(false, "", at -> closing(new JedisPool(at, config("").resp3().build()))),
  JEDIS_UNIFIED(
      false,
      "app:",
      at ->
          closing(
              RedisClient.builder().hostAndPort(at).clientConfig(config("app:").build()).build())),
  JEDIS_CLUSTER(true, "", at -> closing(new JedisCluster(at))),
  JEDIS_CLUSTER_PREFIXED(
      true,
      "app:",
      at ->
          closing(
              RedisClusterClient.builder()
                  .nodes(Set.of(at))
                  .clientConfig(config("app:").build())
                  .build())),
  LETTUCE(false, "", at -> closing(lettuce(at, ProtocolVersion.RESP3).connect())),
  LETTUCE_COMPRESSING(
      false,
      "",
      at ->
          closing(
              lettuce(at, ProtocolVersion.RESP2)
                  .connect(
                      CompressionCodec.valueCompressor(
                          StringCodec.UTF8, CompressionCodec.CompressionType.GZIP)))),
  LETTUCE_CLUSTER(
      true,
      "",
      at ->
          closing(
              io.lettuce.core.cluster.RedisClusterClient.create(Shared.THREADS, uri(at))
                  .connect())),
  SPRING_LETTUCE(false, "", at -> started(new LettuceConnectionFactory(single(at), Shared.SPRING))),
  SPRING_LETTUCE_CLUSTER(
      true, "", at -> started(new LettuceConnectionFactory(cluster(at), Shared.SPRING))),
  SPRING_JEDIS(false, "", at -> started(new JedisConnectionFactory(single(at)))),
  SPRING_JEDIS_CLUSTER(true, "", at -> started(new JedisConnectionFactory(cluster(at))));

  static final String HOST = "127.0.0.1";

  /** A client, and the way to close it. */
  static final class Open {
    final Object client;
    final AutoCloseable closer;

    Open(Object client, AutoCloseable closer) {
      this.client = client;
      this.closer = closer;
    }

    /** The other clients do this by themselves. */
    void reconnect() {
      if (client instanceof Jedis && ((Jedis) client).isBroken()) {
        IOUtils.closeQuietly((Jedis) client);
      }
    }
  }

  private static final class Shared {
    /** Lettuce reconnects at its timer's next tick, by default up to 100 ms away. */
    static final ClientResources THREADS =
        ClientResources.builder().timer(new HashedWheelTimer(5, TimeUnit.MILLISECONDS)).build();

    static final LettuceClientConfiguration SPRING =
        LettuceClientConfiguration.builder().clientResources(THREADS).build();
  }

  final boolean isCluster;
  final String prefix;
  private final Function<HostAndPort, Open> opener;
  private Open shared;

  Clients(boolean isCluster, String prefix, Function<HostAndPort, Open> opener) {
    this.isCluster = isCluster;
    this.prefix = prefix;
    this.opener = opener;
  }

  Open open(HostAndPort address) {
    return opener.apply(address);
  }

  synchronized Object client() {
    if (shared == null) {
      shared = open(address());
    }
    return shared.client;
  }

  HostAndPort address() {
    String port = System.getenv(isCluster ? "REDIS_CLUSTER_PORT" : "REDIS_PORT");
    return new HostAndPort(HOST, Integer.parseInt(port));
  }

  /** Looks at the servers' keys with no prefix. */
  redis.clients.jedis.UnifiedJedis plain() {
    return isCluster ? new JedisCluster(address()) : RedisClient.create(address());
  }

  void onEachServer(Consumer<Jedis> action) {
    Set<String> nodes = Set.of(address().toString());
    if (isCluster) {
      nodes = ((JedisCluster) JEDIS_CLUSTER.client()).getClusterNodes().keySet();
    }
    for (String node : nodes) {
      try (var server = new Jedis(HostAndPort.from(node))) {
        action.accept(server);
      }
    }
  }

  static DefaultJedisClientConfig.Builder config(String prefix) {
    return DefaultJedisClientConfig.builder()
        .commandKeyArgumentPreProcessor(new PrefixedKeyArgumentPreProcessor(prefix));
  }

  private static RedisURI uri(HostAndPort at) {
    return RedisURI.create(HOST, at.getPort());
  }

  private static io.lettuce.core.RedisClient lettuce(HostAndPort at, ProtocolVersion protocol) {
    var client = io.lettuce.core.RedisClient.create(Shared.THREADS, uri(at));
    client.setOptions(ClientOptions.builder().protocolVersion(protocol).build());
    return client;
  }

  private static RedisStandaloneConfiguration single(HostAndPort at) {
    return new RedisStandaloneConfiguration(HOST, at.getPort());
  }

  private static RedisClusterConfiguration cluster(HostAndPort at) {
    return new RedisClusterConfiguration(List.of(at.toString()));
  }

  private static Open closing(AutoCloseable client) {
    return new Open(client, client);
  }

  private static Open started(org.springframework.context.Lifecycle factory) {
    factory.start();
    return new Open(factory, factory::stop);
  }
}
