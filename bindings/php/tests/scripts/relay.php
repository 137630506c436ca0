<?php

// Prints a port, and relays it to the local Redis at another. It cuts the first connection partway
// through its replies.

declare(strict_types=1);

$listener = stream_socket_server('tcp://127.0.0.1:0');
echo parse_url(stream_socket_get_name($listener, false), PHP_URL_PORT), "\n";
for ($allowance = 5000; $client = stream_socket_accept($listener, 30); $allowance = PHP_INT_MAX) {
    $redis = stream_socket_client("tcp://127.0.0.1:$argv[1]");
    do {
        [$ready, $none] = [[$client, $redis], null];
        stream_select($ready, $none, $none, 30);
        $from = reset($ready);
        $bytes = (string) stream_socket_recvfrom($from, 1 << 16);
        if ($from === $redis) {
            $bytes = substr($bytes, 0, $allowance);
            $allowance -= strlen($bytes);
        }
    } while (@fwrite($from === $redis ? $client : $redis, $bytes) && $allowance > 0);
    fclose($client);
}
