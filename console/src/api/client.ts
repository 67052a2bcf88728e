import { bootstrap, serverPath } from "../bootstrap";

type Method = "GET" | "POST" | "PATCH" | "DELETE";

interface ErrorBody {
  error?: string;
  code?: string;
  /** What a failed command printed. */
  output?: string;
  fields?: Record<string, string[]>;
  /** For `EDIT_CLASH`: what someone else has saved in the fields that clash. */
  stored?: Record<string, unknown>;
}

/** A refused or failed request, with a message fit to show. */
export class ApiError extends Error {
  constructor(
    message: string,
    readonly code: string,
    readonly fields: Record<string, string[]> = {},
    /** The whole answer, for what a particular refusal adds. */
    readonly details: ErrorBody = {},
  ) {
    super(message);
  }
}

export function goToLogin(): void {
  const here = encodeURIComponent(location.pathname + location.search);
  location.assign(serverPath(`/login?next=${here}`));
}

let csrfToken = bootstrap.csrf_token;
let writes = 0;

/** How many requests other than GET this page has made. */
export function writesSent(): number {
  return writes;
}

/** Fetches the CSRF token again, since each login in any tab replaces it. Also says who is logged in. */
export async function renewLogin(): Promise<{ username: string; csrf_token: string }> {
  const login = await (await fetch(serverPath("/login/status"))).json();
  if (login.username === bootstrap.me.username) csrfToken = login.csrf_token;
  return login;
}

async function send(method: Method, path: string, body?: object): Promise<Response> {
  const attempt = () =>
    fetch(serverPath(`/api${path}`), {
      method,
      headers: {
        Accept: "application/json",
        "Content-Type": "application/json",
        "X-CSRFToken": csrfToken,
      },
      body: body && JSON.stringify(body),
    });
  const response = await attempt();
  if (response.status !== 403 || !(await response.clone().text()).includes("CSRF Failed")) {
    return response;
  }
  const { username } = await renewLogin();
  if (username && username !== bootstrap.me.username) {
    throw new ApiError(
      `${username} has logged in since this page opened. Reload it.`,
      "OTHER_USER",
    );
  }
  return attempt(); // the first was refused before it could do anything
}

export async function request<Answer = void>(
  method: Method,
  path: string,
  body?: object,
): Promise<Answer> {
  if (method !== "GET") writes++;
  try {
    const response = await send(method, path, body);
    if (response.status === 401) goToLogin();
    if (!response.ok) throw await refusal(response);
    return response.status === 204 ? (undefined as Answer) : await response.json();
  } catch (error) {
    if (error instanceof ApiError) throw error;
    throw new ApiError(
      "Commander did not answer. Check that it is running, then retry.",
      "offline",
    );
  }
}

async function refusal(response: Response): Promise<ApiError> {
  // A proxy's error page is not JSON.
  const body: ErrorBody = await response.json().catch(() => ({}));
  const message = body.error ?? `The server answered ${response.status}. Its log has the cause.`;
  return new ApiError(message, body.code ?? "unknown", body.fields, body);
}

export function read<Answer>(path: string): Promise<Answer> {
  return request<Answer>("GET", path);
}

/** The first pages of a list. */
export async function readPages<Item>(path: string, wanted: number) {
  const items: Item[] = [];
  let next: string | null = path;
  for (let count = 0; next && count < wanted; count++) {
    const page: { results: Item[]; next: string | null } = await read(next);
    items.push(...page.results);
    // Behind a proxy the link may name another host, so only its query is used.
    next = page.next && path.split("?")[0] + new URL(page.next, location.href).search;
  }
  return { items, hasMore: Boolean(next) };
}

/** Every page of a list. */
export async function list<Item>(path: string): Promise<Item[]> {
  return (await readPages<Item>(path, Number.POSITIVE_INFINITY)).items;
}
