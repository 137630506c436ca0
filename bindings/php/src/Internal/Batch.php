<?php

declare(strict_types=1);

namespace Bloomwire\Internal;

use FFI;
use FFI\CData;

use function strlen;

/** @internal Passes a chunk of checked keys to C, and reads the answers. */
final class Batch
{
    /** Fewer keys are quicker one by one, which also never copies a huge key. */
    public const FEWEST_KEYS = 6;

    /** @param list<string|int> $chunk */
    public static function send(string $function, int $address, array $chunk, string ...$outputs): void
    {
        $ffi = Library::get();
        $keys = $ffi->new('bloomwire_keys');
        $keys->count = count($chunk);
        $keys->layout = Abi::KEYS_JOINED;
        $joined = implode("\0", $chunk);
        // The struct only points to these buffers, so variables keep them alive.
        $data = self::copy($joined);
        $keys->data = FFI::addr($data);
        $keys->size = strlen($joined);
        $status = $ffi->$function($address, FFI::addr($keys), ...$outputs);

        // Some key holds the separator, and nothing has changed.
        if ($status === Abi::ERROR_INVALID_ARGUMENT) {
            [$offsets, $size] = [[], 0];
            foreach ($chunk as $key) {
                $offsets[] = $size += strlen((string) $key);
            }
            $keys->layout = Abi::KEYS_PACKED;
            [$data, $ends] = [self::copy(implode('', $chunk)), self::copy(pack('Q*', ...$offsets))];
            $keys->data = FFI::addr($data);
            $keys->ends = $ffi->cast('size_t *', FFI::addr($ends));
            $keys->size = $size;
            $status = $ffi->$function($address, FFI::addr($keys), ...$outputs);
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

    private static function copy(string $bytes): CData
    {
        $buffer = Library::get()->new('uint64_t[' . (intdiv(strlen($bytes), 8) + 1) . ']');
        FFI::memcpy($buffer, $bytes, strlen($bytes));
        return $buffer;
    }
}
