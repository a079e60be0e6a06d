// node precompile.mjs PYODIDE FOLDER...
// Replaces each module by its bytecode, which only the browser's own Python can write. Otherwise every visit would
// begin by compiling them. A module that does not compile is left as it is.

import { join } from "node:path";
import { pathToFileURL } from "node:url";

const [home, ...folders] = process.argv.slice(2);
const { loadPyodide } = await import(pathToFileURL(join(home, "pyodide.mjs")));
const python = await loadPyodide();
for (const [number, folder] of folders.entries()) python.mountNodeFS(`/work/${number}`, folder);
python.runPython(`
import gc
from pathlib import Path
from py_compile import PycInvalidationMode, compile

gc.disable()
for path in sorted(Path("/work").rglob("*.py")):
    name = "/".join(path.parts[3:])
    if compile(path, f"{path}c", name, invalidation_mode=PycInvalidationMode.UNCHECKED_HASH, quiet=1):
        path.unlink()
`);
