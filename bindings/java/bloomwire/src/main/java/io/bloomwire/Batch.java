package io.bloomwire;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Iterator;
import java.util.List;
import java.util.function.LongFunction;

/**
 * Sends keys to the library in chunks that stay in the cache. A chunk holds one type of key. The
 * filter is held only while a chunk is sent, so an iterator may use it or even close it.
 */
final class Batch {
  /** The library knows these by their order. */
  enum Operation {
    UPDATE,
    ADD,
    CONTAINS,
    /** Keeps the keys for one later call. The handle is one from {@link Batch#gathering}. */
    GATHER;

    boolean answers() {
      return this == ADD || this == CONTAINS;
    }
  }

  /** The library knows these by their order too. */
  private enum Type {
    LATIN1,
    TEXT,
    BYTES,
    INTEGER
  }

  private static final int CHUNK_KEYS = 1024;

  /** Chars or bytes in a chunk, unless one key has more. */
  private static final int CHUNK_SIZE = 1 << 15;

  static final boolean[] NO_ANSWERS = {};

  private final Handle handle;
  private final int operation;
  private final boolean[] answers;
  private final int[] ends;
  private char[] chars = {};
  private byte[] bytes = {};
  private long[] integers = {};
  private Type type = Type.LATIN1;
  private int count;
  private int size;
  private int sent;

  private Batch(Handle handle, Operation operation, int expected) {
    handle.requireOpen();
    this.handle = handle;
    this.operation = operation.ordinal();
    answers = operation.answers() ? new boolean[expected] : NO_ANSWERS;
    ends = new int[Math.max(1, Math.min(expected, CHUNK_KEYS))];
  }

  static boolean[] run(Handle handle, Operation operation, long[] keys) {
    var batch = new Batch(handle, operation, keys.length);
    batch.type = Type.INTEGER;
    batch.integers = keys;
    while (batch.sent < keys.length) {
      batch.count = Math.min(CHUNK_KEYS, keys.length - batch.sent);
      batch.send(batch.sent);
    }
    return batch.answers;
  }

  static boolean[] run(Handle handle, Operation operation, int[] keys) {
    var batch = new Batch(handle, operation, keys.length);
    for (int key : keys) {
      batch.putInteger(key);
    }
    batch.send(0);
    return batch.answers;
  }

  static boolean[] run(Handle handle, Operation operation, Object[] keys) {
    if (operation == Operation.ADD) {
      // Checked first, since the caller could never learn which of the earlier keys were new.
      for (int index = 0; index < keys.length; index++) {
        if (!isKey(keys[index])) {
          throw refusal(keys[index], index);
        }
      }
    }
    var batch = new Batch(handle, operation, keys.length);
    try {
      for (Object key : keys) {
        batch.put(key);
      }
    } finally {
      batch.send(0);
    }
    return batch.answers;
  }

  static boolean[] run(Handle handle, Operation operation, Iterable<?> keys) {
    if (operation.answers()) {
      return run(handle, operation, toArray(keys));
    }
    int expected = keys instanceof List ? ((List<?>) keys).size() : CHUNK_KEYS;
    var batch = new Batch(handle, operation, expected);
    try {
      for (Object key : keys) {
        batch.put(key);
      }
    } finally {
      batch.send(0);
    }
    return NO_ANSWERS;
  }

  /** Native room for keys, which the caller must close. */
  static Handle gathering(boolean keepSurrogates) {
    return new Handle(Native.gather(keepSurrogates), Native::freeGathered);
  }

  /** Makes a call with the address of all the keys at once. */
  static <T> T gathered(Filter.Feed keys, boolean keepSurrogates, LongFunction<T> call) {
    Handle gathered = gathering(keepSurrogates);
    try {
      keys.run(gathered, Operation.GATHER);
      return call.apply(gathered.address);
    } finally {
      gathered.close();
    }
  }

  static int countGathered(long gathered) {
    return Math.toIntExact(Native.countGathered(gathered));
  }

  /** Gathers up to {@code limit} keys. Errors count them from {@code first}. */
  static void gather(Handle gathered, Iterator<?> keys, int first, int limit) {
    var batch = new Batch(gathered, Operation.GATHER, limit);
    batch.sent = first;
    for (int taken = 0; taken < limit && keys.hasNext(); taken++) {
      batch.put(keys.next());
    }
    batch.send(0);
  }

  private static Object[] toArray(Iterable<?> keys) {
    if (keys instanceof Collection) {
      return ((Collection<?>) keys).toArray();
    }
    List<Object> all = new ArrayList<>();
    // An iterator may fill one buffer again and again.
    keys.forEach(key -> all.add(key instanceof byte[] ? ((byte[]) key).clone() : key));
    return all.toArray();
  }

  static boolean isKey(Object key) {
    return key instanceof String
        || key instanceof byte[]
        || key instanceof Character
        || isInteger(key);
  }

  private static boolean isInteger(Object key) {
    return key instanceof Long || key instanceof Integer || key instanceof Short;
  }

  private static RuntimeException refusal(Object key, int index) {
    return refusal(key, "key " + Integer.toUnsignedString(index));
  }

  static RuntimeException refusal(Object key, String what) {
    String start = what + " is ";
    return key == null
        ? new NullPointerException(start + "null")
        : new IllegalArgumentException(
            start
                + "a "
                + key.getClass().getTypeName()
                + ", but must be a String, Character, byte[], Long, Integer or Short");
  }

  private void put(Object key) {
    if (key instanceof String) {
      putString((String) key);
    } else if (key instanceof byte[]) {
      putBytes((byte[]) key);
    } else if (isInteger(key)) {
      putInteger(((Number) key).longValue());
    } else if (key instanceof Character) {
      putString(key.toString());
    } else {
      throw refusal(key, sent + count);
    }
  }

  private void putString(String key) {
    // A chunk of wide text takes any text, so that a mixture does not end a chunk at each key.
    if (type == Type.TEXT && count > 0 || !Latin1.fits(key)) {
      putText(key);
    } else {
      int at = reserveBytes(Type.LATIN1, key.length());
      Latin1.copy(key, bytes, at);
    }
  }

  private void putText(String key) {
    int length = key.length();
    makeRoom(Type.TEXT, length);
    if (length > chars.length - size) {
      chars = Arrays.copyOf(chars, grown(length));
    }
    key.getChars(0, length, chars, size);
    size += length;
    ends[count++] = size;
  }

  private void putBytes(byte[] key) {
    int at = reserveBytes(Type.BYTES, key.length);
    System.arraycopy(key, 0, bytes, at, key.length);
  }

  /** Counts a key, and gives where in {@code bytes} it goes. */
  private int reserveBytes(Type next, int length) {
    makeRoom(next, length);
    if (length > bytes.length - size) {
      bytes = Arrays.copyOf(bytes, grown(length));
    }
    size += length;
    ends[count++] = size;
    return size - length;
  }

  private void putInteger(long key) {
    makeRoom(Type.INTEGER, 0);
    if (integers.length == 0) {
      integers = new long[ends.length];
    }
    integers[count++] = key;
  }

  private void makeRoom(Type next, int length) {
    if (next != type || count == ends.length || length > CHUNK_SIZE - size) {
      send(0);
      type = next;
    }
  }

  /** Room for this key, and for the rest of the chunk if its keys are a little longer. */
  private int grown(int length) {
    long guess = 3L * (size + length) * ends.length / (2L * (count + 1));
    return Math.max(size + length, (int) Math.min(guess, CHUNK_SIZE));
  }

  private void send(int firstInteger) {
    int keys = count;
    if (keys == 0) {
      return;
    }
    int length = size;
    count = 0;
    size = 0;
    int slot = handle.enter();
    try {
      if (keys <= Scratch.KEYS && length <= Scratch.LIMIT && slot != Handle.NO_SLOT) {
        sendFew(Scratch.of(slot, length), keys, length, firstInteger);
      } else if (type == Type.TEXT) {
        Native.manyTexts(handle.address, operation, chars, ends, keys, answers, sent);
      } else if (type != Type.INTEGER) {
        boolean latin1 = type == Type.LATIN1;
        Native.manyBytes(handle.address, operation, latin1, bytes, ends, keys, answers, sent);
      } else {
        Native.manyIntegers(handle.address, operation, integers, firstInteger, keys, answers, sent);
      }
    } finally {
      handle.exit(slot);
    }
    sent += keys;
  }

  private void sendFew(Scratch scratch, int keys, int length, int firstInteger) {
    if (type == Type.TEXT) {
      scratch.put(chars, length);
    } else if (type != Type.INTEGER) {
      scratch.put(bytes, length);
    }
    for (int index = 0; index < keys; index++) {
      scratch.putWord(index, type == Type.INTEGER ? integers[firstInteger + index] : ends[index]);
    }
    Native.few(
        handle.address, operation, type.ordinal(), scratch.address, scratch.tableAddress(), keys);
    if (answers.length > 0) {
      scratch.getAnswers(keys, answers, sent);
    }
  }
}
