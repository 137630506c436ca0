<?php

declare(strict_types=1);

namespace Bloomwire\Internal\Redis;

use Exception;

/** @internal Sends requests through the user's own client. */
interface Client
{
    public const NOT_ATOMIC = 'the Redis client is in a pipeline or MULTI, where it gives no replies';

    /**
     * @param non-empty-list<Request> $requests
     * @return list<string|Exception> The undecoded reply or the error of each.
     */
    public function send(array $requests): array;
}
