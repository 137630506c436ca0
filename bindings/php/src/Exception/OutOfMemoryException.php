<?php

declare(strict_types=1);

namespace Bloomwire\Exception;

/** The system refused the memory. */
final class OutOfMemoryException extends BloomwireException
{
}
