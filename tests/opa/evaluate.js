// Runs a module under OPA's own SDK, for the tests in tests/hosts, which do the asserting.
//
//   node evaluate.js MODULE < steps.json > outcomes.json
//
// All steps share one instance.

import { readFileSync } from "node:fs";
import { json } from "node:stream/consumers";
import { loadPolicy } from "@open-policy-agent/opa-wasm";

/**
 * @typedef {object} Step
 * @property {object} [data] Replaces the data.
 * @property {string} [input] The text to evaluate, which need not be JSON.
 * @property {string | number} [entrypoint]
 * @property {number} [times]
 * @property {boolean} [context] Evaluates call by call, as the SDK does for a module of ABI 1.1.
 * @property {[string, ...string[]]} [call] An export that the SDK does not use, to call with the data and
 *   these JSON texts. The outcome has its return value, and the data afterwards as a Rego value.
 */

const encoder = new TextEncoder();
const policy = await loadPolicy(readFileSync(process.argv[2] ?? ""));
const abi = /** @type {{exports: Record<string, any>}} */ (policy.wasmInstance).exports;

/** @param {string} text */
function parse(text) {
  const bytes = encoder.encode(text);
  const address = abi.opa_malloc(bytes.length);
  new Uint8Array(policy.mem.buffer).set(bytes, address);
  return abi.opa_value_parse(address, bytes.length);
}

/** @param {number} value */
function dump(value) {
  const address = abi.opa_value_dump(value);
  const bytes = new Uint8Array(policy.mem.buffer, address);
  return new TextDecoder().decode(bytes.subarray(0, bytes.indexOf(0)));
}

/** @param {Step} step */
function run({ data, input = "", entrypoint = 0, times = 1, context = false, call }) {
  if (data) policy.setData(data);
  if (call) {
    const [name, ...texts] = call;
    abi.opa_heap_ptr_set(policy.dataHeapPtr);
    const code = abi[name](policy.dataAddr, ...texts.map(parse));
    policy.dataHeapPtr = abi.opa_heap_ptr_get();
    return { code, data: dump(policy.dataAddr) };
  }
  policy.minorVersion = context ? 1 : abi.opa_wasm_abi_minor_version.value;
  const { buffer } = encoder.encode(input);
  let results;
  for (let done = 0; done < times; done++) results = policy.evaluate(buffer, entrypoint);
  return { results, memory: policy.mem.buffer.byteLength };
}

const steps = /** @type {Step[]} */ (await json(process.stdin));
process.stdout.write(JSON.stringify(steps.map(run)));
