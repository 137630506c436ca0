<?php

declare(strict_types=1);

namespace Bloomwire\Internal;

use Closure;

/**
 * @internal Runs a closure when a resource is dropped, or at the very end of the request.
 *
 * A destructor would not do for native memory. PHP skips destructors after a fatal error or an
 * uncaught exception, which would leak a filter in a long-lived worker, and at exit it may run
 * ours before one that still needs the filter. Streams are always closed, and closed last.
 */
final class Finalizer
{
    private const SCHEME = 'bloomwire-finalizer';

    private static bool $registered = false;

    /** @var resource Set by PHP. */
    public $context;

    private ?Closure $finalize = null;

    /** @return resource */
    public static function of(Closure $finalize)
    {
        self::$registered = self::$registered || stream_wrapper_register(self::SCHEME, self::class);
        $context = stream_context_create([self::SCHEME => ['finalize' => $finalize]]);
        return fopen(self::SCHEME . '://', 'r', false, $context);
    }

    // phpcs:disable PSR1.Methods.CamelCapsMethodName -- PHP chooses these names.
    public function stream_open(): bool
    {
        $this->finalize = stream_context_get_options($this->context)[self::SCHEME]['finalize'];
        return true;
    }

    public function stream_eof(): bool
    {
        return true;
    }

    public function stream_close(): void
    {
        ($this->finalize)();
        $this->finalize = null;
    }

    /**
     * PHP skips `stream_close` while an exception unwinds, but does run this. It also runs this at
     * exit while the stream is still open, and only then is there no caller.
     */
    public function __destruct()
    {
        if ($this->finalize === null) {
            return;
        }
        $frames = debug_backtrace(DEBUG_BACKTRACE_IGNORE_ARGS, 2);
        if (count($frames) > 1 || isset($frames[0]['file'])) {
            $this->stream_close();
        }
    }
}
