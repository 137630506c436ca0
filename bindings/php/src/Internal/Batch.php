<?php

declare(strict_types=1);

namespace Bloomwire\Internal;

use FFI;
use FFI\CData;

use function is_int;
use function strlen;

/** @internal Passes a chunk of checked keys to C, and reads the answers. */
final class Batch
{
    /** Fewer keys are quicker one by one, which also never copies a huge key. */
    public const FEWEST_KEYS = 8;

    /**
     * @param list<mixed> $before The C function's arguments before the keys.
     * @param list<string|int> $chunk
     */
    public static function send(string $function, array $before, array $chunk, mixed ...$after): void
    {
        $ffi = Library::get();
        $keys = $ffi->new('bloomwire_keys');
        $keys->count = count($chunk);
        $rest = [FFI::addr($keys), ...$after];
        // The struct only points to the buffers, so variables keep them alive.
        $data = self::areInts($chunk)
            ? self::point($keys, Abi::KEYS_INT64, pack('q*', ...$chunk))
            : self::point($keys, Abi::KEYS_JOINED, implode("\0", $chunk));
        $status = $ffi->$function(...$before, ...$rest);

        // Some key holds the separator, and nothing has changed. A refused key just fails again.
        if ($status === Abi::ERROR_INVALID_ARGUMENT) {
            [$offsets, $size] = [[], 0];
            foreach ($chunk as $key) {
                $offsets[] = $size += strlen((string) $key);
            }
            $data = self::point($keys, Abi::KEYS_PACKED, implode('', $chunk));
            $ends = Library::copy(pack('Q*', ...$offsets));
            $keys->ends = $ffi->cast('size_t *', FFI::addr($ends));
            $status = $ffi->$function(...$before, ...$rest);
        }
        Status::check($status);
    }

    /**
     * Turns C's bools into PHP's. Eight at a time from a table is three times as fast as a loop.
     *
     * @return list<bool>
     */
    public static function answers(string $flags): array
    {
        static $table = [];
        $pieces = [];
        foreach (str_split($flags, 8) as $eight) {
            $pieces[] = $table[$eight] ??= array_map(boolval(...), array_values(unpack('C*', $eight)));
        }
        return array_merge(...$pieces);
    }

    /** @param list<string|int> $chunk */
    private static function areInts(array $chunk): bool
    {
        foreach ($chunk as $key) {
            if (!is_int($key)) {
                return false;
            }
        }
        return true;
    }

    /** Points $keys to a copy of $bytes, and returns the copy. */
    private static function point(CData $keys, int $layout, string $bytes): CData
    {
        $data = Library::copy($bytes);
        $keys->layout = $layout;
        $keys->data = FFI::addr($data);
        $keys->size = strlen($bytes);
        return $data;
    }
}
