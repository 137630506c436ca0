<?php

declare(strict_types=1);

namespace Bloomwire\Exception;

/** The data is not a whole, undamaged filter. */
final class FormatException extends BloomwireException
{
}
