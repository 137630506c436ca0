<?php

declare(strict_types=1);

namespace Bloomwire\Internal;

use FFI;

/** @internal Owns one native filter. */
final class Handle
{
    /** It is 0 once freed, which the library answers with an error. */
    public int $address;

    /** @var resource */
    private $finalizer;

    /** Calls a C function whose last parameter receives a filter. */
    public function __construct(string $function, mixed ...$arguments)
    {
        $ffi = Library::get();
        $out = $ffi->new('uintptr_t');
        Status::check($ffi->$function(...$arguments, ...[FFI::addr($out)]));
        $this->address = $out->cdata;
        $address = &$this->address;
        $this->finalizer = Finalizer::of(static function () use ($ffi, &$address): void {
            $ffi->bloomwire_filter_free($address);
            $address = 0;
        });
    }
}
