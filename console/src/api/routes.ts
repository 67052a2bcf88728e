/** What each route of the API takes and answers, by its path in the OpenAPI schema, less `/api`. */
import type {
  Client,
  ClientPathsWithMethod,
  FetchResponse,
  RequestBodyOption,
} from "openapi-fetch";
import type { paths } from "./schema";

type Routes = {
  [Path in keyof paths as Path extends `/api${infer Rest}` ? Rest : never]: paths[Path];
};

export type Method = "GET" | "POST" | "PATCH" | "DELETE";
export type Route<M extends Method> = ClientPathsWithMethod<Client<Routes>, Lowercase<M>> & string;

type Operation<M extends Method, R> =
  Routes extends Record<R & string, Record<Lowercase<M>, infer Op extends object>> ? Op : never;

/** A parameter may be any text or number, since it goes into an address and often comes from one. */
type Loose<Values> = { [Name in keyof Values]: Values[Name] | string | number };
type Address<Op> = Op extends { parameters: infer Places }
  ? { [Place in keyof Places as Extract<Place, "path" | "query" | "header">]: Loose<Places[Place]> }
  : never;

/** A request's `path` parameters, `query`, `header` and `body`. */
export type Options<M extends Method, R> = R extends unknown
  ? Address<Operation<M, R>> & RequestBodyOption<Operation<M, R>>
  : never;
export type OptionsArgument<M extends Method, R> =
  object extends Options<M, R> ? [options?: Options<M, R>] : [options: Options<M, R>];
export type Query<R> =
  Options<"GET", R> extends { query?: infer Values } ? NonNullable<Values> : never;

export type Answer<M extends Method, R> = FetchResponse<
  Operation<M, R>,
  object,
  "application/json"
>["data"] extends infer Data
  ? Exclude<Data, undefined>
  : never;
export type Item<R> = Answer<"GET", R> extends { results: (infer Row)[] } ? Row : never;
export type ListRoute = {
  [R in Route<"GET">]: [Item<R>] extends [never] ? never : R;
}[Route<"GET">];
