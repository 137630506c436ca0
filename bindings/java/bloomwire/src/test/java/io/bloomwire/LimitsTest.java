package io.bloomwire;

import static io.bloomwire.Checks.count;
import static io.bloomwire.Checks.fails;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.bloomwire.BloomwireException.Kind;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

class LimitsTest {
  static final class ShortOfMemory {
    public static void main(String[] args) {
      fails(Kind.OUT_OF_MEMORY, "allocate", () -> new BloomFilter(2_000_000_000L));
      var filter = new BloomFilter(50_000_000);
      filter.add("key");
      assertThrows(OutOfMemoryError.class, filter::toBytes);
      assertThrows(OutOfMemoryError.class, () -> filter.addMany(Collections.nCopies(1 << 28, 1)));
      // A foreign filter's addMany copies all its keys, as a call on Redis does.
      var foreign = BloomFilter.guava(1000, 0.01, Funnel.BYTES);
      var keys = Collections.nCopies(4096, new byte[1 << 20]);
      fails(Kind.OUT_OF_MEMORY, "allocate", () -> foreign.addMany(keys));
      assertTrue(filter.contains("key") && foreign.add(keys.get(0)));
    }
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void aMemoryCapGivesExceptionsAndTheFiltersStillWork() throws Exception {
    Child.assertSucceeds(Child.start("-v 1200000", ShortOfMemory.class));
  }

  @Test
  void aKeyMayBeFarLargerThanAChunk() {
    var filter = new BloomFilter(10);
    String key = "é布".repeat(2 << 20);
    assertTrue(filter.add(key));
    assertEquals(1, count(filter.containsMany(List.of(key + "!", key))));
  }

  @Test
  @Tag("large")
  void filtersOverTwoGibibytesGoThroughFiles(@TempDir Path folder) throws IOException {
    Path file = folder.resolve("large");
    long[] keys = LongStream.range(0, 100).toArray();
    try (var filter = new BloomFilter(1_150_000_000L)) {
      filter.update(keys);
      assertTrue(Arrays.stream(keys).anyMatch(key -> filter.positions(key)[0] > 1L << 34));
      fails(Kind.OUT_OF_MEMORY, "save it", filter::toBytes);
      fails(Kind.OUT_OF_MEMORY, "save it", filter::bitmap);
      filter.save(file);
    }
    try (var mapped = BloomFilter.mmap(file)) {
      assertEquals(keys.length, count(mapped.containsMany(keys)));
    }
  }
}
