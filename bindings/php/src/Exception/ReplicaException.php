<?php

declare(strict_types=1);

namespace Bloomwire\Exception;

/** Redis is a read-only replica. */
final class ReplicaException extends BloomwireException
{
}
