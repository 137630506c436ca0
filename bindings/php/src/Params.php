<?php

declare(strict_types=1);

namespace Bloomwire;

use Bloomwire\Internal\{Abi, Buffer, Foreign, Keys, Library, Status, Unsigned};
use FFI;
use FFI\CData;
use ReflectionClass;

/** A filter's shape and the request it was sized for. */
final class Params
{
    public const DEFAULT_SECONDS = 60.0;

    private const KINDS = [Abi::KIND_FIXED => 'fixed', Abi::KIND_GROWING => 'growing', Abi::KIND_WINDOW => 'window'];

    /** The C struct's fields that need no conversion, and their properties. */
    private const FIELDS = [
        'scheme' => 'schemeCode',
        'blocks' => 'blocks',
        'rounds' => 'rounds',
        'shards' => 'shards',
        'capacity' => 'capacity',
        'error_rate' => 'errorRate',
        'hashes' => 'hashes',
        'layers' => 'layers',
        'bits' => 'bits',
        'window_ms' => 'windowMs',
        'ceiling' => 'ceiling',
    ];

    /** "fixed", "growing" or "window". */
    public readonly string $kind;

    /** How long a window finds a key, and null for other kinds. */
    public readonly ?float $seconds;

    /** The most distinct keys at which the error rate holds: the capacity, unless the filter grows. */
    public readonly int $ceiling;

    /** "native", "redisson", "guava", "guava32", "spring_recipe" or "redisbloom". */
    public readonly string $scheme;
    public readonly ?Codec $codec;
    public readonly ?KeyType $keyType;
    public readonly ?Funnel $funnel;

    /** This, `rounds`, `shards` and `seed` are the shape of a native filter. */
    public readonly int $blocks;
    public readonly int $rounds;
    public readonly int $shards;

    /** A decimal string if it is above PHP_INT_MAX. */
    public readonly int|string $seed;
    public readonly int $capacity;
    public readonly float $errorRate;

    /** How many bits a key sets. */
    public readonly int $hashes;

    /** How many filters lie end to end in the bitmap. */
    public readonly int $layers;

    /** The length of the bitmap in bits, which a foreign scheme may not round to bytes. */
    public readonly int $bits;

    /** The length of the bitmap in bytes. */
    public readonly int $bitmapSize;

    /** The length of the stored form in bytes. */
    public readonly int $storedSize;

    /** The length of Guava's form in bytes, if the scheme is Guava's. */
    public readonly ?int $guavaSize;

    private readonly int $schemeCode;
    private readonly int $windowMs;

    /** Takes a native shape as given. `plan` works one out. */
    public function __construct(
        int $blocks,
        int $rounds,
        int $shards,
        int|string $seed,
        int $capacity,
        float $errorRate,
    ) {
        $params = Library::new('bloomwire_params');
        $params->seed = Unsigned::fromSeed($seed);
        $params->blocks = Unsigned::positive('blocks', $blocks);
        $params->rounds = Unsigned::positive('rounds', $rounds, Unsigned::MAX_32);
        $params->shards = Unsigned::positive('shards', $shards, Unsigned::MAX_32);
        $params->capacity = Unsigned::positive('capacity', $capacity);
        $params->error_rate = $errorRate;
        $params->ceiling = $capacity;
        $params->layers = 1;
        $params->hashes = 8 * $rounds;
        $params->bits = 8 * self::describe('sizes', $params)->bitmap;
        $this->read($params);
    }

    /** Sizes a filter without allocating it. By default it has the fewest shards that fit Redis. */
    public static function plan(
        int $capacity,
        float $errorRate = Abi::DEFAULT_ERROR_RATE,
        int|string $seed = 0,
        ?int $shards = null,
    ): self {
        return self::fromC(
            'bloomwire_params_plan',
            Unsigned::positive('capacity', $capacity),
            $errorRate,
            Unsigned::fromSeed($seed),
            $shards === null ? 0 : Unsigned::positive('shards', $shards, Unsigned::MAX_32),
        );
    }

    /** Sizes the first layer of `BloomFilter::growing`. */
    public static function growing(
        float $errorRate = Abi::DEFAULT_ERROR_RATE,
        int $initialCapacity = Abi::DEFAULT_INITIAL_CAPACITY,
        int|string $seed = 0,
    ): self {
        $capacity = Unsigned::positive('initialCapacity', $initialCapacity);
        return self::fromC('bloomwire_params_growing', $capacity, $errorRate, Unsigned::fromSeed($seed));
    }

    /** Sizes `BloomFilter::window`. */
    public static function window(
        int $capacity,
        float $errorRate = Abi::DEFAULT_ERROR_RATE,
        float $seconds = self::DEFAULT_SECONDS,
        int|string $seed = 0,
    ): self {
        $capacity = Unsigned::positive('capacity', $capacity);
        return self::fromC('bloomwire_params_window', $capacity, $errorRate, $seconds, Unsigned::fromSeed($seed));
    }

    /** Sizes a filter as Redisson's `tryInit` does. */
    public static function redisson(int $capacity, float $errorRate, Codec|string $codec, KeyType|string $keyType): self
    {
        return self::foreign('redisson', $capacity, $errorRate, $codec, $keyType);
    }

    /** Sizes a filter as Guava's `BloomFilter.create` does. */
    public static function guava(int $capacity, float $errorRate, Funnel|string $funnel): self
    {
        return self::foreign('guava', $capacity, $errorRate, $funnel);
    }

    /** Sizes a filter as the Spring recipe's `BloomFilterHelper` does. */
    public static function springRecipe(int $capacity, float $errorRate, Funnel|string $funnel): self
    {
        return self::foreign('spring_recipe', $capacity, $errorRate, $funnel);
    }

    /**
     * The key's SETBIT offsets.
     *
     * @param string|int $key
     * @return list<int>
     */
    public function positions(mixed $key): array
    {
        [$bytes, $params, $count] = [Keys::bytes($key), $this->toC(), $this->hashes];
        $out = Buffer::room(PHP_INT_SIZE * $count);
        Status::check(
            Library::get()->bloomwire_params_positions(FFI::addr($params), $bytes, strlen($bytes), $out, $count),
        );
        return array_values(unpack('Q*', $out));
    }

    /** @internal Calls a C function whose last parameter receives parameters. */
    public static function fromC(string $function, mixed ...$arguments): self
    {
        $ffi = Library::get();
        $out = Library::new('bloomwire_params');
        Status::check($ffi->$function(...$arguments, ...[FFI::addr($out)]));
        $params = (new ReflectionClass(self::class))->newInstanceWithoutConstructor();
        $params->read($out);
        return $params;
    }

    /** @internal */
    public function toC(): CData
    {
        $params = Library::new('bloomwire_params');
        foreach (self::FIELDS as $field => $property) {
            $params->$field = $this->$property;
        }
        $params->seed = Unsigned::fromSeed($this->seed);
        $params->kind = array_search($this->kind, self::KINDS, true);
        return $params;
    }

    private static function foreign(
        string $scheme,
        int $capacity,
        float $rate,
        Codec|Funnel|KeyType|string ...$choices,
    ): self {
        $names = array_map(Foreign::name(...), $choices);
        return self::fromC("bloomwire_params_$scheme", Unsigned::positive('capacity', $capacity), $rate, ...$names);
    }

    /** @param 'sizes'|'scheme' $aspect */
    private static function describe(string $aspect, CData $params): CData
    {
        $ffi = Library::get();
        $out = Library::new("bloomwire_$aspect");
        Status::check($ffi->{"bloomwire_params_$aspect"}(FFI::addr($params), FFI::addr($out)));
        return $out;
    }

    private function read(CData $params): void
    {
        foreach (self::FIELDS as $field => $property) {
            $this->$property = $params->$field;
        }
        $this->seed = Unsigned::toSeed($params->seed);
        $this->kind = self::KINDS[$params->kind];
        $this->seconds = $params->kind === Abi::KIND_WINDOW ? $params->window_ms / 1000 : null;
        [$sizes, $names] = [self::describe('sizes', $params), self::describe('scheme', $params)];
        $this->bitmapSize = $sizes->bitmap;
        $this->storedSize = $sizes->stored;
        $this->guavaSize = $sizes->guava ?: null;
        $this->scheme = FFI::string($names->name);
        $this->codec = Codec::tryFrom(FFI::string($names->codec));
        $this->keyType = KeyType::tryFrom(FFI::string($names->key_type));
        $this->funnel = Funnel::tryFrom(FFI::string($names->funnel));
    }
}
