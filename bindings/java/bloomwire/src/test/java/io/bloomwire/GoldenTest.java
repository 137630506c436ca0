package io.bloomwire;

import static io.bloomwire.Checks.count;
import static java.util.stream.Collectors.joining;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class GoldenTest {
  private static final Path FOLDER = Checks.VECTORS.resolve("golden");

  static List<String> answers() throws IOException {
    return Files.readAllLines(FOLDER.resolve("false-positives.txt"));
  }

  @ParameterizedTest
  @MethodSource("answers")
  void eachKindAndSchemeAnswersAsEverywhere(String line) throws IOException {
    String name = line.split(":")[0];
    Path file = FOLDER.resolve(name + ".bloom");
    try (var filter = BloomFilter.load(file)) {
      assertEquals(100, count(filter.containsMany(IntStream.range(0, 100).toArray())));
      var found = IntStream.range(100, 2000).filter(filter::contains);
      assertEquals(line, found.mapToObj(key -> " " + key).collect(joining("", name + ":", "")));
      assertArrayEquals(Files.readAllBytes(file), filter.toBytes());

      // Some grow, and what the filter knows of its own size must follow.
      filter.update(IntStream.range(0, 20_000).toArray());
      var read = BloomFilter.fromBytes(filter.toBytes());
      assertEquals(
          List.of(read, read.params(), read.hashCode(), read.toString()),
          List.of(filter, filter.params(), filter.hashCode(), filter.toString()));
    }
  }
}
