<?php

declare(strict_types=1);

namespace Bloomwire;

/** The codec that the Java side gave Redisson. A wrong one misses every key. */
enum Codec: string
{
    /** Redisson's default since 3.19. */
    case Kryo5 = 'kryo5';

    /** Its default in 3.13 to 3.18. */
    case Marshalling = 'marshalling';

    /** Its default in 3.10 to 3.12. */
    case Fst = 'fst';

    /** JsonJacksonCodec, its default until 3.9. */
    case Json = 'json';

    /** StringCodec, LongCodec or IntegerCodec. */
    case String = 'string';

    /** JsonJackson3Codec. */
    case Json3 = 'json3';

    /** Either JSON codec, for text with no character past U+FFFF, on which they agree. */
    case JsonBmp = 'json_bmp';
}
