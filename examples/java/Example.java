import io.bloomwire.BloomFilter;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;

/** Builds a filter, saves it as seen.bloom, and answers from the mapped file. */
final class Example {
  public static void main(String[] args) throws IOException {
    Path file = Path.of("seen.bloom");
    try (var seen = new BloomFilter(1_000_000, 0.001)) {
      var urls = List.of("https://example.com/a", "https://example.com/b", "https://example.com/a");
      System.out.println("new: " + Arrays.toString(seen.addMany(urls)));
      seen.add(42);
      seen.save(file);
    }
    try (var seen = BloomFilter.mmap(file)) {
      for (String key : List.of("https://example.com/a", "https://example.com/c", "42")) {
        System.out.println(key + ": " + seen.contains(key));
      }
    }
  }
}
