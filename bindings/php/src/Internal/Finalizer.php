<?php

declare(strict_types=1);

namespace Bloomwire\Internal;

use Bloomwire\Exception\UnsupportedException;
use Closure;

/**
 * @internal Runs a closure when a resource is dropped, or at the very end of the request.
 *
 * A destructor would not do for native memory. PHP skips destructors after a fatal error or an
 * uncaught exception, which would leak a filter in a long-lived worker, and at exit it may run
 * ours before one that still needs the filter. Streams are closed even then, and closed last.
 * Only running into memory_limit can leave one open, so after a fatal error the rest are swept.
 */
final class Finalizer
{
    private const SCHEME = 'bloomwire-finalizer';

    private static bool $registered = false;

    /** @var array<int, Closure> Those not yet run, by their object id. */
    private static array $pending = [];

    /** @var resource Set by PHP. */
    public $context;

    private ?Closure $finalize = null;

    /** @return resource */
    public static function of(Closure $finalize)
    {
        if (!self::$registered) {
            self::$registered = stream_wrapper_register(self::SCHEME, self::class);
            // Registered from a shutdown function, it runs after those that may still use a filter.
            register_shutdown_function(register_shutdown_function(...), self::sweep(...));
        }
        self::$pending[spl_object_id($finalize)] = $finalize;
        $context = stream_context_create([self::SCHEME => ['finalize' => $finalize]]);
        // PHP refuses a URL that it is already opening, as it may be when a signal handler calls.
        return fopen(self::SCHEME . '://' . spl_object_id($finalize), 'r', false, $context)
            ?: throw new UnsupportedException('the stream wrapper ' . self::SCHEME . ' has been unregistered');
    }

    private static function sweep(): void
    {
        if ((error_get_last()['type'] ?? null) === E_ERROR) {
            foreach (self::$pending as $finalize) {
                self::finalize($finalize);
            }
        }
    }

    private static function finalize(Closure $finalize): void
    {
        if (isset(self::$pending[spl_object_id($finalize)])) {
            unset(self::$pending[spl_object_id($finalize)]);
            $finalize();
        }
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
        if ($this->finalize !== null) {
            self::finalize($this->finalize);
            $this->finalize = null;
        }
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
