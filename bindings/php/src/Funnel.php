<?php

declare(strict_types=1);

namespace Bloomwire;

/** The funnel that the Java side gave Guava or the Spring recipe. A wrong one misses every key. */
enum Funnel: string
{
    /** Funnels.stringFunnel(UTF_8) */
    case Utf8 = 'utf8';

    /** Funnels.unencodedCharsFunnel(). Keys are still given as UTF-8. */
    case Utf16 = 'utf16';

    /** Funnels.longFunnel() */
    case Long = 'long';

    /** Funnels.integerFunnel() */
    case Int = 'int';

    /** Funnels.byteArrayFunnel() */
    case Bytes = 'bytes';

    /** That of the Spring recipe's copies which write the string twice. */
    case Utf8Twice = 'utf8_twice';
}
