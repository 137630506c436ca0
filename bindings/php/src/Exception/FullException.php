<?php

declare(strict_types=1);

namespace Bloomwire\Exception;

/** Redis is out of memory. */
final class FullException extends BloomwireException
{
}
