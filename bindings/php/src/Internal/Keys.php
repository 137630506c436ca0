<?php

declare(strict_types=1);

namespace Bloomwire\Internal;

use Bloomwire\Exception\IoException;
use Closure;
use Generator;
use Throwable;
use TypeError;

// Imported, these compile to single instructions.
use function count;
use function is_int;
use function is_string;
use function strlen;

/** @internal Checks keys, and cuts a batch into chunks that stay in the CPU's cache. */
final class Keys
{
    private const CHUNK_KEYS = 1024;
    private const CHUNK_BYTES = 1 << 18;
    private const SLAB_KEYS = 1 << 18;
    private const SLAB_BYTES = 1 << 24;

    public static function bytes(mixed $key): string
    {
        return is_string($key) || is_int($key) ? (string) $key : throw self::refuse($key);
    }

    public static function refuse(mixed $key): TypeError
    {
        return new TypeError('a key must be a string or an int, not ' . get_debug_type($key));
    }

    /**
     * Gives the keys before a bad one, and then throws. A key longer than a chunk comes alone.
     *
     * @param iterable<mixed> $keys
     * @return Generator<list<string|int>>
     */
    public static function chunks(iterable $keys): Generator
    {
        return is_array($keys) && array_is_list($keys) ? self::slices($keys) : self::gathered($keys);
    }

    /**
     * Gives nothing until every key has been read and checked.
     *
     * @param iterable<mixed> $keys
     * @param ?Closure(list<string|int>): mixed $vet Throws if the filter's scheme refuses a key of the chunk.
     * @return Generator<list<string|int>>
     */
    public static function checkedChunks(iterable $keys, ?Closure $vet = null): Generator
    {
        if (!is_array($keys)) {
            return self::spooled(self::gathered($keys), $vet);
        }
        if ($vet !== null) {
            foreach (self::chunks($keys) as $chunk) {
                $vet($chunk);
            }
        }
        foreach ($keys as $key) {
            if (!is_string($key) && !is_int($key)) {
                throw self::refuse($key);
            }
        }
        return self::chunks($keys);
    }

    /**
     * Checks every key, and then gives them in pieces that are large enough for moving a bitmap to
     * pay, yet fit the usual memory_limit.
     *
     * @param iterable<mixed> $keys
     * @return Generator<list<string|int>>
     */
    public static function slabs(iterable $keys, ?Closure $vet = null): Generator
    {
        [$slab, $size] = [[], 0];
        foreach (self::checkedChunks($keys, $vet) as $chunk) {
            array_push($slab, ...$chunk);
            $size += strlen(implode('', $chunk));
            if ($size >= self::SLAB_BYTES || count($slab) >= self::SLAB_KEYS) {
                yield $slab;
                [$slab, $size] = [[], 0];
            }
        }
        if ($slab !== []) {
            yield $slab;
        }
    }

    /**
     * @param list<mixed> $keys
     * @return Generator<list<string|int>>
     */
    private static function slices(array $keys): Generator
    {
        for ($start = 0; $start < count($keys); $start += self::CHUNK_KEYS) {
            $slice = array_slice($keys, $start, self::CHUNK_KEYS);
            if (self::isChunk($slice)) {
                yield $slice;
            } else {
                yield from self::gathered($slice);
            }
        }
    }

    /** @param list<mixed> $slice */
    private static function isChunk(array $slice): bool
    {
        $size = 0;
        foreach ($slice as $key) {
            if (is_string($key)) {
                $size += strlen($key);
            } elseif (!is_int($key)) {
                return false;
            }
        }
        return $size <= self::CHUNK_BYTES;
    }

    /**
     * @param iterable<mixed> $keys
     * @return Generator<list<string|int>>
     */
    private static function gathered(iterable $keys): Generator
    {
        [$chunk, $size] = [[], 0];
        try {
            foreach ($keys as $key) {
                $length = is_string($key) ? strlen($key) : (is_int($key) ? 0 : throw self::refuse($key));
                if (($size += $length) > self::CHUNK_BYTES || count($chunk) === self::CHUNK_KEYS) {
                    yield $chunk;
                    [$chunk, $size] = [[], $length];
                }
                $chunk[] = $key;
            }
        } catch (Throwable $failure) {
            yield $chunk;
            throw $failure;
        }
        yield $chunk;
    }

    /**
     * An iterator can be read only once, so its keys wait in a stream that overflows to a file.
     *
     * @param iterable<list<string|int>> $chunks
     * @return Generator<list<string|int>>
     */
    private static function spooled(iterable $chunks, ?Closure $vet): Generator
    {
        $spool = fopen('php://temp', 'w+');
        $sizes = [];
        foreach ($chunks as $chunk) {
            $vet?->__invoke($chunk);
            $record = serialize($chunk);
            $sizes[] = strlen($record);
            if (@fwrite($spool, $record) !== strlen($record)) {
                throw new IoException('cannot hold the batch in a temporary file in ' . sys_get_temp_dir());
            }
        }
        rewind($spool);
        foreach ($sizes as $size) {
            yield unserialize(stream_get_contents($spool, $size));
        }
    }
}
