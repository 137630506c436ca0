package io.bloomwire.interop;

import static io.bloomwire.KeyType.STRING;
import static io.bloomwire.interop.Checks.assertHasAll;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.bloomwire.BloomFilter;
import io.bloomwire.BloomwireException;
import io.bloomwire.OpenOptions;
import io.bloomwire.RedisFilter;
import io.bloomwire.RedisFilterException;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.redisson.api.RBloomFilter;

/** One live filter, shared with a Redisson that has its default codec. */
class RedissonTest extends OnRedisson {
  private static final String NAME = "boolFilter:user";
  private static final List<Object> SOME = Keys.of(STRING, 1000);

  private static RBloomFilter<Object> theirs(String name, long capacity, double rate) {
    return initialised(REDISSON.getBloomFilter(name), capacity, rate);
  }

  private static RedisFilter open(String name) {
    return RedisFilter.openRedisson(JEDIS, name, DEFAULT_CODEC, STRING);
  }

  private static RedisFilter openEmpty(String name) {
    var options = new OpenOptions().codec(DEFAULT_CODEC).keyType(STRING).allowEmpty(true);
    return RedisFilter.openRedisson(JEDIS, name, options);
  }

  private static BloomFilter offline(long capacity, double rate) {
    return BloomFilter.redisson(capacity, rate, DEFAULT_CODEC, STRING);
  }

  @Test
  void eachSeesTheKeyThatTheOtherAdded() {
    var theirs = theirs(NAME, 1_000_000, 0.001);
    theirs.add("16987544");
    var ours = open(NAME);
    assertTrue(ours.contains("16987544"));
    assertFalse(ours.add("16987544"));
    assertFalse(ours.contains("16987545"));
    assertFalse(theirs.contains("16987545"));
    assertTrue(ours.add("16987545"));
    assertTrue(theirs.contains("16987545"));
    assertFalse(theirs.add("16987545"));
  }

  @Test
  void mixedKeysGiveTheSameBitmap() {
    List<Object> keys = Keys.of(STRING, 100_000);
    var theirs = theirs(NAME, 1_000_000, 0.001);
    addAll(theirs, keys);
    byte[] expected = bitmap(NAME);

    theirs("by bit", 1_000_000, 0.001);
    openEmpty("by bit").addMany(keys);
    assertArrayEquals(expected, bitmap("by bit"));
    var filledByUs = theirs("in bulk", 1_000_000, 0.001);
    openEmpty("in bulk").update(keys);
    assertArrayEquals(expected, bitmap("in bulk"));
    assertEquals(2000, countPresent(filledByUs, keys.subList(0, 2000)));

    var ours = open(NAME);
    assertHasAll(ours, keys);
    assertEquals(theirs.count(), ours.stats().estimatedCount());
    try (var snapshot = ours.snapshot();
        var local = offline(1_000_000, 0.001);
        var reloaded = BloomFilter.fromBytes(snapshot.toBytes())) {
      local.update(keys);
      // Redisson's bitmap ends at its last set bit.
      assertArrayEquals(Arrays.copyOf(expected, local.bitmap().length), local.bitmap());
      assertArrayEquals(local.bitmap(), snapshot.bitmap());
      assertHasAll(reloaded, keys);
    }
  }

  @Test
  void anOverfullFilterHasTheSameFalsePositivesAndCount() {
    var theirs = theirs(NAME, 500, 0.05);
    addAll(theirs, SOME);
    var ours = open(NAME);
    assertEquals(theirs.count(), ours.stats().estimatedCount());
    List<Object> strangers = Keys.strangers(SOME);
    boolean[] answers = ours.containsMany(strangers);
    for (int i = 0; i < answers.length; i++) {
      // The old release ignores a key's last bit, so it has false positives of its own.
      boolean expected = theirs.contains(strangers.get(i));
      assertTrue(answers[i] == expected || IS_OLD && expected, "stranger " + i);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {NAME, "{tenant}:users", "a{b", "a}b", "用户 😀"})
  void redissonTakesAFilterThatWeCreatedAsItsOwn(String name) {
    var ours = RedisFilter.createRedisson(JEDIS, name, 50_000, 0.0001, DEFAULT_CODEC, STRING);
    ours.add("ours");
    var theirs = assertAccepted(name, 50_000, 0.0001);
    assertTrue(theirs.contains("ours"));
    assertTrue(theirs.add("theirs"));
    assertTrue(ours.contains("theirs"));
    assertEquals(2, theirs.count());
    assertTrue(theirs.delete());
    assertEquals(Set.of(), JEDIS.keys("*"));
    assertThrows(RedisFilterException.class, () -> ours.contains("ours"));
  }

  @Test
  void redissonTakesAFilterThatWePublishedAsItsOwn() {
    try (var local = offline(1_000_000, 0.001)) {
      local.update(SOME);
      var ours = RedisFilter.publish(JEDIS, NAME, local);
      var theirs = assertAccepted(NAME, 1_000_000, 0.001);
      assertEquals(SOME.size(), countPresent(theirs, SOME));
      assertTrue(theirs.add("theirs"));
      assertTrue(ours.contains("theirs"));
    }
  }

  @Test
  void anOpenRedissonHandleFollowsAPublish() {
    var theirs = theirs(NAME, 10_000, 0.001);
    theirs.add("before");
    try (var local = offline(10_000, 0.001);
        var larger = offline(20_000, 0.001)) {
      local.add("after");
      RedisFilter.publish(JEDIS, NAME, local);
      assertFalse(theirs.contains("before"));
      assertTrue(theirs.contains("after"));
      // Redisson's handle keeps its size, and would miss every key.
      assertThrows(BloomwireException.class, () -> RedisFilter.publish(JEDIS, NAME, larger));
      assertTrue(theirs.contains("after"));
    }
  }

  @Test
  void eachSeesTheExpiryThatTheOtherSet() {
    var theirs = theirs(NAME, 1000, 0.01);
    theirs.add("key");
    var ours = open(NAME);
    ours.expire(Duration.ofHours(2));
    assertEquals(7_200_000, theirs.remainTimeToLive(), 60_000);
    assertEquals(7200, JEDIS.ttl("{" + NAME + "}:config"), 60);
    assertTrue(theirs.clearExpire());
    assertEquals(Optional.empty(), ours.ttl());
    expire(theirs, Instant.now().plusSeconds(3600));
    assertEquals(3600, ours.ttl().orElseThrow().toSeconds(), 60);
    ours.persist();
    assertEquals(-1, theirs.remainTimeToLive());
    assertEquals(-1, JEDIS.ttl("{" + NAME + "}:config"));
    expire(theirs, Instant.EPOCH.plusSeconds(1));
    assertThrows(RedisFilterException.class, () -> ours.contains("key"));
  }

  @Test
  void aBitmapThatRedissonBeganAgainIsAnError() {
    var theirs = theirs(NAME, 100_000, 0.01);
    assertThrows(RedisFilterException.class, () -> open(NAME));
    theirs.add("evicted");
    var ours = open(NAME);
    JEDIS.del(NAME);
    addAll(theirs, SOME.subList(100, 200));
    assertThrows(RedisFilterException.class, () -> ours.contains("evicted"));
  }

  @Test
  void sizingIsRedissons() {
    Checks.forEachRequest(RedissonTest::assertSameSize);
    assertSameSize(100_000_000, 0.03);
    assertSameSize(300_000_000, 0.01);
    assertSameSize(500_000_000, 0.01);
  }

  private static void assertSameSize(long capacity, double rate) {
    String name = capacity + " at " + rate;
    RBloomFilter<Object> theirs = REDISSON.getBloomFilter(name);
    try {
      theirs.tryInit(capacity, rate);
    } catch (IllegalArgumentException refused) {
      assertThrows(IllegalArgumentException.class, () -> offline(capacity, rate), name);
      return;
    }
    try (var ours = offline(capacity, rate)) {
      assertEquals(theirs.getSize(), ours.params().bits(), name);
      assertEquals(theirs.getHashIterations(), ours.params().hashes(), name);
      assertEquals(ours.params(), openEmpty(name).params(), name);
    }
  }

  /** Does what a service does when it starts, and gives its handle. */
  private static RBloomFilter<Object> assertAccepted(String name, long capacity, double rate) {
    RBloomFilter<Object> theirs = REDISSON.getBloomFilter(name);
    assertFalse(theirs.tryInit(capacity, rate));
    assertEquals(capacity, theirs.getExpectedInsertions());
    assertEquals(rate, theirs.getFalseProbability());
    return theirs;
  }

  @SuppressWarnings("deprecation") // The one form that both releases have.
  private static void expire(RBloomFilter<Object> theirs, Instant when) {
    assertTrue(theirs.expireAt(when.toEpochMilli()));
  }
}
