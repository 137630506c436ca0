<?php

declare(strict_types=1);

namespace Bloomwire\Exception;

/** The filter, or a shard of it, is not in Redis: never created, expired, deleted or evicted. */
final class MissingException extends BloomwireException
{
}
