<?php

declare(strict_types=1);

namespace Bloomwire;

use Bloomwire\Exception\ClaimLostException;
use Bloomwire\Internal\Abi;
use Closure;

/**
 * The answer of `Guard::claim`. Like any object it is truthy, so test `$claim->acquired`.
 *
 * Its methods throw ClaimLostException unless it owns its key. Dropping it releases nothing.
 */
final class Claim
{
    public readonly bool $acquired;
    public readonly bool $inProgress;
    public readonly bool $done;
    public readonly bool $conflict;

    /**
     * @internal
     * @param ?string $result What the owner stored, if done.
     * @param Closure(string, mixed...): mixed $withTicket Runs a C function on the guard and the ticket.
     */
    public function __construct(
        public readonly ClaimStatus $status,
        public readonly ?string $result,
        private readonly Closure $withTicket,
    ) {
        $this->acquired = $status === ClaimStatus::Acquired;
        $this->inProgress = $status === ClaimStatus::InProgress;
        $this->done = $status === ClaimStatus::Done;
        $this->conflict = $status === ClaimStatus::Conflict;
    }

    /** Makes the lease end $lease seconds from now. */
    public function extend(float $lease = Abi::DEFAULT_LEASE): void
    {
        $this->asOwner('bloomwire_guard_extend', $lease);
    }

    /** Ends the claim, and gives $result to those who claim the key within $ttl seconds. */
    public function complete(string $result = '', float $ttl = Abi::DEFAULT_KEEP): void
    {
        $this->asOwner('bloomwire_guard_complete', $result, strlen($result), $ttl);
    }

    /** Ends the claim, so that the next caller acquires the key. */
    public function release(): void
    {
        $this->asOwner('bloomwire_guard_release');
    }

    /** @return array<string, mixed> Without the ticket or the client. */
    public function __debugInfo(): array
    {
        return ['status' => $this->status];
    }

    private function asOwner(string $function, mixed ...$arguments): void
    {
        if (!$this->acquired) {
            $message = "the claim was never acquired: its status is {$this->status->value}";
            throw new ClaimLostException($message, Abi::ERROR_CLAIM_LOST);
        }
        ($this->withTicket)($function, ...$arguments);
    }
}
