<?php

declare(strict_types=1);

namespace Bloomwire;

use Bloomwire\Exception\{InvalidArgumentException, UnsupportedException};
use Bloomwire\Internal\{Abi, Batch, Buffer, Foreign, Handle, Keys, Library, Status, Unsigned};
use Bloomwire\Internal\Redis\{Client, Operation, PhpRedisClient, PredisClient, Source};
use FFI;
use FFI\CData;
use Generator;
use Predis\ClientInterface;
use Redis;
use RedisCluster;

/**
 * A filter that lives in Redis, reached through your own phpredis or Predis client.
 *
 * Keys are those of BloomFilter, and times are seconds. A fault is an exception, never "absent".
 */
final class RedisFilter
{
    private readonly Client $client;
    private readonly Handle $handle;

    /** Whether the scheme takes every key, once that has been asked. */
    private bool $isNative;

    private function __construct(
        Redis|RedisCluster|ClientInterface $client,
        private readonly string $name,
        Operation $opening,
        ?Source $source = null,
    ) {
        $this->client = $client instanceof ClientInterface ? new PredisClient($client) : new PhpRedisClient($client);
        $done = $opening->run($this->client, $source);
        $take = 'bloomwire_operation_take_redis_filter';
        $this->handle = Handle::of('bloomwire_redis_filter_free', $take, $done->address);
    }

    /**
     * Makes the filter, or opens it if the name has one, whatever its parameters. Safe to race.
     *
     * @param ?callable(): iterable<string|int> $source Fills a new filter before anyone can see it.
     * @param ?float $lease How long the caller may go without progress.
     */
    public static function create(
        Redis|RedisCluster|ClientInterface $client,
        string $name,
        int $capacity,
        float $errorRate = Abi::DEFAULT_ERROR_RATE,
        ?float $ttl = null,
        ?int $shards = null,
        ?callable $source = null,
        int|string $seed = 0,
        ?float $lease = null,
    ): self {
        $params = Params::plan($capacity, $errorRate, $seed, $shards);
        return self::createWith($client, $name, $params, self::options($ttl, $lease), $source);
    }

    /**
     * As `create`, for `BloomFilter::growing`. A name that holds another kind is an error.
     *
     * @param ?callable(): iterable<string|int> $source
     */
    public static function createGrowing(
        Redis|RedisCluster|ClientInterface $client,
        string $name,
        float $errorRate = Abi::DEFAULT_ERROR_RATE,
        int $initialCapacity = Abi::DEFAULT_INITIAL_CAPACITY,
        ?float $ttl = null,
        int|string $seed = 0,
        ?callable $source = null,
        ?float $lease = null,
    ): self {
        $params = Params::growing($errorRate, $initialCapacity, $seed);
        return self::createWith($client, $name, $params, self::options($ttl, $lease), $source);
    }

    /** As `create`, for `BloomFilter::window`. A name that holds another kind or length is an error. */
    public static function createWindow(
        Redis|RedisCluster|ClientInterface $client,
        string $name,
        int $capacity,
        float $errorRate = Abi::DEFAULT_ERROR_RATE,
        float $seconds = Params::DEFAULT_SECONDS,
        ?float $ttl = null,
        int|string $seed = 0,
    ): self {
        $params = Params::window($capacity, $errorRate, $seconds, $seed);
        return self::createWith($client, $name, $params, self::options($ttl, null), null);
    }

    /** Opens a filter that exists, of any kind. */
    public static function open(Redis|RedisCluster|ClientInterface $client, string $name): self
    {
        return new self($client, $name, Operation::start('bloomwire_redis_open', $name, strlen($name)));
    }

    /**
     * Opens Redisson's filter. Redis records neither the codec nor the key type, so name both, or
     * give keys that were added.
     *
     * @param string|int|null $knownMember
     * @param bool $allowEmpty Accepts a filter with no bitmap, which is either new or evicted.
     * @param iterable<string|int> $knownMembers
     */
    public static function openRedisson(
        Redis|RedisCluster|ClientInterface $client,
        string $name,
        Codec|string|null $codec = null,
        KeyType|string|null $keyType = null,
        mixed $knownMember = null,
        bool $allowEmpty = false,
        iterable $knownMembers = [],
    ): self {
        $before = [$name, strlen($name), Foreign::name($codec), Foreign::name($keyType)];
        $known = self::members($knownMember, $knownMembers);
        $opening = Operation::onKeys('bloomwire_redis_open_redisson', $before, $known, $allowEmpty);
        return new self($client, $name, $opening);
    }

    /**
     * Redisson's `tryInit`: makes the filter, or opens it if the name has one, whatever its size.
     *
     * @param bool $allowEmpty Accepts one that is there already with no bitmap.
     */
    public static function createRedisson(
        Redis|RedisCluster|ClientInterface $client,
        string $name,
        int $capacity,
        float $errorRate,
        Codec|string $codec,
        KeyType|string $keyType,
        ?float $ttl = null,
        bool $allowEmpty = false,
    ): self {
        $params = Params::redisson($capacity, $errorRate, $codec, $keyType)->toC();
        $arguments = [$name, strlen($name), FFI::addr($params), self::optional('a TTL', $ttl), $allowEmpty];
        return new self($client, $name, Operation::start('bloomwire_redis_create_redisson', ...$arguments));
    }

    /**
     * Opens a bitmap of the Spring recipe, by the numbers that its `BloomFilterHelper` was given.
     * Name the funnel, or give keys that were added, as for `openRedisson`.
     *
     * @param string|int|null $knownMember
     * @param iterable<string|int> $knownMembers
     */
    public static function openSpringRecipe(
        Redis|RedisCluster|ClientInterface $client,
        string $name,
        int $capacity,
        float $errorRate,
        Funnel|string|null $funnel = null,
        mixed $knownMember = null,
        bool $allowEmpty = false,
        iterable $knownMembers = [],
    ): self {
        $before = [$name, strlen($name), Unsigned::positive('capacity', $capacity), $errorRate, Foreign::name($funnel)];
        $known = self::members($knownMember, $knownMembers);
        $opening = Operation::onKeys('bloomwire_redis_open_spring_recipe', $before, $known, $allowEmpty);
        return new self($client, $name, $opening);
    }

    /** Makes $filter the contents of the name, which may be new. With no $ttl an old one keeps its own. */
    public static function publish(
        Redis|RedisCluster|ClientInterface $client,
        string $name,
        BloomFilter $filter,
        ?float $ttl = null,
        ?float $lease = null,
    ): self {
        $options = self::options($ttl, $lease);
        $arguments = [$name, strlen($name), $filter->address(), FFI::addr($options)];
        return new self($client, $name, Operation::start('bloomwire_redis_publish', ...$arguments));
    }

    /**
     * Adds a key, and answers whether it is new. Of callers that race, at most one is told so.
     *
     * @param string|int $key
     */
    public function add(mixed $key): bool
    {
        return $this->askOne('bloomwire_redis_filter_add_many', $key);
    }

    /**
     * False if the key was never added; true if it was, or on a false positive.
     *
     * @param string|int $key
     */
    public function contains(mixed $key): bool
    {
        return $this->askOne('bloomwire_redis_filter_contains_many', $key);
    }

    /**
     * Adds all the keys, in the fastest way. If a key is bad or the iterator throws, nothing is sent.
     *
     * @param iterable<string|int> $keys
     */
    public function update(iterable $keys): void
    {
        $chunks = $this->chunksToAdd($keys);
        foreach (Operation::onChunks('bloomwire_redis_filter_update', $this->handle->address, $chunks) as $operation) {
            $operation->run($this->client);
        }
    }

    /**
     * @param iterable<string|int> $keys
     * @return list<bool> Whether each was new, by position.
     */
    public function addMany(iterable $keys): array
    {
        return $this->ask('bloomwire_redis_filter_add_many', $this->chunksToAdd($keys));
    }

    /**
     * @param iterable<string|int> $keys
     * @return list<bool> Whether each may be present, by position.
     */
    public function containsMany(iterable $keys): array
    {
        return $this->ask('bloomwire_redis_filter_contains_many', Keys::chunks($keys));
    }

    /** The name as it was given, without the client's prefix. */
    public function name(): string
    {
        return $this->name;
    }

    /** The parameters as last seen, which growth, a rebuild or a publish can change. */
    public function params(): Params
    {
        return Params::fromC('bloomwire_redis_filter_params', $this->handle->address);
    }

    /**
     * The key's offsets in the whole bitmap. With one shard they are those of GETBIT.
     *
     * @param string|int $key
     * @return list<int>
     */
    public function positions(mixed $key): array
    {
        return $this->params()->positions($key);
    }

    /** How full the filter is. Redis reads the whole bitmap. */
    public function stats(): Stats
    {
        $done = $this->run('bloomwire_redis_filter_stats');
        return Stats::fromC('bloomwire_operation_take_stats', $done->address);
    }

    /** A copy in memory. */
    public function snapshot(): BloomFilter
    {
        $done = $this->run('bloomwire_redis_filter_snapshot');
        return BloomFilter::make('bloomwire_operation_take_filter', $done->address);
    }

    /** Adds all the keys of $filter, which must have the same shape and seed. */
    public function merge(BloomFilter $filter): void
    {
        $this->run('bloomwire_redis_filter_merge', $filter->address());
    }

    /** The time until the filter expires, or null if it does not. */
    public function ttl(): ?float
    {
        [$ffi, $done] = [Library::get(), $this->run('bloomwire_redis_filter_ttl')];
        $milliseconds = Library::new('int64_t');
        Status::check($ffi->bloomwire_operation_take_ttl($done->address, FFI::addr($milliseconds)));
        return $milliseconds->cdata < 0 ? null : $milliseconds->cdata / 1000;
    }

    /** Makes the filter expire after $seconds, or with null never. */
    public function expire(?float $seconds): void
    {
        $this->run('bloomwire_redis_filter_expire', self::optional('a TTL', $seconds));
    }

    /** Deletes the filter from Redis. */
    public function delete(): void
    {
        $this->run('bloomwire_redis_filter_delete');
    }

    /**
     * Replaces the contents by the source's keys and those that anyone adds meanwhile.
     *
     * @param callable(): iterable<string|int> $source Called once adds are being captured.
     * @param ?float $lease How long the caller may go without progress.
     */
    public function rebuild(
        callable $source,
        ?int $capacity = null,
        ?float $errorRate = null,
        ?float $lease = null,
    ): void {
        $options = self::options(null, $lease);
        Operation::start(
            'bloomwire_redis_filter_rebuild',
            $this->handle->address,
            $capacity === null ? 0 : Unsigned::positive('capacity', $capacity),
            self::optional('an error rate', $errorRate),
            FFI::addr($options),
        )->run($this->client, new Source($source));
    }

    public function __serialize(): never
    {
        throw new UnsupportedException('a RedisFilter cannot be serialized: keep its name, and open it again');
    }

    /** @param array<mixed> $data */
    public function __unserialize(array $data): never
    {
        $this->__serialize();
    }

    /** @return array<mixed> Without the client, which may hold a password. */
    public function __debugInfo(): array
    {
        return ['name' => $this->name] + get_object_vars($this->params());
    }

    private static function createWith(
        Redis|RedisCluster|ClientInterface $client,
        string $name,
        Params $params,
        CData $options,
        ?callable $source,
    ): self {
        $native = $params->toC();
        $settings = [FFI::addr($native), FFI::addr($options), $source !== null];
        $creating = Operation::start('bloomwire_redis_create', $name, strlen($name), ...$settings);
        return new self($client, $name, $creating, $source === null ? null : new Source($source));
    }

    /** C takes 0 for "none", so a real 0 must not reach it. */
    private static function optional(string $name, ?float $value): float
    {
        return $value === null || $value > 0
            ? $value ?? 0.0
            : throw new InvalidArgumentException("$name must be above 0, not $value");
    }

    private static function options(?float $ttl, ?float $lease): CData
    {
        $options = Library::new('bloomwire_redis_options');
        $options->ttl = self::optional('a TTL', $ttl);
        $options->lease = self::optional('a lease', $lease);
        return $options;
    }

    /**
     * @param iterable<mixed> $several
     * @return list<string>
     */
    private static function members(mixed $one, iterable $several): array
    {
        $members = $one === null ? [] : [Keys::bytes($one)];
        foreach ($several as $member) {
            $members[] = Keys::bytes($member);
        }
        return $members;
    }

    /**
     * @param iterable<mixed> $keys
     * @return Generator<int, list<string|int>>
     */
    private function chunksToAdd(iterable $keys): Generator
    {
        // One operation has seen all its keys before it sends any.
        if (is_array($keys) && count($keys) <= Operation::MOST_KEYS) {
            return Keys::chunks($keys);
        }
        $this->isNative ??= $this->params()->scheme === 'native';
        // An operation refuses keys as it is made. These are never run.
        $vet = function (array $chunk): void {
            /** @var list<string|int> $chunk */
            Operation::onKeys('bloomwire_redis_filter_update', [$this->handle->address], $chunk);
        };
        return Keys::checkedChunks($keys, $this->isNative ? null : $vet);
    }

    private function run(string $function, mixed ...$arguments): Handle
    {
        return Operation::start($function, $this->handle->address, ...$arguments)->run($this->client);
    }

    private function askOne(string $function, mixed $key): bool
    {
        return Operation::answer($this->client, $function, $this->handle->address, Keys::bytes($key));
    }

    /**
     * @param iterable<int, list<string|int>> $chunks
     * @return list<bool>
     */
    private function ask(string $function, iterable $chunks): array
    {
        $pieces = [];
        foreach (Operation::onChunks($function, $this->handle->address, $chunks) as $count => $operation) {
            $done = $operation->run($this->client);
            // One more, since a string of one byte may be shared.
            $room = Buffer::room($count + 1);
            Status::check(Library::get()->bloomwire_operation_take_answers($done->address, $room, $count));
            Batch::appendAnswers($pieces, substr($room, 0, -1));
        }
        /** @var list<bool> */
        return array_merge(...$pieces);
    }
}
