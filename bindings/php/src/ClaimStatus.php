<?php

declare(strict_types=1);

namespace Bloomwire;

/** What a caller found when it claimed a key. */
enum ClaimStatus: string
{
    /** The caller owns the key until it completes or releases it, or its lease ends. */
    case Acquired = 'acquired';

    /** Another caller owns it. */
    case InProgress = 'in_progress';

    /** An owner has completed it. */
    case Done = 'done';

    /** It is owned or done under another fingerprint. */
    case Conflict = 'conflict';
}
