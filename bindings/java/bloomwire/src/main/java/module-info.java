/**
 * One Bloom filter, the same bytes in every language. From JDK 24, run with {@code
 * --enable-native-access=io.bloomwire}.
 */
module io.bloomwire {
  exports io.bloomwire;
}
