/**
 * One Bloom filter, the same bytes in every language. From JDK 24, run with {@code
 * --enable-native-access=io.bloomwire}.
 */
@SuppressWarnings("requires-automatic") // The clients name their modules only in their manifests.
module io.bloomwire {
  requires static lettuce.core;
  requires static redis.clients.jedis;
  requires static spring.data.redis;

  exports io.bloomwire;
}
