package io.bloomwire;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Runs a test's main class in a JVM of its own, to limit it or kill it. */
final class Child {
  /** Leaves a JVM small enough to start in 2 GB of address space. */
  private static final String JAVA =
      "MALLOC_ARENA_MAX=1 exec \"$0\" -Xmx64m -XX:+UseSerialGC -XX:TieredStopAtLevel=1"
          + " -XX:CompressedClassSpaceSize=32m \"$@\"";

  private Child() {}

  /** The limit is an option of ulimit, with its value in KiB. */
  static Process start(String limit, Class<?> main, String... arguments) throws IOException {
    List<String> command =
        new ArrayList<>(List.of("bash", "-c", "ulimit " + limit + " && " + JAVA));
    command.add(System.getProperty("java.home") + "/bin/java");
    command.addAll(List.of("-cp", System.getProperty("java.class.path"), main.getName()));
    command.addAll(List.of(arguments));
    return new ProcessBuilder(command).redirectErrorStream(true).start();
  }

  static void assertSucceeds(Process process) throws Exception {
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    assertEquals(0, process.waitFor(), output);
  }

  static Stream<String> lines(Process process) {
    return new BufferedReader(new InputStreamReader(process.getInputStream(), UTF_8)).lines();
  }
}
