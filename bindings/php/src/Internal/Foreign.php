<?php

declare(strict_types=1);

namespace Bloomwire\Internal;

use Bloomwire\{Codec, Funnel, KeyType};
use Bloomwire\Exception\FormatException;
use FFI;
use FFI\CData;

/** @internal Converts the arguments of the calls on other libraries' filters. */
final class Foreign
{
    /** A codec, key type or funnel for the library to parse. NUL is escaped, since it would end the name. */
    public static function name(Codec|Funnel|KeyType|string|null $choice): ?string
    {
        return is_string($choice) ? addslashes($choice) : $choice?->value;
    }

    /**
     * @param iterable<mixed> $replies
     * @return array{CData, list<CData>} The C array, and the buffers that must outlive it, one for each reply.
     */
    public static function chunks(iterable $replies): array
    {
        [$heads, $buffers] = [[], []];
        foreach ($replies as $reply) {
            [$iterator, $data] = self::pair($reply, count($heads));
            $heads[] = [$iterator, $buffers[] = Buffer::copy($data), strlen($data)];
        }
        // FFI has no empty arrays.
        $chunks = Library::new('bloomwire_chunk[' . (count($heads) + 1) . ']');
        foreach ($heads as $index => [$iterator, $buffer, $size]) {
            /** @var CData $chunk */
            $chunk = $chunks[$index];
            $chunk->iterator = $iterator;
            $chunk->data = FFI::addr($buffer);
            $chunk->size = $size;
        }
        return [$chunks, $buffers];
    }

    /** @return array{int, string} */
    private static function pair(mixed $reply, int $index): array
    {
        if (is_array($reply) && array_keys($reply) === [0, 1]) {
            $iterator = filter_var($reply[0], FILTER_VALIDATE_INT, ['options' => ['min_range' => 0]]);
            // The last reply's data may be nil, which is null in Predis and false in phpredis.
            $data = $iterator === 0 && !$reply[1] ? '' : $reply[1];
            if ($iterator !== false && is_string($data)) {
                return [$iterator, $data];
            }
        }
        throw new FormatException("chunk $index is not an [iterator, data] reply of BF.SCANDUMP");
    }
}
