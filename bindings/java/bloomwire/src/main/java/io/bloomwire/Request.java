package io.bloomwire;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;

/** A script to run, and then its reply or its failure. */
final class Request {
  /** The command, the script and the number of keys come before the keys. */
  private static final int LEADING_WORDS = 3;

  /** Whether this is EVALSHA and not EVAL. */
  final boolean byHash;

  /** The script's SHA-1 or source. */
  final byte[] script;

  final int keyCount;

  /** The keys, and then the arguments. */
  final byte[][] words;

  Object reply;
  RuntimeException failure;

  private Request(long[] step, int at) {
    byHash = step[at] != 0;
    keyCount = (int) step[at + 1];
    script = word(step, at, 1);
    words = new byte[(int) step[at + 2] - LEADING_WORDS][];
    Arrays.setAll(words, index -> word(step, at, LEADING_WORDS + index));
  }

  /** Copies the requests out of a step, as {@code describe} in redis.rs lays it out. */
  static List<Request> of(long[] step) {
    List<Request> requests = new ArrayList<>((int) step[2]);
    for (int at = 3; at < step.length; at += 3 + 2 * (int) step[at + 2]) {
      requests.add(new Request(step, at));
    }
    return requests;
  }

  private static byte[] word(long[] step, int request, int index) {
    int at = request + 3 + 2 * index;
    return Native.word(step[at], step[at + 1]);
  }

  List<byte[]> keys() {
    return Arrays.asList(words).subList(0, keyCount);
  }

  List<byte[]> arguments() {
    return Arrays.asList(words).subList(keyCount, words.length);
  }

  /** Keeps what a call of the client gives or throws. */
  void settle(Supplier<?> call) {
    try {
      reply = call.get();
      failure = null;
    } catch (RuntimeException thrown) {
      failure = thrown;
    }
  }
}
