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
use function is_array;
use function is_int;
use function is_string;
use function strlen;

/**
 * @internal Checks keys, and cuts a batch into chunks that stay in the CPU's cache.
 *
 * Each chunk comes under the `Abi::KEYS_` layout that suits it, as its index.
 */
final class Keys
{
    private const CHUNK_KEYS = 1024;
    private const CHUNK_BYTES = 1 << 18;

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
     * @return Generator<int, list<string|int>>
     */
    public static function chunks(iterable $keys): Generator
    {
        return is_array($keys) && array_is_list($keys) ? self::slices($keys) : self::gathered($keys);
    }

    /**
     * The layout for keys that are one good chunk as they stand, and otherwise 0.
     *
     * @param array<mixed> $keys
     */
    public static function layout(array $keys): int
    {
        if (count($keys) > self::CHUNK_KEYS) {
            return 0;
        }
        if (is_int($keys[0] ?? null) && array_is_list($keys) && self::areInts($keys)) {
            return Abi::KEYS_INT64;
        }
        $size = 0;
        foreach ($keys as $key) {
            if (is_string($key)) {
                $size += strlen($key);
            } elseif (!is_int($key)) {
                return 0;
            }
        }
        return $size <= self::CHUNK_BYTES ? Abi::KEYS_JOINED : 0;
    }

    /**
     * Gives nothing until every key has been read and checked.
     *
     * @param iterable<mixed> $keys
     * @param ?Closure(list<string|int>): mixed $vet Throws if the filter's scheme refuses a key of the chunk.
     * @return Generator<int, list<string|int>>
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
     * @param list<mixed> $keys
     * @return Generator<int, list<string|int>>
     */
    private static function slices(array $keys): Generator
    {
        for ($start = 0; $start < count($keys); $start += self::CHUNK_KEYS) {
            $slice = array_slice($keys, $start, self::CHUNK_KEYS);
            if ($layout = self::layout($slice)) {
                yield $layout => $slice;
            } else {
                yield from self::gathered($slice);
            }
        }
    }

    /** @param list<mixed> $keys */
    private static function areInts(array $keys): bool
    {
        foreach ($keys as $key) {
            // Without OPcache, a negated test would take half as long again.
            if (is_int($key)) {
                continue;
            }
            return false;
        }
        return true;
    }

    /**
     * @param iterable<mixed> $keys
     * @return Generator<int, list<string|int>>
     */
    private static function gathered(iterable $keys): Generator
    {
        [$chunk, $size] = [[], 0];
        try {
            foreach ($keys as $key) {
                $length = is_string($key) ? strlen($key) : (is_int($key) ? 0 : throw self::refuse($key));
                if (($size += $length) > self::CHUNK_BYTES || count($chunk) === self::CHUNK_KEYS) {
                    yield Abi::KEYS_JOINED => $chunk;
                    [$chunk, $size] = [[], $length];
                }
                $chunk[] = $key;
            }
        } catch (Throwable $failure) {
            yield Abi::KEYS_JOINED => $chunk;
            throw $failure;
        }
        yield Abi::KEYS_JOINED => $chunk;
    }

    /**
     * An iterator can be read only once, so its keys wait in a stream that overflows to a file.
     *
     * @param iterable<list<string|int>> $chunks
     * @return Generator<int, list<string|int>>
     */
    private static function spooled(iterable $chunks, ?Closure $vet): Generator
    {
        $spool = fopen('php://temp', 'w+') ?: throw new IoException('cannot open php://temp');
        $sizes = [];
        foreach ($chunks as $chunk) {
            if ($vet !== null) {
                $vet($chunk);
            }
            $record = serialize($chunk);
            $sizes[] = strlen($record);
            if (@fwrite($spool, $record) !== strlen($record)) {
                throw new IoException('cannot hold the batch in a temporary file in ' . sys_get_temp_dir());
            }
        }
        rewind($spool);
        foreach ($sizes as $size) {
            $record = (string) stream_get_contents($spool, $size);
            if (strlen($record) !== $size) {
                throw new IoException('cannot read the batch back from a temporary file in ' . sys_get_temp_dir());
            }
            /** @var list<string|int> $chunk */
            $chunk = unserialize($record);
            yield Abi::KEYS_JOINED => $chunk;
        }
    }
}
