#!/usr/bin/env node
// Runs the binary from this platform's package, with the same arguments, streams and ending.
"use strict";

const { spawn } = require("node:child_process");
const { accessSync, constants } = require("node:fs");
const { optionalDependencies } = require("./package.json");

const PASSED_SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT"];
// Hosts take status 2 from a hook as an order to block the prompt, so these must not give it.
const CALLED_BY_HOSTS = ["hook", "statusline"];
const isWindows = process.platform === "win32";
const args = process.argv.slice(2);

function fail(message) {
  console.error(`error: ${message}`);
  process.exit(CALLED_BY_HOSTS.some((command) => args.includes(command)) ? 0 : 2);
}

function findBinary() {
  const platform = `${process.platform}-${process.arch}`;
  const name = `ctxrot-${platform}`;
  if (!(name in optionalDependencies)) {
    fail(`ctxrot has no binary for ${platform}. Build it from source with cargo`);
  }
  try {
    return require.resolve(`${name}/bin/ctxrot${isWindows ? ".exe" : ""}`);
  } catch {
    fail(
      `the package ${name}, which holds ctxrot's binary, is not installed. ` +
        "Install it beside ctxrot, or install ctxrot again without --omit=optional",
    );
  }
}

function runAsChild(binary) {
  // The listeners come first, so that no signal can end this process and leave the child running.
  // On Windows the console tells the child too, and `kill` would not let it tidy up.
  const pass = isWindows ? () => {} : (signal) => child.kill(signal);
  for (const signal of PASSED_SIGNALS) {
    process.on(signal, pass);
  }
  const child = spawn(binary, args, { stdio: "inherit" });
  child.on("error", (error) => fail(`${binary}: cannot be run (${error.code})`));
  child.on("exit", (status, signal) => {
    // This status stands only if Node ignores the signal.
    process.exitCode = status ?? 2;
    if (signal) {
      process.removeAllListeners(signal);
      process.kill(process.pid, signal);
    }
  });
}

const binary = findBinary();
try {
  accessSync(binary, constants.X_OK);
} catch (error) {
  fail(`${binary}: cannot be run (${error.code})`);
}
// From Node 22.15, the binary can take this process's place.
if (process.execve && !isWindows) {
  process.execve(binary, [binary, ...args], process.env);
} else {
  runAsChild(binary);
}
