package io.bloomwire.bench;

import static io.bloomwire.bench.Contender.ERROR_RATE;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.WRITE;

import io.bloomwire.Params;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.function.ObjLongConsumer;

/** The floor of each call on a whole filter: the same work on as many plain bytes. */
final class PlainBytes {
  static final String NAME = "floor: plain bytes";

  private final long[] words;
  private final long[] others;
  private final ByteBuffer bytes;

  /** Takes a call's name and the time at which it started. */
  private final ObjLongConsumer<String> stop;

  PlainBytes(long capacity, ObjLongConsumer<String> stop) {
    this.stop = stop;
    words = new long[(int) (Params.plan(capacity, ERROR_RATE).bits() / Long.SIZE)];
    others = new long[words.length];
    bytes = ByteBuffer.allocateDirect(words.length * Long.BYTES);
  }

  void turn(Path file, int shortRepeats) throws IOException {
    long start = System.nanoTime();
    save(file);
    stop.accept("save", start);

    start = System.nanoTime();
    try (var in = FileChannel.open(file)) {
      for (bytes.clear(); bytes.hasRemaining(); ) {
        Best.check(in.read(bytes) > 0, "the file is short");
      }
    }
    stop.accept("load", start);

    // The others unite into a filter that they have just loaded.
    Arrays.fill(words, 0);
    start = System.nanoTime();
    boolean equal = Arrays.equals(words, others);
    stop.accept("union", start);
    Best.check(equal, "the comparison stopped early");

    for (int repeat = 0; repeat < shortRepeats; repeat++) {
      // Comparing the halves is the JVM's fastest way to read each word once.
      int half = words.length / 2;
      start = System.nanoTime();
      boolean same = Arrays.equals(words, 0, half, words, half, 2 * half);
      stop.accept("stats", start);
      Best.check(same, "the comparison stopped early");
    }
    for (int repeat = 0; repeat < shortRepeats; repeat++) {
      start = System.nanoTime();
      try (var in = FileChannel.open(file)) {
        in.map(FileChannel.MapMode.READ_ONLY, 0, bytes.capacity());
      }
      stop.accept("mmap", start);
    }
    Files.delete(file);
  }

  private void save(Path file) throws IOException {
    Path temporary = file.resolveSibling("temporary");
    try (var out = FileChannel.open(temporary, CREATE_NEW, WRITE)) {
      for (bytes.clear(); bytes.hasRemaining(); ) {
        out.write(bytes);
      }
      out.force(true);
    }
    Files.move(temporary, file, ATOMIC_MOVE);
  }
}
