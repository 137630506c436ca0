<?php

declare(strict_types=1);

namespace Bloomwire\Tests;

use Bloomwire\BloomFilter;

final class LimitsTest extends TestCase
{
    /** Runs the code after the shell's `$limit`, and gives its output and any exception. */
    private static function under(string $limit, string $code, Folder $folder = new Folder()): string
    {
        $script = '<?php use Bloomwire\{BloomFilter, Params};'
            . "try { $code } catch (Exception \$error) { echo \$error::class, ': ', \$error->getMessage(); }";
        return $folder->run(['sh', '-c', "$limit; \"\$@\"; true", 'sh', ...self::PHP], $script);
    }

    public function testAFilterPastTheAddressSpaceIsRefused(): void
    {
        $output = self::under('ulimit -v 1000000', 'new BloomFilter(2_000_000_000);');
        self::assertStringContainsString('OutOfMemoryException', $output);
    }

    public function testBytesPastMemoryLimitAreRefused(): void
    {
        $start = 'ini_set("memory_limit", "16m"); echo strlen((new BloomFilter(5_000_000))->toBytes()) >> 20, " ";';
        $calls = [
            '(new BloomFilter(10_000_000))->toBytes();',
            '(new BloomFilter(10_000_000))->bitmap();',
            'BloomFilter::guava(10_000_000, 0.001, "utf8")->toGuava();',
            'serialize(new BloomFilter(5_000_000));',
            'BloomFilter::fromRedisBloom([[1, str_repeat("x", 9 << 20)]]);',
        ];
        foreach ($calls as $call) {
            $output = self::under('true', $start . $call);
            self::assertMatchesRegularExpression('/^9 \S+OutOfMemoryException: .*memory_limit/', $output);
        }
    }

    public function testAKeyIsNotCopied(): void
    {
        $code = 'ini_set("memory_limit", "64M"); $key = str_repeat("x", 50 << 20); $filter = new BloomFilter(9);'
            . '$filter->update(["a", "b", $key]); echo json_encode($filter->containsMany([$key, "b", "c"]));';
        self::assertSame('[true,true,false]', self::under('true', $code));
    }

    public function testASaveThatFailsOrIsKilledLeavesTheOldFile(): void
    {
        $folder = new Folder();
        ($old = new BloomFilter(9))->save("$folder->path/seen");
        $save = '(new BloomFilter(1_000_000))->save("seen"); echo "saved";';
        // A write past the size limit kills the process, or fails if the signal is ignored.
        $limit = 'ulimit -c 0; ulimit -f 100';
        self::assertStringContainsString('IoException', self::under("$limit; trap '' XFSZ", $save, $folder));
        self::assertSame(['.', '..', 'seen'], scandir($folder->path));
        self::assertStringContainsString('File size limit', self::under($limit, $save, $folder));
        self::assertStringEqualsFile("$folder->path/seen", $old->toBytes());
    }
}
