// Calls to the public API, and the same calls written for curl.

let key = "";
export const setKey = (value) => (key = value);
export const hasKey = () => key !== "";

// The service's refusal of a request.
export class Refusal extends Error {
  constructor({ detail, code, errors: [first] = [] }) {
    super(first?.detail ?? detail);
    this.code = code;
    this.reason = first?.reason;
    this.value = first?.value;
    this.path = (first?.pointer ?? "")
      .split("/")
      .slice(1)
      .map((part) => (/^\d+$/.test(part) ? Number(part) : part));
  }
}

// A request that got no usable reply, and may get one if it is sent again.
export class Failure extends Error {}

const PASSING = ["busy", "worker_lost", "request_timeout", "internal_error"];

async function faultOf({ status, response }) {
  if (response.type !== "application/problem+json") return new Failure(`The service answered with status ${status}.`);
  const problem = await json(response);
  return PASSING.includes(problem.code) ? new Failure(problem.detail) : new Refusal(problem);
}

// Resolves to the reply as a Blob. This is XMLHttpRequest because fetch reports no upload progress.
function send(method, path, body, signal, onUpload) {
  return new Promise((resolve, reject) => {
    const request = new XMLHttpRequest();
    request.open(method, path);
    request.responseType = "blob";
    if (key) request.setRequestHeader("Authorization", `Bearer ${key}`);
    if (onUpload) request.upload.onprogress = (event) => onUpload(event.loaded / event.total);
    request.onload = () => (request.status === 200 ? resolve(request.response) : faultOf(request).then(reject, reject));
    request.onerror = () => reject(new Failure("The service did not answer. Is it running?"));
    request.onabort = () => reject(signal?.reason);
    signal?.addEventListener("abort", () => request.abort());
    signal?.throwIfAborted();
    request.send(body);
  });
}

export async function json(blob) {
  try {
    return JSON.parse(await blob.text());
  } catch {
    throw new Failure("The reply is not booksum's. A proxy or a sign-in page may have answered in its place.");
  }
}

export const get = (path, signal) => send("GET", path, null, signal);
export const post = (path, body, signal, onUpload) => send("POST", path, body, signal, onUpload);
export const postJson = async (path, body, signal) => json(await post(path, JSON.stringify(body), signal));

const quote = (text) => (/^[\w@=.:/-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`);

export function curl(path, ...options) {
  const authorization = key ? ['-H "Authorization: Bearer $BOOKSUM_API_KEY"'] : [];
  const address = quote(new URL(path, location).href);
  return [`curl -s ${address}`, ...authorization, ...options].join(" \\\n  ");
}

export const curlJson = (path, body) => curl(path, `-d ${quote(JSON.stringify(body))}`);

export function curlField([name, value]) {
  if (typeof value === "string") return `--form-string ${quote(`${name}=${value}`)}`;
  // In -F, a comma or semicolon would end an unquoted file name.
  const file = /^[\w.-]+$/.test(value.name) ? value.name : `"${value.name.replace(/["\\]/g, "\\$&")}"`;
  return `-F ${quote(`${name}=@${file}`)}`;
}
