import type { Schemas } from "../api/types";

export type Chain = Schemas["Chain"];
export type Checkout = Schemas["Checkout"];
export type Commit = Schemas["BranchCommit"];
export type Commits = Schemas["BranchCommits"];
export type Diff = Schemas["Diff"];
export type FileDiff = Schemas["FileDiff"];
export type Look = Schemas["DiffLook"];
