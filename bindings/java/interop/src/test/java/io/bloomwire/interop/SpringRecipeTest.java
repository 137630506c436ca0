package io.bloomwire.interop;

import static io.bloomwire.interop.Checks.assertHasAll;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.bloomwire.BloomFilter;
import io.bloomwire.Funnel;
import io.bloomwire.OpenOptions;
import io.bloomwire.RedisFilter;
import io.bloomwire.RedisFilterException;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.data.redis.connection.RedisStandaloneConfiguration;
import org.springframework.data.redis.connection.jedis.JedisConnectionFactory;
import org.springframework.data.redis.core.RedisTemplate;
import org.springframework.data.redis.core.StringRedisTemplate;
import org.springframework.data.redis.serializer.RedisSerializer;

/** Bitmaps that a real RedisTemplate shares with us, over its own connection factory. */
class SpringRecipeTest extends OnRedis {
  private static final int CAPACITY = 1000;
  private static final double RATE = 0.03;
  private static final JedisConnectionFactory FACTORY =
      new JedisConnectionFactory(new RedisStandaloneConfiguration(HOST, PORT));

  @BeforeAll
  static void connect() {
    FACTORY.start();
  }

  @AfterAll
  static void disconnect() {
    FACTORY.stop();
  }

  private static Recipe withTextNames(Funnel funnel) {
    return new Recipe(new StringRedisTemplate(FACTORY), funnel, CAPACITY, RATE);
  }

  private static RedisFilter open(String name, OpenOptions options) {
    return RedisFilter.openSpringRecipe(FACTORY, name, CAPACITY, RATE, options);
  }

  @ParameterizedTest
  @EnumSource
  void bothWriteTheSameBitmap(Funnel funnel) {
    List<Object> keys = Keys.of(funnel, CAPACITY);
    var recipe = withTextNames(funnel);
    recipe.addAll("theirs", keys);
    var reader = open("theirs", new OpenOptions().funnel(funnel));
    assertHasAll(reader, keys);
    Checks.assertSameAnswers(key -> recipe.contains("theirs", key), reader, keys.subList(0, 200));

    open("ours", new OpenOptions().funnel(funnel).allowEmpty(true)).addMany(keys);
    assertArrayEquals(bitmap("theirs"), bitmap("ours"));
    assertTrue(keys.stream().limit(50).allMatch(key -> recipe.contains("ours", key)));
  }

  @Test
  void theDefaultSerializerMakesABinaryName() {
    var template = new RedisTemplate<String, Object>();
    template.setConnectionFactory(FACTORY);
    template.afterPropertiesSet();
    var recipe = new Recipe(template, Funnel.UTF8_TWICE, CAPACITY, RATE);
    recipe.addAll("users", List.of("16987544", "用户"));

    var options = new OpenOptions().knownMember("16987544");
    assertThrows(RedisFilterException.class, () -> open("users", options));
    byte[] name = RedisSerializer.java().serialize("users");
    var ours = RedisFilter.openSpringRecipe(FACTORY, name, CAPACITY, RATE, options);
    assertTrue(ours.contains("用户"));
    assertFalse(recipe.contains("users", "😀"));
    assertTrue(ours.add("😀"));
    assertTrue(recipe.contains("users", "😀"));
    assertEquals(1, JEDIS.dbSize());
  }

  @Test
  void theRecipeReadsWhatWePublished() {
    List<Object> keys = Keys.of(Funnel.UTF8_TWICE, 500);
    try (var local = BloomFilter.springRecipe(CAPACITY, RATE, Funnel.UTF8_TWICE)) {
      local.update(keys);
      RedisFilter.publish(FACTORY, "ours", local);
    }
    var recipe = withTextNames(Funnel.UTF8_TWICE);
    assertTrue(keys.stream().allMatch(key -> recipe.contains("ours", key)));
  }

  @Test
  void sizingIsTheRecipes() {
    Checks.forEachRequest(
        (capacity, rate) -> {
          var recipe = new Recipe(null, Funnel.UTF8, capacity.intValue(), rate);
          if (recipe.bits() > 0) {
            try (var ours = BloomFilter.springRecipe(capacity, rate, Funnel.UTF8)) {
              assertEquals(recipe.bits(), ours.params().bits(), recipe::toString);
              assertEquals(recipe.hashes(), ours.params().hashes(), recipe::toString);
            }
          }
        });
  }
}
