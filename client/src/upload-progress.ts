/** `fetch` for an upload whose progress is shown. In a browser, only `XMLHttpRequest` reports that. */
export function fetchWithProgress(
  url: string,
  { method = "PUT", headers, body, signal }: RequestInit,
  onProgress: (fraction: number) => void,
): Promise<Response> {
  return new Promise((resolve, reject) => {
    if (signal?.aborted) return reject(signal.reason);
    const request = new XMLHttpRequest();
    request.open(method, url);
    new Headers(headers).forEach((value, name) => request.setRequestHeader(name, value));
    request.upload.onprogress = ({ loaded, total }) => onProgress(total > 0 ? loaded / total : 0);
    request.onload = () => {
      const { responseText, status } = request;
      const wait = request.getAllResponseHeaders().match(/^retry-after: (.*)$/im)?.[1] ?? "";
      resolve(new Response(responseText || null, { status, headers: { "retry-after": wait } }));
    };
    request.onerror = request.onabort = () => reject(new Error("The upload was cut off."));
    signal?.addEventListener("abort", () => request.abort());
    request.send(body as Blob);
  });
}
