package io.bloomwire;

import io.bloomwire.Batch.Operation;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.function.LongFunction;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;

/**
 * A Bloom filter in Redis, which programs in any language share. A fault is a {@link
 * RedisFilterException}, and never reads as "absent".
 *
 * <p>The client is a Jedis, JedisPool, UnifiedJedis or JedisCluster, Lettuce's
 * StatefulRedisConnection or StatefulRedisClusterConnection, or Spring's RedisConnectionFactory. It
 * is taken as an Object, so that you need only the one that you use, and it stays yours to close.
 *
 * <p>Any number of threads may use a handle at once, and it needs no closing.
 */
public final class RedisFilter extends Filter {
  private final Adapter adapter;
  private final String name;
  private final Handle handle;
  private final boolean keepsSurrogates;

  private RedisFilter(
      Object client,
      byte[] name,
      Supplier<? extends Iterable<?>> source,
      ToLongFunction<byte[]> start) {
    adapter = Adapter.of(client);
    this.name = new String(Objects.requireNonNull(name, "name"), StandardCharsets.UTF_8);
    long operation = start.applyAsLong(name);
    long address = new Conversation(adapter, operation, source).run(Native::takeRemote);
    handle = new Handle(address, Native::freeRemote);
    keepsSurrogates = params().keepsSurrogates;
  }

  private static byte[] bytes(String name) {
    return Native.utf8("name", name);
  }

  /**
   * Opens a filter that exists.
   *
   * @param client the way to Redis
   * @param name the filter's key
   * @return a handle on it
   */
  public static RedisFilter open(Object client, String name) {
    return new RedisFilter(client, bytes(name), null, Native::redisOpen);
  }

  /**
   * Opens a filter that Redisson keeps.
   *
   * @param client the way to Redis
   * @param name the filter's key
   * @param codec Redisson's codec
   * @param keyType the type of Redisson's keys
   * @return a handle on it
   */
  public static RedisFilter openRedisson(Object client, String name, Codec codec, KeyType keyType) {
    return openRedisson(client, name, new OpenOptions().codec(codec).keyType(keyType));
  }

  /**
   * Opens a filter that Redisson keeps, perhaps by known members.
   *
   * @param client the way to Redis
   * @param name the filter's key
   * @param options how its keys are encoded, or some of them
   * @return a handle on it
   */
  public static RedisFilter openRedisson(Object client, String name, OpenOptions options) {
    return openRedisson(client, bytes(name), options);
  }

  /**
   * Opens a filter that Redisson keeps under a binary name.
   *
   * @param client the way to Redis
   * @param name the filter's key
   * @param options how its keys are encoded, or some of them
   * @return a handle on it
   */
  public static RedisFilter openRedisson(Object client, byte[] name, OpenOptions options) {
    return new RedisFilter(client, name, null, options::openRedisson);
  }

  /**
   * Opens a bitmap of the Spring recipe.
   *
   * @param client the way to Redis
   * @param name the filter's key
   * @param capacity the helper's expected insertions
   * @param errorRate the helper's false-positive rate
   * @param options how its keys are encoded, or some of them
   * @return a handle on it
   */
  public static RedisFilter openSpringRecipe(
      Object client, String name, long capacity, double errorRate, OpenOptions options) {
    return openSpringRecipe(client, bytes(name), capacity, errorRate, options);
  }

  /**
   * Opens a bitmap of the Spring recipe that has a binary name.
   *
   * @param client the way to Redis
   * @param name the filter's key, as a key serializer writes it
   * @param capacity the helper's expected insertions
   * @param errorRate the helper's false-positive rate
   * @param options how its keys are encoded, or some of them
   * @return a handle on it
   */
  public static RedisFilter openSpringRecipe(
      Object client, byte[] name, long capacity, double errorRate, OpenOptions options) {
    return new RedisFilter(
        client, name, null, key -> options.openSpringRecipe(key, capacity, errorRate));
  }

  /**
   * Makes a filter that Redisson takes as its own, or opens the one that the name has, whatever its
   * size. For a TTL or {@link CreateOptions#allowEmpty}, pass {@link Params#redisson} to {@code
   * create}.
   *
   * @param client the way to Redis
   * @param name the filter's key
   * @param capacity how many distinct keys the filter should hold
   * @param errorRate the false-positive rate at that capacity, between 0 and 1
   * @param codec Redisson's codec
   * @param keyType the type of Redisson's keys
   * @return a handle on it
   */
  public static RedisFilter createRedisson(
      Object client, String name, long capacity, double errorRate, Codec codec, KeyType keyType) {
    return create(
        client, name, Params.redisson(capacity, errorRate, codec, keyType), new CreateOptions());
  }

  /**
   * Makes a filter that adds layers as it fills, or opens the growing one that the name has. For
   * more settings, pass {@link Params#growing(double, long)} to {@code create}.
   *
   * @param client the way to Redis
   * @param name the filter's key
   * @param errorRate the false-positive rate of all layers together, between 0 and 1
   * @return a handle on it
   */
  public static RedisFilter createGrowing(Object client, String name, double errorRate) {
    return create(client, name, Params.growing(errorRate), new CreateOptions());
  }

  /**
   * Makes a window, or opens the one of this length that the name has. For more settings, pass
   * {@link Params#window} to {@code create}.
   *
   * @param client the way to Redis
   * @param name the filter's key
   * @param capacity the most distinct keys that are added within one length
   * @param errorRate the false-positive rate at that capacity, between 0 and 1
   * @param length how long a key is found after its last add, from 1 millisecond to 100 years
   * @return a handle on it
   */
  public static RedisFilter createWindow(
      Object client, String name, long capacity, double errorRate, Duration length) {
    return create(client, name, Params.window(capacity, errorRate, length), new CreateOptions());
  }

  /**
   * Makes an empty filter, or opens the fixed one that the name has, whatever its size.
   *
   * @param client the way to Redis
   * @param name the filter's key
   * @param capacity how many distinct keys the filter should hold
   * @param errorRate the false-positive rate at that capacity, between 0 and 1
   * @return a handle on it
   */
  public static RedisFilter create(Object client, String name, long capacity, double errorRate) {
    return create(client, name, Params.plan(capacity, errorRate), new CreateOptions());
  }

  /**
   * Makes a filter, or opens the one of that kind that the name has, whatever its size.
   *
   * @param client the way to Redis
   * @param name the filter's key
   * @param params its size, shards and seed
   * @param options its TTL and first keys
   * @return a handle on it
   */
  public static RedisFilter create(
      Object client, String name, Params params, CreateOptions options) {
    return create(client, bytes(name), params, options);
  }

  /**
   * Makes or opens a filter that has a binary name.
   *
   * @param client the way to Redis
   * @param name the filter's key
   * @param params its size, shards and seed
   * @param options its TTL and first keys
   * @return a handle on it
   */
  public static RedisFilter create(
      Object client, byte[] name, Params params, CreateOptions options) {
    var source = options.source;
    if (params.scheme() == Scheme.REDISSON && source == null) {
      return new RedisFilter(
          client,
          name,
          null,
          key -> Native.redisCreateRedisson(key, params.fields, options.ttl, options.allowEmpty));
    }
    return new RedisFilter(
        client,
        name,
        source,
        key -> Native.redisCreate(key, params.fields, options.ttl, options.lease, source != null));
  }

  /**
   * Makes a local filter the contents of a name, which may be new. Open handles follow, and a TTL
   * is kept. A growing filter or a window needs a name that is free.
   *
   * @param client the way to Redis
   * @param name the filter's key
   * @param local the contents
   * @return a handle on it
   */
  public static RedisFilter publish(Object client, String name, BloomFilter local) {
    return publish(client, bytes(name), local);
  }

  /**
   * Publishes a local filter under a binary name.
   *
   * @param client the way to Redis
   * @param name the filter's key, as a key serializer writes it
   * @param local the contents
   * @return a handle on it
   */
  public static RedisFilter publish(Object client, byte[] name, BloomFilter local) {
    return publish(client, name, local, 0);
  }

  /**
   * Publishes a local filter that then expires.
   *
   * @param client the way to Redis
   * @param name the filter's key
   * @param local the contents
   * @param ttl its life, from 1 millisecond to 100 years
   * @return a handle on it
   */
  public static RedisFilter publish(Object client, String name, BloomFilter local, Duration ttl) {
    return publish(client, bytes(name), local, seconds("ttl", ttl));
  }

  private static RedisFilter publish(Object client, byte[] name, BloomFilter local, double ttl) {
    return new RedisFilter(
        client, name, null, key -> local.handle.use(bits -> Native.redisPublish(key, bits, ttl)));
  }

  /** The library checks the rest of the range, but would take 0 for "none". */
  static double seconds(String what, Duration time) {
    if (Objects.requireNonNull(time, what).isZero() || time.isNegative()) {
      throw new IllegalArgumentException(what + " must be positive, not " + time);
    }
    return time.getSeconds() + time.getNano() / 1e9;
  }

  private <T> T call(Handle.Call<Long, RuntimeException> start, LongFunction<T> result) {
    return new Conversation(adapter, handle.use(start), null).run(result);
  }

  private void call(Handle.Call<Long, RuntimeException> start) {
    call(start, operation -> null);
  }

  @Override
  boolean one(boolean add, String key) {
    return alone(add, key);
  }

  @Override
  boolean one(boolean add, byte[] key) {
    return alone(add, key);
  }

  @Override
  boolean one(boolean add, long key) {
    return alone(add, key);
  }

  private boolean alone(boolean add, Object key) {
    Object[] keys = {Objects.requireNonNull(key, "key")};
    return many(add ? Operation.ADD : Operation.CONTAINS, feed(keys))[0];
  }

  @Override
  boolean[] many(Operation operation, Feed keys) {
    Handle gathered = Batch.gathering(keepsSurrogates);
    int count;
    long started;
    try {
      keys.run(gathered, Operation.GATHER);
      count = operation.answers() ? Batch.countGathered(gathered.address) : 0;
      started = handle.use(self -> Native.redisKeys(self, operation.ordinal(), gathered.address));
    } finally {
      gathered.close();
    }
    return new Conversation(adapter, started, null)
        .run(done -> operation.answers() ? Native.takeAnswers(done, count) : Batch.NO_ANSWERS);
  }

  /** {@return the name that it was opened by, read as UTF-8 if it was binary} */
  public String name() {
    return name;
  }

  /** {@return the parameters as last seen, which growth, a rebuild or a publish can change} */
  @Override
  public Params params() {
    return new Params(handle.use(Native::redisParams));
  }

  /** {@return how full the filter is, from the server's count of its bits} */
  @Override
  public Stats stats() {
    return new Stats(call(Native::redisStats, Native::takeStats));
  }

  /** {@return a copy in memory, with at least every key that was added before the call} */
  public BloomFilter snapshot() {
    return new BloomFilter(BloomFilter.own(call(Native::redisSnapshot, Native::takeFilter)));
  }

  /**
   * Adds all the keys of a local filter, and loses none that others add meanwhile.
   *
   * @param local a filter of the same shape
   */
  public void merge(BloomFilter local) {
    call(self -> local.handle.use(bits -> Native.redisMerge(self, bits)));
  }

  /**
   * Replaces the contents with no downtime. Keys that anyone adds meanwhile are kept.
   *
   * @param source gives all the keys, and is called once adds are being captured
   */
  public void rebuild(Supplier<? extends Iterable<?>> source) {
    rebuild(source, new RebuildOptions());
  }

  /**
   * Rebuilds the filter, perhaps at another size.
   *
   * @param source gives all the keys, and is called once adds are being captured
   * @param options what to change
   */
  public void rebuild(Supplier<? extends Iterable<?>> source, RebuildOptions options) {
    Objects.requireNonNull(source, "source");
    long operation =
        handle.use(
            self -> Native.redisRebuild(self, options.capacity, options.errorRate, options.lease));
    new Conversation(adapter, operation, source).run(done -> null);
  }

  /** {@return the time until the filter expires, or nothing if it never does} */
  public Optional<Duration> ttl() {
    long millis = call(Native::redisTtl, Native::takeTtl);
    return millis < 0 ? Optional.empty() : Optional.of(Duration.ofMillis(millis));
  }

  /**
   * Makes the filter expire.
   *
   * @param ttl its life from now, from 1 millisecond to 100 years
   */
  public void expire(Duration ttl) {
    call(self -> Native.redisExpire(self, seconds("ttl", ttl)));
  }

  /** Makes the filter never expire. */
  public void persist() {
    call(self -> Native.redisExpire(self, 0));
  }

  /** Deletes whatever is left of the filter, and no other that has taken its name. */
  public void delete() {
    call(Native::redisDelete);
  }

  @Override
  public String toString() {
    return "RedisFilter[" + name + ", " + params() + "]";
  }
}
