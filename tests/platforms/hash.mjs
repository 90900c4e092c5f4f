// Prints the hash of the chaotic match from the WebAssembly module that is named on the command line.
import { readFileSync } from "node:fs";

const module = new WebAssembly.Module(readFileSync(process.argv[2]));
// Some dependencies declare imports for a browser. The simulation must call none of them.
const imports = {};
for (const { module: from, name } of WebAssembly.Module.imports(module)) {
    (imports[from] ??= {})[name] = () => {
        throw new Error(`the module called ${name}`);
    };
}
const hash = new WebAssembly.Instance(module, imports).exports.chaos_hash();
console.log(BigInt.asUintN(64, hash).toString(16).padStart(16, "0"));
