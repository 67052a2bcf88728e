/** What the server wrote into the page. */
interface Bootstrap {
  base: string;
  csrf_token: string;
  banner: string;
  version: string;
  me: { username: string; role: "viewer" | "operator" | "admin" };
}

export const bootstrap: Bootstrap = JSON.parse(
  document.getElementById("bootstrap")?.textContent ?? "",
);

export const isAdmin = bootstrap.me.role === "admin";
export const canOperate = bootstrap.me.role !== "viewer";

/** Whether something that is private to this user name, if any, is closed to the present user. */
export function isAnothers(privateTo?: string | null): boolean {
  return Boolean(privateTo) && privateTo !== bootstrap.me.username;
}

/** A server path, under the sub-path that Commander is served from. */
export function serverPath(path: string): string {
  return bootstrap.base + path;
}
