<?php

declare(strict_types=1);

namespace Bloomwire\Internal;

use FFI;

use function count;
use function str_split;
use function strlen;

/** @internal Passes a chunk of checked keys to C, in the layout that `Keys` chose, and reads the answers. */
final class Batch
{
    /**
     * @param list<mixed> $before The C function's arguments before the keys.
     * @param array<string|int> $chunk
     */
    public static function send(string $function, array $before, int $layout, array $chunk, mixed ...$after): void
    {
        $ffi = Library::get();
        $keys = Library::new('bloomwire_keys');
        if ($layout === Abi::KEYS_PACKED) {
            [$offsets, $size] = [[], 0];
            foreach ($chunk as $key) {
                $offsets[] = $size += strlen((string) $key);
            }
            $ends = Buffer::copy(pack('Q*', ...$offsets));
            $keys->ends = $ffi->cast('size_t *', FFI::addr($ends));
        }
        $bytes = self::bytes($layout, $chunk);
        // The struct only points to the buffers, so variables keep them alive.
        $data = Buffer::copy($bytes);
        $keys->layout = $layout;
        $keys->count = count($chunk);
        $keys->data = FFI::addr($data);
        $keys->size = strlen($bytes);
        $status = $ffi->$function(...$before, ...[FFI::addr($keys), ...$after]);
        if (self::mayHoldSeparator($status, $layout)) {
            self::send($function, $before, Abi::KEYS_PACKED, $chunk, ...$after);
        } else {
            Status::check($status);
        }
    }

    /**
     * Turns C's bools into PHP's, for `array_merge` to join. Eight at a time from a table is three
     * times as fast as a loop.
     *
     * @param list<list<bool>> $pieces
     */
    public static function appendAnswers(array &$pieces, string $flags): void
    {
        static $table = [];
        foreach (str_split($flags, 8) as $eight) {
            $pieces[] = $table[$eight] ??= array_map(boolval(...), array_values(unpack('C*', $eight)));
        }
    }

    /** @param array<string|int> $chunk */
    private static function bytes(int $layout, array $chunk): string
    {
        return match ($layout) {
            Abi::KEYS_JOINED => implode("\0", $chunk),
            Abi::KEYS_INT64 => pack('q*', ...$chunk),
            default => implode('', $chunk),
        };
    }

    /** If a key does, nothing has changed. One that the scheme refuses just fails again. */
    public static function mayHoldSeparator(int $status, int $layout): bool
    {
        return $status === Abi::ERROR_INVALID_ARGUMENT && $layout === Abi::KEYS_JOINED;
    }
}
