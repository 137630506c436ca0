<?php

declare(strict_types=1);

namespace Bloomwire\Exception;

/** The name now holds another filter than the one that was opened. */
final class ReplacedException extends BloomwireException
{
}
