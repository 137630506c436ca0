<?php

declare(strict_types=1);

namespace Bloomwire\Internal\Redis;

use Bloomwire\Internal\{Abi, Batch, Keys, Library, Status};
use Closure;
use Generator;
use Throwable;

/** @internal Feeds the user's keys to an operation. The callable runs at the first `feed`. */
final class Source
{
    /** What the source threw, to be rethrown once the operation has cleaned up. */
    public ?Throwable $failure = null;

    private readonly Closure $start;

    /** @var ?Generator<int, list<string|int>> */
    private ?Generator $chunks = null;

    public function __construct(callable $start)
    {
        $this->start = $start(...);
    }

    public function feed(int $operation): void
    {
        $count = 0;
        try {
            $this->chunks ??= Keys::chunks(($this->start)());
            for (; $count < Abi::SOURCE_CHUNK && $this->chunks->valid(); $this->chunks->next()) {
                if ($chunk = $this->chunks->current()) {
                    Batch::send('bloomwire_operation_keys', [$operation], $this->chunks->key(), $chunk);
                    $count += count($chunk);
                }
            }
        } catch (Throwable $failure) {
            $this->failure = $failure;
        }
        if ($count === 0 || $this->failure !== null) {
            Status::check(Library::get()->bloomwire_operation_end_keys($operation, $this->failure !== null));
        }
    }
}
