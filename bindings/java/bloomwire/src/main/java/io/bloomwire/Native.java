package io.bloomwire;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Objects;

/**
 * The raw bridge. Nothing here checks its arguments: arrays must not be null, and a filter must be
 * held through its {@link Handle}. Failures arrive as the exceptions of {@link Statuses}.
 */
final class Native {
  /** Raised here and in the library whenever a native method changes. */
  private static final int REVISION = 6;

  static {
    NativeLibrary.load();
    if (revision() != REVISION) {
      throw new UnsatisfiedLinkError(
          "Bloomwire's native library is of another version than its jar");
    }
  }

  private Native() {}

  static native int revision();

  static native long address(ByteBuffer direct);

  static native byte[] utf8(char[] text, boolean keepSurrogates);

  /** With each lone surrogate as U+FFFD, where the JDK would write a question mark. */
  static byte[] utf8(String what, String text) {
    return utf8(Objects.requireNonNull(text, what).toCharArray(), false);
  }

  static native long[] plan(long capacity, double errorRate, int shards);

  /** A capacity of 0 is the library's default. */
  static native long[] planGrowing(long initialCapacity, double errorRate);

  static native long[] planWindow(long capacity, double errorRate, double seconds);

  static native long[] planRedisson(long capacity, double errorRate, byte[] codec, byte[] keyType);

  static native long[] planFunnelled(boolean guava, long capacity, double errorRate, byte[] funnel);

  static native byte[] schemeNames(long[] params);

  /** The length of each {@link Params.Form}, and then 1 if the scheme keeps lone surrogates. */
  static native long[] sizes(long[] params);

  static native long[] positions(long[] params, byte[] key);

  static native long create(long[] params);

  static native long copy(long filter);

  static native void free(long filter);

  static native long[] params(long filter);

  static native long[] stats(long filter);

  static native boolean unionWith(long filter, long other);

  static native boolean intersectWith(long filter, long other);

  static native boolean same(long filter, long other);

  static native boolean clear(long filter);

  static native boolean export(long filter, int form, byte[] out, int length);

  static native long fromBytes(byte[] data);

  static native long fromBitmap(byte[] data, long[] params, boolean pad);

  static native long fromGuava(byte[] data, byte[] funnel);

  static native long fromRedisBloom(long[] iterators, long gatheredData);

  static native void save(long filter, byte[] path) throws IOException;

  static native long open(byte[] path, boolean mapped) throws IOException;

  static native boolean oneInteger(long filter, boolean add, long key);

  static native boolean oneBytes(long filter, boolean add, long scratch, int length);

  static native boolean oneLatin1(long filter, boolean add, long scratch, int length);

  static native boolean oneText(
      long filter, boolean add, long scratch, int length, boolean keepSurrogates);

  static native void few(long filter, int operation, int type, long scratch, long table, int count);

  static native void manyIntegers(
      long filter, int operation, long[] keys, int start, int count, boolean[] out, int at);

  static native void manyBytes(
      long filter,
      int operation,
      boolean latin1,
      byte[] data,
      int[] ends,
      int count,
      boolean[] out,
      int at);

  static native void manyTexts(
      long filter, int operation, char[] data, int[] ends, int count, boolean[] out, int at);

  static native void addGathered(long filter, long keys, boolean[] out);

  static native long gather(boolean keepSurrogates);

  static native long countGathered(long keys);

  static native void freeGathered(long keys);

  static native long redisOpen(byte[] name);

  static native long redisCreate(
      byte[] name, long[] params, double ttl, double lease, boolean fromSource);

  static native long redisOpenRedisson(
      byte[] name, byte[] codec, byte[] keyType, long members, boolean allowEmpty);

  static native long redisOpenSpringRecipe(
      byte[] name,
      long capacity,
      double errorRate,
      byte[] funnel,
      long members,
      boolean allowEmpty);

  static native long redisCreateRedisson(
      byte[] name, long[] params, double ttl, boolean allowEmpty);

  static native long redisPublish(byte[] name, long local, double ttl);

  static native long redisRebuild(long remote, long capacity, double errorRate, double lease);

  static native long redisKeys(long remote, int operation, long keys);

  static native long redisMerge(long remote, long local);

  static native long redisSnapshot(long remote);

  static native long redisStats(long remote);

  static native long redisTtl(long remote);

  static native long redisExpire(long remote, double seconds);

  static native long redisDelete(long remote);

  static native long[] redisParams(long remote);

  static native void freeRemote(long remote);

  static native long guardNew(byte[] namespace);

  /** A limit of 0 is the library's default. */
  static native long guardLocal(long maxKeys, long maxResultBytes);

  static native void freeGuard(long guard);

  static native long guardFirst(long guard, byte[] key, int[] ends, int count, double window);

  static native long guardClaim(
      long guard,
      byte[] key,
      int[] keyEnds,
      int keyCount,
      byte[] fingerprint,
      int[] fingerprintEnds,
      int fingerprintCount,
      double lease);

  static native long guardExtend(long guard, byte[] ticket, double lease);

  static native long guardComplete(
      long guard, byte[] ticket, byte[] result, int length, double keep);

  static native long guardRelease(long guard, byte[] ticket);

  static native int claimState(long operation);

  static native byte[] claimTicket(long operation);

  static native byte[] claimResult(long operation);

  static native long[] step(long operation);

  static native byte[] word(long address, long size);

  static native boolean reply(long operation, int index, boolean isError, byte[] data);

  static native boolean giveKeys(long operation, long keys);

  static native boolean endKeys(long operation, boolean failed);

  static native long takeRemote(long operation);

  static native long takeFilter(long operation);

  static native boolean[] takeAnswers(long operation, int count);

  static native long[] takeStats(long operation);

  static native long takeTtl(long operation);

  static native void freeOperation(long operation);
}
