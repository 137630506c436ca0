package io.bloomwire.bench;

import static io.bloomwire.bench.Contender.ERROR_RATE;

import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import org.apache.datasketches.filters.bloomfilter.BloomFilter;
import org.apache.datasketches.filters.bloomfilter.BloomFilterBuilder;
import org.apache.datasketches.memory.Memory;

/** DataSketches, whose filters combine only if they share a seed. */
final class DataSketchesLibrary implements Library<BloomFilter> {
  private static final int HEADER = 32;

  @Override
  public BloomFilter create(long capacity) {
    return BloomFilterBuilder.createByAccuracy(capacity, ERROR_RATE, 1);
  }

  @Override
  public BloomFilter full(long capacity, long first) {
    var filter = create(capacity);
    // An empty filter is stored without its bits.
    filter.update(first);
    Memory stored = Memory.wrap(Library.scrambled(filter.toByteArray(), HEADER, first));
    filter = BloomFilter.heapify(stored);
    filter.update(first);
    // Only a union makes it store its count of bits, which saves a recount when it is mapped.
    filter.union(filter);
    return filter;
  }

  @Override
  public void add(BloomFilter filter, long key) {
    filter.update(key);
  }

  @Override
  public boolean contains(BloomFilter filter, long key) {
    return filter.query(key);
  }

  @Override
  public void unionWith(BloomFilter filter, BloomFilter other) {
    filter.union(other);
  }

  @Override
  public double stats(BloomFilter filter) {
    return filter.getFillPercentage();
  }

  @Override
  public void save(BloomFilter filter, Path file) throws IOException {
    byte[] stored = filter.toByteArray();
    try (var out = new FileOutputStream(file.toFile())) {
      // In pieces, since a stream copies what it is given to native memory.
      int piece = 1 << 16;
      for (int at = 0; at < stored.length; at += piece) {
        out.write(stored, at, Math.min(piece, stored.length - at));
      }
      out.getFD().sync();
    }
  }

  @Override
  public BloomFilter load(Path file) throws IOException {
    return BloomFilter.heapify(map(file));
  }

  @Override
  public BloomFilter open(Path file) throws IOException {
    return BloomFilter.wrap(map(file));
  }

  private static Memory map(Path file) throws IOException {
    try (var channel = FileChannel.open(file)) {
      var bytes = channel.map(FileChannel.MapMode.READ_ONLY, 0, channel.size());
      return Memory.wrap(bytes, ByteOrder.LITTLE_ENDIAN);
    }
  }
}
