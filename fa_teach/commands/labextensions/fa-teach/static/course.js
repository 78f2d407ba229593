// Decide which notebooks are the course's, and equip them.
import { CHAPTER, isProgressPage, onNewKernel, request } from "./common.js";
import { frameWrittenAnswers, typeAfterClicking } from "./writing.js";
import { saveAsTheyWork, saveOnRequest } from "./saving.js";
import { keepPlaces } from "./places.js";
import { prepareToAsk, forgetWidgets, showNewQuestions } from "./questions.js";
import { noteReading, keepCurrent, addProgressButton } from "./progress.js";
import { offerNewEditions } from "./editions.js";

const KERNEL = "fa-teach"; // from fa_teach/commands/hub.py
const PLACES = "fa-teach:places"; // in JupyterLab's workspace, where the server is not ours

const style = document.head.appendChild(document.createElement("style"));
style.textContent = `
  .fa-written-answer .jp-RenderedMarkdown {
    border: 1px dashed var(--jp-brand-color1); background: var(--jp-cell-editor-background);
    min-height: 4em; padding: 8px; cursor: text;
  }
  .fa-written-answer .cm-content { min-height: 4em; }
  .fa-progress .jp-CodeCell:has(.jp-OutputArea-child) .jp-Cell-inputWrapper { display: none; }
  .fa-progress .jp-RenderedMarkdown table { margin-left: 0; }
  .fa-progress td:not(:first-child) { white-space: nowrap; }
  /* In a narrow window, formulas shrink by up to a quarter so that the widest fits, then scroll. */
  .fa-chapter .jp-MarkdownOutput p > mjx-container[display="true"] {
    container-type: inline-size; overflow: auto hidden; padding: 2px 0;
  }
  .fa-chapter .jp-MarkdownOutput p > mjx-container[display="true"] > mjx-math {
    font-size: clamp(75%, 2.1cqw, 100%);
  }
  .fa-editions { max-width: 36em; white-space: pre-line; }`;

/** Changing a tab's label would rename the file, so the number is drawn beside it. */
function numberTab(panel) {
  const { chapter: _, ...others } = panel.title.dataset;
  const chapter = panel.context.path.match(CHAPTER)?.[1];
  panel.title.dataset = chapter ? { ...others, chapter } : others;
  panel.toggleClass("fa-chapter", Boolean(chapter));
  const rule = `[data-chapter="${chapter}"] .lm-TabBar-tabLabel::before { content: "${chapter} " }`;
  if (chapter && !style.textContent.includes(rule)) style.append(rule);
}

export async function plugin(shared) {
  const load = async name => (await Object.values(shared[`@jupyterlab/${name}`])[0].get())();
  const [notebook, statedb, docmanager, apputils, services, coreutils] = await Promise.all(
    ["notebook", "statedb", "docmanager", "apputils", "services", "coreutils"].map(load)
  );
  const markdown = await load("markdownviewer");
  const startedByUs = Boolean(coreutils.PageConfig.getOption("faTeachStarted"));
  return {
    id: "fa-teach:course",
    autoStart: true,
    requires: [notebook.INotebookTracker, statedb.IStateDB, docmanager.IDocumentManager],
    optional: [markdown.IMarkdownViewerTracker],
    activate(app, notebooks, state, documents, pages) {
      const watched = new WeakSet(); // two views of a notebook share one context
      const onServer = {
        load: () => request(app, services, "places", "GET"),
        save: changes => request(app, services, "places", "PUT", changes)
      };
      const inWorkspace = {
        load: async () => (await state.fetch(PLACES)) ?? {},
        save: async changes => state.save(PLACES, { ...(await state.fetch(PLACES)), ...changes })
      };
      const places = keepPlaces(app, notebooks, documents, startedByUs ? onServer : inWorkspace);
      const isOurs = ({ model }) => startedByUs || model.getMetadata("kernelspec")?.name === KERNEL;
      // By the time of `widgetAdded`, a link that opened the notebook has given its fragment.
      app.docRegistry.addWidgetExtension("Notebook", {
        createNew: panel => void places.follow(panel, () => isOurs(panel) && !isProgressPage(panel))
      });
      notebooks.widgetAdded.connect(async (_, panel) => {
        await panel.context.ready;
        if (!isOurs(panel)) return;
        numberTab(panel);
        panel.context.pathChanged.connect(() => numberTab(panel));
        frameWrittenAnswers(panel);
        typeAfterClicking(panel);
        showNewQuestions(panel);
        if (CHAPTER.test(panel.context.path)) addProgressButton(app, panel, apputils);
        if (panel.context.path.endsWith("/lesson.ipynb")) {
          noteReading(panel);
          prepareToAsk(panel);
        }
        if (watched.has(panel.context)) return;
        watched.add(panel.context);
        if (!panel.model.getMetadata("widgets")) forgetWidgets(panel);
        onNewKernel(panel, () => forgetWidgets(panel));
        if (isProgressPage(panel)) keepCurrent(app, panel);
        saveAsTheyWork(panel, documents);
        saveOnRequest(panel);
      });
      if (!startedByUs) return;
      pages?.widgetAdded.connect((_, page) => places.follow(page));
      void app.restored.then(async () => {
        await places.reopenTabs().catch(console.warn);
        await offerNewEditions(app, documents, apputils, services).catch(console.warn);
        // Restoring the tabs can leave a hidden one current, and the menus would act on that.
        const front = notebooks.find(panel => panel.isVisible);
        if (front && !app.shell.currentWidget?.isVisible) app.shell.activateById(front.id);
      });
    }
  };
}
