<?php

declare(strict_types=1);

namespace Bloomwire;

use Bloomwire\Internal\{Abi, Keys, Library, Status, Unsigned};
use FFI;
use FFI\CData;

/** A filter's shape and the request it was sized for. */
final class Params
{
    /** A decimal string if it is above PHP_INT_MAX. */
    public readonly int|string $seed;

    /** The length of the bitmap in bits. */
    public readonly int $bits;

    /** The length of the stored form in bytes. */
    public readonly int $storedSize;

    /** Takes a shape as given. `plan` works one out. */
    public function __construct(
        public readonly int $blocks,
        public readonly int $rounds,
        public readonly int $shards,
        int|string $seed,
        public readonly int $capacity,
        public readonly float $errorRate,
    ) {
        $this->seed = Unsigned::toSeed(Unsigned::fromSeed($seed));
        $ffi = Library::get();
        [$params, $sizes] = [$this->toC(), $ffi->new('bloomwire_sizes')];
        Status::check($ffi->bloomwire_params_sizes(FFI::addr($params), FFI::addr($sizes)));
        $this->bits = 8 * $sizes->bitmap;
        $this->storedSize = $sizes->stored;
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

    /**
     * The key's SETBIT offsets.
     *
     * @param string|int $key
     * @return list<int>
     */
    public function positions(mixed $key): array
    {
        [$bytes, $params, $count] = [Keys::bytes($key), $this->toC(), 8 * $this->rounds];
        $out = Library::room(PHP_INT_SIZE * $count);
        Status::check(
            Library::get()->bloomwire_params_positions(FFI::addr($params), $bytes, strlen($bytes), $out, $count),
        );
        return array_values(unpack('Q*', $out));
    }

    /** @internal Calls a C function whose last parameter receives parameters. */
    public static function fromC(string $function, mixed ...$arguments): self
    {
        $ffi = Library::get();
        $out = $ffi->new('bloomwire_params');
        Status::check($ffi->$function(...$arguments, ...[FFI::addr($out)]));
        $seed = Unsigned::toSeed($out->seed);
        return new self($out->blocks, $out->rounds, $out->shards, $seed, $out->capacity, $out->error_rate);
    }

    /** @internal */
    public function toC(): CData
    {
        $params = Library::get()->new('bloomwire_params');
        $params->blocks = Unsigned::positive('blocks', $this->blocks);
        $params->rounds = Unsigned::positive('rounds', $this->rounds, Unsigned::MAX_32);
        $params->shards = Unsigned::positive('shards', $this->shards, Unsigned::MAX_32);
        $params->seed = Unsigned::fromSeed($this->seed);
        $params->capacity = Unsigned::positive('capacity', $this->capacity);
        $params->error_rate = $this->errorRate;
        return $params;
    }
}
