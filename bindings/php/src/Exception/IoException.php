<?php

declare(strict_types=1);

namespace Bloomwire\Exception;

/** A file could not be read or written. */
final class IoException extends BloomwireException
{
}
