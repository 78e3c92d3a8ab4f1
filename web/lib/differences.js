// Which targets `verify` last found to differ. The flow only counts their tables.

import { request } from "../public/api.js";
import { isGroup } from "./health.js";
import { groupPath } from "./routes.js";

/** @typedef {{name: string, tables: VerifiedTable[]}} DifferingTarget */

/**
 * The finding of the whole is "unknown" if any table's is, whatever the others showed.
 * @param {Verification | null} verify
 */
export function differingTables(verify) {
  return verify?.tables.filter((table) => table.finding === "different") ?? [];
}

/**
 * Asks for one Replicat at a time, since Manager limits the requests at once.
 * @param {Flow} flow
 * @param {AbortSignal} signal
 */
export async function differingTargets(flow, signal) {
  /** @type {DifferingTarget[]} */
  const targets = [];
  for (const { name, kind, health } of flow.nodes.filter(isGroup)) {
    if (kind === "replicat" && health !== "unknown" && !signal.aborted) {
      const { verify } = await request("GET", groupPath(name, "verification"));
      targets.push({ name, tables: differingTables(verify) });
    }
  }
  return targets.filter(({ tables }) => tables.length > 0);
}
