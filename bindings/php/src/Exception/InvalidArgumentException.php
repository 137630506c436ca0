<?php

declare(strict_types=1);

namespace Bloomwire\Exception;

/** An argument is out of range, or asks for a filter past the limits. */
final class InvalidArgumentException extends BloomwireException
{
}
