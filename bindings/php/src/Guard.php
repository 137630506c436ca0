<?php

declare(strict_types=1);

namespace Bloomwire;

use Bloomwire\Exception\UnsupportedException;
use Bloomwire\Internal\{Abi, Handle, Library, Parts, Status};
use Bloomwire\Internal\Redis\{Client, Operation, PhpRedisClient, PredisClient};
use FFI;
use Predis\ClientInterface;
use Redis;
use RedisCluster;
use SensitiveParameter;

/**
 * Makes a repeated request take effect once, through your own phpredis or Predis client.
 *
 * A key or a fingerprint is a string, an int, or a list of them whose boundaries count. Times are
 * seconds. A fault is an exception, never an answer.
 */
final class Guard
{
    private readonly Client $client;
    private readonly Handle $handle;

    public function __construct(
        Redis|RedisCluster|ClientInterface $client,
        private readonly string $namespace = 'bloomwire',
    ) {
        $this->client = $client instanceof ClientInterface ? new PredisClient($client) : new PhpRedisClient($client);
        $this->handle = Handle::of('bloomwire_guard_free', 'bloomwire_guard_new', $namespace, strlen($namespace));
    }

    /**
     * True for exactly one caller, and false for all others until $ttl after that call.
     *
     * @param string|int|list<string|int> $key
     */
    public function first(#[SensitiveParameter] mixed $key, float $ttl = Abi::DEFAULT_WINDOW): bool
    {
        return Operation::answer($this->client, 'bloomwire_guard_first', $this->handle->address, $key, $ttl);
    }

    /**
     * Tries to own the key for $lease.
     *
     * @param string|int|list<string|int> $key
     * @param string|int|list<string|int>|null $fingerprint What the request asks for.
     */
    public function claim(
        #[SensitiveParameter] mixed $key,
        #[SensitiveParameter] mixed $fingerprint = null,
        float $lease = Abi::DEFAULT_LEASE,
    ): Claim {
        [$named, $asked] = [new Parts(), $fingerprint === null ? null : new Parts()];
        $done = $this->run('bloomwire_guard_claim', $named->of($key), $asked?->of($fingerprint), $lease);
        $found = Library::new('bloomwire_claim');
        Status::check(Library::get()->bloomwire_operation_take_claim($done->address, FFI::addr($found)));
        $status = match ($found->state) {
            Abi::CLAIM_ACQUIRED => ClaimStatus::Acquired,
            Abi::CLAIM_IN_PROGRESS => ClaimStatus::InProgress,
            Abi::CLAIM_DONE => ClaimStatus::Done,
            Abi::CLAIM_CONFLICT => ClaimStatus::Conflict,
        };
        return new Claim(
            $status,
            $status === ClaimStatus::Done ? FFI::string($found->result, $found->result_size) : null,
            fn (string $function, mixed ...$rest) => $this->run($function, FFI::addr($found->ticket), ...$rest),
        );
    }

    public function __serialize(): never
    {
        throw new UnsupportedException('a Guard cannot be serialized: make another with the same namespace');
    }

    /** @param array<mixed> $data */
    public function __unserialize(array $data): never
    {
        $this->__serialize();
    }

    /** @return array<string, mixed> Without the client, which may hold a password. */
    public function __debugInfo(): array
    {
        return ['namespace' => $this->namespace];
    }

    private function run(string $function, mixed ...$arguments): Handle
    {
        return Operation::start($function, $this->handle->address, ...$arguments)->run($this->client);
    }
}
