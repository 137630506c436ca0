<?php

declare(strict_types=1);

namespace Bloomwire;

use Bloomwire\Internal\{Library, Status};
use FFI;

/** How full a filter is. Every number is finite, even with every bit set. */
final class Stats
{
    /**
     * @param int $estimatedCount About how many distinct keys were added.
     * @param float $fillRatio The share of bits that are set, from 0 to 1.
     * @param float $currentErrorRate The chance that a key that was never added is found now.
     * @param bool $overCapacity Whether it holds clearly more keys than it was sized for.
     */
    public function __construct(
        public readonly int $estimatedCount,
        public readonly float $fillRatio,
        public readonly float $currentErrorRate,
        public readonly bool $overCapacity,
    ) {
    }

    /** @internal Calls a C function that gives the statistics of a handle. */
    public static function fromC(string $function, int $address): self
    {
        $ffi = Library::get();
        $out = Library::new('bloomwire_stats');
        Status::check($ffi->$function($address, FFI::addr($out)));
        return new self($out->estimated_count, $out->fill_ratio, $out->current_error_rate, $out->over_capacity);
    }
}
