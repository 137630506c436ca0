package io.bloomwire;

import static io.bloomwire.Checks.VECTORS;
import static io.bloomwire.Checks.count;
import static io.bloomwire.Checks.fails;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.gson.Gson;
import com.google.gson.JsonElement;
import com.google.gson.JsonParser;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CodingErrorAction;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class KeysTest {
  private final BloomFilter filter = new BloomFilter(100_000, 1e-9);

  private static JsonElement vectors(String name) throws IOException {
    return JsonParser.parseString(Files.readString(VECTORS.resolve(name)));
  }

  private static byte[] unhex(JsonElement hex) {
    byte[] marked = new BigInteger("01" + hex.getAsString(), 16).toByteArray();
    return Arrays.copyOfRange(marked, 1, marked.length);
  }

  @Test
  void positionsMatchTheVectors() throws IOException {
    var vectors = vectors("native.json").getAsJsonObject();
    var keys = vectors.getAsJsonArray("keys");
    for (var item : vectors.getAsJsonArray("cases")) {
      var shape = item.getAsJsonObject();
      var params =
          Params.of(
              shape.get("blocks").getAsLong(),
              shape.get("rounds").getAsInt(),
              shape.get("shards").getAsInt(),
              Long.parseUnsignedLong(shape.get("seed").getAsString()),
              1,
              0.5);
      for (int index = 0; index < keys.size(); index++) {
        var key = keys.get(index).getAsJsonObject();
        long[] expected =
            new Gson().fromJson(shape.getAsJsonArray("positions").get(index), long[].class);
        assertArrayEquals(expected, params.positions(unhex(key.get("hashed"))));
        if (key.has("utf16be")) {
          assertArrayEquals(
              expected,
              params.positions(
                  ByteBuffer.wrap(unhex(key.get("utf16be"))).asCharBuffer().toString()));
        } else if (key.has("integer") && key.get("integer").getAsBigInteger().bitLength() < 64) {
          assertArrayEquals(expected, params.positions(key.get("integer").getAsLong()));
        }
      }
    }
  }

  @Test
  void sizesMatchTheVectors() throws IOException {
    for (var item : vectors("sizing.json").getAsJsonArray()) {
      var row = item.getAsJsonObject();
      long capacity = row.get("capacity").getAsLong();
      double rate = Double.parseDouble(row.get("error_rate").getAsString());
      Supplier<Params> plan =
          () ->
              row.get("shards").isJsonNull()
                  ? Params.plan(capacity, rate)
                  : Params.plan(capacity, rate, row.get("shards").getAsInt());
      if (row.get("shape").isJsonNull()) {
        assertThrows(IllegalArgumentException.class, plan::get);
      } else {
        var shape = row.getAsJsonObject("shape");
        assertEquals(
            Params.of(
                shape.get("blocks").getAsLong(),
                shape.get("rounds").getAsInt(),
                shape.get("shards").getAsInt(),
                0,
                capacity,
                rate),
            plan.get());
      }
    }
  }

  @Test
  void textIsUtf8AtEveryLengthAndOnEveryPath() throws IOException {
    var encoder =
        StandardCharsets.UTF_8
            .newEncoder()
            .onMalformedInput(CodingErrorAction.REPLACE)
            .replaceWith("\ufffd".getBytes(StandardCharsets.UTF_8));
    var random = new Random(1);
    for (String alphabet :
        List.of(
            "a?\0\177",
            "a\200\377",
            "aaaaa\0\177\200\u07ff\u0800用\ud7ff\ue000\uffff",
            "用户",
            "a?😀")) {
      List<String> texts = new ArrayList<>();
      var singly = new BloomFilter(filter.params());
      var expected = new BloomFilter(filter.params());
      for (int length :
          IntStream.concat(
                  IntStream.range(0, 600), IntStream.of(1024, 1025, 8192, 8193, 32_768, 300_000, 1))
              .toArray()) {
        var text = new StringBuilder();
        random.ints(length, 0, alphabet.length()).forEach(at -> text.append(alphabet.charAt(at)));
        ByteBuffer utf8 = encoder.encode(CharBuffer.wrap(text));
        texts.add(text.toString());
        assertEquals(
            expected.add(Arrays.copyOf(utf8.array(), utf8.limit())), singly.add(text.toString()));
      }
      filter.clear();
      filter.update(texts);
      assertEquals(expected, singly);
      assertEquals(expected, filter);
    }
  }

  @Test
  void everyCharIsItsOwnKeyAndNeverPairsWithTheNext() {
    Object[] all =
        IntStream.range(0, 1 << 16).mapToObj(unit -> String.valueOf((char) unit)).toArray();
    var expected = new BloomFilter(filter.params());
    for (int unit = 0; unit < all.length; unit++) {
      expected.add(
          (Character.isSurrogate((char) unit) ? "\ufffd" : (String) all[unit])
              .getBytes(StandardCharsets.UTF_8));
    }
    filter.update(all);
    filter.update(List.of("\ud83d", "\ude00"));
    assertEquals(expected, filter);
  }

  @Test
  void numbersAreTheirTextAndCharsAreNotNumbers() {
    filter.add('c');
    filter.add(Long.MIN_VALUE);
    filter.update(new int[] {42});
    assertTrue(filter.contains("c") && filter.contains('c') && !filter.contains(99));
    assertEquals(
        7,
        count(
            filter.containsMany(
                List.of(
                    42, 42L, (short) 42, "42", new byte[] {'4', '2'}, 'c', "" + Long.MIN_VALUE))));
  }

  @Test
  void batchesAnswerInOrderAcrossChunks() {
    assertArrayEquals(new boolean[] {true, true, false}, filter.addMany(List.of("a", "b", "a")));
    assertEquals(0, filter.addMany(List.of()).length + filter.containsMany(new long[0]).length);
    filter.update(LongStream.range(0, 5000).filter(id -> id % 3 == 0).toArray());
    boolean[] expected = new boolean[5000];
    IntStream.range(0, 5000).forEach(id -> expected[id] = id % 3 == 0);
    assertArrayEquals(expected, filter.containsMany(LongStream.range(0, 5000).toArray()));
    assertArrayEquals(expected, filter.containsMany(IntStream.range(0, 5000).toArray()));
    for (IntFunction<Object> key :
        List.<IntFunction<Object>>of(
            id -> "" + id,
            id -> ("" + id).getBytes(StandardCharsets.UTF_8),
            id -> id % 7 < 3 ? id : "" + id)) {
      Iterable<Object> once = IntStream.range(0, 5000).mapToObj(key)::iterator;
      assertArrayEquals(expected, filter.containsMany(once));
    }
  }

  @Test
  void smallBatchesAgreeWithSingleCalls() {
    for (IntFunction<Object> key :
        List.<IntFunction<Object>>of(
            id -> (long) id,
            id -> "é".repeat(id % 3) + id,
            id -> "用".repeat(id % 300) + id,
            id -> ("a".repeat(id % 300) + id).getBytes(StandardCharsets.UTF_8))) {
      filter.clear();
      var singly = new BloomFilter(filter.params());
      var random = new Random(1);
      for (int count = 1; count <= Scratch.KEYS + 1; count++) {
        Object[] keys = random.ints(count, 0, 2000).mapToObj(key).toArray();
        boolean[] present = new boolean[count];
        boolean[] fresh = new boolean[count];
        IntStream.range(0, count).forEach(at -> present[at] = singly.contains(utf8(keys[at])));
        IntStream.range(0, count).forEach(at -> fresh[at] = singly.add(utf8(keys[at])));
        assertArrayEquals(present, filter.containsMany(keys));
        assertArrayEquals(fresh, filter.addMany(keys));
      }
      assertEquals(singly, filter);
    }
    // The last chunk is a small one.
    long[] ids = LongStream.range(5000, 6030).toArray();
    filter.add(6029);
    boolean[] found = filter.containsMany(ids);
    assertTrue(found[1029] && count(found) == 1);
  }

  private static byte[] utf8(Object key) {
    return key instanceof byte[] ? (byte[]) key : key.toString().getBytes(StandardCharsets.UTF_8);
  }

  @Test
  void aRefusedKeyLeavesAddManyUndoneAndUpdateDoneSoFar() {
    for (Object bad : new Object[] {null, true, 1.0, 1f, (byte) 1, new Object(), new char[1]}) {
      List<Object> keys = new ArrayList<>(Collections.nCopies(3000, "a"));
      keys.addAll(Arrays.asList("b", bad, "c"));
      Class<? extends Exception> type =
          bad == null ? NullPointerException.class : IllegalArgumentException.class;
      filter.clear();
      fails(type, "key 3001", () -> filter.addMany(keys));
      fails(type, "key 3001", () -> filter.containsMany(keys));
      assertEquals(0, filter.stats().fillRatio());
      fails(type, "key 3001", () -> filter.update(keys));
      assertTrue(filter.contains("b") && !filter.contains("c"));
    }
    assertThrows(NullPointerException.class, () -> filter.add((String) null));
    assertThrows(NullPointerException.class, () -> filter.contains((byte[]) null));
    assertThrows(NullPointerException.class, () -> filter.positions((byte[]) null));
  }

  @Test
  void anIteratorMayReuseItsBuffer() {
    var buffer = new byte[1];
    Iterable<byte[]> records =
        () ->
            IntStream.range(0, 3)
                .mapToObj(n -> ByteBuffer.wrap(buffer).put((byte) n).array())
                .iterator();
    var filter = new BloomFilter(100);
    assertArrayEquals(new boolean[] {true, true, true}, filter.addMany(records));
    filter.clear();
    filter.add(new byte[] {0});
    assertArrayEquals(new boolean[] {true, false, false}, filter.containsMany(records));
  }

  @Test
  void noBatchCallTakesOneKey() {
    for (var method : BloomFilter.class.getMethods()) {
      if (method.getName().matches("update|.*Many")) {
        Class<?> type = method.getParameterTypes()[0];
        assertFalse(
            method.isVarArgs()
                || type.isAssignableFrom(byte[].class)
                || type.isAssignableFrom(String.class));
      }
    }
  }
}
