package io.bloomwire;

import io.bloomwire.Batch.Operation;

/** Adds or checks one key. One that has no room in a {@link Scratch} goes as a batch. */
final class OneKey {
  private OneKey() {}

  static boolean run(Handle handle, boolean add, long key) {
    int slot = handle.enter();
    try {
      return Native.oneInteger(handle.address, add, key);
    } finally {
      handle.exit(slot);
    }
  }

  static boolean run(Handle handle, boolean add, String key, boolean keepSurrogates) {
    // Read first, so that a cache miss on the key does not wait for the guard.
    boolean latin1 = Latin1.fits(key);
    int slot = handle.enter();
    try {
      if (slot != Handle.NO_SLOT && key.length() <= Scratch.LIMIT) {
        Scratch scratch = Scratch.of(slot, key.length());
        return latin1
            ? Native.oneLatin1(handle.address, add, scratch.putLatin1(key), key.length())
            : Native.oneText(handle.address, add, scratch.put(key), key.length(), keepSurrogates);
      }
    } finally {
      handle.exit(slot);
    }
    return asBatch(handle, add, key);
  }

  static boolean run(Handle handle, boolean add, byte[] key) {
    int slot = handle.enter();
    try {
      if (slot != Handle.NO_SLOT && key.length <= Scratch.LIMIT) {
        long scratch = Scratch.of(slot, key.length).put(key, key.length);
        return Native.oneBytes(handle.address, add, scratch, key.length);
      }
    } finally {
      handle.exit(slot);
    }
    return asBatch(handle, add, key);
  }

  private static boolean asBatch(Handle handle, boolean add, Object key) {
    return Batch.run(handle, add ? Operation.ADD : Operation.CONTAINS, new Object[] {key})[0];
  }
}
