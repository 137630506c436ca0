package io.bloomwire;

import static java.nio.file.attribute.PosixFilePermissions.asFileAttribute;
import static java.nio.file.attribute.PosixFilePermissions.fromString;

import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileAttribute;
import java.util.Locale;
import java.util.Random;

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
      File folder =
          privateFolder(Path.of(System.getProperty("java.io.tmpdir")), new Random()).toFile();
      File file = new File(folder, FILE).getAbsoluteFile();
      try {
        try (var out = new FileOutputStream(file)) {
          library.transferTo(out);
        }
        System.load(file.getPath());
      } finally {
        file.delete();
        folder.delete();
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

  /**
   * A new folder that is ours alone, so that no other user can swap a file in it. Its name need not
   * be secret, since one that is taken, even by a link, is never used. {@code createTempDirectory}
   * would start a {@code SecureRandom}, which is slow.
   */
  static Path privateFolder(Path parent, Random names) throws IOException {
    FileAttribute<?>[] ownerOnly =
        File.separatorChar == '/'
            ? new FileAttribute<?>[] {asFileAttribute(fromString("rwx------"))}
            : new FileAttribute<?>[0];
    while (true) {
      Path folder = parent.resolve("bloomwire" + Long.toHexString(names.nextLong()));
      try {
        return Files.createDirectory(folder, ownerOnly);
      } catch (FileAlreadyExistsException taken) {
        continue;
      }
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
