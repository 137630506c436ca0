package io.bloomwire;

/** How Redisson turns a key into the bytes that it hashes. A wrong one misses every key. */
public enum Codec {
  /** Kryo5Codec, the default from Redisson 3.19. */
  KRYO5,
  /** MarshallingCodec, the default from 3.13 to 3.18. */
  MARSHALLING,
  /** FstCodec, the default from 3.10 to 3.12. */
  FST,
  /** JsonJacksonCodec, the default up to 3.9. */
  JSON,
  /** StringCodec, and LongCodec and IntegerCodec, which write the same. */
  STRING,
  /** JsonJackson3Codec. */
  JSON3,
  /** Either JSON codec, for text with no character past U+FFFF, on which they agree. */
  JSON_BMP
}
