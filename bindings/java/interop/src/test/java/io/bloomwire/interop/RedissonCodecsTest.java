package io.bloomwire.interop;

import static io.bloomwire.interop.Checks.assertHasAll;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Named.named;

import io.bloomwire.Codec;
import io.bloomwire.KeyType;
import io.bloomwire.OpenOptions;
import io.bloomwire.RedisFilter;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.redisson.api.RBloomFilter;
import org.redisson.client.codec.IntegerCodec;
import org.redisson.client.codec.LongCodec;
import org.redisson.client.codec.StringCodec;
import org.redisson.codec.JsonJackson3Codec;
import org.redisson.codec.JsonJacksonCodec;
import org.redisson.codec.Kryo5Codec;

/** Each of Redisson's codecs, beside the codec and key type that stand for it here. */
class RedissonCodecsTest extends OnRedisson {
  private record Pair(
      org.redisson.client.codec.Codec theirs, Codec ours, KeyType type, List<Object> keys) {
    RBloomFilter<Object> handle(String name) {
      return REDISSON.getBloomFilter(name, theirs);
    }
  }

  private static final class Pairs extends ArrayList<Arguments> {
    private static final long serialVersionUID = 1;

    void put(Object theirs, Codec ours, Predicate<Object> leftOut, KeyType... types) {
      for (KeyType type : types) {
        var keys = Keys.of(type, 1000).stream().filter(leftOut.negate()).toList();
        var pair = new Pair((org.redisson.client.codec.Codec) theirs, ours, type, keys);
        add(Arguments.of(named(theirs.getClass().getSimpleName() + " " + type, pair)));
      }
    }

    void put(Object theirs, Codec ours, KeyType... types) {
      put(theirs, ours, key -> false, types);
    }
  }

  static List<Arguments> pairs() throws ReflectiveOperationException {
    KeyType[] all = KeyType.values();
    var pairs = new Pairs();
    pairs.put(new Kryo5Codec(), Codec.KRYO5, all);
    pairs.put(new JsonJacksonCodec(), Codec.JSON, all);
    pairs.put(StringCodec.INSTANCE, Codec.STRING, Keys::hasLoneSurrogate, all);
    pairs.put(LongCodec.INSTANCE, Codec.STRING, KeyType.LONG);
    pairs.put(IntegerCodec.INSTANCE, Codec.STRING, KeyType.INT);
    if (IS_OLD) {
      pairs.put(removedSince("MarshallingCodec"), Codec.MARSHALLING, all);
      pairs.put(removedSince("FstCodec"), Codec.FST, all);
      return pairs;
    }
    pairs.put(new Kryo5Codec(Set.of("java.util.Date"), false), Codec.KRYO5, all);
    // With references, a string has one more byte.
    pairs.put(new Kryo5Codec(Set.of(), true), Codec.KRYO5, KeyType.LONG, KeyType.INT);
    pairs.put(new JsonJackson3Codec(), Codec.JSON3, all);
    return pairs;
  }

  private static Object removedSince(String codec) throws ReflectiveOperationException {
    return Class.forName("org.redisson.codec." + codec).getConstructor().newInstance();
  }

  @ParameterizedTest
  @MethodSource("pairs")
  void bothWriteTheSameBitmap(Pair pair) {
    addAll(initialised(pair.handle("theirs"), 5000, 0.001), pair.keys);
    assertHasAll(RedisFilter.openRedisson(JEDIS, "theirs", pair.ours, pair.type), pair.keys);

    var filledByUs = initialised(pair.handle("ours"), 5000, 0.001);
    var options = new OpenOptions().codec(pair.ours).keyType(pair.type).allowEmpty(true);
    var ours = RedisFilter.openRedisson(JEDIS, "ours", options);
    pair.keys.subList(0, 100).forEach(key -> Checks.addOne(ours, key));
    ours.update(pair.keys.subList(100, pair.keys.size()));
    assertArrayEquals(bitmap("theirs"), bitmap("ours"));
    assertEquals(200, countPresent(filledByUs, pair.keys.subList(0, 200)));
  }

  @ParameterizedTest
  @MethodSource("pairs")
  void aKnownMemberRevealsTheCodec(Pair pair) {
    List<Object> keys = pair.keys.subList(pair.keys.size() - 50, pair.keys.size());
    addAll(initialised(pair.handle("theirs"), 5000, 0.001), keys);
    // Only an emoji tells the two JSON codecs apart.
    Object member = keys.stream().filter(Keys::hasSurrogatePair).findAny().orElse(keys.get(0));
    var options = new OpenOptions().knownMember(member);
    assertHasAll(RedisFilter.openRedisson(JEDIS, "theirs", options), keys);
  }

  @Test
  void aGuessIsRefused() {
    initialised(REDISSON.getBloomFilter("theirs"), 5000, 0.001).add("member");
    for (var options :
        List.of(
            new OpenOptions(),
            new OpenOptions().knownMember("stranger"),
            new OpenOptions().knownMember("member").codec(Codec.JSON))) {
      assertThrows(
          IllegalArgumentException.class, () -> RedisFilter.openRedisson(JEDIS, "theirs", options));
    }
  }

  @Test
  void theStringCodecRefusesALoneSurrogate() {
    var ours = RedisFilter.createRedisson(JEDIS, "ours", 100, 0.01, Codec.STRING, KeyType.STRING);
    assertThrows(IllegalArgumentException.class, () -> ours.contains("a\uD800b"));
  }
}
