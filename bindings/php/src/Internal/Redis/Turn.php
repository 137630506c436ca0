<?php

declare(strict_types=1);

namespace Bloomwire\Internal\Redis;

use Bloomwire\Exception\InvalidArgumentException;
use Bloomwire\Internal\Abi;
use Fiber;
use WeakMap;
use WeakReference;

/**
 * @internal The sole use of a client, for as long as a variable holds this.
 *
 * A signal handler or a destructor can run between a request and its reply. If it used the same
 * client, each would read the other's answer. A client that suspends fibers keeps them apart itself.
 */
final class Turn
{
    /** @var ?WeakMap<object, WeakReference> Weak, so that no exception can skip the release. */
    private static ?WeakMap $latest = null;

    /** @var ?WeakReference<Fiber> */
    private readonly ?WeakReference $fiber;

    public function __construct(object $client)
    {
        $latest = self::$latest ??= new WeakMap();
        /** @var ?self $other */
        $other = isset($latest[$client]) ? $latest[$client]->get() : null;
        if ($other !== null && !$other->fiber?->get()?->isSuspended()) {
            throw new InvalidArgumentException(
                'the Redis client is in the middle of another call: give a signal handler or a destructor its own',
                Abi::ERROR_INVALID_ARGUMENT,
            );
        }
        $fiber = Fiber::getCurrent();
        $this->fiber = $fiber === null ? null : WeakReference::create($fiber);
        $latest[$client] = WeakReference::create($this);
    }
}
