<?php

declare(strict_types=1);

namespace Bloomwire\Internal\Redis;

use Bloomwire\Exception\InvalidArgumentException;
use Exception;
use Predis\{ClientException, ClientInterface, PredisException};
use Predis\Command\CommandInterface;
use Predis\Connection\StreamConnection;
use Predis\Response\{ErrorInterface, ServerException, Status};
use Throwable;

/** @internal Predis, which prefixes keys as it makes a command. */
final class PredisClient implements Client
{
    public function __construct(private readonly ClientInterface $predis)
    {
    }

    public function send(array $requests): array
    {
        $commands = array_map($this->command(...), $requests);
        $connection = $this->predis->getConnection();
        $turn = new Turn($connection);
        try {
            // Only single commands follow a cluster's redirections.
            $replies = count($commands) > 1 && $connection instanceof StreamConnection
                ? self::pipeline($connection, $commands)
                : array_map($this->execute(...), $commands);
        } catch (Throwable $error) {
            // Unread replies must not reach the next command, even if a signal handler threw this.
            $connection->disconnect();
            return $error instanceof PredisException ? array_fill(0, count($commands), $error) : throw $error;
        }
        unset($turn);
        return array_map(self::reply(...), $replies);
    }

    private function command(Request $request): CommandInterface
    {
        $arguments = [$request->script, $request->keyCount, ...$request->words];
        return $this->predis->createCommand($request->command, $arguments);
    }

    private function execute(CommandInterface $command): mixed
    {
        try {
            return $this->predis->executeCommand($command);
        } catch (PredisException $error) {
            return $error;
        }
    }

    /**
     * Predis's own pipeline would drop the connection and every reply at the first NOSCRIPT.
     *
     * @param list<CommandInterface> $commands
     * @return list<mixed>
     */
    private static function pipeline(StreamConnection $connection, array $commands): array
    {
        array_map($connection->writeRequest(...), $commands);
        return array_map($connection->readResponse(...), $commands);
    }

    private static function reply(mixed $reply): string|Exception
    {
        return match (true) {
            is_string($reply), $reply instanceof Exception => $reply,
            $reply instanceof ErrorInterface => new ServerException($reply->getMessage()),
            // Predis does not track a bare MULTI, so only the reply QUEUED shows it.
            $reply instanceof Status => throw new InvalidArgumentException(self::NOT_ATOMIC),
            default => new ClientException('the client gave a reply of type ' . get_debug_type($reply)),
        };
    }
}
