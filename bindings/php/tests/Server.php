<?php

declare(strict_types=1);

namespace Bloomwire\Tests;

use RuntimeException;

/** A Redis for one test, which may stop it. */
final class Server
{
    public readonly Folder $folder;
    public readonly int $port;
    private array $options;
    private $process;

    public function __construct(string ...$options)
    {
        $this->folder = new Folder();
        $address = stream_socket_get_name(stream_socket_server('tcp://127.0.0.1:0'), false);
        $this->port = parse_url($address, PHP_URL_PORT);
        $this->options = ['--bind', '127.0.0.1', '--port', "$this->port", '--save', '', ...$options];
        $this->start();
    }

    public function __destruct()
    {
        $this->kill();
    }

    public function start(): void
    {
        $streams = [1 => ['file', "{$this->folder->path}/log", 'w']];
        $this->process = proc_open(['redis-server', ...$this->options], $streams, $pipes, $this->folder->path);
        $this->await('Ready to accept');
    }

    public function await(string $words): void
    {
        for ($tries = 0; !str_contains($log = file_get_contents("{$this->folder->path}/log"), $words); $tries++) {
            $tries < 4000 ? usleep(5000) : throw new RuntimeException("Redis never logged '$words': $log");
        }
    }

    public function signal(int $signal): void
    {
        proc_terminate($this->process, $signal);
    }

    public function kill(): void
    {
        if (is_resource($this->process)) {
            $this->signal(SIGKILL);
            proc_close($this->process);
        }
    }
}
