<?php

declare(strict_types=1);

namespace Bloomwire\Exception;

/** Two filters place keys differently, so they cannot be combined. */
final class IncompatibleException extends BloomwireException
{
}
