<?php

declare(strict_types=1);

namespace Bloomwire;

use Bloomwire\Exception\{FormatException, InvalidArgumentException};
use Bloomwire\Internal\{Abi, Batch, Buffer, Foreign, Handle, Keys, Library, Status};
use FFI;
use FFI\CData;
use ReflectionClass;

// Imported, these compile to single instructions.
use function array_merge;
use function count;
use function implode;
use function is_array;
use function is_int;
use function is_string;
use function str_repeat;
use function strlen;

/**
 * A set that may find a key it was never given, but never misses one it was.
 *
 * A key is a string or an int. Keys are declared `mixed` because PHP would otherwise convert
 * bools and floats for callers without strict_types.
 */
final class BloomFilter
{
    /**
     * Fewer keys are quicker one by one, which also never copies a huge key. An empty batch is
     * still sent, for a mapped filter to refuse.
     */
    private const FEWEST_KEYS = 3;

    private FFI $ffi;
    private CData $stage;
    private Handle $handle;

    /** Whether the scheme takes every key, once that has been asked. */
    private bool $isNative;

    /** @param int|string $seed From 0 to 2^64-1, as a decimal string above PHP_INT_MAX. */
    public function __construct(
        int $capacity,
        float $errorRate = Abi::DEFAULT_ERROR_RATE,
        int|string $seed = 0,
        ?int $shards = null,
    ) {
        $params = Params::plan($capacity, $errorRate, $seed, $shards)->toC();
        $this->open('bloomwire_filter_with_params', FFI::addr($params));
    }

    /** An empty filter that can be combined with others of these parameters. */
    public static function withParams(Params $params): self
    {
        $native = $params->toC();
        return self::make('bloomwire_filter_with_params', FFI::addr($native));
    }

    /** An empty filter that adds layers as it fills, and stays under $errorRate up to its `ceiling`. */
    public static function growing(
        float $errorRate = Abi::DEFAULT_ERROR_RATE,
        int $initialCapacity = Abi::DEFAULT_INITIAL_CAPACITY,
        int|string $seed = 0,
    ): self {
        return self::withParams(Params::growing($errorRate, $initialCapacity, $seed));
    }

    /**
     * An empty filter that finds a key for $seconds after its last add, and forgets it within 1.25 times that.
     *
     * @param int $capacity The most distinct keys that are added in any $seconds.
     */
    public static function window(
        int $capacity,
        float $errorRate = Abi::DEFAULT_ERROR_RATE,
        float $seconds = Params::DEFAULT_SECONDS,
        int|string $seed = 0,
    ): self {
        return self::withParams(Params::window($capacity, $errorRate, $seconds, $seed));
    }

    /** An empty filter that sets the bits that Redisson would. `RedisFilter::publish` hands it over. */
    public static function redisson(int $capacity, float $errorRate, Codec|string $codec, KeyType|string $keyType): self
    {
        return self::withParams(Params::redisson($capacity, $errorRate, $codec, $keyType));
    }

    /** An empty filter that sets the bits that Guava would. */
    public static function guava(int $capacity, float $errorRate, Funnel|string $funnel): self
    {
        return self::withParams(Params::guava($capacity, $errorRate, $funnel));
    }

    /** An empty filter that sets the bits that the Spring recipe's `BloomFilterHelper` would. */
    public static function springRecipe(int $capacity, float $errorRate, Funnel|string $funnel): self
    {
        return self::withParams(Params::springRecipe($capacity, $errorRate, $funnel));
    }

    /** Reads what Guava's `writeTo` wrote, which does not record the funnel. */
    public static function fromGuava(string $data, Funnel|string $funnel): self
    {
        return self::make('bloomwire_filter_from_guava', $data, strlen($data), Foreign::name($funnel));
    }

    /** @param iterable<array{int|string, string|false|null}> $chunks The replies of BF.SCANDUMP, in order. */
    public static function fromRedisBloom(iterable $chunks): self
    {
        [$array, $buffers] = Foreign::chunks($chunks);
        return self::make('bloomwire_filter_from_redisbloom', $array, count($buffers));
    }

    /** Reads the stored form, and verifies its checksums. */
    public static function fromBytes(string $data): self
    {
        return self::make('bloomwire_filter_from_bytes', $data, strlen($data));
    }

    /** Reads a raw bitmap. One that SETBIT filled ends at its last set bit, which $pad accepts. */
    public static function fromBitmap(string $data, Params $params, bool $pad = false): self
    {
        $native = $params->toC();
        return self::make('bloomwire_filter_from_bitmap', $data, strlen($data), FFI::addr($native), $pad);
    }

    /** Reads a saved filter into memory, and verifies its checksums. */
    public static function load(string $path): self
    {
        return self::make('bloomwire_filter_load', self::path($path));
    }

    /** Maps a saved filter read-only, in constant time. Replace a mapped file only by rename. */
    public static function mmap(string $path): self
    {
        return self::make('bloomwire_filter_mmap', self::path($path));
    }

    /**
     * Adds a key, and answers whether it is new. A false positive makes a new key look seen.
     *
     * @param string|int $key
     */
    public function add(mixed $key): bool
    {
        $stage = $this->stage;
        if (is_string($key)) {
            $stage->filter = $this->handle->address;
            $stage->size = strlen($key);
            $answer = $this->ffi->bloomwire_staged_add($key);
        } elseif (is_int($key)) {
            $stage->filter = $this->handle->address;
            $stage->number = $key;
            $answer = $this->ffi->bloomwire_staged_add_int64();
        } else {
            throw Keys::refuse($key);
        }
        return $answer < 0 ? throw Status::exception($answer) : $answer > 0;
    }

    /**
     * False if the key was never added; true if it was, or on a false positive.
     *
     * @param string|int $key
     */
    public function contains(mixed $key): bool
    {
        $stage = $this->stage;
        if (is_string($key)) {
            $stage->filter = $this->handle->address;
            $stage->size = strlen($key);
            $answer = $this->ffi->bloomwire_staged_contains($key);
        } elseif (is_int($key)) {
            $stage->filter = $this->handle->address;
            $stage->number = $key;
            $answer = $this->ffi->bloomwire_staged_contains_int64();
        } else {
            throw Keys::refuse($key);
        }
        return $answer < 0 ? throw Status::exception($answer) : $answer > 0;
    }

    /**
     * Adds all the keys, in the fastest way. If it throws, the keys before the fault are added.
     *
     * @param iterable<string|int> $keys
     */
    public function update(iterable $keys): void
    {
        // Starting a generator would cost as much as a short batch.
        if (is_array($keys) && $layout = Keys::layout($keys)) {
            $this->send('bloomwire_staged_update', $layout, $keys);
            return;
        }
        foreach (Keys::chunks($keys) as $layout => $chunk) {
            if (count($chunk) >= self::FEWEST_KEYS || $chunk === []) {
                $this->send('bloomwire_staged_update', $layout, $chunk);
                continue;
            }
            foreach ($chunk as $key) {
                $this->add($key);
            }
        }
    }

    /**
     * Adds each key in order. If a key is bad or the iterator throws, nothing is added.
     *
     * @param iterable<string|int> $keys
     * @return list<bool> Whether each was new, by position.
     */
    public function addMany(iterable $keys): array
    {
        $this->isNative ??= $this->params()->scheme === 'native';
        $layout = is_array($keys) ? Keys::layout($keys) : 0;
        // A lookup refuses the same keys as an add, and changes nothing.
        /** @var iterable<int, array<string|int>> $chunks */
        $chunks = $layout && $this->isNative
            ? [$layout => $keys]
            : Keys::checkedChunks($keys, $this->isNative ? null : $this->containsMany(...));
        return $this->ask($chunks, 'bloomwire_staged_add_many', 'add');
    }

    /**
     * @param iterable<string|int> $keys
     * @return list<bool> Whether each may be present, by position.
     */
    public function containsMany(iterable $keys): array
    {
        $layout = is_array($keys) ? Keys::layout($keys) : 0;
        /** @var iterable<int, array<string|int>> $chunks */
        $chunks = $layout ? [$layout => $keys] : Keys::chunks($keys);
        return $this->ask($chunks, 'bloomwire_staged_contains_many', 'contains');
    }

    /** A new filter with the keys of both, which must have the same shape and seed. */
    public function union(self $other): self
    {
        $union = clone $this;
        $union->unionWith($other);
        return $union;
    }

    /** A new filter that finds what both find. They must have the same shape and seed. */
    public function intersection(self $other): self
    {
        $intersection = clone $this;
        $intersection->intersectWith($other);
        return $intersection;
    }

    /** `union` in place. */
    public function unionWith(self $other): void
    {
        Status::check($this->ffi->bloomwire_filter_union_with($this->handle->address, $other->handle->address));
    }

    /** `intersection` in place. */
    public function intersectWith(self $other): void
    {
        Status::check($this->ffi->bloomwire_filter_intersect_with($this->handle->address, $other->handle->address));
    }

    /** Whether the two have the same shape, seed and bits. */
    public function equals(self $other): bool
    {
        return Status::check($this->ffi->bloomwire_filter_equals($this->handle->address, $other->handle->address));
    }

    /** Forgets every key. */
    public function clear(): void
    {
        Status::check($this->ffi->bloomwire_filter_clear($this->handle->address));
    }

    /** The parameters as they are now, which growth changes. */
    public function params(): Params
    {
        return Params::fromC('bloomwire_filter_params', $this->handle->address);
    }

    /**
     * The key's SETBIT offsets.
     *
     * @param string|int $key
     * @return list<int>
     */
    public function positions(mixed $key): array
    {
        return $this->params()->positions($key);
    }

    /** How full the filter is. This reads the whole bitmap. */
    public function stats(): Stats
    {
        return Stats::fromC('bloomwire_filter_stats', $this->handle->address);
    }

    /** What Redis holds after SETBIT at every position of every key. */
    public function bitmap(): string
    {
        $params = $this->params();
        // The library refuses other kinds, and making room first could run into memory_limit.
        return $this->export('bloomwire_filter_bitmap', $params->kind === 'fixed' ? $params->bitmapSize : 0);
    }

    /** The stored form, which every language reads. */
    public function toBytes(): string
    {
        return $this->export('bloomwire_filter_to_bytes', $this->params()->storedSize);
    }

    /** What Guava's `readFrom` reads. The scheme must be Guava's. */
    public function toGuava(): string
    {
        return $this->export('bloomwire_filter_to_guava', $this->params()->guavaSize ?? 0);
    }

    /** Writes the stored form atomically: readers find the old file or the whole new one. */
    public function save(string $path): void
    {
        Status::check($this->ffi->bloomwire_filter_save($this->handle->address, self::path($path)));
    }

    /** A clone is independent and changeable, even that of a mapped filter. */
    public function __clone(): void
    {
        $this->open('bloomwire_filter_copy', $this->handle->address);
    }

    /** @return array{bytes: string} */
    public function __serialize(): array
    {
        // PHP copies the bytes into its output.
        Buffer::afford(2 * $this->params()->storedSize);
        return ['bytes' => $this->toBytes()];
    }

    /** @param array<mixed> $data */
    public function __unserialize(array $data): void
    {
        $bytes = $data['bytes'] ?? null;
        if (!is_string($bytes)) {
            throw new FormatException('the serialized data holds no filter');
        }
        $this->open('bloomwire_filter_from_bytes', $bytes, strlen($bytes));
    }

    /** @return array<mixed> */
    public function __debugInfo(): array
    {
        return get_object_vars($this->params());
    }

    /** @internal The native filter, which lasts as long as this object. */
    public function address(): int
    {
        return $this->handle->address;
    }

    /** @internal Calls a C function whose last parameter receives a filter. */
    public static function make(string $function, mixed ...$arguments): self
    {
        $filter = (new ReflectionClass(self::class))->newInstanceWithoutConstructor();
        $filter->open($function, ...$arguments);
        return $filter;
    }

    private static function path(string $path): string
    {
        return str_contains($path, "\0") ? throw new InvalidArgumentException('a path must not hold NUL') : $path;
    }

    private function open(string $function, mixed ...$arguments): void
    {
        $this->ffi = Library::get();
        $this->stage = Library::stage();
        $this->handle = Handle::of('bloomwire_filter_free', $function, ...$arguments);
    }

    private function export(string $function, int $size): string
    {
        // A foreign bitmap can be one byte. Taking the whole of a longer string does not copy it.
        $out = Buffer::room(max($size, 2));
        Status::check($this->ffi->$function($this->handle->address, $out, $size));
        return substr($out, 0, $size);
    }

    /**
     * @param iterable<int, array<string|int>> $chunks
     * @return list<bool>
     */
    private function ask(iterable $chunks, string $function, string $methodForOne): array
    {
        $pieces = [];
        foreach ($chunks as $layout => $chunk) {
            if (count($chunk) >= self::FEWEST_KEYS || $chunk === []) {
                $flags = str_repeat("\0", count($chunk));
                $this->send($function, $layout, $chunk, $flags);
                Batch::appendAnswers($pieces, $flags);
                continue;
            }
            foreach ($chunk as $key) {
                $pieces[] = $this->$methodForOne($key) ? [true] : [false];
            }
        }
        /** @var list<bool> */
        return array_merge(...$pieces);
    }

    /**
     * `Batch::send` through the stage, with no struct to make and no copy of the joined keys.
     *
     * @param array<string|int> $chunk
     * @param string ...$room Receives the answers, if the call gives any.
     */
    private function send(string $function, int $layout, array $chunk, string ...$room): void
    {
        $bytes = $layout === Abi::KEYS_JOINED ? implode("\0", $chunk) : pack('q*', ...$chunk);
        $stage = $this->stage;
        $stage->filter = $this->handle->address;
        $stage->layout = $layout;
        $stage->count = count($chunk);
        $stage->size = strlen($bytes);
        $status = $this->ffi->$function($bytes, ...$room);
        if ($status < 0) {
            if (!Batch::mayHoldSeparator($status, $layout)) {
                throw Status::exception($status);
            }
            $unstaged = str_replace('staged', 'filter', $function);
            Batch::send($unstaged, [$this->handle->address], Abi::KEYS_PACKED, $chunk, ...$room);
        }
    }
}
