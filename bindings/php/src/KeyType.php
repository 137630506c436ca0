<?php

declare(strict_types=1);

namespace Bloomwire;

/** The Java type of a Redisson filter's keys. */
enum KeyType: string
{
    /** Takes UTF-8 text, and an int as its decimal text. */
    case String = 'string';

    /** Takes an int or its decimal text. */
    case Long = 'long';

    /** As Long, within 32 bits. */
    case Int = 'int';
}
