<?php

declare(strict_types=1);

namespace Bloomwire\Internal;

use Closure;
use FFI;

/** @internal Owns one native filter, guard or operation. */
final class Handle
{
    /** It is 0 once freed, which the library answers with an error. */
    public int $address = 0;

    /** @var resource */
    private $finalizer;

    /**
     * @param string $free The C function that frees it.
     * @param Closure(FFI\CData): mixed $make Writes the address through its argument, or throws.
     */
    public function __construct(string $free, Closure $make)
    {
        $ffi = Library::get();
        $address = &$this->address;
        // First, since running into memory_limit here would leave nobody to free it.
        $this->finalizer = Finalizer::of(static function () use ($ffi, $free, &$address): void {
            [$owned, $address] = [$address, 0];
            $ffi->$free($owned);
        });
        $out = Library::new('uintptr_t');
        $make(FFI::addr($out));
        $address = $out->cdata;
    }

    /** Calls a C function whose last parameter receives the address. */
    public static function of(string $free, string $function, mixed ...$arguments): self
    {
        return new self($free, static fn ($out) => Status::check(Library::get()->$function(...$arguments, ...[$out])));
    }
}
