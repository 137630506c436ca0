<?php

declare(strict_types=1);

namespace Bloomwire\Bench;

use Closure;
use FFI;

/** The least that any filter behind FFI does, on floor.c: no hashing, no checks, one argument at most. */
final class Floor
{
    /** Enough to share the cost of a call, and few enough to stay in the cache. */
    private const JOINED_KEYS = 64;

    private FFI $ffi;

    public function __construct(int $bitmapSize)
    {
        $declarations = 'int floor_resize(size_t); int floor_number(void); int floor_text(const char *);';
        $this->ffi = FFI::cdef($declarations, getenv('BENCH_FLOOR'));
        verify($this->ffi->floor_resize($bitmapSize) === 0, 'no memory for the floor');
    }

    /** Returns the work for the keys, in calls of `$size` keys. */
    public function calls(int $size, array $keys): Closure
    {
        if ($size > 1) {
            $batches = array_chunk($keys, min($size, self::JOINED_KEYS));
            return fn () => array_map($this->many(...), $batches);
        }
        return function () use ($keys): void {
            foreach ($keys as $key) {
                $this->one($key);
            }
        };
    }

    private function one(mixed $key): bool
    {
        return (\is_string($key) ? $this->ffi->floor_text($key) : $this->ffi->floor_number()) > 0;
    }

    /** FFI cannot read an array, so its keys must first become one string. */
    private function many(array $keys): int
    {
        return $this->ffi->floor_text(\is_string($keys[0]) ? \implode("\n", $keys) : \pack('q*', ...$keys));
    }
}
