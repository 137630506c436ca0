package io.bloomwire.interop;

import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.common.collect.Lists;
import io.bloomwire.Codec;
import java.util.List;
import java.util.concurrent.ForkJoinPool;
import java.util.function.ToLongFunction;
import org.redisson.Redisson;
import org.redisson.api.RBloomFilter;
import org.redisson.api.RedissonClient;
import org.redisson.config.Config;

/** A Redisson client with its default codec, of whichever release the build chose. */
abstract class OnRedisson extends OnRedis {
  static final boolean IS_OLD = System.getProperty("redisson.version").startsWith("3.");
  static final Codec DEFAULT_CODEC = IS_OLD ? Codec.MARSHALLING : Codec.KRYO5;
  static final RedissonClient REDISSON = connect();

  /** The old release has no batches, so its round trips overlap instead. */
  private static final ForkJoinPool CALLERS = new ForkJoinPool(16);

  static RBloomFilter<Object> initialised(RBloomFilter<Object> filter, long capacity, double rate) {
    assertTrue(filter.tryInit(capacity, rate));
    return filter;
  }

  static void addAll(RBloomFilter<Object> filter, List<Object> keys) {
    inParts(keys, part -> IS_OLD ? part.stream().filter(filter::add).count() : filter.add(part));
  }

  static long countPresent(RBloomFilter<Object> filter, List<Object> keys) {
    return inParts(
        keys,
        part -> IS_OLD ? part.stream().filter(filter::contains).count() : filter.contains(part));
  }

  private static long inParts(List<Object> keys, ToLongFunction<List<Object>> call) {
    var parts = Lists.partition(keys, 100);
    return CALLERS.submit(() -> parts.parallelStream().mapToLong(call).sum()).join();
  }

  private static RedissonClient connect() {
    var config = new Config().setNettyThreads(2);
    config.useSingleServer().setAddress("redis://" + HOST + ":" + PORT).setTimeout(60_000);
    return Redisson.create(config);
  }
}
