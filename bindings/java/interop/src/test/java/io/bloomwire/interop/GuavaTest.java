package io.bloomwire.interop;

import static com.google.common.hash.BloomFilter.create;
import static com.google.common.hash.BloomFilter.readFrom;
import static io.bloomwire.interop.Checks.assertHasAll;
import static io.bloomwire.interop.Funnels.guavas;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.bloomwire.BloomFilter;
import io.bloomwire.Funnel;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Files that pass between Guava and us. */
class GuavaTest {
  private static final int COUNT = 20_000;

  @ParameterizedTest
  @EnumSource
  void bothWriteTheSameFile(Funnel funnel) throws IOException {
    List<Object> keys = Keys.of(funnel, COUNT);
    var theirs = create(guavas(funnel), COUNT, 0.03);
    try (var ours = BloomFilter.guava(COUNT, 0.03, funnel)) {
      keys.forEach(key -> assertEquals(theirs.put(key), Checks.addOne(ours, key)));
      assertArrayEquals(written(theirs), ours.toGuava());
      assertEquals(theirs.approximateElementCount(), ours.stats().estimatedCount());
      var read = readFrom(new ByteArrayInputStream(ours.toGuava()), guavas(funnel));
      assertTrue(keys.stream().allMatch(read::mightContain));
    }
  }

  @ParameterizedTest
  @EnumSource
  void weContinueGuavasFile(Funnel funnel) throws IOException {
    assertContinues(written(create(guavas(funnel), COUNT, 0.03)), funnel);
  }

  @ParameterizedTest
  @EnumSource
  void weContinueAFileWithTheLegacyStrategy(Funnel funnel) throws IOException {
    // Guava no longer creates these, but keeps the strategy of a file that it reads.
    byte[] empty = written(create(guavas(funnel), COUNT, 0.03));
    empty[0] = 0;
    assertContinues(empty, funnel);
  }

  @Test
  void sizingIsGuavas() {
    Checks.forEachRequest(GuavaTest::assertSameSize);
  }

  private static void assertSameSize(long capacity, double rate) {
    String request = capacity + " at " + rate;
    byte[] expected;
    try {
      expected = written(create(guavas(Funnel.UTF8), capacity, rate));
    } catch (IllegalArgumentException refused) {
      assertThrows(
          refused.getClass(), () -> BloomFilter.guava(capacity, rate, Funnel.UTF8), request);
      return;
    }
    try (var ours = BloomFilter.guava(capacity, rate, Funnel.UTF8)) {
      assertArrayEquals(expected, ours.toGuava(), request);
    }
  }

  private static void assertContinues(byte[] empty, Funnel funnel) throws IOException {
    List<Object> keys = Keys.of(funnel, COUNT);
    List<Object> first = keys.subList(COUNT / 2, COUNT);
    List<Object> later = keys.subList(0, COUNT / 2);
    var theirs = readFrom(new ByteArrayInputStream(empty), guavas(funnel));
    first.forEach(theirs::put);
    try (var ours = BloomFilter.fromGuava(written(theirs), funnel)) {
      assertHasAll(ours, first);
      later.forEach(theirs::put);
      ours.update(later);
      assertArrayEquals(written(theirs), ours.toGuava());
      Checks.assertSameAnswers(theirs::mightContain, ours, keys);
      try (var reloaded = BloomFilter.fromBytes(ours.toBytes())) {
        assertHasAll(reloaded, keys);
        assertArrayEquals(written(theirs), reloaded.toGuava());
      }
    }
  }

  private static byte[] written(com.google.common.hash.BloomFilter<Object> filter) {
    var out = new ByteArrayOutputStream();
    try {
      filter.writeTo(out);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return out.toByteArray();
  }
}
