<?php

declare(strict_types=1);

namespace Bloomwire\Exception;

/** The filter is a mapped file, and cannot be changed. */
final class ReadOnlyException extends BloomwireException
{
}
