import type { components } from "./schema";

export type Schemas = components["schemas"];

export type Account = Schemas["Account"];
export type AccountStatus = Schemas["AccountStatus"];
export type Capability = Schemas["Capability"];
export type Card = Schemas["Card"];
export type CardAction = Schemas["CardAction"];
export type Channel = Schemas["Channel"];
export type CliStatus = Schemas["CliStatus"];
export type Folder = Schemas["Folder"];
export type Me = Schemas["Me"];
export type Host = Schemas["Host"];
export type LaunchPreview = Schemas["LaunchPreview"];
export type NewToken = Schemas["NewToken"];
export type OutsideAgent = Schemas["OutsideAgent"];
export type Persona = Schemas["Persona"];
export type Project = Schemas["Project"];
export type Prompt = Schemas["Prompt"];
export type Receipt = Schemas["Receipt"];
export type Question = Schemas["Question"];
export type Rule = Schemas["Rule"];
export type RuleOffer = Schemas["RuleOffer"];
export type Session = Schemas["Session"];
export type SessionDetail = Schemas["SessionDetail"];
export type Token = Schemas["Token"];
export type VaultEntry = Schemas["VaultEntry"];
