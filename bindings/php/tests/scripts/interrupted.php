<?php

// Asks filters for their members while other code breaks in and asks for strangers. Prints how
// many answers were wrong.
// usage: interrupted.php memory|phpredis|predis signal|destructor|tick|fiber

declare(ticks=1);

use Bloomwire\{BloomFilter, RedisFilter};

require 'Predis/autoload.php';

[, $place, $cause] = $argv;
$members = ['a', 'bc', 7, 8, 9];
if ($place === 'memory') {
    [$filter, $other] = [new BloomFilter(99), new BloomFilter(99)];
} else {
    $port = (int) getenv('REDIS_PORT');
    $client = $place === 'predis' ? new Predis\Client("tcp://127.0.0.1:$port") : new Redis();
    $place === 'predis' || $client->connect('127.0.0.1', $port);
    $filter = $other = RedisFilter::create($client, bin2hex(random_bytes(8)), 99, shards: 3);
}
$filter->update($members);

[$breaks, $wrong] = [0, 0];
$break = function () use ($other, &$breaks, &$wrong) {
    $breaks++;
    try {
        $wrong += $other->contains('a stranger') || $other->contains(6) || array_sum($other->containsMany([1, 2, 3]));
    } catch (Bloomwire\Exception\InvalidArgumentException $error) {
        str_contains($error->getMessage(), 'in the middle of') || throw $error;
    }
};

$keys = function () use ($members, $cause) {
    foreach ($members as $member) {
        $cause === 'fiber' && Fiber::suspend();
        yield $member;
    }
};
$ask = fn () => $filter->contains('bc') && $filter->contains(7)
    && $filter->containsMany($members) === [true, true, true, true, true]
    && $filter->containsMany($keys()) === [true, true, true, true, true];

$child = 0;
if ($cause === 'signal') {
    pcntl_async_signals(true);
    pcntl_signal(SIGUSR1, $break);
    $sender = 'while (posix_kill((int) $argv[1], SIGUSR1)) usleep(mt_rand(1, (int) $argv[2]));';
    $child = proc_open([PHP_BINARY, '-r', $sender, getmypid(), $place === 'memory' ? 40 : 2000], [], $pipes);
}
$cause === 'tick' && register_tick_function($break);

try {
    while ($breaks < ($place === 'memory' ? 2000 : 200)) {
        if ($cause === 'destructor') {
            // Only the cycle collector can destroy it, whenever its buffer fills.
            $garbage = new class ($break) {
                private object $cycle;

                public function __construct(private Closure $break)
                {
                    $this->cycle = $this;
                }

                public function __destruct()
                {
                    ($this->break)();
                }
            };
        }
        if ($cause === 'fiber') {
            for (($fiber = new Fiber($ask))->start(); $fiber->isSuspended(); $fiber->resume()) {
                $break();
            }
        }
        $missed = !($cause === 'fiber' ? $fiber->getReturn() : $ask());
        $wrong += $missed;
    }
} finally {
    $child && proc_terminate($child) && proc_close($child);
}
echo $wrong;
