package io.bloomwire.interop;

import com.google.common.hash.Hashing;
import io.bloomwire.Funnel;
import java.util.List;
import java.util.stream.IntStream;
import org.springframework.data.redis.core.RedisOperations;
import org.springframework.data.redis.core.RedisTemplate;
import org.springframework.data.redis.core.SessionCallback;

/** What the BloomFilterHelper that Spring projects copy does: Guava's hash, then setBit. */
record Recipe(RedisTemplate<String, ?> template, Funnel funnel, int capacity, double rate) {
  int bits() {
    return (int) (-capacity * Math.log(rate) / (Math.log(2) * Math.log(2)));
  }

  int hashes() {
    return Math.max(1, (int) Math.round((double) bits() / capacity * Math.log(2)));
  }

  void addAll(String name, List<Object> keys) {
    template.executePipelined(
        new SessionCallback<Void>() {
          @Override
          public <K, V> Void execute(RedisOperations<K, V> pipeline) {
            var values = template.opsForValue();
            keys.forEach(key -> offsets(key).forEach(offset -> values.setBit(name, offset, true)));
            return null;
          }
        });
  }

  boolean contains(String name, Object key) {
    return offsets(key).allMatch(offset -> template.opsForValue().getBit(name, offset));
  }

  private IntStream offsets(Object key) {
    long hash = Hashing.murmur3_128().hashObject(key, Funnels.guavas(funnel)).asLong();
    return IntStream.rangeClosed(1, hashes())
        .map(round -> (int) hash + round * (int) (hash >>> 32))
        .map(mixed -> (mixed < 0 ? ~mixed : mixed) % bits());
  }
}
