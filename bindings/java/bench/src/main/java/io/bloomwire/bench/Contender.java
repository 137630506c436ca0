package io.bloomwire.bench;

import com.google.common.hash.Funnels;
import com.google.common.io.CountingOutputStream;
import io.bloomwire.BloomFilter;
import io.bloomwire.Params;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.ToIntFunction;
import org.apache.datasketches.filters.bloomfilter.BloomFilterBuilder;

/**
 * A filter and its fastest calls. The loops are written out, so that each call site sees one class.
 */
interface Contender {
  double ERROR_RATE = 0.001;

  void add(Keys keys);

  /** Gives how many were found. */
  int lookUp(Keys keys);

  void clear();

  long bits();

  /** Bloomwire, a key at a time. */
  class One implements Contender {
    private final Params params;
    BloomFilter filter;

    One(Params params) {
      this.params = params;
      filter = new BloomFilter(params);
    }

    @Override
    public void add(Keys keys) {
      for (String key : keys.texts) {
        filter.add(key);
      }
      for (long key : keys.numbers) {
        filter.add(key);
      }
    }

    @Override
    public int lookUp(Keys keys) {
      int found = 0;
      for (String key : keys.texts) {
        found += filter.contains(key) ? 1 : 0;
      }
      for (long key : keys.numbers) {
        found += filter.contains(key) ? 1 : 0;
      }
      return found;
    }

    @Override
    public void clear() {
      if (params.kind() == Params.Kind.GROWING) {
        // Growing is part of what is timed.
        filter.close();
        filter = new BloomFilter(params);
      } else {
        filter.clear();
      }
    }

    @Override
    public long bits() {
      return filter.params().bits();
    }
  }

  /** Bloomwire, in one batch. */
  class Many extends One {
    Many(Params params) {
      super(params);
    }

    @Override
    public void add(Keys keys) {
      if (keys.isNumeric()) {
        filter.update(keys.numbers);
      } else {
        filter.update(keys.texts);
      }
    }

    @Override
    public int lookUp(Keys keys) {
      int found = 0;
      for (boolean answer :
          keys.isNumeric() ? filter.containsMany(keys.numbers) : filter.containsMany(keys.texts)) {
        found += answer ? 1 : 0;
      }
      return found;
    }
  }

  /** Bloomwire, in batches of one size. */
  final class Batches extends Many {
    private final int size;

    Batches(Params params, int size) {
      super(params);
      this.size = size;
    }

    @Override
    public void add(Keys keys) {
      for (Keys batch : keys.inPartsOf(size)) {
        super.add(batch);
      }
    }

    @Override
    public int lookUp(Keys keys) {
      int found = 0;
      for (Keys batch : keys.inPartsOf(size)) {
        found += super.lookUp(batch);
      }
      return found;
    }
  }

  /** Guava, on UTF-8 or on longs. */
  final class Guava implements Contender {
    private static final long LARGE = 10_000_000;

    private final long capacity;
    private final boolean numeric;
    private com.google.common.hash.BloomFilter<CharSequence> texts;
    private com.google.common.hash.BloomFilter<Long> numbers;

    Guava(long capacity, boolean numeric) {
      this.capacity = capacity;
      this.numeric = numeric;
    }

    @Override
    public void add(Keys keys) {
      for (String key : keys.texts) {
        texts.put(key);
      }
      for (long key : keys.numbers) {
        numbers.put(key);
      }
    }

    @Override
    public int lookUp(Keys keys) {
      int found = 0;
      for (String key : keys.texts) {
        found += texts.mightContain(key) ? 1 : 0;
      }
      for (long key : keys.numbers) {
        found += numbers.mightContain(key) ? 1 : 0;
      }
      return found;
    }

    @Override
    public void clear() {
      if (numeric) {
        numbers =
            com.google.common.hash.BloomFilter.create(Funnels.longFunnel(), capacity, ERROR_RATE);
      } else {
        texts =
            com.google.common.hash.BloomFilter.create(
                Funnels.stringFunnel(StandardCharsets.UTF_8), capacity, ERROR_RATE);
      }
      if (capacity >= LARGE) {
        // Or else the collector would move the new bitmap while the clock runs.
        System.gc();
      }
    }

    @Override
    public long bits() {
      try (var out = new CountingOutputStream(OutputStream.nullOutputStream())) {
        (numeric ? numbers : texts).writeTo(out);
        return out.getCount() * Byte.SIZE;
      } catch (IOException failure) {
        throw new UncheckedIOException(failure);
      }
    }
  }

  /**
   * DataSketches, which is not thread-safe, with the add that does not say whether a key is new.
   */
  class DataSketches implements Contender {
    final org.apache.datasketches.filters.bloomfilter.BloomFilter filter;

    DataSketches(long capacity) {
      filter = BloomFilterBuilder.createByAccuracy(capacity, ERROR_RATE);
    }

    @Override
    public void add(Keys keys) {
      for (String key : keys.texts) {
        filter.update(key);
      }
      for (long key : keys.numbers) {
        filter.update(key);
      }
    }

    @Override
    public int lookUp(Keys keys) {
      int found = 0;
      for (String key : keys.texts) {
        found += filter.query(key) ? 1 : 0;
      }
      for (long key : keys.numbers) {
        found += filter.query(key) ? 1 : 0;
      }
      return found;
    }

    @Override
    public void clear() {
      filter.reset();
    }

    @Override
    public long bits() {
      return filter.getCapacity();
    }
  }

  /** DataSketches behind a lock, for text only. */
  final class LockedDataSketches extends DataSketches {
    LockedDataSketches(long capacity) {
      super(capacity);
    }

    @Override
    public void add(Keys keys) {
      for (String key : keys.texts) {
        synchronized (this) {
          filter.update(key);
        }
      }
    }

    @Override
    public int lookUp(Keys keys) {
      int found = 0;
      for (String key : keys.texts) {
        synchronized (this) {
          found += filter.query(key) ? 1 : 0;
        }
      }
      return found;
    }
  }

  /** Another contender, shared by two threads that each take half of the keys. */
  final class TwoThreads implements Contender {
    private static final Executor NEW_THREAD = task -> new Thread(task).start();

    private final Contender shared;

    TwoThreads(Contender shared) {
      this.shared = shared;
    }

    private static int inHalves(Keys keys, ToIntFunction<Keys> call) {
      List<Keys> halves = keys.inPartsOf(keys.count() / 2);
      var other = CompletableFuture.supplyAsync(() -> call.applyAsInt(halves.get(1)), NEW_THREAD);
      return call.applyAsInt(halves.get(0)) + other.join();
    }

    @Override
    public void add(Keys keys) {
      inHalves(
          keys,
          half -> {
            shared.add(half);
            return 0;
          });
    }

    @Override
    public int lookUp(Keys keys) {
      return inHalves(keys, shared::lookUp);
    }

    @Override
    public void clear() {
      shared.clear();
    }

    @Override
    public long bits() {
      return shared.bits();
    }
  }
}
