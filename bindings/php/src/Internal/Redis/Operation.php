<?php

declare(strict_types=1);

namespace Bloomwire\Internal\Redis;

use Bloomwire\Internal\{Abi, Batch, Handle, Library, Status};
use Exception;
use FFI;
use FFI\CData;

/** @internal One call on a filter in Redis: the loop over the library's steps. */
final class Operation
{
    private const FREE = 'bloomwire_operation_free';

    /** A request or its reply can be a megabyte, and counts towards memory_limit. */
    private const IN_FLIGHT = 16;

    /** @var array<Exception> The client's errors, one for each text. */
    private array $errors = [];

    private ?Exception $lastStepError = null;

    private function __construct(private readonly Handle $handle)
    {
    }

    /** Calls a C function whose last parameter receives an operation. */
    public static function start(string $function, mixed ...$arguments): self
    {
        return new self(Handle::of(self::FREE, $function, ...$arguments));
    }

    /**
     * @param list<mixed> $before The C function's arguments before the keys.
     * @param list<string|int> $keys
     */
    public static function onKeys(string $function, array $before, array $keys, mixed ...$after): self
    {
        $start = static fn ($out) => Batch::send($function, $before, $keys, ...$after, ...[$out]);
        return new self(new Handle(self::FREE, $start));
    }

    /** Runs to the end. The handle that it gives holds the result, and must outlive its address. */
    public function run(Client $client, ?Source $source = null): Handle
    {
        [$ffi, $address] = [Library::get(), $this->handle->address];
        $step = $ffi->new('bloomwire_step');
        while (($status = $ffi->bloomwire_operation_step($address, FFI::addr($step))) === Abi::OK) {
            if ($step->kind === Abi::STEP_DONE) {
                return $this->handle;
            }
            match ($step->kind) {
                Abi::STEP_SEND => $this->send($client, $step),
                Abi::STEP_KEYS => $source->feed($address),
                Abi::STEP_WAIT => usleep(1000 * $step->wait_ms),
            };
        }
        throw $source?->failure ?? Status::exception($status, $this->cause($ffi->bloomwire_error_message()));
    }

    private function send(Client $client, CData $step): void
    {
        [$ffi, $count, $this->lastStepError] = [Library::get(), $step->request_count, null];
        for ($first = 0; $first < $count; $first += self::IN_FLIGHT) {
            $requests = [];
            for ($index = $first; $index < min($first + self::IN_FLIGHT, $count); $index++) {
                $requests[] = new Request($step->requests[$index]);
            }
            foreach ($client->send($requests) as $offset => $reply) {
                if ($failed = $reply instanceof Exception) {
                    $this->errors[$reply->getMessage()] = $this->lastStepError = $reply;
                    $reply = $reply->getMessage();
                }
                [$address, $size] = [$this->handle->address, strlen($reply)];
                Status::check($ffi->bloomwire_operation_reply($address, $first + $offset, $failed, $reply, $size));
            }
        }
    }

    /** The error that the message quotes: others were overcome, or came from cleaning up. */
    private function cause(string $message): ?Exception
    {
        foreach ($this->errors as $error) {
            if (str_contains($message, $error->getMessage())) {
                return $error;
            }
        }
        return $this->lastStepError;
    }
}
