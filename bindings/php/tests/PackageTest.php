<?php

declare(strict_types=1);

namespace Bloomwire\Tests;

use Bloomwire\BloomFilter;

final class PackageTest extends TestCase
{
    private static function example(Folder $folder, string $name, array $arguments, string $input = ''): string
    {
        return $folder->run([...self::PHP, self::ROOT . "/examples/php/$name.php", ...$arguments], $input);
    }

    public function testTheZipInstallsAndRunsItsReadme(): void
    {
        $folder = new Folder();
        file_put_contents("$folder->path/composer.json", '{"repositories": {"packagist.org": false}}');
        $folder->run(['composer', 'config', 'repositories.bloomwire', 'artifact', getenv('DIST')]);
        $folder->run(['composer', 'require', 'bloomwire/bloomwire:' . getenv('VERSION')]);
        $package = "$folder->path/vendor/bloomwire/bloomwire";
        preg_match('/```php\n(.*?)```/s', file_get_contents("$package/README.md"), $example);
        self::assertSame('[true,false]', $folder->run([PHP_BINARY], $example[1]));
        self::assertFileEquals(__DIR__ . '/../preload.php', "$package/preload.php");
    }

    public function testCrawlExample(): void
    {
        $folder = new Folder();
        self::assertSame("/a\n/b\n", self::example($folder, 'crawl', ['seen'], "\u{FEFF}/a\r\n/b\n\n/a#top\n"));
        self::assertSame("/c\n", self::example($folder, 'crawl', ['seen'], "/b\n/c"));
    }

    public function testBlocklistExample(): void
    {
        $folder = new Folder();
        $check = fn ($address) => trim(self::example($folder, 'blocklist', ['check', '.', $address]));
        $list = implode(array_map(fn ($id) => "Spam$id@example.com\r\n", range(1, 500)));
        self::example($folder, 'blocklist', ['publish', '.'], "\u{FEFF}$list");
        self::assertSame(['blocked', 'allowed'], [$check('spam1@example.com'), $check('friend@example.com')]);

        $filter = BloomFilter::load("$folder->path/blocked.bloom");
        $falsePositive = array_search(true, $filter->containsMany(range(0, 99_999)));
        self::assertIsInt($falsePositive);
        self::assertSame('allowed', $check("$falsePositive"));

        self::example($folder, 'blocklist', ['publish', '.'], 'friend@example.com');
        self::assertSame(['allowed', 'blocked'], [$check('spam1@example.com'), $check('friend@example.com')]);
    }

    public function testDemoFailsOnAMissedKey(): void
    {
        $folder = new Folder();
        $demo = fn () => self::example($folder, 'demo', [self::ROOT . '/tests/vectors/golden.bloom', 'keys']);
        file_put_contents("$folder->path/keys", "hello\n\n42\n");
        self::assertStringEndsWith("finds all 3 lines\n", $demo());
        file_put_contents("$folder->path/keys", '43', FILE_APPEND);
        self::assertThrows(\RuntimeException::class, 'misses line 4', $demo);
    }
}
