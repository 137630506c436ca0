package io.bloomwire.bench;

import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Fresh JVMs, each with default options and one library's jars. */
public final class StartRace {
  private static final int ROUNDS = 10;
  private static final long KEY = 0;
  private static final String EMPTY = "floor: an empty library from a jar";
  private static final Map<String, String> JARS =
      Map.of(
          "bloomwire",
          "bloomwire-.*",
          "Guava",
          "(guava|failureaccess)-.*",
          "DataSketches",
          "datasketches-.*",
          EMPTY,
          "empty.jar");

  private final Map<List<String>, Long> times = new HashMap<>();

  private StartRace() {}

  /** What is timed. It avoids lambdas, whose first use costs a JVM many milliseconds. */
  public static final class Child {
    private Child() {}

    /** The arguments are none, a library, or a library and its file. */
    public static void main(String[] args) throws IOException {
      if (args.length == 1 && args[0].equals(EMPTY)) {
        loadEmptyLibrary();
      } else if (args.length == 1) {
        // Java loads a library only when it is used.
        Library.named(args[0]).create(1);
      } else if (args.length == 2 && !finds(Library.named(args[0]), Path.of(args[1]))) {
        throw new AssertionError("a saved key is absent");
      }
    }

    private static void loadEmptyLibrary() throws IOException {
      File file = new File(System.getProperty("java.io.tmpdir"), "empty.so");
      try (var in = Child.class.getResourceAsStream("/empty.so");
          var out = new FileOutputStream(file)) {
        in.transferTo(out);
      }
      System.load(file.getAbsolutePath());
      file.delete();
    }

    private static <F> boolean finds(Library<F> library, Path file) throws IOException {
      return library.contains(library.open(file), KEY);
    }
  }

  public static void main(String[] args) throws IOException, InterruptedException {
    Path folder = Files.createTempDirectory("start");
    for (String name : Library.NAMES) {
      save(Library.named(name), folder.resolve(name));
    }
    var race = new StartRace();
    for (int round = 0; round < ROUNDS; round++) {
      race.time(List.of());
      race.time(List.of(EMPTY));
      for (String name : Library.NAMES) {
        race.time(List.of(name));
        race.time(List.of(name, folder.resolve(name).toString()));
      }
    }
    long empty = race.times.get(List.<String>of());
    for (String name : Library.NAMES) {
      Path file = folder.resolve(name);
      print("import", name, race.times.get(List.of(name)) - empty);
      print("open and check", name, race.times.get(List.of(name, file.toString())));
      Files.delete(file);
    }
    print("import", EMPTY, race.times.get(List.of(EMPTY)) - empty);
    print("open and check", EMPTY, race.times.get(List.of(EMPTY)));
    Files.delete(folder);
  }

  private static <F> void save(Library<F> library, Path file) throws IOException {
    library.save(library.full(1_000_000, KEY), file);
  }

  private void time(List<String> args) throws IOException, InterruptedException {
    String wanted = args.isEmpty() ? "classes" : "classes|" + JARS.get(args.get(0));
    String classPath =
        Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
            .filter(entry -> new File(entry).getName().matches(wanted))
            .collect(Collectors.joining(File.pathSeparator));
    String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
    String temporary = "-Djava.io.tmpdir=" + System.getProperty("java.io.tmpdir");
    var command =
        new ArrayList<>(List.of(java, temporary, "-cp", classPath, Child.class.getName()));
    command.addAll(args);
    if (args.size() == 2 && args.get(0).equals("DataSketches")) {
      // It needs this to map a file, but any such option slows a JVM's start.
      command.add(1, "--add-exports=java.base/sun.nio.ch=ALL-UNNAMED");
    }
    long start = System.nanoTime();
    int status = new ProcessBuilder(command).inheritIO().start().waitFor();
    times.merge(args, System.nanoTime() - start, Math::min);
    Best.check(status == 0, command + " failed");
  }

  private static void print(String call, String name, double nanos) {
    Best.print(String.join("\t", "Java, start-up", "-", "1M", call, "one", name), nanos);
  }
}
