// Prints the hash of the chaotic match from the WebAssembly module that is named on the command line.
import { readFileSync } from "node:fs";

const module = new WebAssembly.Module(readFileSync(process.argv[2]));
const hash = new WebAssembly.Instance(module).exports.chaos_hash();
console.log(BigInt.asUintN(64, hash).toString(16).padStart(16, "0"));
