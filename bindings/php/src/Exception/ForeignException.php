<?php

declare(strict_types=1);

namespace Bloomwire\Exception;

/** The Redis key holds something that is not this filter. */
final class ForeignException extends BloomwireException
{
}
