// Defines a script's globals. `host` takes a function's name and its arguments as JSON, and
// returns the JSON of [error, value]. Evaluates to the function that shows a value.
(host) => {
  const { parse, stringify } = JSON;
  // Slicing a string can split a surrogate pair, which the host would refuse.
  const portable = (_, value) => {
    if (typeof value === "string") return value.toWellFormed();
    if (typeof value === "bigint") return String(value);
    if (value instanceof Map) return Object.fromEntries(value);
    return value instanceof Set ? [...value] : value;
  };
  const call = (name, values) => {
    const [error, value] = parse(host(name, stringify(values, portable)));
    if (error !== null) throw new Error(`${name}: ${error}`);
    return value;
  };
  const show = (value) =>
    typeof value === "object" && !(value instanceof Error) ? stringify(value, portable) : String(value);
  const print = (...values) => void call("print", [values.map(show).join(" ")]);

  for (const name of call("functions", [])) globalThis[name] = (...values) => call(name, values);
  globalThis.session = call("session", []);
  globalThis.print = print;
  globalThis.console = { log: print, info: print, warn: print, error: print, debug: print };
  return print;
}
