<?php

declare(strict_types=1);

namespace Bloomwire\Exception;

/** A rebuild or publish is in the way, or was cut short. Trying again later may work. */
final class BusyException extends BloomwireException
{
}
