// The page and the server share this, because a filter finds a name only in its exact spelling.

export const NAME_RULE = "Use 3 to 24 letters, digits or underscores.";

/**
 * The one spelling under which a name is stored, or null if it breaks the rule.
 * @param {string} typed
 * @returns {string | null}
 */
export function canonicalName(typed) {
  const name = typed.normalize("NFKC").trim().toLowerCase();
  return /^[a-z0-9_]{3,24}$/.test(name) ? name : null;
}
