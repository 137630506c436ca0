<?php

declare(strict_types=1);

namespace Bloomwire\Tests;

use RuntimeException;

/** A real PHP-FPM with the system's php.ini and one worker, serving a copy of the package. */
final class Fpm
{
    public readonly Folder $folder;
    private $process;

    public function __construct(bool $preload, array $settings = [])
    {
        $this->folder = new Folder();
        $path = $this->folder->path;
        // The worker's user may have no access to the checkout.
        $parts = array_map(fn ($part) => __DIR__ . "/../$part", ['lib', 'src', 'vendor', 'preload.php', 'tests/fpm']);
        $this->folder->run(['cp', '-R', ...$parts, '.']);
        $this->folder->run(['chmod', '-R', 'a+rX', '.']);
        file_put_contents("$path/fpm.conf", <<<INI
            [global]
            error_log = $path/log
            [www]
            listen = $path/socket
            user = www-data
            pm = static
            pm.max_children = 1
            INI);
        if ($preload) {
            $settings += ['opcache.preload' => "$path/preload.php", 'opcache.preload_user' => 'www-data'];
        }
        $command = [getenv('PHP_FPM'), '--nodaemonize', '--fpm-config', "$path/fpm.conf"];
        foreach ($settings as $name => $value) {
            array_push($command, '-d', "$name=$value");
        }
        $this->process = proc_open($command, [1 => ['file', "$path/log", 'a'], 2 => ['redirect', 1]], $pipes);
        for ($tries = 0; !str_contains(file_get_contents("$path/log"), 'ready to handle'); $tries++) {
            if ($tries > 3000 || !proc_get_status($this->process)['running']) {
                $this->__destruct();
                throw new RuntimeException('FPM did not start: ' . file_get_contents("$path/log"));
            }
            usleep(10_000);
        }
    }

    public function __destruct()
    {
        if (proc_get_status($this->process)['running']) {
            proc_terminate($this->process);
        }
        proc_close($this->process);
    }

    /** Requests a script in fpm/, and gives the last line of the reply, decoded from JSON. */
    public function get(string $script, array $query = []): mixed
    {
        $path = $this->folder->path;
        $reply = $this->folder->run(['cgi-fcgi', '-bind', '-connect', "$path/socket"], '', [
            'PATH' => getenv('PATH'),
            'REQUEST_METHOD' => 'GET',
            'SCRIPT_FILENAME' => "$path/fpm/$script",
            'QUERY_STRING' => http_build_query($query),
        ]);
        return json_decode(strrchr($reply, "\n") ?: '', true) ?? $reply;
    }
}
