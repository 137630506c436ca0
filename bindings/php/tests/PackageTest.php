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

    /** Each sample's text, by a name such as `docs-php-12`. */
    private static function samples(string $language, string ...$pages): array
    {
        $folder = new Folder();
        $folder->run(['python3', self::ROOT . '/scripts/samples.py', $language, '.', ...$pages]);
        $paths = glob("$folder->path/*");
        natsort($paths);
        $names = array_map(fn ($path) => basename($path, ".$language"), $paths);
        return array_combine($names, array_map(file_get_contents(...), $paths));
    }

    public function testTheManualsCommandsInstallItInAnEmptyFolder(): Folder
    {
        [$project, $home] = [new Folder(), new Folder()];
        file_put_contents("$home->path/config.json", '{"repositories": {"packagist.org": false}}');
        foreach (self::samples('sh', 'docs/php.md') as $commands) {
            $project->run(['bash', '-ec', $commands], '', ['COMPOSER_HOME' => $home->path] + getenv());
        }
        $package = "$project->path/vendor/bloomwire/bloomwire";
        self::assertSame(getenv('VERSION'), json_decode(file_get_contents("$package/composer.json"))->version);
        $files = ['LICENSE-APACHE', 'LICENSE-MIT', 'README.md', 'composer.json', 'lib', 'preload.php', 'src'];
        self::assertSame($files, array_slice(scandir($package), 2));
        self::assertCount(2, glob("$package/lib/*"));
        return $project;
    }

    /** @depends testTheManualsCommandsInstallItInAnEmptyFolder */
    public function testEverySampleRunsOnTheInstalledPackage(Folder $project): void
    {
        $prelude = 'require "' . __DIR__ . '/scripts/prelude.php";';
        $outputs = [];
        foreach (self::samples('php') as $name => $code) {
            $code = str_replace("connect('127.0.0.1', 6379)", "connect('127.0.0.1', REDIS_PORT)", $code, $pointed);
            self::assertSame($pointed, preg_match_all('/connect\(|new \S*(Predis|RedisCluster)/', $code), $name);
            $script = str_starts_with($code, '<?php') ? $code : "<?php $prelude\n$code";
            $page = preg_replace('/-\d+$/', '', $name);
            $outputs[$page][] = $project->run([PHP_BINARY, '-derror_reporting=-1', '-ddisplay_errors=1'], $script);
            if ($page === 'README') {
                $hash = hash_file('sha256', "$project->path/seen.bloom");
                self::assertStringEqualsFile(self::ROOT . '/tests/vectors/readme.sha256', "$hash\n");
            }
        }
        $printed = array_filter(array_map(implode(...), $outputs));
        self::assertEquals(['README' => "bool(true)\n", 'bindings-php-README' => '[true,false]'], $printed);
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
