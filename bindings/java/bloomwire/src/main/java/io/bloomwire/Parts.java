package io.bloomwire;

import java.util.List;

/** A guard's key or fingerprint: the bytes of its parts end to end, and where each part ends. */
final class Parts {
  /** No fingerprint. */
  static final Parts NONE = new Parts(new byte[0], new int[0]);

  final byte[] data;
  final int[] ends;

  private Parts(byte[] data, int[] ends) {
    this.data = data;
    this.ends = ends;
  }

  static Parts of(String what, Object value) {
    if (value instanceof List) {
      return join(what, ((List<?>) value).toArray());
    }
    if (!Batch.isKey(value)) {
      throw Batch.refusal(value, "the " + what);
    }
    byte[] data = bytes(value);
    return new Parts(data, new int[] {data.length});
  }

  private static Parts join(String what, Object[] parts) {
    var pieces = new byte[parts.length][];
    var ends = new int[parts.length];
    int size = 0;
    for (int index = 0; index < parts.length; index++) {
      if (!Batch.isKey(parts[index])) {
        throw Batch.refusal(parts[index], "part " + index + " of the " + what);
      }
      pieces[index] = bytes(parts[index]);
      size += pieces[index].length;
      if (size < 0) {
        throw new IllegalArgumentException("the " + what + " must be under 2 GiB in all");
      }
      ends[index] = size;
    }
    var data = new byte[size];
    for (int index = 0; index < parts.length; index++) {
      int length = pieces[index].length;
      System.arraycopy(pieces[index], 0, data, ends[index] - length, length);
    }
    return new Parts(data, ends);
  }

  /** An integer is its decimal text, as in a filter. */
  private static byte[] bytes(Object part) {
    return part instanceof byte[] ? (byte[]) part : Native.utf8("part", part.toString());
  }
}
