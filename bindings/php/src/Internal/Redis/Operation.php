<?php

declare(strict_types=1);

namespace Bloomwire\Internal\Redis;

use Bloomwire\Internal\{Abi, Batch, Handle, Library, Parts, Status};
use Exception;
use FFI;
use FFI\CData;
use Generator;
use LogicException;
use SensitiveParameter;

use function is_string;
use function strlen;

/** @internal One call on a filter or a guard in Redis: the loop over the library's steps. */
final class Operation
{
    /** Where `onChunks` ends an operation, to bound the library's memory. */
    public const MOST_KEYS = 1 << 20;

    private const FREE = 'bloomwire_operation_free';

    /** A request or its reply can be a megabyte, and counts towards memory_limit. */
    private const IN_FLIGHT = 16;

    /**
     * What the last `answer` used, since making a handle costs more than the rest of a call.
     *
     * @var ?array{self, Parts, CData, CData}
     */
    private static ?array $spare = null;

    private readonly CData $step;
    private readonly CData $stepPointer;

    /** @var array<Exception> The client's errors, one for each text. */
    private array $errors = [];

    private ?Exception $lastStepError = null;

    private function __construct(private readonly Handle $handle)
    {
        $step = Library::new('bloomwire_step');
        $this->stepPointer = FFI::addr($step);
        $this->step = $step;
    }

    /** Starts and runs an operation of a filter or a guard on one key, whose result is yes or no. */
    public static function answer(
        Client $client,
        string $function,
        int $owner,
        #[SensitiveParameter] mixed $key,
        mixed ...$after,
    ): bool {
        $ffi = Library::get();
        [$operation, $parts, $address, $answer] = $used = self::$spare ?? [
            new self(new Handle(self::FREE, static fn () => null)),
            new Parts(),
            Library::new('uintptr_t[1]'),
            Library::new('bool[1]'),
        ];
        // A signal handler or another fiber may call meanwhile. After a failure the handle frees as usual.
        self::$spare = null;
        $after[] = $address;
        Status::check($ffi->$function($owner, $parts->of($key), ...$after));
        $handle = $operation->handle;
        $handle->address = $address[0];
        $operation->run($client);
        Status::check($ffi->bloomwire_operation_take_answers($handle->address, $answer, 1));
        // In this order, a signal handler that throws cannot make it be freed twice.
        $handle->address = 0;
        $ffi->bloomwire_operation_free($address[0]);
        $operation->errors = [];
        $operation->lastStepError = null;
        /** @var bool $result */
        $result = $answer[0];
        self::$spare = $used;
        return $result;
    }

    /** Calls a C function whose last parameter receives an operation. */
    public static function start(string $function, mixed ...$arguments): self
    {
        return new self(Handle::of(self::FREE, $function, ...$arguments));
    }

    /**
     * @param list<mixed> $before The C function's arguments before the keys.
     * @param array<string|int> $keys
     */
    public static function onKeys(string $function, array $before, array $keys, mixed ...$after): self
    {
        $start = static fn ($out) => Batch::send($function, $before, Abi::KEYS_JOINED, $keys, ...$after, ...[$out]);
        return new self(new Handle(self::FREE, $start));
    }

    /**
     * Gathers chunks into operations that are large enough for moving a bitmap to pay. The library
     * keeps only their hashes, so they take nothing of memory_limit.
     *
     * @param iterable<int, list<string|int>> $chunks
     * @return Generator<int, self> Each under its number of keys.
     */
    public static function onChunks(string $function, int $filter, iterable $chunks): Generator
    {
        [$operation, $count] = [null, 0];
        foreach ($chunks as $layout => $chunk) {
            if ($operation !== null) {
                Batch::send('bloomwire_operation_keys', [$operation->handle->address], $layout, $chunk);
            } elseif ($chunk !== []) {
                $operation = self::onKeys($function, [$filter], $chunk);
            }
            $count += count($chunk);
            if ($operation !== null && $count >= self::MOST_KEYS) {
                yield $count => $operation;
                [$operation, $count] = [null, 0];
            }
        }
        if ($operation !== null) {
            yield $count => $operation;
        }
    }

    /** Runs to the end. The handle that it gives holds the result, and must outlive its address. */
    public function run(Client $client, ?Source $source = null): Handle
    {
        $ffi = Library::get();
        $address = $this->handle->address;
        $step = $this->step;
        while (($status = $ffi->bloomwire_operation_step($address, $this->stepPointer)) === Abi::OK) {
            if ($step->kind === Abi::STEP_DONE) {
                return $this->handle;
            }
            match ($step->kind) {
                Abi::STEP_SEND => $this->send($client, $step),
                Abi::STEP_KEYS => ($source ?? throw new LogicException('no source of keys'))->feed($address),
                Abi::STEP_WAIT => usleep(1000 * $step->wait_ms),
            };
        }
        throw $source?->failure ?? Status::exception($status, $this->cause($ffi->bloomwire_error_message()));
    }

    private function send(Client $client, CData $step): void
    {
        $ffi = Library::get();
        $count = $step->request_count;
        $this->lastStepError = null;
        for ($first = 0; $first < $count; $first += self::IN_FLIGHT) {
            $requests = [];
            for ($index = $first; $index < $count && $index < $first + self::IN_FLIGHT; $index++) {
                $requests[] = new Request($step->requests[$index]);
            }
            foreach ($client->send($requests) as $offset => $reply) {
                $failed = !is_string($reply);
                if ($reply instanceof Exception) {
                    $this->errors[$reply->getMessage()] = $this->lastStepError = $reply;
                    $reply = $reply->getMessage();
                }
                $address = $this->handle->address;
                $size = strlen($reply);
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
