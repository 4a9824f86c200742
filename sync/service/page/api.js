// The service's routes.

export class NeedsToken extends Error {}

/** The service answered, and said no. */
export class Refusal extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

export const hasToken = () => sessionStorage.getItem("token") !== null;

export function setToken(text) {
  // A header is bytes, so a token in another script goes as its UTF-8.
  sessionStorage.setItem("token", String.fromCharCode(...new TextEncoder().encode(text.trim())));
}

// A service that hangs never refuses a connection, so every call has a time limit.
async function call(method, path, seconds) {
  const headers = hasToken() ? { Authorization: `Bearer ${sessionStorage.getItem("token")}` } : {};
  let response, json;
  try {
    response = await fetch(path, { method, headers, signal: AbortSignal.timeout(seconds * 1000) });
    json = await response.json();
  } catch {
    throw new Error("The service does not answer.");
  }
  if (response.status === 401) throw new NeedsToken("The service needs its token.");
  if (!response.ok) throw new Refusal(response.status, json.error);
  return json;
}

export const get = (path, seconds = 5) => call("GET", path, seconds);
export const post = (path, seconds = 30) => call("POST", path, seconds);
export const tablePath = (id) => `v1/tables/${encodeURIComponent(id)}`;
