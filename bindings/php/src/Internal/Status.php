<?php

declare(strict_types=1);

namespace Bloomwire\Internal;

use Bloomwire\Exception;
use Throwable;

/** @internal Turns the C interface's statuses into exceptions. */
final class Status
{
    /** Throws on a negative status, and otherwise gives the call's answer. */
    public static function check(int $status): bool
    {
        return $status < 0 ? throw self::exception($status) : $status === Abi::YES;
    }

    public static function exception(int $status, ?Throwable $cause = null): Exception\BloomwireException
    {
        $class = match ($status) {
            Abi::ERROR_INVALID_ARGUMENT => Exception\InvalidArgumentException::class,
            Abi::ERROR_OUT_OF_MEMORY => Exception\OutOfMemoryException::class,
            Abi::ERROR_INCOMPATIBLE => Exception\IncompatibleException::class,
            Abi::ERROR_FORMAT => Exception\FormatException::class,
            Abi::ERROR_UNSUPPORTED => Exception\UnsupportedException::class,
            Abi::ERROR_READ_ONLY => Exception\ReadOnlyException::class,
            Abi::ERROR_IO => Exception\IoException::class,
            Abi::ERROR_MISSING => Exception\MissingException::class,
            Abi::ERROR_REPLACED => Exception\ReplacedException::class,
            Abi::ERROR_FOREIGN => Exception\ForeignException::class,
            Abi::ERROR_BUSY => Exception\BusyException::class,
            Abi::ERROR_FULL => Exception\FullException::class,
            Abi::ERROR_REPLICA => Exception\ReplicaException::class,
            Abi::ERROR_DENIED => Exception\DeniedException::class,
            Abi::ERROR_REDIS => Exception\RedisFailedException::class,
            Abi::ERROR_CLAIM_LOST => Exception\ClaimLostException::class,
            default => Exception\BloomwireException::class,
        };
        return new $class(Library::get()->bloomwire_error_message(), $status, $cause);
    }
}
