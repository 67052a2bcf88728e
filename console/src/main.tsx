import "./styles/foundation.css";
import { render } from "preact";
import { App } from "./frame/App";
import { openOnInbox } from "./phone/start";
import { loadCollections } from "./state/collections";
import { listenForChanges } from "./state/events";

openOnInbox();
loadCollections();
listenForChanges();
render(<App />, document.getElementById("app") as HTMLElement);
