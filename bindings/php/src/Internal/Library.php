<?php

declare(strict_types=1);

namespace Bloomwire\Internal;

use Bloomwire\Exception\UnsupportedException;
use FFI;
use FFI\CData;

/** @internal Opens the native library, once for each request. */
final class Library
{
    private static ?FFI $ffi = null;
    private static ?CData $stage = null;

    public static function get(): FFI
    {
        return self::$ffi ??= self::open();
    }

    /** A zeroed C value, which PHP frees. */
    public static function new(string $type): CData
    {
        /** @var CData It throws on failure. */
        return self::get()->new($type);
    }

    /**
     * Where a `bloomwire_staged_` call finds its other arguments: FFI takes three times as long to
     * pass one as to write a field. Write `filter` first, and reach the call with no other call
     * or jump, at which PHP could run a signal handler that uses the stage too.
     */
    public static function stage(): CData
    {
        return self::$stage ??= self::get()->bloomwire_thread_stage()[0];
    }

    private static function open(): FFI
    {
        if (!extension_loaded('ffi')) {
            throw new UnsupportedException('Bloomwire needs the FFI extension. Add to php.ini: extension=ffi');
        }
        $package = dirname(__DIR__, 2);
        $suffix = PHP_OS_FAMILY === 'Darwin' ? 'dylib' : 'so';
        try {
            return FFI::cdef(Abi::DECLARATIONS, "$package/lib/libbloomwire.$suffix");
        } catch (FFI\Exception $cause) {
            throw new UnsupportedException(self::explain($cause->getMessage(), $package), previous: $cause);
        }
    }

    private static function explain(string $cause, string $package): string
    {
        if (!str_contains($cause, 'ffi.enable')) {
            return "Bloomwire cannot open its library, which must be built for this system: $cause";
        }
        $lines = PHP_SAPI === 'cli' ? [] : ["opcache.preload=\"$package/preload.php\""];
        if (ini_get('ffi.enable') !== 'preload') {
            $lines[] = 'ffi.enable=preload';
        }
        return "PHP does not let Bloomwire use FFI. Add to php.ini, and restart PHP:\n" . implode("\n", $lines)
            . "\nPreloading needs OPcache, and a server started as root also needs opcache.preload_user=www-data";
    }
}
