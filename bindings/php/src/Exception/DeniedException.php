<?php

declare(strict_types=1);

namespace Bloomwire\Exception;

/** Redis's ACL denies the request. */
final class DeniedException extends BloomwireException
{
}
