<?php

declare(strict_types=1);

namespace Bloomwire\Internal;

use Bloomwire\Exception\InvalidArgumentException;

/** @internal Converts to and from C's unsigned integers, which FFI would wrap silently. */
final class Unsigned
{
    public const MAX_32 = 0xFFFFFFFF;

    public static function positive(string $name, int $value, int $max = PHP_INT_MAX): int
    {
        if ($value < 1 || $value > $max) {
            $bound = $value < 1 ? 'at least 1' : "at most $max";
            throw new InvalidArgumentException("$name must be $bound, not $value");
        }
        return $value;
    }

    /** The int with the same 64 bits as the seed. */
    public static function fromSeed(int|string $seed): int
    {
        $digits = (string) $seed;
        $bits = (int) $digits;
        if ($bits === PHP_INT_MAX && $digits !== (string) PHP_INT_MAX) {
            // Subtracts 2^64 in two parts, neither of which overflows.
            $bits = ((int) substr($digits, 0, -1) - 1844674407370955160) * 10 + ((int) $digits[-1] - 16);
        }
        if (!is_int($bits) || sprintf('%u', $bits) !== $digits) {
            throw new InvalidArgumentException("seed must be a decimal number from 0 to 2^64-1, not $digits");
        }
        return $bits;
    }

    public static function toSeed(int $bits): int|string
    {
        return $bits < 0 ? sprintf('%u', $bits) : $bits;
    }
}
