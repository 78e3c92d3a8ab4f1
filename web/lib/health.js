// What each state of health is called, and how much it matters.

/** @typedef {"good" | "warning" | "bad" | "idle" | "busy"} Tone */

/**
 * `advice` is for a group. The lowest `rank` is the most urgent.
 * @type {Record<Health, {word: string, tone: Tone, rank: number, phrase: string, advice: string}>}
 */
export const HEALTH = {
  abended: {
    word: "Abended",
    tone: "bad",
    rank: 0,
    phrase: "has stopped on an error",
    advice: "An administrator can see the cause, and retry it.",
  },
  waiting: {
    word: "Waiting",
    tone: "warning",
    rank: 1,
    phrase: "is waiting",
    advice: "Its report has the details.",
  },
  stopped: {
    word: "Stopped",
    tone: "idle",
    rank: 2,
    phrase: "is stopped",
    advice: "Nothing passes through it until it is started.",
  },
  lagging: {
    word: "Lagging",
    tone: "warning",
    rank: 3,
    phrase: "is lagging",
    advice: "If its lag keeps growing, look at the first group on its path where it does.",
  },
  different: { word: "Differs", tone: "bad", rank: 4, phrase: "differs", advice: "" },
  unknown: { word: "Unknown", tone: "idle", rank: 5, phrase: "is in doubt", advice: "" },
  starting: { word: "Starting", tone: "busy", rank: 6, phrase: "is starting", advice: "" },
  ok: { word: "Healthy", tone: "good", rank: 7, phrase: "is healthy", advice: "" },
};

/**
 * @param {FlowNode} node
 * @returns {node is GroupNode}
 */
export function isGroup(node) {
  return "status" in node;
}

/**
 * A task, such as a load, is meant to end.
 * @param {GroupNode} group
 */
export function needsAttention(group) {
  return group.health !== "ok" && !(group.task && group.health === "stopped");
}

/**
 * The most urgent first.
 * @param {Flow} flow
 */
export function troubledGroups(flow) {
  const groups = flow.nodes.filter(isGroup).filter(needsAttention);
  return groups.sort((a, b) => HEALTH[a.health].rank - HEALTH[b.health].rank);
}
