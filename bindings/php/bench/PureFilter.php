<?php

declare(strict_types=1);

namespace Bloomwire\Bench;

/** The peer: a textbook filter with one hash a key, whole words, no inner calls and early exits. */
final class PureFilter
{
    /** @var list<int> Quicker than a string, for twice the memory. */
    private array $words;
    public readonly int $bits;
    private int $probes;

    public function __construct(int $capacity, float $errorRate)
    {
        $this->bits = (int) ceil(-$capacity * log($errorRate) / M_LN2 ** 2);
        $this->probes = (int) round(-log($errorRate, 2));
        $this->words = array_fill(0, ($this->bits >> 6) + 1, 0);
    }

    public function add(string|int $key): void
    {
        ['a' => $hash, 'b' => $step] = \unpack('qa/qb', \hash('xxh128', (string) $key, true));
        $hash &= \PHP_INT_MAX >> 1;
        $step &= \PHP_INT_MAX >> 8;
        $bits = $this->bits;
        for ($left = $this->probes; $left > 0; --$left, $hash += $step) {
            $bit = $hash % $bits;
            $this->words[$bit >> 6] |= 1 << ($bit & 63);
        }
    }

    public function contains(string|int $key): bool
    {
        ['a' => $hash, 'b' => $step] = \unpack('qa/qb', \hash('xxh128', (string) $key, true));
        $hash &= \PHP_INT_MAX >> 1;
        $step &= \PHP_INT_MAX >> 8;
        $bits = $this->bits;
        $words = $this->words;
        for ($left = $this->probes; $left > 0; --$left, $hash += $step) {
            $bit = $hash % $bits;
            if (!($words[$bit >> 6] >> ($bit & 63) & 1)) {
                return false;
            }
        }
        return true;
    }

    public function update(array $keys): void
    {
        foreach ($keys as $key) {
            $this->add($key);
        }
    }

    public function containsMany(array $keys): array
    {
        return array_map($this->contains(...), $keys);
    }
}
