package io.bloomwire;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;

/** Loads the native library: the file that a property names, or else the one in the jar. */
final class NativeLibrary {
  private static final String PROPERTY = "bloomwire.library.path";
  private static final String FILE = System.mapLibraryName("bloomwire_jni");

  private NativeLibrary() {}

  static void load() {
    String named = System.getProperty(PROPERTY, "");
    if (named.isEmpty()) {
      loadFromJar();
      return;
    }
    try {
      System.load(Path.of(named).toAbsolutePath().toString());
    } catch (UnsatisfiedLinkError cause) {
      throw failure("-D" + PROPERTY + " must name the file " + FILE, cause);
    }
  }

  private static void loadFromJar() {
    String platform = platform();
    String resource = "native/" + platform + "/" + FILE;
    InputStream library = NativeLibrary.class.getResourceAsStream(resource);
    if (library == null) {
      throw new UnsatisfiedLinkError(
          "this Bloomwire jar has no native library for "
              + platform
              + ": build the jar on that platform, or name a library with -D"
              + PROPERTY);
    }
    try (library) {
      // The folder is new and ours alone, so no other user can swap the file before it is loaded.
      Path folder = Files.createTempDirectory("bloomwire");
      Path file = folder.resolve(FILE).toAbsolutePath();
      try {
        Files.copy(library, file);
        System.load(file.toString());
      } finally {
        file.toFile().delete();
        folder.toFile().delete();
      }
    } catch (IOException | UnsatisfiedLinkError cause) {
      throw failure(
          "if "
              + System.getProperty("java.io.tmpdir")
              + " is not writable or is mounted noexec, set -Djava.io.tmpdir to another folder, or"
              + " unpack io/bloomwire/"
              + resource
              + " from the jar and name it with -D"
              + PROPERTY,
          cause);
    }
  }

  /** As {@code uname} names it, such as linux-x86_64. */
  private static String platform() {
    String system = System.getProperty("os.name").toLowerCase(Locale.ROOT);
    String cpu = System.getProperty("os.arch");
    return (system.startsWith("mac") ? "darwin" : system.split(" ")[0])
        + "-"
        + (cpu.equals("amd64") ? "x86_64" : cpu);
  }

  private static UnsatisfiedLinkError failure(String advice, Throwable cause) {
    var error =
        new UnsatisfiedLinkError(
            "cannot load Bloomwire's native library (" + cause + "): " + advice);
    error.initCause(cause);
    return error;
  }
}
