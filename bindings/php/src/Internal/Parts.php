<?php

declare(strict_types=1);

namespace Bloomwire\Internal;

use FFI;
use FFI\CData;
use SensitiveParameter;
use TypeError;

use function count;
use function is_array;
use function is_string;
use function strlen;

/** @internal Passes one key or its parts to C, in buffers that are kept because FFI allocates slowly. */
final class Parts
{
    private const USUAL_COUNT = 16;
    private const USUAL_SIZE = 1024;

    private readonly CData $keys;
    private readonly CData $pointer;
    private CData $data;
    private CData $ends;
    private bool $hasUsualRoom = false;

    public function __construct()
    {
        $keys = Library::new('bloomwire_keys');
        $keys->layout = Abi::KEYS_PACKED;
        $this->pointer = FFI::addr($keys);
        $this->keys = $keys;
    }

    /** A pointer to a `bloomwire_keys`, which is valid until the next call. */
    public function of(#[SensitiveParameter] mixed $key): CData
    {
        if (!is_array($key)) {
            $bytes = is_string($key) ? $key : Keys::bytes($key);
            $offsets = [strlen($bytes)];
        } elseif (array_is_list($key)) {
            [$bytes, $offsets] = ['', []];
            foreach ($key as $part) {
                $offsets[] = strlen($bytes .= Keys::bytes($part));
            }
        } else {
            throw new TypeError('the parts of a key must be a list, not an array with indexes of its own');
        }
        $keys = $this->keys;
        $keys->count = $count = count($offsets);
        $keys->size = $size = strlen($bytes);
        $isUsual = $count <= self::USUAL_COUNT && $size <= self::USUAL_SIZE;
        if (!$isUsual || !$this->hasUsualRoom) {
            $this->allocate(max($count, self::USUAL_COUNT), max($size, self::USUAL_SIZE));
            $this->hasUsualRoom = $isUsual;
        }
        $data = $this->data;
        $ends = $this->ends;
        FFI::memcpy($data, $bytes, $size);
        foreach ($offsets as $index => $offset) {
            $ends[$index] = $offset;
        }
        return $this->pointer;
    }

    private function allocate(int $count, int $size): void
    {
        Buffer::afford($size + PHP_INT_SIZE * $count);
        $keys = $this->keys;
        [$data, $ends] = [Library::new("char[$size]"), Library::new("size_t[$count]")];
        $keys->data = FFI::addr($data);
        $keys->ends = Library::get()->cast('size_t *', FFI::addr($ends));
        [$this->data, $this->ends] = [$data, $ends];
    }
}
