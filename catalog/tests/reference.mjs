// Answers questions with the official JavaScript library, in the newest release and in the one
// that the official Lit renderer is built on. Usage: node reference.mjs QUESTION < cases.json
import { readFileSync } from "node:fs";

const releases = await Promise.all(
  ["a2ui-reference", "@a2ui/web_core"].map(async (name) => ({
    ...(await import(`${name}/v0_9`)),
    ...(await import(`${name}/v0_9/basic_catalog`)),
  })),
);

// The strictest setting that a stream of partial surfaces can meet.
const validationConfig = {
  allowOrphanComponents: true,
  allowDanglingReferences: true,
  allowMissingRoot: true,
  allowUnknownElements: false,
};

function renderer(release) {
  const processor = new release.MessageProcessor([release.basicCatalog], undefined, {
    validationConfig,
  });
  return {
    surfaces: () => [...processor.model.surfacesMap.values()],
    feed: (message) => processor.processMessages([structuredClone(message)]),
  };
}

function state(surface) {
  const components = [...surface.componentsModel.entries].map(([id, { type, properties }]) => [
    id,
    { id, component: type, ...properties },
  ]);
  return { components: Object.fromEntries(components), data: surface.dataModel.get("/") };
}

// Every component that is drawn, once for each use. It knows Columns and Images.
function* drawn(surface, id = "root", scope = "") {
  const { children = [], url } = surface.componentsModel.get(id)?.properties ?? {};
  const absolute = (path) => (path.startsWith("/") ? path : `${scope}/${path}`);
  yield { url: url?.path ? surface.dataModel.get(absolute(url.path)) : url };
  if (Array.isArray(children)) {
    for (const child of children) yield* drawn(surface, child, scope);
    return;
  }
  const list = absolute(children.path);
  const rows = surface.dataModel.get(list);
  for (const row of Array.isArray(rows) ? rows.keys() : []) {
    yield* drawn(surface, children.componentId, `${list}/${row}`);
  }
}

// The words that a surface shows, in order, with the messages of the checks that fail.
function* words(release, surface, id = "root", scope = "/") {
  const component = surface.componentsModel.get(id);
  if (!component) throw new Error(`${id} is missing`);
  const context = new release.DataContext(surface, scope);
  const { text, label, checks = [], options = [], tabs = [], children = [] } = component.properties;
  for (const shown of [text, label, ...options.map((o) => o.label), ...tabs.map((t) => t.title)]) {
    if (shown !== undefined) yield String(context.resolveDynamicValue(shown) ?? "");
  }
  for (const { condition, message } of checks) {
    const verdict = context.resolveDynamicValue(condition);
    if (!(verdict?.valid ?? verdict)) yield `! ${message}`;
  }
  const { child, trigger, content } = component.properties;
  const listed = [child, trigger, content, ...tabs.map((tab) => tab.child)].filter(Boolean);
  for (const inner of Array.isArray(children) ? [...listed, ...children] : listed) {
    yield* words(release, surface, inner, scope);
  }
  if (Array.isArray(children)) return;
  const list = context.nested(children.path).path;
  const rows = surface.dataModel.get(list);
  for (const row of Array.isArray(rows) ? rows.keys() : []) {
    yield* words(release, surface, children.componentId, `${list}/${row}`);
  }
}

function attempt(action) {
  try {
    return action();
  } catch (error) {
    return { error: String(error) };
  }
}

const questions = {
  // Feeds each list of messages to one renderer, and gives its state after each list.
  render: (release, lists) => {
    const { feed, surfaces } = renderer(release);
    return lists.map((messages) => {
      const seen = { urls: [], largest: 0 };
      for (const message of messages) {
        feed(message);
        for (const all of surfaces().map((surface) => [...drawn(surface)])) {
          seen.urls.push(...all.flatMap(({ url }) => url ?? []));
          seen.largest = Math.max(seen.largest, all.length);
        }
      }
      const states = surfaces().map((surface) => [surface.id, state(surface)]);
      return structuredClone({ ...seen, surfaces: Object.fromEntries(states) });
    });
  },
  // Feeds the messages to a renderer, and gives what it then shows and the errors that it reports.
  read: (release, messages) => {
    const { feed, surfaces } = renderer(release);
    messages.forEach(feed);
    const errors = [];
    for (const surface of surfaces()) surface.onError.subscribe((error) => errors.push(error));
    return { words: surfaces().flatMap((surface) => [...words(release, surface)]), errors };
  },
  accept: (release, messages) => {
    messages.forEach(renderer(release).feed);
    return true;
  },
  pattern: (release, pattern) => {
    release.basicCatalog.functions.get("regex").execute({ value: "", pattern });
    return true;
  },
  template: (release, template) => Boolean(new release.ExpressionParser().parse(template)),
  check: (release, { call, args }) => {
    const result = release.basicCatalog.functions.get(call).execute(args);
    return result?.valid ?? result;
  },
};

const question = questions[process.argv[2]];
const answers = JSON.parse(readFileSync(0, "utf8")).map((input) => {
  const [latest, lit] = releases.map((release) => attempt(() => question(release, input)));
  return { latest, lit };
});
process.stdout.write(JSON.stringify(answers));
