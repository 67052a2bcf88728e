import createClient from "openapi-fetch";
import { bootstrap, serverPath } from "../bootstrap";
import type { Answer, Item, ListRoute, Method, Options, OptionsArgument, Route } from "./routes";

interface ErrorBody {
  error?: string;
  code?: string;
  /** For `ALREADY_ANSWERED`: the answer that came first. */
  decision?: string;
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

/** A random `Idempotency-Key`. `crypto.randomUUID` exists only on HTTPS and localhost. */
export function newKey(): string {
  return crypto.getRandomValues(new Uint32Array(4)).join("-");
}

/** Fetches the CSRF token again, since each login in any tab replaces it. Also says who is logged in. */
export async function renewLogin(): Promise<{ username: string; csrf_token: string }> {
  const login = await (await fetch(serverPath("/login/status"))).json();
  if (login.username === bootstrap.me.username) csrfToken = login.csrf_token;
  return login;
}

// biome-ignore lint/suspicious/noExplicitAny: `request` has checked the route and its options
const client = createClient<any>({
  baseUrl: serverPath("/api"),
  headers: { Accept: "application/json" },
  fetch: (request) => fetch(request), // looked up at each call, so that a test can replace it
});

/** What the options of every route have in common. */
interface AnyOptions {
  path?: object;
  query?: object;
  header?: object;
  body?: unknown;
}

/** Sends a request with the CSRF token, and once more if a newer login has replaced that. */
async function sendWithToken(method: Method, route: string, { body, ...params }: AnyOptions) {
  const attempt = () =>
    client[method](route, { params, body, headers: { "X-CSRFToken": csrfToken } } as never);
  const first = await attempt();
  if (first.response.status !== 403 || !JSON.stringify(first.error ?? "").includes("CSRF Failed")) {
    return first;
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

async function send(method: Method, route: string, options: AnyOptions = {}): Promise<unknown> {
  if (method !== "GET") writes++;
  try {
    const { data, error, response } = await sendWithToken(method, route, options);
    if (response.status === 401) goToLogin();
    if (!response.ok) throw refusal(response.status, error);
    return data;
  } catch (error) {
    if (error instanceof ApiError) throw error;
    throw new ApiError(
      "Commander did not answer. Check that it is running, then retry.",
      "offline",
    );
  }
}

function refusal(status: number, answer: unknown): ApiError {
  // A proxy's error page is not JSON.
  const body: ErrorBody = (typeof answer === "object" && answer) || {};
  const message = body.error ?? `The server answered ${status}. Its log has the cause.`;
  return new ApiError(message, body.code ?? "unknown", body.fields, body);
}

/** Calls a route, and gives its answer. A refusal is thrown as an `ApiError`. */
export function request<M extends Method, R extends Route<M>>(
  method: M,
  route: R,
  ...[options]: OptionsArgument<M, R>
): Promise<Answer<M, R>> {
  return send(method, route, options as AnyOptions) as Promise<Answer<M, R>>;
}

export function read<R extends Route<"GET">>(route: R, ...[options]: OptionsArgument<"GET", R>) {
  return send("GET", route, options as AnyOptions) as Promise<Answer<"GET", R>>;
}

/** The first pages of a list. */
export function readPages<R extends ListRoute>(
  route: R,
  options: Options<"GET", R>,
  wanted: number,
) {
  return fetchPages<Item<R>>(route, options as AnyOptions, wanted);
}

async function fetchPages<Row>(route: string, first: AnyOptions | undefined, wanted: number) {
  const items: Row[] = [];
  let next: AnyOptions | undefined = first ?? {};
  for (let count = 0; next && count < wanted; count++) {
    const page = (await send("GET", route, next)) as { results: Row[]; next?: string | null };
    items.push(...page.results);
    next = page.next ? { ...next, query: queryOf(page.next) } : undefined;
  }
  return { items, hasMore: Boolean(next) };
}

/** Behind a proxy a link may name another host, so only its query is used. */
function queryOf(link: string): Record<string, string> {
  return Object.fromEntries(new URL(link, location.href).searchParams);
}

/** Every page of a list. */
export async function list<R extends ListRoute>(
  route: R,
  ...[options]: OptionsArgument<"GET", R>
): Promise<Item<R>[]> {
  const { items } = await fetchPages<Item<R>>(
    route,
    options as AnyOptions,
    Number.POSITIVE_INFINITY,
  );
  return items;
}
