import type { Schemas } from "../api/types";

export type Chain = Schemas["Chain"];
export type Checkout = Schemas["Checkout"];
export type Diff = Schemas["Diff"];
export type FileDiff = Schemas["FileDiff"];
