package io.bloomwire;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class NativeLibraryTest {
  @TempDir Path shared;

  private Path folder() throws IOException {
    return NativeLibrary.privateFolder(shared, new Random(1));
  }

  @Test
  void theFolderIsPrivateAndNeverOneThatWasThere() throws IOException {
    Path first = folder();
    assertEquals("rwx------", PosixFilePermissions.toString(Files.getPosixFilePermissions(first)));
    assertNotEquals(first, folder());

    Files.delete(first);
    Path target = shared.resolve("target");
    Files.createSymbolicLink(first, target);
    assertNotEquals(first, folder());
    assertFalse(Files.exists(target));
  }
}
