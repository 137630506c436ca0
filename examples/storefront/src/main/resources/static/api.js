/** @typedef {{ id: number, name: string, cents: number }} Product */
/** @typedef {{ id: number, name: string, verified: boolean }} Shopper */

/** The shop answered, and said no. */
export class Refusal extends Error {
  /** @param {number} status @param {string} detail */
  constructor(status, detail) {
    super(detail);
    this.status = status;
  }
}

/** @type {(method: string, path: string, body?: object, headers?: object) => Promise<any>} */
export async function send(method, path, body, headers) {
  const response = await fetch(`api/${path}`, {
    method,
    headers: { "Content-Type": "application/json", ...headers },
    body: JSON.stringify(body),
  });
  const reply = await response.json();
  if (!response.ok) throw new Refusal(response.status, reply.detail ?? "The shop had a fault.");
  return reply;
}

/** @type {(path: string) => Promise<any>} */
export const get = (path) => send("GET", path);

/**
 * Gives null if the shop refuses with that status.
 * @type {(path: string, status: number) => Promise<any>}
 */
export const getUnless = (path, status) =>
  get(path).catch((error) => (error.status === status ? null : Promise.reject(error)));
