import { startDocuments } from "./documents.js";
import { byId } from "./dom.js";
import { startGrade } from "./grade.js";
import { loadChoice, saveChoice } from "./storage.js";
import { startTools } from "./tools.js";

const tabs = [...document.querySelectorAll("[role=tab]")];

function select(chosen) {
  for (const tab of tabs) {
    tab.ariaSelected = String(tab === chosen);
    byId(tab.getAttribute("aria-controls")).hidden = tab !== chosen;
  }
  saveChoice("tab", chosen.id);
  dispatchEvent(new Event("tab-chosen"));
}

byId("unstarted").remove();
for (const tab of tabs) tab.onclick = () => select(tab);
select(tabs.find((tab) => tab.id === loadChoice("tab")) ?? tabs[0]);
startTools();
startGrade();
startDocuments();
