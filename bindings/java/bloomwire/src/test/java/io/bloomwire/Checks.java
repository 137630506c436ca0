package io.bloomwire;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.file.Path;
import java.util.stream.IntStream;
import org.junit.jupiter.api.function.Executable;

final class Checks {
  static final Path VECTORS = Path.of("../../../tests/vectors");

  private Checks() {}

  static <T extends Throwable> T fails(Class<T> type, String words, Executable call) {
    T failure = assertThrows(type, call);
    assertTrue(failure.getMessage().contains(words), failure.getMessage());
    return failure;
  }

  static void fails(BloomwireException.Kind kind, String words, Executable call) {
    assertEquals(kind, fails(BloomwireException.class, words, call).kind());
  }

  static long count(boolean[] answers) {
    return IntStream.range(0, answers.length).filter(index -> answers[index]).count();
  }
}
