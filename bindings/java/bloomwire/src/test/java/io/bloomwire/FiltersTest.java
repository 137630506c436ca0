package io.bloomwire;

import static io.bloomwire.Checks.VECTORS;
import static io.bloomwire.Checks.count;
import static io.bloomwire.Checks.fails;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.bloomwire.BloomwireException.Kind;
import java.io.IOException;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FiltersTest {
  @TempDir Path folder;

  @Test
  void tinyFiltersKeepLowRates() {
    for (int capacity : new int[] {1, 2, 10, 100}) {
      var filter = new BloomFilter(capacity, 1e-7);
      filter.update(LongStream.range(0, capacity).toArray());
      assertTrue(count(filter.containsMany(LongStream.range(1000, 301_000).toArray())) <= 2);
    }
  }

  @Test
  void similarKeysMeetTheRate() {
    for (String prefix : List.of("", "https://example.com/" + "a/".repeat(60))) {
      var filter = new BloomFilter(100_000, 0.01);
      filter.update(IntStream.range(0, 100_000).mapToObj(id -> prefix + id).toArray());
      assertEquals(
          1000,
          count(
              filter.containsMany(
                  IntStream.range(100_000, 200_000).mapToObj(id -> prefix + id).toArray())),
          150);
      assertEquals(100_000, filter.stats().estimatedCount(), 2000);
    }
  }

  @Test
  void badRequestsAreRefused() {
    assertFalse(new BloomFilter(1, 0.5).contains(""));
    fails(IllegalArgumentException.class, "capacity", () -> new BloomFilter(0));
    fails(IllegalArgumentException.class, "not -1", () -> new BloomFilter(-1));
    fails(IllegalArgumentException.class, "shards", () -> Params.plan(1, 0.1, 0));
    fails(IllegalArgumentException.class, "256 GiB", () -> new BloomFilter((long) 1e18, 0.5));
    for (double rate : new double[] {0, 1, Double.NaN, -1}) {
      fails(IllegalArgumentException.class, "rate", () -> new BloomFilter(10, rate));
    }
  }

  @Test
  void theGoldenFileIsWrittenAndRead() throws IOException {
    Path golden = VECTORS.resolve("golden.bloom");
    var built = new BloomFilter(Params.plan(100, 1e-6, 2).withSeed(7));
    built.update(List.of("hello", "布隆过滤器", 42, ""));
    assertArrayEquals(Files.readAllBytes(golden), built.toBytes());
    assertEquals(built, BloomFilter.load(golden));
    assertEquals(built, BloomFilter.fromBytes(built.toBytes()));
    try (var mapped = BloomFilter.mmap(golden)) {
      assertEquals(built, mapped);
      assertEquals(built.hashCode(), mapped.hashCode());
      fails(Kind.READ_ONLY, "read-only", () -> mapped.add("a"));
      fails(Kind.READ_ONLY, "read-only", () -> mapped.update(List.of("a")));
      assertTrue(mapped.copy().add("a"));
    }
  }

  @Test
  void damageIsNamed() {
    byte[] whole = new BloomFilter(10).toBytes();
    for (int at = 0; at < whole.length; at++) {
      byte[] cut = Arrays.copyOf(whole, at);
      byte[] flipped = whole.clone();
      flipped[at] ^= 1;
      fails(Kind.FORMAT, "filter", () -> BloomFilter.fromBytes(cut));
      fails(Kind.FORMAT, "filter", () -> BloomFilter.fromBytes(flipped));
    }
    fails(
        Kind.FORMAT,
        "HTML",
        () -> BloomFilter.fromBytes("<html>404".getBytes(StandardCharsets.UTF_8)));
    assertThrows(NullPointerException.class, () -> BloomFilter.fromBytes(null));
  }

  @Test
  void pathsKeepTheirBytes() throws IOException {
    Path file = Path.of(URI.create(folder.toUri() + "a+b%20%25%F0%9F%98%80"));
    fails(IOException.class, "a+b %😀", () -> BloomFilter.load(file));
    var filter = new BloomFilter(1_000_000);
    filter.add("a");
    filter.save(file);
    assertArrayEquals(filter.toBytes(), Files.readAllBytes(file));
    fails(
        IllegalArgumentException.class,
        "not a file",
        () -> BloomFilter.load(Path.of(URI.create("jrt:/java.base"))));
  }

  @Test
  void theBitmapIsInSetbitOrder() {
    var filter = new BloomFilter(1000);
    filter.add("a");
    long[] offsets = filter.positions("a");
    byte[] set = new byte[(int) (Arrays.stream(offsets).max().orElseThrow() / 8 + 1)];
    Arrays.stream(offsets)
        .forEach(offset -> set[(int) (offset / 8)] |= (byte) (0x80 >> offset % 8));
    assertArrayEquals(Arrays.copyOf(set, (int) (filter.params().bits() / 8)), filter.bitmap());
    assertEquals(filter, BloomFilter.fromBitmap(set, filter.params(), true));
    fails(
        IllegalArgumentException.class,
        "pad",
        () -> BloomFilter.fromBitmap(set, filter.params(), false));
    byte[] ones = filter.bitmap();
    Arrays.fill(ones, (byte) -1);
    Stats full = BloomFilter.fromBitmap(ones, filter.params(), false).stats();
    assertTrue(full.overCapacity() && full.fillRatio() == 1 && full.currentErrorRate() == 1);
  }

  @Test
  void filtersCombine() {
    var left = new BloomFilter(1000);
    var right = left.copy();
    left.update(List.of("a", "b"));
    right.update(List.of("b", "c"));
    var keys = List.of("a", "b", "c");
    assertEquals(3, count(left.union(right).containsMany(keys)));
    assertArrayEquals(
        new boolean[] {false, true, false}, left.intersection(right).containsMany(keys));
    assertFalse(left.contains("c") || left.equals(right));
    left.unionWith(right);
    left.intersectWith(right);
    assertEquals(right, left);
    fails(Kind.INCOMPATIBLE, "seed", () -> left.union(new BloomFilter(left.params().withSeed(-1))));
    fails(Kind.INCOMPATIBLE, "blocks", () -> left.intersection(new BloomFilter(9000)));
  }
}
