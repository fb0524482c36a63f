// Runs Python away from the page, which ends this worker to stop a run.

const here = new URL(import.meta.url);

/** @type {(message: LabMessage) => void} */
const tell = (message) => postMessage(message);

const load = async () => {
  const beside = (/** @type {string} */ name) => new URL(name, here).href;
  /** @param {string} name */
  const download = async (name) => {
    const response = await fetch(beside(name));
    if (!response.ok) throw new Error(`${name}: ${response.status} ${response.statusText}`);
    return response.arrayBuffer();
  };
  const [pyodide, numpy, labs] = await Promise.all([
    import(beside("pyodide.mjs")).then(({ loadPyodide }) =>
      loadPyodide({ indexURL: beside("."), packageBaseUrl: beside(".") }),
    ),
    download(here.searchParams.get("numpy") ?? ""),
    download(`labs.zip?v=${here.searchParams.get("v")}`),
  ]);
  pyodide.setStdin({ error: true });
  pyodide.unpackArchive(numpy, "zip");
  pyodide.unpackArchive(labs, "zip");
  return { files: pyodide.FS, respond: pyodide.pyimport("companion.labs._page").respond };
};

/** @type {ReturnType<typeof load> | undefined} */
let loading;

/** @param {MessageEvent<LabJob>} event */
self.onmessage = async ({ data: { name, code, checking } }) => {
  /** @type {"unavailable" | "crashed"} */
  let failure = "unavailable";
  try {
    loading ??= load();
    const { files, respond } = await loading;
    failure = "crashed";
    tell({ kind: "started" });
    const data = files.readFile(`/home/pyodide/data/${name}.json`, { encoding: "utf8" });
    const show = (/** @type {string} */ text) => tell({ kind: "printed", text });
    tell({ kind: "answered", answer: JSON.parse(respond(name, code, checking, data, show)) });
  } catch (error) {
    tell({ kind: failure, text: String(error) });
  }
};
