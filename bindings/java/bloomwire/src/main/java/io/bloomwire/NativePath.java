package io.bloomwire;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.net.URLDecoder;
import java.nio.file.FileSystems;
import java.nio.file.Path;

/** A path as the library takes it. */
final class NativePath {
  private NativePath() {}

  static byte[] of(Path path) {
    if (path.getFileSystem() != FileSystems.getDefault()) {
      throw new IllegalArgumentException(
          path.toUri() + " is not a file on disk: use fromBytes or toBytes");
    }
    String name = path.toAbsolutePath().toString();
    byte[] utf8 = name.getBytes(UTF_8);
    if (File.separatorChar != '/' || utf8.length == name.length()) {
      return utf8;
    }
    // Beyond ASCII, only the URI has the name's own bytes, whatever the locale can decode.
    String escaped = path.toUri().getRawPath().replace("+", "%2B");
    return URLDecoder.decode(escaped, ISO_8859_1).getBytes(ISO_8859_1);
  }
}
