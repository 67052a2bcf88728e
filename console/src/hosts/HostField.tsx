import { SelectField } from "../ui/Field";
import { addedHosts } from "./hosts";

const SERVER = { id: "", name: "This server" };

interface HostFieldProps {
  value?: number;
  onValue(hostId?: number): void;
}

/** The machine of a new project or account. With no host there is no choice, and no field. */
export function HostField({ value, onValue }: HostFieldProps) {
  if (!addedHosts.value.length) return null;
  const named = addedHosts.value.map(({ id, name, state }) => ({
    id,
    name: state === "online" ? name : `${name} (${state})`,
  }));
  return (
    <SelectField
      label="Machine"
      value={value ?? ""}
      options={[SERVER, ...named]}
      onValue={(id) => onValue(Number(id) || undefined)}
    />
  );
}
