<?php

declare(strict_types=1);

namespace Bloomwire\Exception;

/** The claim is not the caller's: it was never acquired, its lease ended, or it was completed or released. */
final class ClaimLostException extends BloomwireException
{
}
