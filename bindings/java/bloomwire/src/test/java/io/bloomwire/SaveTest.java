package io.bloomwire;

import static io.bloomwire.Checks.fails;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(120)
class SaveTest {
  @TempDir Path folder;

  private static void save(long capacity, Path file) throws IOException {
    try (var filter = new BloomFilter(capacity)) {
      filter.add("key");
      filter.save(file);
    }
  }

  static final class SavesForEver {
    public static void main(String[] args) throws IOException {
      var filter = new BloomFilter(20_000_000);
      filter.add("key");
      while (true) {
        System.out.println("saving");
        filter.save(Path.of(args[0]));
      }
    }
  }

  static final class FailsToSave {
    public static void main(String[] args) {
      fails(IOException.class, "too large", () -> save(20_000_000, Path.of(args[0])));
    }
  }

  @Test
  void aKilledSaveLeavesAWholeFile() throws Exception {
    Path file = folder.resolve("seen.bloom");
    save(10, file);
    Process saver = Child.start("-c 0", SavesForEver.class, file.toString());
    try {
      assertTrue(Child.lines(saver).anyMatch("saving"::equals));
      Thread.sleep(20);
      assertTrue(saver.isAlive());
    } finally {
      saver.destroyForcibly().waitFor();
    }
    assertTrue(BloomFilter.load(file).contains("key"));
  }

  @Test
  void aFailedWriteLeavesTheOldFileAndNoOther() throws Exception {
    Path file = folder.resolve("seen.bloom");
    save(10, file);
    byte[] old = Files.readAllBytes(file);
    Child.assertSucceeds(Child.start("-f 16000", FailsToSave.class, file.toString()));
    assertArrayEquals(old, Files.readAllBytes(file));
    assertArrayEquals(new String[] {"seen.bloom"}, folder.toFile().list());
  }
}
