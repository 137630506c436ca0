<?php

declare(strict_types=1);

namespace Bloomwire\Exception;

/** This version cannot read the filter, or this PHP cannot use the native library. */
final class UnsupportedException extends BloomwireException
{
}
