import type { Schemas } from "../api/types";

export type PullRequest = Schemas["PullRequest"];
export type PullRequestDetail = Schemas["PullRequestDetail"];
export type PullRequestDraft = Schemas["PullRequestDraft"];
export type ForgeCheck = Schemas["ForgeCheck"];
export type ForgeComment = Schemas["ForgeComment"];
