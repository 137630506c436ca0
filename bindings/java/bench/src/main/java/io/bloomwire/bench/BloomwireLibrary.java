package io.bloomwire.bench;

import static io.bloomwire.bench.Contender.ERROR_RATE;

import io.bloomwire.BloomFilter;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;

/** Bloomwire. */
final class BloomwireLibrary implements Library<BloomFilter> {
  @Override
  public BloomFilter create(long capacity) {
    return new BloomFilter(capacity, ERROR_RATE);
  }

  @Override
  public BloomFilter full(long capacity, long first) {
    BloomFilter filter = create(capacity);
    long[] keys = new long[100_000];
    for (long done = 0; done < capacity; done += keys.length) {
      long start = first + done;
      Arrays.setAll(keys, index -> start + index);
      filter.update(keys);
    }
    return filter;
  }

  @Override
  public void add(BloomFilter filter, long key) {
    filter.add(key);
  }

  @Override
  public boolean contains(BloomFilter filter, long key) {
    return filter.contains(key);
  }

  @Override
  public void unionWith(BloomFilter filter, BloomFilter other) {
    filter.unionWith(other);
  }

  @Override
  public double stats(BloomFilter filter) {
    return filter.stats().fillRatio();
  }

  @Override
  public void save(BloomFilter filter, Path file) throws IOException {
    filter.save(file);
  }

  @Override
  public BloomFilter load(Path file) throws IOException {
    return BloomFilter.load(file);
  }

  @Override
  public BloomFilter open(Path file) throws IOException {
    return BloomFilter.mmap(file);
  }

  @Override
  public void close(BloomFilter filter) {
    filter.close();
  }
}
