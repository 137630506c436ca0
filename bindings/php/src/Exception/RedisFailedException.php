<?php

declare(strict_types=1);

namespace Bloomwire\Exception;

/** The client, the connection or Redis failed in a way that has no class of its own. */
final class RedisFailedException extends BloomwireException
{
}
