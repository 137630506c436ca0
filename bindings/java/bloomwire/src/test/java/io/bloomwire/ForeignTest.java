package io.bloomwire;

import static io.bloomwire.BloomwireException.Kind.FORMAT;
import static io.bloomwire.BloomwireException.Kind.INCOMPATIBLE;
import static io.bloomwire.BloomwireException.Kind.UNSUPPORTED;
import static io.bloomwire.Checks.VECTORS;
import static io.bloomwire.Checks.count;
import static io.bloomwire.Checks.fails;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.AbstractMap;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Other libraries' schemes in memory, against output recorded from them. */
class ForeignTest {
  private static final byte[] GUAVA_HELLO = unhex("01070000000200100000090000048000004000002000");

  private static byte[] unhex(String hex) {
    byte[] bytes = new byte[hex.length() / 2];
    for (int index = 0; index < bytes.length; index++) {
      bytes[index] = (byte) Integer.parseInt(hex, 2 * index, 2 * index + 2, 16);
    }
    return bytes;
  }

  private static List<JsonObject> dumps() throws IOException {
    var dumps = JsonParser.parseString(Files.readString(VECTORS.resolve("redisbloom.json")));
    return dumps.getAsJsonArray().asList().stream()
        .map(JsonElement::getAsJsonObject)
        .collect(Collectors.toList());
  }

  private static List<Map.Entry<Long, byte[]>> chunks(JsonObject dump) {
    List<Map.Entry<Long, byte[]>> chunks = new ArrayList<>();
    for (JsonElement chunk : dump.getAsJsonArray("chunks")) {
      var pair = chunk.getAsJsonArray();
      chunks.add(Map.entry(pair.get(0).getAsLong(), unhex(pair.get(1).getAsString())));
    }
    return chunks;
  }

  @Test
  void setsRedissonsBitsOnEveryPath() throws IOException {
    List<String> rows = Files.readAllLines(VECTORS.resolve("redisson.csv"));
    assertEquals(430, rows.size());
    for (String row : rows.subList(1, rows.size())) {
      String[] fields = row.split(",");
      var keyType = KeyType.valueOf(fields[1].replace("Integer", "int").toUpperCase(Locale.ROOT));
      var params =
          Params.redisson(1000, 0.01, Codec.valueOf(fields[0].toUpperCase(Locale.ROOT)), keyType);
      long first = Long.parseUnsignedLong(fields[4], 16);
      long second = Long.parseUnsignedLong(fields[5], 16);
      long[] offsets =
          LongStream.range(0, 7)
              .map(i -> ((i / 2 + 1) * first + (i + 1) / 2 * second & Long.MAX_VALUE) % 9585)
              .toArray();
      boolean isText = keyType == KeyType.STRING;
      String text =
          isText ? ByteBuffer.wrap(unhex(fields[2])).asCharBuffer().toString() : fields[2];
      List<Object> batch = List.of(isText ? text : (Object) Long.parseLong(text));
      assertArrayEquals(offsets, params.positions(text), row);
      byte[] expected = new byte[1199];
      Arrays.stream(offsets).forEach(at -> expected[(int) at / 8] |= (byte) (0x80 >> at % 8));
      List<Consumer<Filter>> adds =
          List.of(
              filter -> filter.add(text),
              filter -> filter.update(batch),
              filter -> filter.addMany(batch));
      for (var add : adds) {
        try (var filter = new BloomFilter(params)) {
          add.accept(filter);
          assertArrayEquals(expected, filter.bitmap(), row);
          assertTrue(filter.contains(text) && filter.containsMany(batch)[0], row);
        }
      }
    }
  }

  @Test
  void givesRedisBloomsAnswers() throws IOException {
    for (JsonObject dump : dumps()) {
      int added = dump.get("added").getAsInt();
      String prefix = dump.get("prefix").getAsString();
      Object[] keys =
          IntStream.range(0, added + dump.get("probed").getAsInt())
              .mapToObj(n -> prefix + n)
              .toArray();
      var wrong =
          dump.getAsJsonArray("false_positives").asList().stream().mapToInt(JsonElement::getAsInt);
      var chunks = chunks(dump);
      var filter = BloomFilter.fromRedisBloom(chunks);
      boolean[] answers = filter.containsMany(keys);
      assertArrayEquals(
          IntStream.concat(IntStream.range(0, added), wrong).toArray(),
          IntStream.range(0, keys.length).filter(n -> answers[n]).toArray());
      assertEquals(Scheme.REDISBLOOM, filter.params().scheme());
      assertEquals(filter, BloomFilter.fromBytes(filter.toBytes()));
      if (filter.params().layers() > 1) {
        fails(UNSUPPORTED, "layers", () -> filter.positions("key"));
      }
      fails(FORMAT, "", () -> BloomFilter.fromRedisBloom(chunks.subList(0, chunks.size() - 1)));
      chunks.add(new AbstractMap.SimpleEntry<>(0L, null));
      assertEquals(filter, BloomFilter.fromRedisBloom(chunks));
    }
    fails(FORMAT, "", () -> BloomFilter.fromRedisBloom(List.of()));
  }

  @Test
  void readsAndWritesGuavasForm() {
    var filter = BloomFilter.guava(10, 0.01, Funnel.UTF8);
    filter.add("hello");
    assertArrayEquals(GUAVA_HELLO, filter.toGuava());
    assertEquals(filter, BloomFilter.fromGuava(GUAVA_HELLO, Funnel.UTF8));
    assertArrayEquals(filter.positions("a?"), filter.positions("a\ud800"));
    for (byte[] damaged :
        List.of(new byte[0], Arrays.copyOf(GUAVA_HELLO, 21), unhex("01077fffffff"))) {
      fails(FORMAT, "", () -> BloomFilter.fromGuava(damaged, Funnel.UTF8));
    }
    fails(UNSUPPORTED, "Guava", () -> new BloomFilter(10).toGuava());
    fails(NullPointerException.class, "funnel", () -> BloomFilter.fromGuava(GUAVA_HELLO, null));
  }

  @Test
  void describesEachScheme() {
    var redisson = Params.redisson(1000, 0.01, Codec.FST, KeyType.INT);
    assertEquals(
        "Params[scheme=REDISSON, codec=FST, keyType=INT, bits=9585, hashes=7, capacity=1000,"
            + " errorRate=0.01]",
        redisson.toString());
    assertNull(redisson.funnel());
    assertEquals(redisson, redisson.withSeed(7));
    assertNotEquals(redisson, Params.redisson(1000, 0.01, Codec.FST, KeyType.LONG));
    for (Codec codec : Codec.values()) {
      assertEquals(codec, Params.redisson(10, 0.01, codec, KeyType.STRING).codec());
    }
    for (Funnel funnel : Funnel.values()) {
      assertEquals(funnel, Params.guava(10, 0.01, funnel).funnel());
    }
    assertArrayEquals(
        new long[] {815, 7030, 5291, 1923, 3662, 5401, 2444},
        BloomFilter.springRecipe(1000, 0.01, Funnel.UTF8).positions("hello"));
    var ours = Params.plan(1000, 0.001, 3);
    assertEquals(Scheme.NATIVE, ours.scheme());
    assertEquals(ours.positions(1).length, ours.hashes());
    assertEquals(ours, Params.of(ours.blocks(), ours.rounds(), 3, 0, 1000, 0.001));
    fails(IllegalArgumentException.class, "capacity", () -> Params.guava(-1, 0.01, Funnel.INT));
  }

  @Test
  void storesAndCombinesEachScheme(@TempDir Path folder) throws IOException {
    var other = BloomFilter.redisson(5000, 0.01, Codec.KRYO5, KeyType.LONG);
    for (var params :
        List.of(
            Params.redisson(5000, 0.01, Codec.JSON, KeyType.LONG),
            Params.guava(5000, 0.01, Funnel.INT),
            Params.springRecipe(5000, 0.01, Funnel.UTF8_TWICE))) {
      var filter = new BloomFilter(params);
      assertArrayEquals(new boolean[] {true, true, false}, filter.addMany(List.of(1, "2", 1L)));
      filter.update(LongStream.range(0, 3000).toArray());
      assertEquals(0, count(filter.addMany(IntStream.range(0, 3000).toArray())));
      Path file = folder.resolve(params.scheme().name());
      filter.save(file);
      for (var same :
          List.of(
              BloomFilter.load(file),
              BloomFilter.mmap(file),
              BloomFilter.fromBytes(filter.toBytes()),
              BloomFilter.fromBitmap(filter.bitmap(), params, false),
              filter.union(filter.copy()))) {
        assertEquals(filter, same);
        assertEquals(params, same.params());
      }
      assertEquals(3000.0, filter.stats().estimatedCount(), 100);
      fails(INCOMPATIBLE, "", () -> filter.unionWith(other));
    }
  }

  @Test
  void refusesAKeyOfAnotherTypeOnEveryPath() {
    var filter = BloomFilter.guava(10_000, 0.0001, Funnel.INT);
    List<Object> keys = IntStream.range(0, 3000).boxed().collect(Collectors.toList());
    keys.add("abc");
    List<Runnable> calls =
        List.of(
            () -> filter.add("abc"),
            () -> filter.contains(1L << 31),
            () -> filter.add(new byte[600]),
            () -> filter.positions("中"),
            () -> filter.containsMany(keys),
            () -> filter.addMany(keys));
    calls.forEach(call -> fails(IllegalArgumentException.class, "Java ints", call::run));
    assertFalse(filter.contains(0));
    fails(IllegalArgumentException.class, "Java ints", () -> filter.update(keys));
    assertEquals(3000, count(filter.containsMany(keys.subList(0, 3000))));
    var text = BloomFilter.redisson(10, 0.01, Codec.STRING, KeyType.STRING);
    fails(IllegalArgumentException.class, "UTF-8", () -> text.add(new byte[] {-1}));
    fails(IllegalArgumentException.class, "surrogate", () -> text.add("\udc00"));
  }
}
