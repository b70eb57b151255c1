import { render } from "preact";
import { keepOffline } from "./offline/register.ts";
import { App } from "./shell/App.tsx";
import { startChecking } from "./state/check.ts";
import { openAddress } from "./state/opening.ts";
import { startRunning } from "./state/run.ts";
import { startSaving } from "./state/saving.ts";
import { loadVocabulary } from "./state/vocabulary.ts";
import "./styles/index.css";

void loadVocabulary().then(keepOffline);
startRunning();
startChecking();
startSaving();
// Unlike `hashchange`, this also tells two drafts apart.
addEventListener("popstate", openAddress);
void openAddress();
render(<App />, document.getElementById("app") as HTMLElement);
