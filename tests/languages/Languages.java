import static java.lang.Integer.parseInt;
import static java.lang.Long.parseLong;
import static java.lang.Long.parseUnsignedLong;

import io.bloomwire.BloomFilter;
import io.bloomwire.Params;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;

/** Runs a job of ../tests/languages.rs through the jar. */
final class Languages {
  private static final List<Object> KEYS = new ArrayList<>();

  public static void main(String[] args) throws IOException {
    for (String line : new String(System.in.readAllBytes(), StandardCharsets.UTF_8).split("\n")) {
      String[] fields = line.split("\t");
      switch (fields[0]) {
        case "text":
          // A decoder would replace the lone surrogates itself.
          KEYS.add(ByteBuffer.wrap(unhex(fields[1])).asCharBuffer().toString());
          break;
        case "bytes":
          KEYS.add(unhex(fields[1]));
          break;
        case "integer":
          var number = new BigInteger(fields[1]);
          KEYS.add(number.bitLength() < Long.SIZE ? (Object) number.longValue() : fields[1]);
          break;
        case "positions":
          positions(
              Params.of(
                  parseLong(fields[1]),
                  parseInt(fields[2]),
                  parseInt(fields[3]),
                  parseUnsignedLong(fields[4]),
                  1,
                  0.5));
          break;
        case "build":
          var params =
              Params.plan(parseLong(fields[1]), Double.parseDouble(fields[2]), parseInt(fields[3]));
          build(params.withSeed(parseUnsignedLong(fields[4])), Path.of(fields[5]));
          break;
        case "check":
          check(Path.of(fields[1]));
          break;
        default:
          throw new IllegalArgumentException("unknown line: " + line);
      }
    }
  }

  private static byte[] unhex(String field) {
    byte[] bytes = new byte[field.length() / 2];
    for (int index = 0; index < bytes.length; index++) {
      bytes[index] = (byte) parseInt(field, 1 + 2 * index, 3 + 2 * index, 16);
    }
    return bytes;
  }

  private static void positions(Params params) {
    for (Object key : KEYS) {
      long[] offsets =
          key instanceof String
              ? params.positions((String) key)
              : key instanceof Long ? params.positions((Long) key) : params.positions((byte[]) key);
      System.out.println(
          Arrays.stream(offsets).mapToObj(Long::toString).collect(Collectors.joining(" ")));
    }
  }

  private static void build(Params params, Path file) throws IOException {
    try (var filter = new BloomFilter(params)) {
      for (Object key : KEYS.subList(0, KEYS.size() / 2)) {
        if (key instanceof String) {
          filter.add((String) key);
        } else if (key instanceof Long) {
          filter.add((Long) key);
        } else {
          filter.add((byte[]) key);
        }
      }
      filter.update(KEYS.subList(KEYS.size() / 2, KEYS.size()));
      filter.save(file);
    }
  }

  private static void check(Path file) throws IOException {
    try (var filter = BloomFilter.load(file)) {
      var answers = new StringBuilder();
      for (boolean found : filter.containsMany(KEYS)) {
        answers.append(found ? '1' : '0');
      }
      System.out.println(answers);
    }
  }
}
