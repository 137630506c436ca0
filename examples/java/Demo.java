import io.bloomwire.BloomFilter;
import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;

/** Checks that a saved filter finds every line of a file. Usage: Demo FILTER KEYS_FILE */
final class Demo {
  public static void main(String[] args) throws IOException {
    long lines = 0;
    long found = 0;
    // Read as bytes, since a key may hold a carriage return or not be UTF-8.
    try (var filter = BloomFilter.load(Path.of(args[0]));
        var input = new BufferedInputStream(Files.newInputStream(Path.of(args[1])))) {
      var line = new ByteArrayOutputStream();
      for (int next = input.read(); next >= 0 || line.size() > 0; next = input.read()) {
        if (next >= 0 && next != '\n') {
          line.write(next);
        } else {
          lines++;
          found += filter.contains(line.toByteArray()) ? 1 : 0;
          line.reset();
        }
      }
    }
    if (found < lines) {
      System.err.printf(Locale.ROOT, "error: Java finds only %,d of %,d lines%n", found, lines);
      System.exit(1);
    }
    String name = "Java " + System.getProperty("java.version");
    System.out.printf(Locale.ROOT, "%-17sfinds all %,d lines%n", name, lines);
  }
}
