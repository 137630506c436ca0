<?php

declare(strict_types=1);

namespace Bloomwire\Internal;

use Bloomwire\Exception\OutOfMemoryException;
use FFI;
use FFI\CData;

/** @internal Memory that C reads or fills. It is on PHP's heap, so it counts towards memory_limit. */
final class Buffer
{
    /** PHP takes memory from the system in steps of this size. */
    private const HEAP_STEP = 2 << 20;

    /**
     * A string for C to fill, which saves copying out of a buffer. It is new and so unshared,
     * provided that $size is at least 2: PHP may intern shorter ones.
     */
    public static function room(int $size): string
    {
        self::afford($size);
        return str_repeat("\0", $size);
    }

    /** An aligned copy, for a struct to point to. */
    public static function copy(string $bytes): CData
    {
        self::afford(strlen($bytes));
        $buffer = Library::new('uint64_t[' . (intdiv(strlen($bytes), 8) + 1) . ']');
        FFI::memcpy($buffer, $bytes, strlen($bytes));
        return $buffer;
    }

    /** Throws where allocating a large $size would end the request with a fatal error. */
    public static function afford(int $size): void
    {
        if ($size < self::HEAP_STEP) {
            return;
        }
        $setting = (string) ini_get('memory_limit');
        // PHP 8.1 has no ini_parse_quantity().
        $limit = intval($setting, 0) << (['k' => 10, 'm' => 20, 'g' => 30][strtolower(substr($setting, -1))] ?? 0);
        $fits = static fn (): bool => $limit <= 0 || $size < $limit - memory_get_usage(true);
        if ($fits() || (gc_mem_caches() > 0 && $fits())) {
            return;
        }
        throw new OutOfMemoryException(
            "$size bytes do not fit in what is left of memory_limit=$setting",
            Abi::ERROR_OUT_OF_MEMORY,
        );
    }
}
