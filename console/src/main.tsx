import "./styles/foundation.css";
import { render } from "preact";
import { App } from "./frame/App";
import { openOnInbox } from "./phone/start";
import { loadCollections } from "./state/collections";
import { forgetOldDrafts } from "./state/drafts";
import { listenForChanges } from "./state/events";
import { ignoreDoubleClicks } from "./ui/doubleClicks";

forgetOldDrafts();
ignoreDoubleClicks();
openOnInbox();
loadCollections();
listenForChanges();
render(<App />, document.getElementById("app") as HTMLElement);
